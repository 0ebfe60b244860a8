"""Each check on both sides of its threshold.

The size of a planted error comes from the formula in the check's docstring and from
docs/bounds.md, never from the gate, so a bound that drifts from its documentation fails here.
"""

import math
from functools import partial

import numpy as np
import pytest
from scipy.optimize import brentq

from core.exact import AXES, EPS32, HELD, MEAN, WALSH, answer, matrix, problem, trial
from pca_conformance.checks import CHECKS
from pca_conformance.core.facts import facts_of
from pca_conformance.run.judge import SINGLE_CHECKS, Judge
from pca_reference.mle import log_evidence

# For n = 16, p = 4, deviations 4, 3, 2 and 1, and |mean| = |H - mean| = 5.
ROUNDING = EPS32 * (4 + 16 / 200)
DX = ROUNDING * (4 + 5)
DL = 4 * DX + DX**2
DV = 2 * ROUNDING + 200 * EPS32
DC = DL + 16 * DV
DZ = 4 * DC / np.array([4, 3, 2, 1])
DH = DX + ROUNDING * 5
# A unit column that is orthogonal to the constant one and to all true scores.
ASIDE = WALSH[:, 9]

GRADED, PLAIN = {}, {}
"""By check id and aspect. Those with degrees take a number of bounds; the others, `wrong`."""


def case(table, id, aspect=""):
    def register(build):
        table[id, aspect] = build
        return build

    return register


def planted(id, aspect="", **options):
    """Register a function that spoils a right answer, in place, by t bounds."""

    def register(plant):
        def build(t):
            asked = problem(**options)
            outputs = answer(asked)
            plant(outputs, t)
            return trial(asked, outputs)

        return case(GRADED, id, aspect)(build)

    return register


def shifted(id, output, bound, **options):
    """The last entry of one output is off."""

    @planted(id, output + " whitened" * options.get("whiten", False), **options)
    def plant(outputs, t):
        outputs[output].flat[-1] += t * bound


def disturbed(id, output, bound, **options):
    """The second column of some scores is off, in the 2-norm."""

    @planted(id, output, **options)
    def plant(outputs, t):
        outputs[output][:, 1] += t * bound * ASIDE


# Two components are kept unless k is given, so the model's least eigenvalue is (4 + 1) / 2.
shifted("mean.values", "mean", DX)
shifted("variance.values", "variances", DL)
shifted("variance.ratio", "ratios", 2 * DL / 16)
shifted("scores.held_out", "held_scores", DH)
shifted("scores.held_out", "held_scores", (DH + 5 * DL / 9) / 3, whiten=True)
shifted("paths.one_row", "row_scores", 2 * DH)
shifted("paths.one_row", "row_reconstruction", 2 * DH)
shifted("inverse.projection", "held_reconstruction", 2 * DH)
shifted("inverse.projection", "reconstruction", 2 * math.hypot(*DZ[:2]))
shifted("inverse.exact", "reconstruction", 4 * (2 * DX + 4 * DV), k=4)
shifted("model.noise", "noise_variance", DL * 4 / (4 - 2))
shifted("model.covariance", "covariance", 2 * DL)
shifted("model.precision", "precision", 2 * (DL / 2.5 + DV) / 2.5)
disturbed("scores.projection", "scores", DZ[1])
disturbed("scores.values", "scores", DZ[1] + 4 * 4 * (DL / (9 - 4) + DV))
disturbed("whiten.scale", "scores", DZ[1] / 3, whiten=True)
disturbed("paths.fit_transform", "fit_scores", 2 * DZ[1])

# One unseen row, with |d| = 3.
DENSITY = (9 / 2.5 + 4) * (DL / 2.5 + DV) + 3 * (DX + ROUNDING * 3) / 2.5
DENSITY += ROUNDING * (math.log(16 * 9 * 2.5**2) + 2 * 4)
shifted("model.likelihood", "log_likelihoods", DENSITY, held_out=HELD[:1])
shifted("model.likelihood", "mean_log_likelihood", DENSITY, held_out=HELD[:1])

