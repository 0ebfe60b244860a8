"""Find out, on an easy matrix, what a target offers, and fit problems to that."""

from dataclasses import dataclass, field, replace

import numpy as np

from pca_cases.recipes import Recipe
from pca_conformance import positional
from pca_conformance.adapters import Adapter
from pca_conformance.checks import CHECKS, Check
from pca_conformance.conventions import OUTPUTS, component_count
from pca_conformance.errors import CannotRun
from pca_conformance.problem import PARTS, Array, Choice, Observation, Problem, unseen_rows
from pca_conformance.settings import FEATURES, TargetSettings

_X = Recipe(14, 5, offset=1.0, scale=7.0).build()
EASY = Problem(_X, unseen_rows(_X), origin="an easy matrix")
EASY_COUNT = replace(EASY, n_components=3)

# An error here is a refusal. With any other feature, only NotImplementedError is.
_OPTIONAL = {
    "fraction": {"n_components": 0.9},
    "mle": {"n_components": "mle"},
    "whiten": {"whiten": True},
    "ddof": {"ddof": 0},
    "sparse": {"route": "sparse", "n_components": 3},
    "dataframe": {"route": "dataframe"},
}
_METHODS = {name: {"route": name} for name in ("partial_fit", "set_params", "pickle")}
_SPELLED = {
    "validation": 'for Python targets that declare `arguments = "checked"`',
    **dict.fromkeys(
        ["edited", "interleaved", "random_state", "dataframe", "other_container"],
        "for Python targets",
    ),
    **dict.fromkeys(["pickle", "refit", "set_params"], "for Python classes"),
    "integer_batch": "for Python classes with partial_fit that take integers",
    **dict.fromkeys(["count", "fraction", "mle"], "n_components is not offered in that form"),
}
_CONTAINERS = ("sparse", "dataframe")
_ABSENT = "NotImplementedError"


@dataclass
class Offer:
    features: set[str]
    versions: dict[str, str]
    outputs: frozenset[str] = frozenset()
    returns: list[str] = field(default_factory=list)
    without: frozenset[str] = frozenset()
    refusals: dict[str, str] = field(default_factory=dict)
    unavailable: dict[str, frozenset[str]] = field(default_factory=dict)
    """By container, the outputs whose methods refuse it although fit takes it."""

    def named(self, seen: Observation, route: str = "fit") -> Observation:
        """With positional outputs under their names, and without those that are disowned."""
        without = self.without | self.unavailable.get(route, frozenset())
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
        return replace(problem, **changes) if changes else problem  # type: ignore[arg-type]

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
    offer = Offer(({"all", *greeting.features} & FEATURES) - without, greeting.versions)
    offer.without = without - FEATURES
    left_out = without & FEATURES & {"all", *greeting.features}
    offer.refusals = dict.fromkeys(left_out, "left out by `without` or the quick profile")
    if settings.conventions.divisor != "n-1":
        offer.features.discard("ddof")
    if settings.conventions.arguments == "checked" and "edited" in offer.features:
        offer.features.add("validation")
    basic = {"all": EASY, "count": EASY_COUNT}
    seen = _run(adapter, {name: basic[name] for name in basic if name in offer.features})
    for name, other in (("all", "count"), ("count", "all")):
        error = name in seen and not seen[name].fatal and seen[name].error
        if (
            error
            and other in seen
            and not seen[other].error
            and (name == "all" or _ABSENT in error)
        ):
            offer.features.remove(name)
            offer.refusals[name] = error
    answered = [each for each in seen.values() if not each.error]
    offer.returns = settings.returns or _returns(answered, settings)
    offer.outputs = frozenset(OUTPUTS) & {o for each in answered for o in offer.named(each).outputs}
    base = EASY if "all" in offer.features else EASY_COUNT
    trials = {
        name: replace(base, parts=PARTS if name in _CONTAINERS else (), **changes)  # type: ignore[arg-type]
        for name, changes in (_OPTIONAL | _METHODS).items()
        if name in offer.features
    }
    if "sparse" in trials and "count" not in offer.features:
        trials["sparse"] = replace(trials["sparse"], n_components=None)
    for name, each in (_run(adapter, trials) if answered else {}).items():
        if each.error and not each.fatal and _is_refusal(name, each.error):
            offer.refusals[name] = each.error.removeprefix(f"{_ABSENT}: ")
        elif name in ("fraction", "mle") and component_count(offer.named(each).outputs) == 0:
            offer.refusals[name] = "no components came back"
        elif name in _CONTAINERS and each.errors:
            offer.unavailable[name] = offer.outputs - offer.named(each).outputs.keys()
    offer.features -= offer.refusals.keys()
    if not {"partial_fit", "integers"} <= offer.features:
        offer.features.discard("integer_batch")
    return offer


def _is_refusal(feature: str, error: str) -> bool:
    """Code that never meant to take an option trips over it in many ways, but not in these."""
    kind = error.partition(":")[0]
    slips = {"NameError", "UnboundLocalError"}
    if feature in ("whiten", "ddof"):
        slips |= {"AttributeError", "IndexError", "KeyError"}
    return kind == _ABSENT or (feature in _OPTIONAL and kind not in slips)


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
