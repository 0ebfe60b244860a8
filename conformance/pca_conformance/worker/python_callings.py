"""The ways in which a Python class or function might be called, from the names in it."""

import importlib.util
import inspect
import re
from typing import Any, Dict, List, Tuple

from . import signatures
from .members import assigned_by
from .subject import Subject

Names = Dict[str, str]
COUNT_NAME = re.compile(
    r"^[kdmqrnl]$|comp|dim|^n_?pc|num|top|rank|keep|kept|feat|reduc|^n_|var|perc|thresh|frac|energy",
    re.I,
)
_NO_COUNT = re.compile(
    r"iter|seed|random|job|tol|eps|batch|label|^y$|verbose|plot|axis|ddof|whiten|weight|kernel|gamma|degree|coef",
    re.I,
)
MEAN_NAME = re.compile(
    r"^(?!de_?mean|do|is|use|sub|rem|no|zero|with).*(mean|avg|average)|^mu$|^centroid$", re.I
)
DATA_NAME = re.compile(r"^[xa]$|^x_|data|mat|input|sample|train|^df$|arr", re.I)
_FRAME_NAME = re.compile(r"(^|_)(df|data_?frame)($|_)", re.I)
FIT_NAMES = (
    "fit",
    "train",
    "learn",
    "fit_transform",
    "pca",
    "principal",
    "decompos",
    "run",
    "reduce",
    "compress",
    "project",
    "transform",
    "compute",
    "calc",
    "__call__",
)
# Only to look at a target is no reason to have it draw, write or delete.
_NOT_CALLED = re.compile(
    r"^_(?!_call__)|plot|show|draw|disp|visual|print|save|load(?!ing)|write|read|dump|export|delete|"
    r"remove|clear|reset|close|exit|main|test|demo|^set_|^to_|^from_|param|metadata",
    re.I,
)
GOES_BACK = re.compile("inverse|^inv_|reconstruct|recover|restore|back|decode|decompress", re.I)
_MOST_CALLINGS = 12


def callings(subject: Subject) -> List[Dict[str, Any]]:
    """Tables under which the target might be called, the likeliest first."""
    tables = [{"names": each, "borrowed": _is_borrowed(subject, each)} for each in _names(subject)]
    framed = [each for each in tables if _takes_a_frame(subject, each)]
    as_frame = {"convert": "pandas:DataFrame", "without": ["other_container", "sparse"]}
    return [dict(each, **as_frame) for each in framed] + tables


def _takes_a_frame(subject: Subject, table: Dict[str, Any]) -> bool:
    """By the name or type of its data. On an array, `df.mean()` would mean something else."""
    names = table["names"]
    fit = signatures.method_parameters(subject.origin, names.get("fit", "fit"))
    accepted = dict(fit, **subject.accepted) if "X" in names else fit or subject.accepted
    data = accepted.get(names.get("X", next(iter(accepted), "")))
    if not data or not importlib.util.find_spec("pandas"):
        return False
    kind = "" if data.annotation is data.empty else str(data.annotation)
    says_frame = "DataFrame" in kind if kind else bool(_FRAME_NAME.search(data.name))
    return says_frame and "array" not in kind.lower()


def _is_borrowed(subject: Subject, names: Names) -> bool:
    """Whether the count is known only from a method that may have nothing to do with the answer."""
    methods = (*names.get("fit", "fit").split(", "), "transform")
    own = [signatures.method_parameters(subject.origin, each) for each in methods]
    is_own = any(names.get("n_components") in each for each in (subject.accepted, *own))
    return "n_components" in names and subject.instance is None and not is_own