# On the user's own data the threshold is 1%.
SHARE = 0.01 / 60
shifted("data.variances", "variances", SHARE * 9, own=True)
shifted("data.variances", "ratios", SHARE * 9 / 30, own=True)
# Each true score of the second component is 3 sqrt(15) / 4, up to sign.
shifted("data.scores", "fit_scores", SHARE * 3 * math.sqrt(15) / 4, own=True)
disturbed("data.scores", "scores", SHARE * 3 * math.sqrt(15), own=True)


@planted("data.variances", "singular_values", own=True)
def _(outputs, t):
    outputs["singular_values"][1] *= math.sqrt(1 + t * SHARE)


@planted("data.components", own=True)
def _(outputs, t):
    outputs["components"][1] += t * SHARE * AXES[3]


@planted("variance.values", "deviations")
def _(outputs, t):
    outputs["deviations"] = np.sqrt([16, 9 + t * DL])


@planted("variance.order")
def _(outputs, t):
    outputs["variances"][1] = 16 + t * 2 * DL


@planted("variance.singular")
def _(outputs, t):
    outputs["singular_values"][1] = math.sqrt(15 * (9 + t * DL))


@planted("variance.divisor", "singular_values")
def _(outputs, t):
    outputs["singular_values"][0] = math.sqrt(16 * (15 + t * 2 * 15 * DL / 16))


@planted("variance.divisor", "scores")
def _(outputs, t):
    del outputs["singular_values"]
    outputs["scores"][:, 0] *= math.sqrt(1 + t * 2 * DL / 16)


@planted("components.orthonormal", "length")
def _(outputs, t):
    outputs["components"][0] *= math.sqrt(1 + t * DV)


@planted("components.orthonormal", "angle")
def _(outputs, t):
    outputs["components"][0] += t * DV * AXES[1]


@planted("components.residual")
def _(outputs, t):
    outputs["components"][0] += t * DL / (16 - 1) * AXES[3]


@planted("components.subspace")
def _(outputs, t):
    outputs["components"][1] += t * (DL / (9 - 4) + DV) * AXES[3]


# The centred rows are +-(4, 3, 2, 1) sqrt(15) / 4 along the axes, so each T-squared is 30 / 16.
ROW = math.sqrt(30 * 15 / 16)


@planted("rows.t_squared")
def _(outputs, t):
    outputs["t_squared"] = (
        np.full(16, 30 / 16) + t * 2 * (30 / 16 + math.sqrt(16 * 2 * 30 / 16)) * DC / 9
    )


@planted("rows.q_residuals")
def _(outputs, t):
    bound = 16 * 2 * DC + ROW**2 * DV + ROW * 2 * DX
    outputs["q_residuals"] = np.full(16, (4 + 1) * 15 / 16) + t * bound


@planted("scores.covariance")
def _(outputs, t):
    outputs["scores"][:, 1] *= math.sqrt(1 + t * DC / 9)


@planted("whiten.identity", whiten=True)
def _(outputs, t):
    outputs["scores"][:, 1] *= math.sqrt(1 + t * DC / 9)


@planted("inverse.optimal")
def _(outputs, t):
    outputs["reconstruction"] += math.sqrt(15 * t * 4 * DC) * np.outer(ASIDE, AXES[0])


def with_fraction(k, sign, t):
    asked = problem((16 + 9) / 30 + sign * t * 2 * math.sqrt(4) * DL / 16)
    return trial(asked, answer(asked, k))


GRADED["choice.fraction", "too few"] = partial(with_fraction, 2, 1)
GRADED["choice.fraction", "too many"] = partial(with_fraction, 3, -1)


@case(GRADED, "choice.mle")
def _(t):
    """k is whole, so the data is moved until k = 1 falls that far short. The least gap stays 1."""

    def excess(second):
        evidence = log_evidence(np.array([16, second, 2, 1]), 16)
        return evidence.max() - evidence[0] - t * 16 * 4 * DL

    asked = problem("mle", X=matrix([16, brentq(excess, 3, 15), 2, 1]))
    return trial(asked, answer(asked, 1))


