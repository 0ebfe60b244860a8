"""Lists of outputs, derived from their declarations on first use."""

from functools import cache

import numpy as np

from pca_conformance.core.declarations import OUTPUTS, Answer
from pca_conformance.core.problem import Array


@cache
def scaled_as(scaling: str) -> frozenset[str]:
    return frozenset(name for name in OUTPUTS if OUTPUTS[name].scaling == scaling)


@cache
def left_open_by(reason: str) -> frozenset[str]:
    return frozenset(name for name in OUTPUTS if OUTPUTS[name].left_open == reason)


@cache
def spectral() -> tuple[str, ...]:
    """Those with one entry for each component."""
    return tuple(name for name in OUTPUTS if OUTPUTS[name].axes == ("k",))


@cache
def component_axes() -> dict[str, int]:
    """For each output that has one, the axis along which the components lie."""
    axes = {name: output.axes for name, output in OUTPUTS.items() if "k" in output.axes}
    return {name: 0 if each[0] == "k" else -1 for name, each in axes.items()}


@cache
def of_the_fit() -> frozenset[str]:
    """Those that show the components or their variances without any further call."""
    return frozenset(name for name, axis in component_axes().items() if axis == 0)


@cache
def not_asked(calls: tuple[str, ...]) -> frozenset[str]:
    """Those that need a call which a problem goes without."""
    needed = {name: output.call.groups for name, output in OUTPUTS.items() if output.call}
    return frozenset(name for name, groups in needed.items() if set(calls).isdisjoint(groups))


def with_implied(names: frozenset[str]) -> frozenset[str]:
    implied = (OUTPUTS[name].implies for name in names)
    return names | {each[0] for each in implied if each}


def component_count(answer: Answer) -> int | None:
    """The k that most outputs have, so that one misshapen output does not disqualify the rest."""
    counts = [
        int(answer[name].shape[axis])
        for name, axis in _counted()
        if name in answer and answer[name].ndim
    ]
    return max(counts, key=counts.count, default=None)


def centred_rank(rows: Array) -> int:
    """How many components a reconstruction holds, down to a millionth of its largest entry."""
    centred = np.nan_to_num(rows.real - rows.real.mean(axis=0), posinf=0, neginf=0)
    return int(np.linalg.matrix_rank(centred, 1e-6 * np.abs(centred).max()))


@cache
def _counted() -> list[tuple[str, int]]:
    """The components come first, and so settle a draw."""
    axes = component_axes()
    first = sorted(of_the_fit(), key=lambda name: (name != "components", name != "variances", name))
    return [(name, axes[name]) for name in (*first, "scores", "held_scores")]
