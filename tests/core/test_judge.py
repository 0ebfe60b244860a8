import numpy as np
import pytest

from core.exact import EPS32, answer, matrix, problem, trial
from pca_conformance.checks import CHECKS
from pca_conformance.core.facts import facts_of
from pca_conformance.run.judge import SINGLE_CHECKS, Judge
from pca_conformance.targets.settings import Deviation

DX = EPS32 * 4.08 * 9
DL = 4 * DX
REFUSAL = {"outputs": {}, "error": "ValueError: no"}


def off(asked=None, *, mean=0, variances=0, **rest):
    """A trial of just these two outputs, each off by so many bounds."""
    asked = asked or problem()
    right = answer(asked)
    outputs = {"mean": right["mean"] + mean * DX, "variances": right["variances"] + variances * DL}
    return trial(asked, outputs, **rest)


def deviation(check, when="always", **limits):
    return Deviation(check=check, when=when, reason="planted", **limits)


def single(one, *known):
    return Judge(SINGLE_CHECKS, list(known)).single(7, one, facts_of(one.problem, one.truth))


def follow_up(first, second, *known):
    facts = facts_of(second.problem, second.truth)
    return Judge(SINGLE_CHECKS, list(known)).follow_up(single(first, *known), second, facts)


def first_of(relation="relation.repeat", **errors):
    return off(problem(relation=relation), **errors)


@pytest.mark.parametrize("whiten", [False, True])
@pytest.mark.parametrize("k", [1, 2, 4])
def test_right_answer_passes_in_float64(k, whiten):
    judged = single(trial(problem(k, whiten=whiten), conventions={"precision": "input"}))
    assert judged.symptoms == []
    assert {"variance.values", "scores.values", "model.likelihood"} <= judged.measures.keys()


def test_check_without_its_outputs_is_absent():
    assert "variance.values" in single(off()).measures
    assert "components.residual" not in single(off()).measures


def test_only_the_given_checks_are_made():
    one = off(mean=100, variances=100)
    assert Judge([CHECKS["mean.values"]], []).single(0, one, {}).symptoms == ["mean.values"]


def test_symptoms_come_in_the_order_of_cause_and_effect():
    assert single(off(mean=100, variances=1000)).symptoms == ["mean.values", "variance.values"]


def test_wrong_sign_of_a_component_fails_only_what_follows_from_it():
    outputs = answer(problem())
    outputs["components"][0] *= -1
    assert single(trial(problem(), outputs)).symptoms == ["scores.projection", "scores.held_out"]


def test_unresolved_data_is_judged_for_all_but_its_values():
    drowned = problem(X=matrix(mean=1e6))
    judged = single(off(drowned, variances=1e20, changed_inputs=["fit"]))
    assert judged.symptoms == ["input.unchanged"]


@pytest.mark.parametrize("own", [False, True])
def test_checks_of_own_data_are_made_only_there(own):
    assert ("data.variances" in single(off(problem(own=own))).measures) == own


def test_deviation_excuses_its_own_check_and_records_the_ratio():
    known = deviation("mean.values")
    judged = single(off(mean=100, variances=100), known)
    assert judged.symptoms == ["variance.values"]
    assert judged.known == {known: pytest.approx(100, rel=1e-3)}
    assert judged.absent == []


@pytest.mark.parametrize(("error", "excused"), [(900, True), (1100, False)])
def test_deviation_excuses_up_to_its_ratio(error, excused):
    judged = single(off(mean=error), deviation("mean.values", ratio=1000))
    assert judged.symptoms == ([] if excused else ["mean.values"])
    assert bool(judged.known) == excused
    assert judged.absent == []


def test_widest_of_two_deviations_decides():
    narrow, wide = (deviation("mean.values", ratio=ratio) for ratio in (100, 1000))
    judged = single(off(mean=500), narrow, wide)
    assert (judged.symptoms, list(judged.known)) == ([], [wide])


def test_finite_ratio_does_not_excuse_nan():
    judged = single(off(mean=np.nan), deviation("mean.values", ratio=1e300))
    assert judged.symptoms == ["mean.values"]


