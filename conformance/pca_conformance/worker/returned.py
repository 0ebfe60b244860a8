"""Take apart what a function or method returns."""

from numbers import Number
from typing import Any, List, Optional, Tuple

import numpy as np

# As many as MATLAB's pca returns.
MOST_OUTPUTS = 6


def is_values(result: Any) -> bool:
    """Whether it is an array or a sequence of them, and not a model."""
    return hasattr(result, "__array__") or isinstance(result, (tuple, list, int, float))


def first_matrix(result: Any) -> Any:
    """A method may give more beside its rows, such as the share of the variance that they keep."""
    parts = result if isinstance(result, tuple) else ()
    return next((each for each in parts if getattr(each, "ndim", 0) == 2), result)


def positional(result: Any, is_by_place: bool = False) -> List[Tuple[str, Any]]:
    """The values of a returned array or tuple, by position from 1.

    A list of numbers is one array, and one of (eigenvalue, vector) pairs is two. A list that looks
    like the rows of a matrix is one too, unless it is known to hold several outputs.
    """
    if not is_values(result):
        return []
    values = result if isinstance(result, (tuple, list)) else [result]
    if isinstance(result, list) and result:
        if all(_is_eigenpair(each) for each in result):
            values = list(zip(*result))
        elif not is_by_place and _is_one_array(result):
            values = [result]
    return [(str(position), value) for position, value in enumerate(values, 1)]


def _is_one_array(items: List[Any]) -> bool:
    if _length(items[0]) is None or len(set(map(_length, items))) > 1:
        return False
    if isinstance(items[0], (Number, list)) or len(items) > MOST_OUTPUTS:
        return True
    # Components have unit length, which a mean or variances do not.
    return bool(abs(np.linalg.norm(items[0]) - 1) < 1e-3)


def _length(value: Any) -> Optional[int]:
    """Of a row of numbers; 0 for a number, and None for anything else."""
    if isinstance(value, Number):
        return 0
    is_row = isinstance(value, list) or getattr(value, "ndim", 0) == 1
    return len(value) if is_row and len(value) and isinstance(next(iter(value)), Number) else None


def _is_eigenpair(value: Any) -> bool:
    is_pair = isinstance(value, (tuple, list)) and len(value) == 2
    return is_pair and _length(value[0]) == 0 and bool(_length(value[1]))
