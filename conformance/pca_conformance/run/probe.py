"""Find out, on an easy matrix, which outputs and features a target offers."""

import numpy as np

from pca_cases.recipes import Recipe
from pca_conformance.adapters import Adapter
from pca_conformance.core.outputs import component_count, of_the_fit
from pca_conformance.core.problem import ALL_CALLS, Array, Observation, Problem, unseen_rows
from pca_conformance.features import CONVENTIONS, OPTIONS, OUTPUTS
from pca_conformance.run.capabilities import Capabilities
from pca_conformance.targets.settings import FEATURES, TargetSettings

_X = Recipe(14, 5, offset=1.0, scale=7.0).build()
_EASY_K = 3
# No other side is as long as the count, so a shape shows whether the count was heeded.
EASY = Problem(_X, unseen_rows(_X, count=7), origin="an easy matrix")
EASY_COUNT = EASY.changed(n_components=_EASY_K)
CONTAINERS = ("sparse", "dataframe")
# Only NotImplementedError turns these down.
_METHODS = ("partial_fit", "set_params", "pickle")
# The counts that come back when the value is rounded or ignored. For 'mle', 1 is the right one.
_UNHEEDED = {"fraction": (0, 1, _X.shape[1]), "mle": (0, _X.shape[1])}
_ABSENT = "NotImplementedError"


def probe(adapter: Adapter, settings: TargetSettings, features: list[str]) -> Capabilities:
    """`features` are those that the target's side lists."""
    found = _claimed(adapter, settings, features)
    basic = {"all": EASY, "count": EASY_COUNT}
    probes = {name: basic[name] for name in basic if name in found.features}
    probes = probes or {"fraction": EASY.changed(n_components=0.9)}
    seen = _run(adapter, probes)
    if "all" in seen and (error := _error_without_count(seen["all"], seen.get("count"))):
        seen["all"] = Observation(error=error)
    answered = [name for name in seen if not seen[name].error]
    if not answered:
        return found
    found.returns = settings.returns
    seen = {name: found.named(each, probes[name]) for name, each in seen.items()}
    found.outputs = frozenset(OUTPUTS) & {name for each in seen.values() for name in each.outputs}
    found.broken = frozenset(OUTPUTS) & {name for each in seen.values() for name in each.errors}
    further = _feature_probes(found, probes[answered[0]], probes[answered[-1]])
    seen |= {name: found.named(each, EASY) for name, each in _run(adapter, further).items()}
    _note_refusals(found, adapter, probes | further, seen, seen[answered[0]])
    if "count" not in found.features:
        found.features.discard("set_params")
    if not {"partial_fit", "integers"} <= found.features:
        found.features.discard("integer_batch")
    return found


def _error_without_count(whole: Observation, cut: Observation | None) -> str | None:
    """A count of None may get past the fit, and fail only in a method or give nothing."""
    if not cut or cut.error or cut.errors:
        return None
    if any(
        each.size and not whole.outputs.get(name, each).size for name, each in cut.outputs.items()
    ):
        return "no components came back"
    if any(map(_is_the_data, whole.outputs.values())) and not any(
        each.size == _X.size for each in cut.outputs.values()
    ):
        return "the data came back as it is"
    essential = whole.errors.keys() & {*of_the_fit(), "scores"}
    return whole.errors[min(essential)] if essential else None


def _is_the_data(value: Array) -> bool:
    return np.array_equal(value, _X) or np.array_equal(value, _X.T)


def _claimed(adapter: Adapter, settings: TargetSettings, features: list[str]) -> Capabilities:
    """What is listed and the configuration leaves in."""
    greeting, without = adapter.greeting(), frozenset(settings.without)
    listed = {"all", *features} & FEATURES
    found = Capabilities(listed - without, greeting.versions, greeting.source)
    found.without = without - FEATURES
    found.refusals = dict.fromkeys(listed & without, "left out by `without` or the quick profile")
    found.features -= {name for name in OPTIONS if not OPTIONS[name].suits(settings.conventions)}
    for name, convention in CONVENTIONS.items():
        found.features |= {
            *convention.enables.get(getattr(settings.conventions, name), ())
        } - without
    if settings.conventions.arguments == "checked" and "edited" in found.features:
        found.features.add("validation")
    return found


