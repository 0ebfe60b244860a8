"""Bring a counterexample of an earlier format up to today's. These tables never change."""

from typing import Any

_BATCHES = ("short start", "halves", "row by row", "equal rows")
_EVEN, _ODD = "at random", "at random, with a single row"
_ROWS = ("first row", "last row", "middle row")
_ROWS_AND_LONG = (*_ROWS, "first row", "last row of many", "middle row of many")
# In format 1 a relation's scenario was the entry at the seed, modulo the length.
_SCENARIOS_BY_SEED = {
    "relation.shift": ("near", "negative", "far"),
    "relation.scale": tuple(f"times 2^{power}" for power in (-60, 10, -30, 60, -10, 30)),
    "paths.partial_fit": (
        *(_EVEN, _ODD, _EVEN, _ODD, _EVEN, *_BATCHES),
        *(_ODD, _EVEN, _ODD, _EVEN, _ODD, *_BATCHES),
    ),
    "paths.sparse": ("csr", "csc", "coo", "csr_array"),
    "paths.other_types": ("lists", "big-endian", "booleans", "big-endian", "lists", "booleans"),
    "state.refit": ("same array", "other shape", "after a batch", "other shape"),
    "state.isolated": ("float64 rows", "float32 rows"),
    "state.edits": ("overwritten", "reused"),
    "invalid.nan": tuple(f"nan in {row}" for row in _ROWS_AND_LONG),
    "invalid.infinity": tuple(map("{} in {}".format, ("inf", "-inf") * 3, _ROWS_AND_LONG)),
    "invalid.nan_row": tuple(map("{} in {}".format, ("nan", "inf") * 3, _ROWS * 2)),
    "invalid.width": ("wider", "narrower"),
    "invalid.arguments": ("too many components", "negative count", "complex data", "one column"),
}
_MIXED_FRAME_SEED = 1000


def migrated(saved: dict[str, Any]) -> dict[str, Any]:
    """Raises KeyError or TypeError if the file is damaged."""
    return _from_1(saved) if saved["format_version"] == 1 else saved


def _from_1(saved: dict[str, Any]) -> dict[str, Any]:
    check, seed, rest = saved["check"], saved["seed"], dict(saved)
    scenarios = _SCENARIOS_BY_SEED.get(check, ("",))
    scenario = scenarios[seed % len(scenarios)]
    if check == "paths.dataframe":
        scenario = "mixed dtypes" if seed == _MIXED_FRAME_SEED else "one dtype"
    options = {name: rest.pop(name) for name in ("n_components", "whiten")}
    return rest | {"format_version": 2, "scenario": scenario, "options": options}
