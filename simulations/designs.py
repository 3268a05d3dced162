"""Where X comes from: a recipe that draws it, or a matrix that the user brings.

p counts the predictors and leaves out the intercept, so a generated X has k = p + 1 columns.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from simulations.covariances import Covariance
from simulations.engine import Array

INTERCEPT = "(Intercept)"


@dataclass(frozen=True, kw_only=True)
class Recipe:
    kind: str
    n: int
    p: int = 1
    correlation: float = 0  # between any two gaussian predictors
    persistence: float = 0  # of each gaussian predictor from row to row, as in AR(1)
    treated: int | None = None  # rows in each group but the first

    @property
    def names(self) -> tuple[str, ...]:
        numbers = range(1, self.p + 1)
        if self.kind == "trend":
            return (INTERCEPT, *("t" if j == 1 else f"t^{j}" for j in numbers))
        if self.kind == "groups":
            return (INTERCEPT, *("treated" if self.p == 1 else f"treated{j}" for j in numbers))
        return (INTERCEPT, *(f"x{j}" for j in numbers))

    @property
    def variables(self) -> tuple[str, ...]:
        """The names that `row_at` takes. The powers of t follow from t."""
        return self.names[1:2] if self.kind == "trend" else self.names[1:]

    def draw(self, rng: np.random.Generator, m: int) -> Array:
        """Return m designs, (k, n, m)."""
        X = np.empty((self.p + 1, self.n, m))
        X[0] = 1
        X[1:] = KINDS[self.kind](self, rng, m)
        return X

    def row_at(self, values: Mapping[str, float]) -> Array:
        """Return the row of X at these values, with every other variable at a central one."""
        if self.kind == "trend":
            return np.vander([values.get("t", (self.n + 1) / 2)], self.p + 1, increasing=True)[0]
        centre = {"lognormal": 1, "uniform": 0.5}.get(self.kind, 0)
        return np.array([1, *(values.get(name, centre) for name in self.variables)], float)


def _trend(recipe: Recipe, rng: np.random.Generator, m: int) -> Array:
    t = np.arange(1.0, recipe.n + 1)
    return t[:, None] ** np.arange(1, recipe.p + 1)[:, None, None]


def _groups(recipe: Recipe, rng: np.random.Generator, m: int) -> Array:
    treated = recipe.treated or recipe.n // (recipe.p + 1)
    sizes = [recipe.n - recipe.p * treated] + [treated] * recipe.p
    return np.repeat(np.eye(recipe.p + 1)[1:], sizes, axis=1)[:, :, None]


def _gaussian(recipe: Recipe, rng: np.random.Generator, m: int) -> Array:
    x = rng.standard_normal((recipe.p, recipe.n, m))
    if r := recipe.correlation:
        # The symmetric square root of (1 − r)I + r11', whose eigenvalues are known.
        across, along = np.sqrt(1 - r), np.sqrt(1 + (recipe.p - 1) * r)
        x = across * x + (along - across) * x.mean(axis=0)
    return _along_rows(x, recipe.persistence)


def _lognormal(recipe: Recipe, rng: np.random.Generator, m: int) -> Array:
    return np.exp(_gaussian(recipe, rng, m))


def _uniform(recipe: Recipe, rng: np.random.Generator, m: int) -> Array:
    return rng.random((recipe.p, recipe.n, m))


def _walk(recipe: Recipe, rng: np.random.Generator, m: int) -> Array:
    return _along_rows(rng.standard_normal((recipe.p, recipe.n, m)), ar1=1)


def _along_rows(x: Array, ar1: float) -> Array:
    return np.stack([Covariance(ar1=ar1).colour(column) for column in x]) if ar1 else x


def _slow_waves(recipe: Recipe, rng: np.random.Generator, m: int) -> Array:
    return _cosines(recipe.n, np.arange(1, recipe.p + 1))


def _fast_waves(recipe: Recipe, rng: np.random.Generator, m: int) -> Array:
    return _cosines(recipe.n, recipe.n - np.arange(1, recipe.p + 1))


def _cosines(n: int, frequencies: np.ndarray) -> Array:
    """Eigenvectors of Durbin and Watson's form. The slowest and fastest attain its bounds."""
    return np.cos(np.pi * np.outer(frequencies, np.arange(n) + 0.5) / n)[:, :, None]


KINDS: dict[str, Callable[[Recipe, np.random.Generator, int], Array]] = {
    "trend": _trend,
    "gaussian": _gaussian,
    "lognormal": _lognormal,
    "uniform": _uniform,
    "groups": _groups,
    "walk": _walk,
    "slow-waves": _slow_waves,
    "fast-waves": _fast_waves,
}
RANDOM_KINDS = ("gaussian", "lognormal", "uniform", "walk")