def _feature_probes(found: Capabilities, whole: Problem, truncated: Problem) -> dict[str, Problem]:
    probes = {
        feature: whole.changed(
            calls=("scores",) if option.feature_of else ALL_CALLS, **{name: value}
        )
        for name, option in OPTIONS.items()
        for feature, value in option.probes.items()
        if feature not in ("count", whole.choice)
    }
    # Sparse solvers keep fewer than all components.
    probes |= {"sparse": truncated.changed(route="sparse")}
    probes |= {"dataframe": whole.changed(route="dataframe")}
    probes |= {name: whole.changed(route=name, calls=()) for name in _METHODS}
    return {name: problem for name, problem in probes.items() if name in found.features}


def _note_refusals(
    found: Capabilities,
    adapter: Adapter,
    probes: dict[str, Problem],
    seen: dict[str, Observation],
    plain: Observation,
) -> None:
    """Where a feature raised or had no effect, the target's side is asked whether that is meant.

    Whatever is not a refusal stays on offer, and so fails in the run.
    """
    counts = [component_count(seen[name].outputs) for name in ("all", "count") if name in seen]
    fixed_count = set(counts) - {_EASY_K} if len(set(counts)) == 1 else set()
    doubts = {
        name: doubt
        for name, each in seen.items()
        if not each.fatal
        and each is not plain
        and (doubt := _doubt(name, each, plain, fixed_count))
    }
    asked = {name: probes[name].changed(probing=name) for name in doubts if name not in _METHODS}
    refused = {name: set(each.refusals) for name, each in _run(adapter, asked).items()}
    for name, doubt in doubts.items():
        calls = refused.get(name, set())
        if _is_refused_whole(name, seen[name], calls):
            found.refusals[name] = doubt.removeprefix(f"{_ABSENT}: ")
            found.features.remove(name)
        elif calls:
            slips = seen[name].errors.keys() - calls
            found.unavailable[name] = found.outputs - seen[name].outputs.keys() - slips
            if "scores" in found.unavailable[name]:
                found.refusals[name] = f"fit takes it, but not transform: {doubt}"
    # Only a parameter that takes a fraction instead has a reason to turn an easy count down.
    error = seen["count"].error if "count" in seen else None
    if error and _ABSENT not in error and "fraction" not in found.features:
        found.refusals.pop("count", None)
        found.features.add("count")


def _is_refused_whole(feature: str, seen: Observation, refused_calls: set[str]) -> bool:
    return (
        "fit" in refused_calls
        or (bool(refused_calls) and component_count(seen.outputs) is None)
        or ("scores" in refused_calls and feature not in CONTAINERS)
        or (feature in ("fraction", "mle") and component_count(seen.outputs) == 0)
        or (seen.error or "").startswith(_ABSENT)
    )


def _doubt(
    feature: str, seen: Observation, plain: Observation, fixed_count: set[int | None]
) -> str | None:
    """A sign that a feature may not be offered."""
    if seen.error:
        return seen.error
    if feature in OPTIONS["n_components"].probes:
        k = component_count(seen.outputs)
        # Any side will do, since the orientation is not known yet.
        sides = {side for each in seen.outputs.values() for side in each.shape}
        # A target that always keeps two gives two for any value.
        unheeded = {*_UNHEEDED.get(feature, ()), *fixed_count}
        ignored = _EASY_K not in sides if feature == "count" else k in unheeded
        message = f"n_components is not taken in that form: {k} components came back"
        if k is not None:
            return message if ignored else None
    if errors := [text for name, text in seen.errors.items() if name not in plain.errors]:
        return errors[0] if feature not in _METHODS else None
    unchanged = all(
        np.array_equal(np.abs(value), np.abs(plain.outputs.get(name, value)))
        for name, value in seen.outputs.items()
    )
    return f"{feature} has no effect" if feature in OPTIONS and unchanged else None


def _run(adapter: Adapter, problems: dict[str, Problem]) -> dict[str, Observation]:
    answers = [seen for _, seen in adapter.run(problems.values())]
    return dict(zip(problems, answers, strict=True))