def runs(id, scenario=None):
    """The problems of a relation's two runs."""
    follow_up = CHECKS[id].follow_up
    first = problem(relation=id, scenario=scenario or follow_up.scenarios[0])
    return first, follow_up.derive(first)


def largest_and_dl(X):
    spread = np.linalg.norm(X - X.mean(axis=0), 2) / math.sqrt(len(X) - 1)
    dx = EPS32 * (math.sqrt(len(X)) + len(X) / 200) * (spread + np.linalg.norm(X.mean(axis=0)))
    return spread**2, spread * dx + dx**2


def disagreeing(id, t):
    first, second = runs(id)
    largest, dl = largest_and_dl(second.X)
    outputs = answer(second)
    outputs["variances"][0] += t * (dl + largest / 16 * DL)
    return trial(first, draws=[0.1, 0.2]), trial(second, outputs, draws=[0.3, 0.4, 0.3, 0.4])


AGREEING = (
    *("relation.shift", "relation.scale", "relation.rotation"),
    *("relation.row_order", "relation.column_order", "relation.duplicated_rows"),
    *("relation.nested", "relation.repeat", "relation.whiten"),
    *("paths.partial_fit", "paths.short_batch", "paths.sparse"),
    *("paths.dataframe", "paths.other_types", "paths.pickle"),
    *("state.refit", "state.set_params", "state.isolated"),
    *("state.edits", "state.random", "paths.fewer_outputs"),
)
for id in AGREEING:
    GRADED[id, "variances"] = partial(disagreeing, id)


@case(GRADED, "relation.divisor")
def _(t):
    first, second = runs("relation.divisor")
    outputs = {"variances": np.array([16 + t * 2 * DL, 9]) * 15 / 16}
    return trial(first), trial(second, outputs, conventions={"divisor": "n"})


@case(GRADED, "paths.pickle", "scores")
def _(t):
    first, second = runs("paths.pickle")
    outputs = answer(second)
    outputs["earlier_scores"] = outputs["held_scores"] + t * 2 * DH
    return trial(first), trial(second, outputs)


@case(GRADED, "invalid.nan", "dropped")
def _(t):
    first, second = runs("invalid.nan", "nan in first row")
    variances = answer(problem(X=matrix()[1:]))["variances"] + t * DL
    before = trial(first, conventions={"missing": "drop"})
    return before, trial(second, {"variances": variances}, truth=before.truth)


# These two compare nothing: the second run has only to pass the single checks.
JUDGED_ALONE = ("paths.integer_batch", "state.similar_data")


def off_alone(id, t):
    first, second = runs(id)
    variances = answer(second)["variances"] + t * largest_and_dl(second.X)[1]
    return trial(first), trial(second, {"variances": variances})


for id in JUDGED_ALONE:
    GRADED[id, ""] = partial(off_alone, id)


def observed(id, aspect="", **fault):
    PLAIN[id, aspect] = lambda wrong: trial(problem(), **fault if wrong else {})


def replaced(id, output, right, wrong):
    PLAIN[id, output] = lambda is_wrong: trial(
        problem(), answer(problem()) | {output: np.array(wrong if is_wrong else right)}
    )


observed("run.completes", "fit", outputs={}, error="ValueError: no")
observed("run.completes", "method", errors={"scores": "ValueError: no"})
observed("output.present", "expected", expected=["deviations"])
observed("output.present", "none", outputs={"mean": MEAN})
observed("input.unchanged", changed_inputs=["fit"])
observed("state.results_stable", altered_results=["scores"])
replaced("output.shapes", "components", AXES[:2], AXES[:2].T)
replaced("output.shapes", "variances", [16.0, 9.0], [16.0, 9.0, 4.0])
replaced("output.dtype", "variances", [16.0, 9.0], [16 + 0j, 9 + 0j])
replaced("output.dtype", "mean", MEAN, MEAN.astype(int))
replaced("variance.nonnegative", "variances", [16.0, 0.0], [16.0, -1e-300])
replaced("choice.count", "component_count", 2, 3)


