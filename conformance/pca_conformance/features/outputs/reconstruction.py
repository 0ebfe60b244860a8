"""Scores transformed back into rows of data."""

from typing import Any

from pca_conformance.core.declarations import Call, Output, declare


def _round_trip(name: str, rows: Any, scores: str, group: str, *aliases: str) -> None:
    call = Call("inverse_transform", scores, (group,))
    description = f"`{scores}`, transformed back"
    declare(Output(name, (rows, "p"), description, aliases, call, "row", "null whitened"))


_round_trip("held_reconstruction", "held", "held_scores", "held")
_round_trip("reconstruction", "n", "scores", "scores", "reconstruction")
_round_trip("row_reconstruction", "one", "row_scores", "row")
