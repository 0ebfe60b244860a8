"""Take apart what a function or method returns."""

from numbers import Number
from typing import Any, List, Optional, Tuple


def is_values(result: Any) -> bool:
    """Whether it is an array or a sequence of them, and not a model."""
    return hasattr(result, "__array__") or isinstance(result, (tuple, list, int, float))


def first_matrix(result: Any) -> Any:
    """A method may give more beside its rows, such as the share of the variance that they keep."""
    parts = result if isinstance(result, tuple) else ()
    return next((each for each in parts if getattr(each, "ndim", 0) == 2), result)


def positional(result: Any) -> List[Tuple[str, Any]]:
    """The values of a returned array or tuple, by position from 1.

    A list of numbers or of like rows is one array. One of (eigenvalue, vector) pairs is two.
    """
    if not is_values(result):
        return []
    values = result if isinstance(result, (tuple, list)) else [result]
    if isinstance(result, list) and result:
        if all(_is_eigenpair(each) for each in result):
            values = list(zip(*result))
        elif _length(result[0]) is not None and len(set(map(_length, result))) == 1:
            values = [result]
    return [(str(position), value) for position, value in enumerate(values, 1)]


def _length(value: Any) -> Optional[int]:
    """Of a row of numbers; 0 for a number, and None for anything else."""
    if isinstance(value, Number):
        return 0
    is_row = isinstance(value, list) or getattr(value, "ndim", 0) == 1
    return len(value) if is_row and len(value) and isinstance(next(iter(value)), Number) else None


def _is_eigenpair(value: Any) -> bool:
    is_pair = isinstance(value, (tuple, list)) and len(value) == 2
    return is_pair and _length(value[0]) == 0 and bool(_length(value[1]))