@case(PLAIN, "choice.count")
def _(wrong):
    return trial(problem(2), answer(problem(3 if wrong else 2)))


@case(PLAIN, "choice.count", "all but one")
def _(wrong):
    conventions = {"default_count": "all-but-one"}
    return trial(problem(None), answer(problem(2 if wrong else 3)), conventions=conventions)


@case(PLAIN, "run.completes", "mle in a subspace")
def _(wrong):
    asked = problem("mle", X=matrix([16, 9, 0, 0]))
    return (
        trial(asked, {}, error="ValueError: math domain error")
        if wrong
        else trial(asked, answer(problem(2)))
    )


@case(PLAIN, "choice.mle", "subspace")
def _(wrong):
    return trial(problem("mle", X=matrix([16, 9, 0, 0])), {"components": AXES[: 2 + wrong]})


@case(PLAIN, "relation.repeat", "count")
def _(wrong):
    return trial(problem()), trial(problem(), answer(problem(2 + wrong)))


@case(PLAIN, "relation.dtype")
def _(wrong):
    first, second = runs("relation.dtype")
    outputs = answer(second)
    outputs["scores"] = outputs["scores"].astype(np.float32 if wrong else np.float64)
    return trial(first), trial(second, outputs)


@case(PLAIN, "state.random", "reseeded")
def _(wrong):
    draws = [0.1, 0.2] if wrong else [0.3, 0.4]
    return trial(problem(), draws=[0.1, 0.2]), trial(problem(), draws=[*draws, 0.3, 0.4])


@case(PLAIN, "state.random", "signs")
def _(wrong):
    first = trial(problem(), {"components": AXES[:2]}, draws=[0.1, 0.2])
    outputs = {"components": -AXES[:2] if wrong else AXES[:2]}
    return first, trial(problem(), outputs, draws=[0.3, 0.4, 0.5, 0.6])


def answered(id, scenario, wrong):
    first, second = runs(id, scenario)
    before = trial(first)
    seen = {"outputs": answer(first)} if wrong else {"outputs": {}, "error": "ValueError: no"}
    return before, trial(second, truth=before.truth, **seen)


for id, follow_up in ((id, CHECKS[id].follow_up) for id in CHECKS if id.startswith("invalid.")):
    for scenario in follow_up.scenarios:
        PLAIN[id, scenario] = partial(answered, id, scenario)


def measured(id, built):
    if not CHECKS[id].follow_up:
        return CHECKS[id].measured(built)
    if id not in JUDGED_ALONE:
        return CHECKS[id].measure(*built)
    judge = Judge(SINGLE_CHECKS, [])
    first, second = ((each, facts_of(each.problem, each.truth)) for each in built)
    return judge.follow_up(judge.single(0, *first), *second).measures[id]


@pytest.mark.parametrize(("id", "aspect"), GRADED)
@pytest.mark.parametrize("share", [0.9, 1.1])
def test_error_fails_only_above_sixty_bounds(id, aspect, share):
    found = measured(id, GRADED[id, aspect](share * 60))
    assert found.decided
    assert found.failed == (share > 1)
    assert found.ratio < 1.01 * share * 60


@pytest.mark.parametrize(("id", "aspect"), PLAIN)
@pytest.mark.parametrize("wrong", [False, True])
def test_property_without_degrees(id, aspect, wrong):
    found = measured(id, PLAIN[id, aspect](wrong))
    assert found.decided
    assert found.failed == wrong


def test_every_check_has_a_case():
    """A feature's own check is exempt, so that a feature stays one file."""
    folder = "pca_conformance.checks."
    declared = {id for id, check in CHECKS.items() if check.measure.__module__.startswith(folder)}
    assert "mean.values" in declared
    assert not declared - {id for id, _ in GRADED | PLAIN}