def _names(subject: Subject) -> List[Names]:
    accepted = _own(subject, fit="")
    if subject.instance is not None:
        inner = [key for key in subject.instance.get_params() if key.endswith("__n_components")]
        return [{"n_components": key} for key in inner[-1:]] + [{}]
    found: List[Names] = []
    if not inspect.isclass(subject.origin):
        found += [{}] if subject.is_estimator else []
        for data in _data_names(accepted):
            is_first = data == next(iter(accepted)) and not subject.is_estimator
            found += _with_counts({} if is_first else {"X": data}, accepted, data, {})
        return found[:_MOST_CALLINGS]
    fits, others = _fitting_methods(subject.origin), _others(subject)
    # Unless a method is named for fitting, the constructor most likely does that.
    is_named = any(name in FIT_NAMES[:3] for name in fits)
    last: List[Names] = []
    in_steps: List[Names] = []
    steps = _steps(subject.origin)
    for data in _data_names(accepted):
        is_likely = DATA_NAME.search(data) or not fits
        for fit in [*fits[:2], ""] if is_named else ["", *fits[:2]]:
            tables = _with_counts({"X": data, "fit": fit}, _own(subject, fit), data, others)
            (found if is_likely else last).extend(tables)
        if steps and DATA_NAME.search(data):
            in_steps += _with_counts({"X": data, "fit": steps}, accepted, data, others)
    for fit in fits:
        own = signatures.method_parameters(subject.origin, fit)
        for data in _data_names(own):
            is_first = data in (*accepted, next(iter(own)))
            names = {"fit": fit} if is_first else {"X": data, "fit": fit}
            for each in _with_counts(names, _own(subject, fit), data, others):
                # The constructor is called without the data, and so cannot be given its mean.
                if each.get("given_mean") not in own:
                    each.pop("given_mean", None)
                found.append(each)
    last = last[: 0 if is_named else _MOST_CALLINGS // 2]
    return (found[:_MOST_CALLINGS] + last + in_steps) or [{}]


def _steps(cls: Any) -> str:
    """The methods that take no data and set attributes, in the order of the source.

    The others only read the result, and are surveyed as any getter is.
    """
    steps = []
    for name in (each for each in vars(cls) if each in public_methods(cls)):
        required = signatures.required(signatures.method_parameters(cls, name))
        is_step = assigned_by(getattr(cls, name)) and not GOES_BACK.search(name)
        if is_step and all(map(COUNT_NAME.search, required)):
            steps.append(name)
            if required:
                break  # What takes the count gives the result.
    return ", ".join(steps) if len(steps) > 1 else ""


def _own(subject: Subject, fit: str) -> signatures.Parameters:
    """The parameters that are not set yet: the target's own, and those of the method `fit`."""
    accepted = {key: each for key, each in subject.accepted.items() if key not in subject.params}
    return dict(signatures.method_parameters(subject.origin, fit), **accepted)


def _others(subject: Subject) -> signatures.Parameters:
    """Those of any method that are named like a count: it may be given only to project."""
    methods = (
        signatures.method_parameters(subject.origin, each)
        for each in public_methods(subject.origin)
    )
    return {
        key: own[key]
        for own in methods
        for key in own
        if COUNT_NAME.search(key) and not DATA_NAME.search(key) and key not in subject.params
    }


def _data_names(accepted: signatures.Parameters) -> List[str]:
    names = signatures.required(accepted) or list(accepted)[:1]
    return sorted(
        names, key=lambda name: (not DATA_NAME.search(name), bool(COUNT_NAME.search(name)))
    )[:2]


def _with_counts(
    names: Names, own: signatures.Parameters, data: str, others: signatures.Parameters
) -> List[Names]:
    def may_count(each: inspect.Parameter) -> bool:
        numeric = each.default in (None, each.empty) or type(each.default) in (int, float)
        return numeric and each.name not in (data, *means) and not _NO_COUNT.search(each.name)

    def unlikeliness(name: str) -> Tuple[bool, ...]:
        is_likely = name in required or COUNT_NAME.search(name)
        return not (name in own and is_likely), name != "n_components", not COUNT_NAME.search(name)

    required = signatures.required(own)
    means = [name for name in required if name != data and MEAN_NAME.search(name)]
    names = dict(names, given_mean=means[0]) if means else names
    counts = [name for name, each in dict(others, **own).items() if may_count(each)]
    return [dict(names, n_components=name) for name in sorted(counts, key=unlikeliness)[:3]] + [
        names
    ]


def public_methods(cls: Any) -> List[str]:
    methods = [name for name in dir(cls) if inspect.isroutine(getattr(cls, name, None))]
    return [name for name in methods if not _NOT_CALLED.search(name)]


def _fitting_methods(cls: Any) -> List[str]:
    def place(name: str) -> Tuple[int, bool]:
        hints = [at for at, hint in enumerate(FIT_NAMES) if hint in name.lower()]
        return (
            (FIT_NAMES.index(name), False)
            if name in FIT_NAMES
            else (min(hints, default=len(FIT_NAMES)), True)
        )

    methods = [name for name in public_methods(cls) if not GOES_BACK.search(name)]
    methods = [name for name in methods if name != "__call__" or "__call__" in vars(cls)]
    return ["fit"] if "fit" in methods else sorted(methods, key=place)[:4]