def test_deviation_does_not_reach_past_its_condition():
    assert single(off(mean=100), deviation("mean.values", "n > 16")).symptoms == ["mean.values"]


def test_deviation_is_absent_only_where_its_condition_holds_and_its_check_passes():
    met = deviation("mean.values", "n == 16")
    others = deviation("mean.values", "n > 16"), deviation("components.residual")
    assert single(off(), met, *others).absent == [met]


@pytest.mark.parametrize(("own", "symptoms"), [(False, []), (True, ["run.completes"])])
def test_no_answer_to_own_data_is_never_excused(own, symptoms):
    judged = single(trial(problem(own=own), **REFUSAL), deviation("run.completes"))
    assert judged.symptoms == symptoms


def test_follow_up_is_measured_under_its_relation_by_the_worst_error():
    first = first_of()
    judged = follow_up(first, off(mean=30))
    assert (judged.index, judged.source, judged.symptoms) == (7, first.problem, [])
    assert list(judged.measures) == ["relation.repeat"]
    assert judged.measures["relation.repeat"].ratio == pytest.approx(30, rel=1e-3)


def test_follow_up_must_pass_what_the_first_run_passed():
    assert follow_up(first_of(), off(mean=100)).symptoms == ["mean.values", "relation.repeat"]


def test_two_right_runs_can_break_their_relation():
    assert follow_up(first_of(), off(problem(3))).symptoms == ["relation.repeat"]


@pytest.mark.parametrize("output", ["mean", "variances"])
def test_fault_of_the_first_run_is_not_reported_again(output):
    assert follow_up(first_of(**{output: 100}), off(**{output: -1000})).symptoms == []


@pytest.mark.parametrize("check", ["mean.values", "relation.repeat"])
@pytest.mark.parametrize(("error", "fails"), [(900, False), (1100, True)])
def test_follow_up_is_excused_by_either_check_up_to_the_ratio(check, error, fails):
    judged = follow_up(first_of(), off(mean=error), deviation(check, ratio=1000))
    assert bool(judged.symptoms) == fails


def test_deviation_that_the_first_run_showed_covers_the_follow_up():
    known = deviation("mean.values", "not whiten")
    second = off(problem(whiten=True), mean=100)
    assert follow_up(first_of(mean=100), second, known).symptoms == []
    assert follow_up(first_of(), second, known).symptoms == ["mean.values", "relation.repeat"]


@pytest.mark.parametrize(
    ("scenario", "fatal", "fails"),
    [("coo", None, False), ("coo", "died", True), ("csr", None, True)],
)
def test_follow_up_may_be_refused_only_where_it_says_so(scenario, fatal, fails):
    second = trial(problem(scenario=scenario), fatal=fatal, **REFUSAL)
    judged = follow_up(first_of("paths.sparse"), second)
    assert judged.symptoms == ["run.completes", "paths.sparse"] * fails


def test_nothing_is_compared_with_a_first_run_that_raised():
    first = trial(problem(relation="relation.repeat"), **REFUSAL)
    assert follow_up(first, off(mean=100)).measures == {}


def test_invalid_follow_up_is_spared_the_single_checks():
    judged = follow_up(first_of("invalid.nan"), trial(problem(), **REFUSAL))
    assert (judged.symptoms, list(judged.measures)) == ([], ["invalid.nan"])


@pytest.mark.parametrize(("relation", "fails"), [("rotation", False), ("row_order", True)])
def test_variant_is_spared_just_the_relations_that_it_breaks(relation, fails):
    def standardised(X):
        outputs = {"variances": np.linalg.eigvalsh(np.corrcoef(X.T))[:1:-1]}
        asked = problem(X=X, relation=f"relation.{relation}")
        return trial(asked, outputs, conventions={"standardize": "n-1"})

    judged = follow_up(standardised(matrix()), standardised(matrix([9, 1, 1, 1])))
    assert judged.symptoms == [f"relation.{relation}"] * fails
