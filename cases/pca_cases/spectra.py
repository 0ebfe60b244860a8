"""Named spectra: each gives r descending standard deviations, the largest about 1."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


def separated(r: int, rng: np.random.Generator) -> Floats:
    """s_i = q^i, falling by 0.7 a step but to no less than 0.1."""
    step = max(0.7, 0.1 ** (1 / max(r - 1, 1)))
    return np.asarray(step ** np.arange(r), dtype=np.float64)


def graded(r: int, rng: np.random.Generator) -> Floats:
    """s_i = q^i, falling through 3 to 14 decades."""
    return np.geomspace(1, 10.0 ** -rng.choice([3, 4, 5, 6, 8, 14]), r)


def steep(r: int, rng: np.random.Generator) -> Floats:
    """s_i = q^i, falling to 3e-4: the squares lose half their digits, yet look harmless."""
    return np.geomspace(1, 3e-4, r)


def slow(r: int, rng: np.random.Generator) -> Floats:
    """Evenly spaced from 1 to 0.9: iterations converge slowly."""
    return np.linspace(1, 0.9, r)


def flat(r: int, rng: np.random.Generator) -> Floats:
    """All equal: any orthonormal basis is right."""
    return np.ones(r)


def tied(r: int, rng: np.random.Generator) -> Floats:
    """Equal in twos or threes, so that most cuts fall inside a tie."""
    width = rng.integers(2, 4)
    return separated(r, rng)[(np.arange(r) + rng.integers(width - 1)) // width]


def nearly_tied(r: int, rng: np.random.Generator) -> Floats:
    """Ties split by a relative 1e-3 to 1e-12."""
    split = 10.0 ** -rng.choice([3, 5, 7, 9, 11, 12])
    return np.multiply(tied(r, rng), 1 - float(split) * np.arange(r))


def deficient(r: int, rng: np.random.Generator) -> Floats:
    """Separated up to a rank below r, then zero."""
    return np.where(np.arange(r) < rng.integers(1, max(r, 2)), separated(r, rng), 0.0)


def spiked(r: int, rng: np.random.Generator) -> Floats:
    """A few signals above uneven noise, the weakest of them marginal."""
    signals = rng.integers(1, max(r // 2, 1) + 1)
    noise = 0.1 * np.sort(rng.uniform(0.8, 1, r - signals))[::-1]
    return np.concatenate([np.geomspace(1, rng.uniform(0.12, 0.4), signals), noise])


SPECTRA: dict[str, Callable[[int, np.random.Generator], Floats]] = {
    spectrum.__name__: spectrum
    for spectrum in (separated, graded, steep, slow, flat, tied, nearly_tied, deficient, spiked)
}
