"""Find out, on an easy matrix, what a target offers, and fit problems to that."""

from dataclasses import dataclass, field, replace

import numpy as np

from pca_cases.recipes import Recipe
from pca_conformance import positional
from pca_conformance.adapters import Adapter
from pca_conformance.checks import CHECKS, Check
from pca_conformance.conventions import OUTPUTS, SPECTRAL, component_count
from pca_conformance.errors import CannotRun
from pca_conformance.problem import SCORES_ONLY, Array, Choice, Observation, Problem, unseen_rows
from pca_conformance.settings import FEATURES, TargetSettings

_X = Recipe(14, 5, offset=1.0, scale=7.0).build()
EASY = Problem(_X, unseen_rows(_X), origin="an easy matrix")
EASY_COUNT = replace(EASY, n_components=3)

_OPTIONAL = {
    "fraction": {"n_components": 0.9, "parts": ("scores",)},
    "mle": {"n_components": "mle", "parts": ("scores",)},
    "whiten": {"whiten": True},
    "ddof": {"ddof": 0, "parts": ()},
    "sparse": {"route": "sparse", "n_components": 3},
    "dataframe": {"route": "dataframe"},
}
_METHODS = {name: {"route": name, "parts": ()} for name in ("partial_fit", "set_params", "pickle")}
_SPELLED = {
    "validation": 'for Python targets that declare `arguments = "checked"`',
    **dict.fromkeys(
        ["edited", "interleaved", "random_state", "other_container"], "for Python targets"
    ),
    "dataframe": "for Python targets, where pandas is installed",
    "sparse": "for Python targets, where SciPy is installed",
    **dict.fromkeys(["pickle", "refit", "set_params"], "for Python classes"),
    "integer_batch": "for Python classes with partial_fit that take integers",
    **dict.fromkeys(["count", "fraction", "mle"], "n_components is not offered in that form"),
}
CONTAINERS = ("sparse", "dataframe")
_ABSENT = "NotImplementedError"
_OF_THE_FIT = {"components", "deviations", *SPECTRAL}


@dataclass
class Offer:
    features: set[str]
    versions: dict[str, str]
    source: str
    outputs: frozenset[str] = frozenset()
    returns: list[str] = field(default_factory=list)
    without: frozenset[str] = frozenset()
    refusals: dict[str, str] = field(default_factory=dict)
    unavailable: dict[str, frozenset[str]] = field(default_factory=dict)
    """By feature, the outputs whose methods refuse it although fit takes it."""
    broken: frozenset[str] = frozenset()
    """The outputs that raise on the easy matrix."""

    def withheld(self, problem: Problem) -> frozenset[str]:
        """The outputs that are not offered under this problem's options."""
        features = (problem.route, "whiten" if problem.whiten else "")
        return frozenset().union(*(self.unavailable.get(name, ()) for name in features))

    def named(self, seen: Observation, problem: Problem = EASY) -> Observation:
        """With positional outputs under their names, and without those that are disowned."""
        without = self.without | self.withheld(problem)
        if not self.returns and not without:
            return seen
        names = {str(position): name for position, name in enumerate(self.returns, 1)}
        outputs = {names.get(key, key): value for key, value in seen.outputs.items()}
        kept = {name: outputs[name] for name in outputs.keys() - without - {"_"}}
        errors = {names.get(key, key): text for key, text in seen.errors.items()}
        errors = {name: errors[name] for name in errors.keys() - without - {"_"}}
        return replace(seen, outputs=kept, errors=errors)

    def lacks(self, check: Check) -> str | None:
        """Why a check cannot be made."""
        if check.own_data:
            return "for your own data, given with --data"
        if check.feature and check.feature not in self.features:
            name = _SPELLED.get(check.feature, f"{check.feature} is not offered")
            return self.refusals.get(check.feature, name)
        offered = self.outputs | ({"variances"} if "deviations" in self.outputs else set())
        missing = sorted(check.needs - offered)
        return f"no {missing[0]}" if missing else None

    def fitted(self, problem: Problem) -> Problem:
        """The same matrix, under the nearest options that the target takes."""
        changes: dict[str, object] = {}
        if problem.whiten and "whiten" not in self.features:
            changes["whiten"] = False
        if problem.choice not in self.features:
            changes["n_components"] = self._substitute(problem)
        if not self._takes(problem.X):
            changes.update(X=problem.X.astype(float), held_out=problem.held_out.astype(float))
        elif not self._takes(problem.held_out):
            changes["held_out"] = problem.held_out.astype(problem.X.dtype)
        if problem.pair and self.lacks(CHECKS[problem.pair]):
            # Its further outputs were asked for only to be compared with the twin's.
            changes.update(pair=None, parts=("held",))
        parts = changes.get("parts", problem.parts)
        assert isinstance(parts, tuple)
        if not self.outputs & _OF_THE_FIT and not {"scores", SCORES_ONLY} & set(parts):
            changes["parts"] = (*parts, "scores")  # They are all that shows the fit.
        return replace(problem, **changes) if changes else problem  # type: ignore[arg-type]

    def takes(self, problem: Problem) -> bool:
        """Whether its options are offered."""
        return problem.choice in self.features and (not problem.whiten or "whiten" in self.features)

    def _takes(self, rows: Array) -> bool:
        feature = "float32" if rows.dtype.kind == "f" else "integers"
        return rows.dtype == np.float64 or feature in self.features

    def _substitute(self, problem: Problem) -> Choice:
        n, p = map(int, problem.X.shape)
        if "all" in self.features and (problem.seed % 2 or "count" not in self.features):
            return None
        if problem.choice == "all":
            return max(min(n - 1, p - problem.seed % 2), 1)
        return 1 + problem.seed // 2 % min(n - 1, p)


