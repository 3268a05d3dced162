"""Tail areas and quantiles. Tails are computed directly, so that a tiny p-value keeps its digits.

scipy.special loads on first use: it takes longer to import than all the rest.
"""

from functools import lru_cache

import numpy as np

from reference_impl.arrays import Number
from reference_impl.checks import as_number


def t_critical(alpha: float, df: float) -> float:
    """The t with P(|T| > t) = alpha."""
    return _t_critical(as_number(alpha, "alpha", 0, 1), df)


@lru_cache(maxsize=1024)
def _t_critical(alpha: float, df: float) -> float:
    from scipy.special import stdtrit

    return -float(stdtrit(df, alpha / 2))


def t_p_value(t: Number, df: float) -> Number:
    """P(|T| > |t|)."""
    from scipy.special import stdtr

    return 2 * stdtr(df, -np.abs(t))


def f_p_value(f: Number, df_top: int, df_bottom: float) -> Number:
    """P(F > f)."""
    from scipy.special import chdtrc, fdtrc

    return chdtrc(df_top, df_top * f) if df_bottom == np.inf else fdtrc(df_top, df_bottom, f)
