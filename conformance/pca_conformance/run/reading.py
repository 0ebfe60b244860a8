"""One way to call a target, with what it then shows, and how well that fits a PCA."""

import re
from dataclasses import dataclass
from typing import Any

from pca_conformance.features import OPTIONS, OUTPUT_OF
from pca_conformance.run.assignment import Assignment
from pca_conformance.run.recognition import has_unit_vectors
from pca_conformance.worker.python_callings import FIT_NAMES

Table = dict[str, Any]
"""Keys of a target's table."""
SCIKIT_LEARN = {"components_", "explained_variance_"}
# `dim` and `n_dim` may also be an axis, or the number of variables.
_PLAINLY_A_COUNT = re.compile(
    r"(n|no|nb|num)_?(comps?|components|pcs?)|(num|new|target|out|reduced)_?dims?", re.I
)


@dataclass
class Reading:
    """One way to call a target, and what it then shows."""

    table: Table
    found: Assignment
    counts: bool
    """Whether the argument taken for the count has that effect."""
    error: str

    @property
    def promises_scikit_learn(self) -> bool:
        return bool(SCIKIT_LEARN & self.found.shown.keys())

    @property
    def unpromised(self) -> set[str]:
        """The conventions that stay open where only some outputs have scikit-learn's names."""
        return set() if "components_" in self.found.shown else {"vectors"}

    @property
    def is_final(self) -> bool:
        is_sound = self.found.shows_a_fit and (self.found.is_right or self.promises_scikit_learn)
        is_sound = is_sound and self.projects and not (self.lone_unit_scores or self.lone_loadings)
        return is_sound and (self.counts or not count_name(self.table))

    @property
    def is_plausible(self) -> bool:
        """A far-fetched call is believed only if it gives something right."""
        fit = self.table.get("names", {}).get("fit", "")
        is_odd_fit = bool(fit) and not any(hint in fit.lower() for hint in FIT_NAMES)
        is_odd_fit |= fits_in_steps(self.table)
        is_given_sizes = not {"n", "p"}.isdisjoint(self.table.get("arguments", ()))
        is_believed = self.found.is_exact if is_given_sizes else self.found.right or not is_odd_fit
        return self.found.shows_a_fit and bool(is_believed)

    @property
    def lone_unit_scores(self) -> str:
        """The key of nameless scores of unit norm, if nothing else shows the directions."""
        roles = self.found.roles
        key = roles.get("scores", "")
        is_alone = roles.keys().isdisjoint({"components", "loadings", "held_scores"})
        is_lone = key and is_alone and key not in OUTPUT_OF
        return key if is_lone and has_unit_vectors(self.found.shown[key]) else ""

    @property
    def lone_loadings(self) -> str:
        """The key of nameless components as long as their singular values, if that is all."""
        roles = self.found.roles
        is_scaled = self.found.needed.get("loadings") == "singular-value"
        key = roles["components"] if is_scaled and roles.keys() == {"components"} else ""
        return key if key.isdigit() else ""

    @property
    def projects(self) -> bool:
        """False if `transform` raises on unseen samples, as it does if they lie the other way."""
        scores = self.found.shown.get("transform(held_out)")
        return scores is None or bool(scores.size)

    @property
    def merit(self) -> tuple[int, ...]:
        found, net = self.found, self.found.right - self.found.oddities
        plainness = (not self.has_idle_count, not takes_share(self.table), -found.rarities)
        rightness = (found.right > 0) + (found.right > 0 and not found.is_uncentred)
        # Only samples that lie as `transform` expects get scores from it, however wrong.
        is_transformed = found.roles.get("held_scores") == "transform(held_out)"
        is_direct = not fits_in_steps(self.table)
        return is_transformed, rightness, self.counts, is_direct, net, len(found.roles), *plainness

    @property
    def has_idle_count(self) -> bool:
        """An argument without effect is no count, unless it has the usual name of one."""
        is_promised = is_usual_count(self.table) and not self.table.get("borrowed")
        return bool(count_name(self.table)) and not (self.counts or is_promised)


def count_name(table: Table) -> str:
    by_position = "argument" if "k" in table.get("arguments", ()) else ""
    return str(table.get("names", {}).get("n_components", by_position))


def fits_in_steps(table: Table) -> bool:
    return "," in table.get("names", {}).get("fit", "")


def takes_share(table: Table) -> bool:
    return "count" in table.get("without", ())


def is_usual_count(table: Table) -> bool:
    name = count_name(table)
    return name in OPTIONS["n_components"].aliases or bool(_PLAINLY_A_COUNT.fullmatch(name))