def probe(adapter: Adapter, settings: TargetSettings) -> Offer:
    greeting = adapter.greeting()
    without = frozenset(settings.without)
    offer = Offer(
        ({"all", *greeting.features} & FEATURES) - without, greeting.versions, greeting.source
    )
    offer.without = without - FEATURES
    left_out = without & FEATURES & {"all", *greeting.features}
    offer.refusals = dict.fromkeys(left_out, "left out by `without` or the quick profile")
    if settings.conventions.divisor != "n-1":
        offer.features.discard("ddof")
    if settings.conventions.arguments == "checked" and "edited" in offer.features:
        offer.features.add("validation")
    basic = {"all": EASY, "count": EASY_COUNT}
    basic = {name: basic[name] for name in basic if name in offer.features}
    seen = _run(adapter, basic)
    answered = [each for each in seen.values() if not each.error]
    if not answered:
        return offer
    offer.returns = settings.returns or _returns(answered, settings)
    seen = {name: offer.named(each) for name, each in seen.items()}
    offer.outputs = frozenset(OUTPUTS) & {name for each in seen.values() for name in each.outputs}
    offer.broken = frozenset(OUTPUTS) & {name for each in seen.values() for name in each.errors}
    plain = next(name for name in seen if not seen[name].error)
    probes = {
        name: replace(basic[plain], **changes)  # type: ignore[arg-type]
        for name, changes in (_OPTIONAL | _METHODS).items()
        if name in offer.features
    }
    if "sparse" in probes and ("count" not in seen or seen["count"].error):
        probes["sparse"] = replace(probes["sparse"], n_components=None)
    seen |= {name: offer.named(each) for name, each in _run(adapter, probes).items()}
    _note_refusals(offer, adapter, basic | probes, seen, seen[plain])
    if not {"partial_fit", "integers"} <= offer.features:
        offer.features.discard("integer_batch")
    return offer


def _note_refusals(
    offer: Offer,
    adapter: Adapter,
    probes: dict[str, Problem],
    seen: dict[str, Observation],
    plain: Observation,
) -> None:
    """Where a feature raised or had no effect, the target's side is asked whether that is meant.

    Whatever is not a refusal stays on offer, and so fails in the run.
    """
    doubts = {
        name: doubt
        for name, each in seen.items()
        if not each.fatal and each is not plain and (doubt := _doubt(name, each, plain))
    }
    asked = {name: replace(probes[name], probing=name) for name in doubts.keys() - _METHODS.keys()}
    refused = {name: set(each.refusals) for name, each in _run(adapter, asked).items()}
    for name, doubt in doubts.items():
        outputs = refused.get(name, set())
        whitens_nothing = name == "whiten" and "scores" in outputs
        empty = name in ("fraction", "mle") and component_count(seen[name].outputs) == 0
        absent = (seen[name].error or "").startswith(_ABSENT)
        if "fit" in outputs or whitens_nothing or empty or absent:
            offer.refusals[name] = doubt.removeprefix(f"{_ABSENT}: ")
        elif outputs and name in (*CONTAINERS, "whiten"):
            slips = seen[name].errors.keys() - outputs
            lost = offer.outputs - seen[name].outputs.keys() - slips
            offer.unavailable[name] = lost
            if "scores" in lost:
                offer.refusals[name] = (
                    f"fit takes it, but not transform: {seen[name].errors.get('scores', doubt)}"
                )
    # Only a parameter that takes a fraction instead has a reason to turn an easy count down.
    takes_fraction = "fraction" in offer.features - offer.refusals.keys()
    error = seen["count"].error if "count" in seen else None
    if error and _ABSENT not in error and not takes_fraction:
        offer.refusals.pop("count", None)
    offer.features -= offer.refusals.keys() - offer.unavailable.keys()
    if "count" not in offer.features:
        offer.features.discard("set_params")


def _doubt(feature: str, seen: Observation, plain: Observation) -> str | None:
    """A sign that a feature may not be offered."""
    if seen.error:
        return seen.error
    k, p = component_count(seen.outputs), EASY.X.shape[1]
    if feature in ("count", "fraction", "mle") and k is not None:
        # Whatever the orientation, no side of the components is then 3 long.
        sides = {side for each in seen.outputs.values() for side in each.shape}
        if (3 not in sides) if feature == "count" else k in (0, 1, p):
            return f"n_components is not taken in that form: {k} components came back"
    errors = [text for name, text in seen.errors.items() if name not in plain.errors]
    if errors and feature in (*CONTAINERS, "whiten"):
        return errors[0]
    one, other = (np.abs(each.outputs.get("scores", np.empty(0))) for each in (seen, plain))
    if feature == "whiten" and np.array_equal(one, other):
        return "whiten has no effect"
    return None


def _run(adapter: Adapter, problems: dict[str, Problem]) -> dict[str, Observation]:
    answers = [seen for _, seen in adapter.run(problems.values())]
    return dict(zip(problems, answers, strict=True))


def _returns(answered: list[Observation], settings: TargetSettings) -> list[str]:
    outputs = answered[-1].outputs if answered else {}
    values = {int(key): value for key, value in outputs.items() if key.isdigit()}
    if not values:
        return []
    truth = settings.conventions.truth(EASY)
    with np.errstate(all="ignore"):
        names = positional.identify(values, truth, settings.target.endswith(".m"))
    for position, value in values.items():
        if names[position - 1] == "_" and 1 < value.size <= truth.p:
            raise CannotRun(
                f"Returned value {position} is a vector that resembles no further output of a "
                f"PCA. Name each value in the configuration, as in returns = {names}."
            )
    # What is not even an array is no output.
    failed = [int(key) for key in answered[-1].errors if key.isdigit()]
    return names + ["_"] * (max(failed, default=0) - len(names))
