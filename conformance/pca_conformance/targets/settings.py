"""What a configuration can say. docs/configuration.md explains each key."""

import re
from typing import Annotated, Any, Literal, TypeVar, get_type_hints

import msgspec
from msgspec import Meta, Struct

from pca_conformance.checks import CHECKS
from pca_conformance.core import conditions
from pca_conformance.core.errors import CannotRun, require_known, suggestion
from pca_conformance.features import OPTIONS, OUTPUTS, Conventions, worker_tables
from pca_conformance.targets.deviations import Deviation, Reason

T = TypeVar("T")
Profile = Literal["quick", "standard", "thorough"]
FEATURES = frozenset(
    {"all", "float32", "integers"}
    | {check.feature for check in CHECKS.values() if check.feature}
    | {feature for option in OPTIONS.values() for feature in option.probes}
)
ATTRIBUTES = [name for name, output in OUTPUTS.items() if output.aliases]
OUTPUT_OF_METHOD = {
    output.call.method: name
    for name, output in reversed(OUTPUTS.items())
    if output.call and output.call.method
}
"""For each method, the first output that it gives."""
ONE_AT_A_TIME = {"component": ("components", 0), "score": ("scores", 1)}
"""For `returns`: the output that such vectors make up, and the axis along which they are laid."""
METHODS = ["fit", "fit_transform", "partial_fit", "set_params", *OUTPUT_OF_METHOD]


class Limit(Struct, frozen=True, forbid_unknown_fields=True):
    when: str
    reason: Reason

    def __post_init__(self) -> None:
        conditions.parse(self.when)


class TargetSettings(Struct, forbid_unknown_fields=True, omit_defaults=True):
    target: str = ""
    command: list[str] = []
    extends: str = ""
    python: str = ""
    params: dict[str, Any] = {}
    names: dict[str, str] = {}
    arguments: list[Literal["X", "k", "_", "w", "mean", "n", "p"]] = []
    returns: list[str] = []
    convert: str = ""
    packages: list[str] = []
    install: str = ""
    conventions: Conventions = Conventions()
    expects: list[str] = []
    without: list[str] = []
    limits: list[Limit] = []
    baseline: str = ""
    known: list[Deviation] = []

    @property
    def deviations(self) -> list[Deviation]:
        """The known deviations, one for each check."""
        return [each for entry in self.known for each in entry.by_check()]

    def __post_init__(self) -> None:
        arguments = [*worker_tables()["options"], "X", "given_mean"]
        require_known("name", self.names, [*ATTRIBUTES, *METHODS, *arguments])
        require_known("output", self.returns, [*ATTRIBUTES, *ONE_AT_A_TIME, "_"])
        require_known("output or feature", self.expects + self.without, [*OUTPUTS, *FEATURES])


class Settings(Struct, forbid_unknown_fields=True):
    format_version: Literal[1] = 1
    profile: Profile = "standard"
    seed: Annotated[int, Meta(ge=0)] = 0
    timeout: Annotated[float, Meta(gt=0)] | None = None
    counterexamples: str = ".pca-conformance"
    targets: dict[str, TargetSettings] = {}


_TABLES: dict[str, type[Struct]] = {
    "conventions": Conventions,
    "known": Deviation,
    "limits": Limit,
    "targets": TargetSettings,
}


def validated(raw: Any, kind: type[T], source: object) -> T:
    try:
        return msgspec.convert(raw, kind)
    except msgspec.ValidationError as error:
        raise CannotRun(f"{source}: {_with_suggestion(str(error), kind)}") from None


def _with_suggestion(message: str, kind: Any) -> str:
    path = re.findall(r"\.(\w+)", message.rpartition(" - at ")[2] if " - at " in message else "")
    table = next((_TABLES[key] for key in reversed(path) if key in _TABLES), kind)
    if unknown := re.search(r"unknown field `(.*?)`", message):
        return f"{message}. {suggestion(unknown[1], table.__struct_fields__)}"
    if (value := re.search(r"enum value '(.*?)'", message)) and path:
        return f"{message}. {suggestion(value[1], get_type_hints(table)[path[-1]].__args__)}"
    return message
