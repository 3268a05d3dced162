import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    """Outside data sets (nist/ and r/), which are not part of the repository."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the outside data sets are not in ../shared/data")
    return folder


# The cap counts from what the libraries have already reserved.
CAPPED = """
import resource, openpyxl, psutil, pyarrow, scipy.interpolate
from hatlab.cli import app
pyarrow.set_memory_pool(pyarrow.system_memory_pool())
resource.setrlimit(resource.RLIMIT_DATA, (psutil.Process().memory_info().data + 10**9,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
app()
"""


@pytest.fixture
def capped(tmp_path):
    """Run `hatlab` with these arguments, in 1 GB of memory and 30 s of processor time."""
    if sys.platform != "linux":
        pytest.skip("the cap on memory needs Linux")

    def run(*arguments):
        threads = os.environ | {"OMP_NUM_THREADS": "1"}  # Each one's stack counts against the cap.
        command = [sys.executable, "-Ic", CAPPED, *arguments]
        return subprocess.run(command, cwd=tmp_path, env=threads, capture_output=True, text=True)

    return run
