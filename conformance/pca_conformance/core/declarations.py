"""The four kinds of feature. Each file of `features/` declares one, and every list is derived."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeVar

from msgspec import Struct

from pca_conformance.core.problem import Array, Problem
from pca_conformance.core.truth import Analysed, Truth

Answer = dict[str, Array]
"""Outputs by name."""


class Conventions(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A target's conventions. `features.Conventions` has a field for each that is declared."""

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...


class Call(NamedTuple):
    """The method of a fitted Python model that gives an output."""

    method: str
    argument: str | None
    """"X", "held_out", "first_held_out", the name of another output, or None."""
    groups: tuple[str, ...]
    """It is made if a problem's `calls` has any of these: held, scores, row, model or score."""
    beside: str = ""
    """Another method, without which this one means something else."""


@dataclass(frozen=True)
class Output:
    """Something that a PCA returns."""

    name: str
    axes: tuple[Literal["n", "p", "k", "held", "one"], ...]
    """Its canonical shape: training rows, columns, components, unseen rows, or a single row."""
    description: str
    aliases: tuple[str, ...] = ()
    """Attributes, keys, struct fields and saved variables that hold it."""
    call: Call | None = None
    scaling: Literal["variance", "precision", "score", "row", None] = None
    """What it is in the units of, which tells how conventions and variants act on it."""
    left_open: Literal["singular model", "null whitened", None] = None
    """Where the mathematics does not define it."""
    resembles: Callable[[Truth, int], list[Array]] | None = None
    """For a vector, its usual forms at a given length, by which a nameless value is known."""
    implies: tuple[str, Callable[[Array], Array]] | None = None
    """Another output that is judged in its place, and how that follows from it."""


class Context(NamedTuple):
    """What undoing a convention may look at."""

    problem: Problem
    truth: Truth
    conventions: Conventions


class Advice(NamedTuple):
    """The cause to name when a failure is gone under one value of a convention."""

    cause: str
    text: str
    checks: tuple[str, ...]
    """The starts of the ids of the checks that it can make fail."""
    also_passes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Convention:
    """A way in which right answers differ."""

    name: str
    values: tuple[Any, ...]
    """The first is scikit-learn's, and the default."""
    description: str
    undo: Callable[[Answer, Any, Context], None] | None = None
    """Brings an answer under another value to the first, in place."""
    step: int = 50
    """Conventions are undone in ascending steps: layout below 20, running sums at 25, order at 30,
    the count at 40, scales from 45 to 60, and centring at 70."""
    inferred_with: tuple[tuple[str, ...], ...] = ()
    """For each attempt to infer it, the other conventions that are varied along with it.
    So `((),)` infers it on its own, and `()` never."""
    proven_by: tuple[str, ...] = ()
    """Checks that must not fail under an inferred value, which could else hide a fault's kind."""
    witnessed_by: tuple[str, ...] = ()
    """Checks of which one must pass under an inferred value. Failing less is no evidence."""
    advice: Mapping[str, Advice] = field(default_factory=dict)
    matlab: Any = None
    """The default for a .m file, if it differs."""
    options: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """By value, options that the target behaves as if it were always given."""
    type: Any = None
    """Its type, if it is not just one of `values`."""
    always_undone: bool = False
    """Whether `undo` has work to do under the first value too."""
    shown_by: tuple[str, Any] | None = None
    """An option under which it has no default, and a value of that option to infer it with.
    It is inferred for any target that has the option and does not declare it."""
    enables: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """By value, the features that a target claims by declaring it."""


@dataclass(frozen=True)
class Option:
    """An argument of a PCA that the gate varies."""

    name: str
    description: str
    type: Any
    default: Any
    probes: Mapping[str, Any]
    """The value with which to ask, on an easy matrix, whether each of its features is offered."""
    aliases: tuple[str, ...] = ()
    values: tuple[Any, ...] = ()
    """Each is tried on ordinary and on hard matrices, where the target takes it."""
    feature_of: Callable[[Any], str | None] | None = None
    """Which feature a value needs, if the option has several. One alone has the option's name."""
    forwarded: bool = False
    """Whether to try it through a constructor's **kwargs."""
    changes: Callable[[Any, Conventions], dict[str, Any]] = lambda value, conventions: {}
    """The conventions that a value other than the default puts in force."""
    suits: Callable[[Conventions], bool] = lambda conventions: True
    """Whether its meaning is clear under a target's conventions."""
    expand: Callable[[Any, Problem], dict[str, Any]] | None = None
    """The fields of a request for a value other than the default, if that value is only a name.
    Problems and counterexamples hold the name, which suits a matrix of any size."""
    fields: Mapping[str, Any] = field(default_factory=dict)
    """The types of those fields. Any beside the option's own is a further keyword."""
    of_fit: bool = False
    """Whether it is an array that goes to `fit` along with the data."""
    table: Mapping[str, Any] = field(default_factory=dict)
    """Keys of a target's table that hold for any target that has this option."""

    def feature(self, value: Any) -> str | None:
        """What a target must offer to be given this value."""
        if self.feature_of:
            return self.feature_of(value)
        return None if value == self.default else self.name


@dataclass(frozen=True)
class Variant:
    """A PCA that is the plain decomposition of another matrix, and so shares truth and bounds."""

    name: str
    setting: Callable[[Problem, Conventions], Any]
    """None where it is not in force; or else all that `analyse` needs beside the data."""
    analyse: Callable[[Analysed, Any, Problem], Analysed]
    breaks: frozenset[str] = frozenset()
    """The checks that do not hold for it."""
    step: int = 50
    """Variants are applied in ascending steps: to rows below 40, to columns from there."""
    undo: Callable[[Answer, Context], None] | None = None
    """Fits an answer to the analysed matrix, in place, once its conventions are undone."""


OUTPUTS: dict[str, Output] = {}
CONVENTIONS: dict[str, Convention] = {}
OPTIONS: dict[str, Option] = {}
VARIANTS: dict[str, Variant] = {}
_REGISTRIES: dict[type, dict[str, Any]] = {
    Output: OUTPUTS,
    Convention: CONVENTIONS,
    Option: OPTIONS,
    Variant: VARIANTS,
}
Feature = TypeVar("Feature", Output, Convention, Option, Variant)


def declare(feature: Feature) -> Feature:
    registry = _REGISTRIES[type(feature)]
    assert feature.name not in registry, f"{feature.name} is declared twice"
    registry[feature.name] = feature
    return feature
