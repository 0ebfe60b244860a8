"""The messages of the JSON-lines protocol. docs/protocol.md is its manual."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, defstruct
from msgspec.structs import asdict

from pca_conformance.core.problem import Array, Observation, Problem
from pca_conformance.core.text import printable
from pca_conformance.features import OPTIONS
from pca_conformance.targets.settings import TargetSettings
from pca_conformance.worker.arrays import decode

DType = Literal[
    "float64", "float32", "float16", "complex64", "complex128", "bool",
    "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64",
]  # fmt: skip


class InlineArray(Struct, forbid_unknown_fields=True, omit_defaults=True):
    """Little-endian values in row-major order, as base64. The layout may be ignored."""

    dtype: DType
    shape: list[Annotated[int, Meta(ge=0)]]
    data: str = ""
    strides: list[int] = []
    readonly: bool = False

    def array(self) -> Array:
        values: Array = decode(asdict(self))
        return values


class WireArray(InlineArray):
    """With the feature `files`, a large array lies in a file, which its reader deletes."""

    file: str = ""


class Hello(Struct):
    """The gate's first line."""

    protocol: Literal[1]
    params: dict[str, Any]
    folder: str


class Greeting(Struct):
    """The adapter's first line."""

    protocol: Literal[1]
    features: list[str] = []
    versions: dict[str, str] = {}
    error: str | None = None
    source: str = ""
    # The gate's own workers say how their target might be called.
    callings: list[dict[str, Any]] = []
    converters: list[str] = []


class _Request(Struct, kw_only=True):
    id: int
    X: WireArray
    held_out: WireArray
    route: str
    scenario: str = ""
    splits: list[int]
    parts: list[str]
    seed: int
    probing: str = ""
    more: bool


Request: Any = defstruct(
    "Request",
    [
        each
        for name, option in OPTIONS.items()
        for each in (option.fields or {name: option.type}).items()
    ],
    bases=(_Request,),
    kw_only=True,
    namespace={"__doc__": "One problem. It never holds the expected answer."},
)


class Reply(Struct, forbid_unknown_fields=True):
    """The outputs for one request, or the error that the implementation raised."""

    id: int
    outputs: dict[str, WireArray] = {}
    error: str | None = None
    errors: dict[str, str] = {}
    changed_inputs: list[str] = []
    altered_results: list[str] = []
    draws: list[float] = []
    refusals: list[str] = []
    # The gate's own workers send these while a target is discovered.
    features: list[str] = []
    usage: dict[str, str] = {}


def _option_fields(problem: Problem) -> dict[str, Any]:
    """Every option as a target gets it. One may also put other matrices in place of the data."""
    fields: dict[str, Any] = {}
    for name, option in OPTIONS.items():
        value = problem.options.get(name, option.default)
        fields |= dict.fromkeys(option.fields) | {name: value}
        if option.expand and value != option.default:
            fields |= option.expand(value, problem)
    return fields


def request_fields(problem: Problem, reading: dict[str, Any] | None = None) -> dict[str, Any]:
    """What a target is told of a problem."""
    told = ("X", "held_out", "route", "scenario", "splits", "seed", "probing")
    fields = {name: getattr(problem, name) for name in told} | {"parts": problem.calls}
    fields |= _option_fields(problem)
    if reading and reading["fraction"] == "percent" and isinstance(problem.n_components, float):
        fields["n_components"] = 100 * problem.n_components
    return fields


def reading_of(settings: TargetSettings, table: dict[str, Any]) -> dict[str, Any]:
    """How the gate's own workers are to call their target: as configured, then as in `table`."""
    return {
        "names": settings.names | table.get("names", {}),
        "arguments": table.get("arguments", settings.arguments),
        "convert": table.get("convert", settings.convert),
        "returns_several": len(table.get("returns", settings.returns)) > 1,
        "only_fractions": {"all", "count"} <= {*table.get("without", ()), *settings.without},
    } | {
        name: table.get("conventions", {}).get(name, getattr(settings.conventions, name))
        for name in ("samples", "fraction")
    }


def observation(reply: dict[str, Any]) -> Observation:
    """The one way in for a target's words, so that every report gets them as plain text."""
    error = reply.get("error")
    return Observation(
        {name: value for name, value in reply.get("outputs", {}).items() if name.isprintable()},
        None if error is None else printable(error) or "an error without a message",
        {printable(name): printable(text) for name, text in reply.get("errors", {}).items()},
        [printable(name) for name in reply.get("changed_inputs", [])],
        [printable(name) for name in reply.get("altered_results", [])],
        reply.get("draws", []),
        reply.get("refusals", []),
        reply.get("features", []),
        {
            key: "\n".join(printable(line, 2000) for line in code.split("\n"))
            for key, code in reply.get("usage", {}).items()
        },
    )
