"""A recipe is a few plain values from which a matrix is built, the same on every run."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from pca_cases.families import FAMILIES
from pca_cases.spectra import SPECTRA, Floats

T = TypeVar("T")


class Pick(Protocol):
    """Chooses one value: `random.choice`, or a Hypothesis draw. Simple values come first."""

    def __call__(self, values: Sequence[T], /) -> T: ...


def _read_only(X: NDArray[Any]) -> NDArray[Any]:
    X.flags.writeable = False
    return X


LAYOUTS: dict[str, Callable[[NDArray[Any]], NDArray[Any]]] = {
    "C": lambda X: X,
    "F": np.asfortranarray,
    "strided": lambda X: np.repeat(X, 2, axis=1)[:, ::2],
    "F_strided": lambda X: np.asfortranarray(np.repeat(X, 2, axis=0))[::2],
    "reversed": lambda X: X[::-1].copy()[::-1],
    "readonly": _read_only,
}
DTYPES = (
    "float64",
    "float32",
    "int64",
    "int32",
    "int16",
    "int8",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
)

# A fourth power of the data stays in range, so that no reasonable algorithm overflows.
SCALES = {
    "float64": (1.0, 1e3, 1e-3, 1e6, 1e-6, 1e-9, 1e12, 1e-12, 1e20, 1e-20, 1e40, 1e-40),
    "float32": (1.0, 1e3, 1e-3, 1e6, 1e-6),
}
# In units of the spread, up to where rounding the data leaves a few digits of it.
OFFSETS = {
    "float64": (0.0, 1.0, 10.0, 1e-4, 1e-9, 1e2, 1e3, 1e4, 1e6, 1e8, 1e9),
    "float32": (0.0, 1.0, 10.0, 1e2, 1e3, 3e3),
}

_SIDES = (2, 3, 4, 5, 6, 7, 8, 10, 12, 16)
SHAPES: dict[str, Callable[[Pick, int], tuple[int, int]]] = {
    "tall": lambda pick, side: (side + pick((2, 1, 3, 5, 8, 13, 21)), side),
    "very_tall": lambda pick, side: (10 * side + pick((0, 1, 7, 30, 90)), side),
    "square": lambda pick, side: (side, side),
    "wide": lambda pick, side: (side + 1, side + pick((2, 3, 5, 12, 30))),
    "one_column": lambda pick, side: (side * pick((1, 3, 10)), 1),
    "two_columns": lambda pick, side: (1 + side * pick((1, 3, 10)), 2),
    "two_rows": lambda pick, side: (2, side),
}


@dataclass(frozen=True)
class Recipe:
    n: int
    p: int
    family: str = "rotated"
    spectrum: str = "separated"
    offset: float = 0.0
    scale: float = 1.0
    dtype: str = "float64"
    layout: str = "C"
    seed: int = 0

    def body(self) -> Floats:
        """The family's matrix, before offset, scale, dtype and layout."""
        rng = np.random.default_rng([self.seed, self.n, self.p])
        deviations = SPECTRA[self.spectrum](min(self.n - 1, self.p), rng)
        return FAMILIES[self.family](self.n, self.p, deviations, rng)

    def build(self) -> NDArray[Any]:
        """X = (body + offset * m) * scale, where m has entries of size 0.5 to 1.5.

        For the family of digits m is all ones. Other families are stretched over the range of an
        integer dtype, where sums and squares overflow.
        """
        X = self.body()
        if self.family == "integers":
            X = (X + self.offset) * self.scale
        elif np.dtype(self.dtype).kind == "f":
            column = np.arange(self.p) + self.seed
            X = (X + self.offset * (1 + np.cos(column) / 2) * (-1) ** (column // 2)) * self.scale
        else:
            limits = np.iinfo(self.dtype)
            low, high = max(limits.min, -(2**39)), min(limits.max, 2**40)
            X = np.rint(low + (X - X.min()) / (np.ptp(X) or 1) * (high - low))
        return LAYOUTS[self.layout](np.ascontiguousarray(X, dtype=self.dtype))


def pick_recipe(
    pick: Pick,
    *,
    shapes: Sequence[str] = ("tall", "very_tall", "wide", *SHAPES),
    families: Sequence[str] = ("integers", *["rotated"] * 8, *FAMILIES),
    spectra: Sequence[str] = ("separated", "separated", *SPECTRA),
    offsets: Sequence[float] | None = None,
    scales: Sequence[float] | None = None,
    dtypes: Sequence[str] = (*["float64"] * 14, *["float32"] * 5, *DTYPES),
    layouts: Sequence[str] = ("C", "C", "C", *LAYOUTS),
) -> Recipe:
    """Choose each ingredient in turn. A repeated value is that much more likely."""
    n, p = SHAPES[pick(shapes)](pick, pick(_SIDES))
    dtype = pick(dtypes)
    offset, scale = 0.0, 1.0
    if dtype in SCALES:
        offset = pick(offsets or (0.0, 1.0, 1.0, 10.0, *OFFSETS[dtype]))
        scale = pick(scales or (*[1.0] * len(SCALES[dtype]), *SCALES[dtype]))
    seed = pick(range(100))
    return Recipe(n, p, pick(families), pick(spectra), offset, scale, dtype, pick(layouts), seed)
