"""NIST's Statistical Reference Datasets: certified values in a header, and data from line 61."""

import re
from typing import NamedTuple

import numpy as np

REGRESSIONS = ["Norris", "Pontius", "NoInt1", "NoInt2", "Filip", "Longley"]
REGRESSIONS += [f"Wampler{i}" for i in range(1, 6)]


class Certified(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    coef: np.ndarray
    se: np.ndarray
    r_squared: float


def _read(folder, name):
    lines = (folder / "nist" / f"{name}.dat").read_text().splitlines()
    return "\n".join(lines[:60]), np.loadtxt(lines[60:])


def regression(folder, name):
    header, data = _read(folder, name)
    powers, coef, se = np.array(re.findall(r"^ +B(\d+) +(\S+) +(\S+)", header, re.M), float).T
    if data.shape[1] == 2:
        X = data[:, 1:] ** powers
    else:
        X = np.column_stack([np.ones(len(data)), data[:, 1:]])
    return Certified(X, data[:, 0], coef, se, float(re.findall(r"R-Squared +(\S+)", header)[0]))


def one_way(folder, name):
    """The groups, the response and the certified F."""
    header, data = _read(folder, name)
    return data[:, 0], data[:, 1], float(re.findall(r"^Between .* (\S+) *$", header, re.M)[0])
