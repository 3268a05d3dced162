import warnings

import pytest


@pytest.fixture(autouse=True)
def no_numerical_warnings():
    """What is undefined is NaN or a refusal; a user should never see NumPy's warning about it."""
    with warnings.catch_warnings(action="error", category=RuntimeWarning):
        yield
