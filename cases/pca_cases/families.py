"""Matrix families: each builds an n x p matrix of order 1, given r = min(n - 1, p) deviations s.

To add a family, write a function here and decorate it; the gate and the strategies pick it up.
"""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from pca_cases.spectra import Floats

Family = Callable[[int, int, Floats, Generator], Floats]
FAMILIES: dict[str, Family] = {}


def family(build: Family) -> Family:
    FAMILIES[build.__name__] = build
    return build


def _orthonormal(columns: Floats) -> Floats:
    return np.asarray(np.linalg.qr(columns)[0], dtype=np.float64)


def _scores(n: int, s: Floats, rng: Generator) -> Floats:
    """U diag(s) sqrt(n - 1), for U orthonormal with zero column sums."""
    draws = rng.standard_normal((n, len(s) + 1))
    draws[:, 0] = 1
    scores: Floats = _orthonormal(draws)[:, 1:] * (s * np.sqrt(n - 1))
    return scores


@family
def integers(n: int, p: int, s: Floats, rng: Generator) -> Floats:
    """Digits from 0 to 9: readable when small."""
    return rng.integers(0, 10, (n, p)).astype(np.float64)


@family
def rotated(n: int, p: int, s: Floats, rng: Generator) -> Floats:
    """The given spectrum along random directions."""
    return _scores(n, s, rng) @ _orthonormal(rng.standard_normal((p, len(s)))).T


@family
def axis_aligned(n: int, p: int, s: Floats, rng: Generator) -> Floats:
    """The given spectrum along the axes, in random order."""
    X = np.zeros((n, p))
    X[:, rng.permutation(p)[: len(s)]] = _scores(n, s, rng)
    return X


@family
def nearly_aligned(n: int, p: int, s: Floats, rng: Generator) -> Floats:
    """The given spectrum, turned from the axes by 1e-4 to 1e-10: almost uncorrelated columns."""
    turn = rng.standard_normal((p, len(s))) * 10.0 ** -rng.choice([4, 6, 8, 8, 9, 10])
    return _scores(n, s, rng) @ _orthonormal(np.eye(p, len(s))[rng.permutation(p)] + turn).T


@family
def mirrored(n: int, p: int, s: Floats, rng: Generator) -> Floats:
    """Rows +s_i e_i and -s_i e_i: an exactly diagonal covariance, with exact ties."""
    X = np.zeros((n, p))
    pairs = np.arange(min(n // 2, len(s)))
    axes = rng.permutation(p)[pairs]
    X[2 * pairs, axes], X[2 * pairs + 1, axes] = s[pairs], -s[pairs]
    return X


@family
def block(n: int, p: int, s: Floats, rng: Generator) -> Floats:
    """Two uncorrelated groups of columns, the larger variance in the second."""
    directions = rng.standard_normal((p, len(s)))
    directions[: p // 2, 0::2] = directions[p // 2 :, 1::2] = 0
    return _scores(n, s, rng) @ _orthonormal(directions).T


@family
def lone_column(n: int, p: int, s: Floats, rng: Generator) -> Floats:
    """The second component is a column on its own, and as a rule the one that varies most."""
    directions = rng.standard_normal((p, len(s)))
    directions[:, 0] = 1
    if len(s) > 1:
        directions[-1], directions[:, 1] = 0, np.arange(p) == p - 1
    return _scores(n, s, rng) @ _orthonormal(directions).T


@family
def contrast(n: int, p: int, s: Floats, rng: Generator) -> Floats:
    """Helmert contrasts: components that sum to zero, which defeat a start vector of ones."""
    row, column = np.ogrid[:p, : len(s)]
    directions = (row <= column) - (column + 1.0) * (row == column + 1)
    X: Floats = _scores(n, s, rng) @ (directions / np.linalg.norm(directions, axis=0)).T
    return X


@family
def gaussian(n: int, p: int, s: Floats, rng: Generator) -> Floats:
    """Pure noise, whose spectrum decays slowly."""
    return rng.standard_normal((n, p))


@family
def binary(n: int, p: int, s: Floats, rng: Generator) -> Floats:
    """Zeros and ones, with repeated rows when p is small."""
    return rng.integers(0, 2, (n, p)).astype(np.float64)


@family
def mostly_zero(n: int, p: int, s: Floats, rng: Generator) -> Floats:
    """Positive entries in about a third of the cells."""
    return rng.uniform(0.5, 3, (n, p)) * (rng.random((n, p)) < 0.35)


@family
def timestamps(n: int, p: int, s: Floats, rng: Generator) -> Floats:
    """One column lies 1e7 deviations from zero; half of the others are all zero."""
    X = rotated(n, p, s, rng)
    X[:, 0] += 1e7
    X[:, max(p // 2, 1) :] = 0
    return X


@family
def outlier(n: int, p: int, s: Floats, rng: Generator) -> Floats:
    """The first or last row lies 30 to 1e6 deviations out."""
    X = rotated(n, p, s, rng)
    X[rng.choice([0, -1])] += rng.standard_normal(p) * rng.choice([30, 1e3, 1e6])
    return X / max(1.0, X.std())


@family
def drifting(n: int, p: int, s: Floats, rng: Generator) -> Floats:
    """The mean moves along the rows, so that no leading part stands for the whole."""
    return rotated(n, p, s, rng) + np.outer(np.linspace(-2, 2, n), rng.standard_normal(p))


@family
def late_start(n: int, p: int, s: Floats, rng: Generator) -> Floats:
    """One column is constant until the last few rows."""
    X = rotated(n, p, s, rng)
    X[: n - 1 - n // 50, rng.integers(p)] = 0
    return X


@family
def repeated_rows(n: int, p: int, s: Floats, rng: Generator) -> Floats:
    """Rows drawn with replacement."""
    return rotated(n, p, s, rng)[[0, 1, *rng.integers(0, n // 2 + 1, n - 2).tolist()]]


@family
def symmetric(n: int, p: int, s: Floats, rng: Generator) -> Floats:
    """x_ij = c^|i-j|: when square, it can be mistaken for a covariance matrix."""
    row, column = np.ogrid[:n, :p]
    X: Floats = rng.uniform(0.3, 0.9) ** np.abs(row - column)
    return X


@family
def zero_column(n: int, p: int, s: Floats, rng: Generator) -> Floats:
    """One column is all zero before the offset."""
    X = rotated(n, p, s, rng)
    X[:, rng.integers(p)] *= p == 1
    return X


@family
def constant_column(n: int, p: int, s: Floats, rng: Generator) -> Floats:
    """One column is 0.1 throughout, whose computed mean is not exactly 0.1."""
    X = zero_column(n, p, s, rng)
    X[:, ~X.any(axis=0)] = 0.1
    return X


@family
def duplicate_column(n: int, p: int, s: Floats, rng: Generator) -> Floats:
    """The last column repeats the first, as it is or in another unit."""
    X = rotated(n, p, s, rng)
    X[:, -1] = X[:, 0] * rng.choice([1, 1, -1, 0.0254])
    return X


@family
def mixed_units(n: int, p: int, s: Floats, rng: Generator) -> Floats:
    """Column scales spread over up to six decades."""
    X: Floats = rotated(n, p, s, rng) * rng.permutation(
        np.geomspace(1, rng.choice([1e-2, 1e-4, 1e-6]), p)
    )
    return X
