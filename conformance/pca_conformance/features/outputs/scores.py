"""Rows projected on the components, by each way in which a model does that."""

from typing import Any

from pca_conformance.core.declarations import Call, Output, declare
from pca_conformance.core.problem import SCORES_ONLY


def _scores(name: str, rows: Any, description: str, call: Call, *aliases: str) -> None:
    declare(Output(name, (rows, "k"), description, aliases, call, "score", "null whitened"))


_scores("held_scores", "held", "The scores of `held_out`", Call("transform", "held_out", ("held",)))
_scores(
    "scores",
    "n",
    "The scores of `X`",
    Call("transform", "X", ("scores", SCORES_ONLY)),
    "scores",
    "scores_",
    "score",
)
_scores(
    "row_scores",
    "one",
    "Those of the first unseen row alone",
    Call("transform", "first_held_out", ("row",)),
)
# The worker makes these calls itself, since each needs a model of its own.
_scores("fit_scores", "n", "What `fit_transform` returns", Call("", None, ("fit_transform",)))
_scores(
    "later_scores", "n", "`transform` after `fit_transform`", Call("", None, ("fit_transform",))
)
_scores("earlier_scores", "held", "`held_scores` before the model was saved", Call("", None, ()))
