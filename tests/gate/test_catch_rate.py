"""The gate against the zoo: every fault caught and rightly diagnosed, no sound PCA failed."""

from functools import cache

import pytest

from pca_conformance import check
from pca_conformance.checks import CHECKS
from pca_conformance.core.canonical import truth_of
from pca_conformance.features import Conventions
from pca_conformance.plan import Plan
from pca_conformance.run.runner import Runner
from pca_conformance.targets.config import Config
from pca_conformance.targets.resolving import resolve
from zoo import FAULTY, SOUND, declarations

# A class's own `cause` must be named. These have a signature too, or one as part of their fault.
FAIR_CAUSES = {
    "BigEndianThroughFloat32": "float32-inside",
    "RawMomentsForLongFloat32": "covariance-before-centring",
    "Float32RowsRoundTheModel": "float32-inside",
    "MillionEntriesInFloat32": "float32-inside",
    "CumulativeRatio": "cumulative",
    "DdofMissesVariances": "divisor-n",
    "RawMomentsWhenVeryTall": "covariance-before-centring",
    "NearlyDiagonalShortcut": "unconverged",
    "FrameScoresUncentred": "uncentred-scores",
    "RatioOfKept": "ratio-of-kept",
    "SkipsSmallMean": "no-centring",
    "SortsValuesOnly": "ascending",
    "SparseFitUncentred": "no-centring",
    "SparseScoresUncentred": "uncentred-scores",
    "StandardisesColumns": "standardised",
    "TwoColumnClosedForm": "ascending",
    "TwoRowsDivideByTwo": "divisor-n",
    "UncentredScores": "uncentred-scores",
    "WhitenedModelSquaresVariances": "whitened-model",
    "WhitensBySingularValues": "divisor-1",
    "WhitensToPopulationVariance": "divisor-n",
}
FAULT_FOR = {
    "run.completes": "CrashesOnOneColumn",
    "output.present": "WideFitSetsNoSingularValues",
    "output.shapes": "OneRowSqueezed",
    "output.dtype": "DtypeDependsOnPath",
    "input.unchanged": "FitCentresInput",
    "mean.values": "MeanOffByBillionth",
    "variance.values": "VariancesOffByBillionth",
    "variance.order": "LeadingButAscending",
    "variance.nonnegative": "NegativeVariances",
    "variance.ratio": "RatioOfKept",
    "variance.singular": "SingularValuesFromN",
    "variance.divisor": "DivisorN",
    "components.orthonormal": "ComponentsRoundedToNinePlaces",
    "components.residual": "AxesTurnedByBillionth",
    "components.subspace": "AxesTurnedByBillionth",
    "scores.projection": "FlipsReportedSignsOnly",
    "scores.covariance": "ScoresOffByBillionth",
    "scores.values": "ScoresOffByBillionth",
    "scores.held_out": "CentresByBatchMean",
    "whiten.identity": "WhitensToPopulationVariance",
    "whiten.scale": "ZcaAtFullRank",
    "inverse.projection": "InverseOffByBillionth",
    "inverse.exact": "InverseForgetsMean",
    "inverse.optimal": "KeepsEighOrder",
    "choice.count": "CountIgnored",
    "choice.fraction": "FractionWithSlack",
    "choice.mle": "MleOneShort",
    "model.noise": "NoiseOffByBillionth",
    "model.covariance": "CovarianceOfSample",
    "model.precision": "PrecisionElementwise",
    "model.likelihood": "ShortPi",
    "relation.shift": "CovarianceBeforeCentring",
    "relation.scale": "EpsilonInRatio",
    "relation.rotation": "IgnoresCorrelations",
    "relation.row_order": "TrustsSortedRows",
    "relation.column_order": "SignFromFirstEntry",
    "relation.duplicated_rows": "DropsDuplicateRows",
    "relation.nested": "RatioOfKept",
    "relation.whiten": "WhiteningResetsVariances",
    "relation.divisor": "DdofMissesVariances",
    "relation.repeat": "RemembersLastData",
    "paths.one_row": "OneRowUncentred",
    "paths.fit_transform": "FitTransformOtherSigns",
    "paths.partial_fit": "PartialFitSkipsSingleRows",
    "paths.short_batch": "RefusesShortLastBatch",
    "relation.dtype": "WhiteningWidensFloat32",
    "paths.integer_batch": "BatchesTakeFirstDtype",
    "paths.sparse": "SparseMeanOfStoredEntries",
    "paths.dataframe": "FrameColumnsSorted",
    "paths.other_types": "BigEndianThroughFloat32",
    "paths.pickle": "PickleLosesWhiten",
    "state.results_stable": "ReusesScoreBuffer",
    "state.refit": "RefitKeepsMean",
    "state.set_params": "StalePrecision",
    "state.isolated": "InstancesShareMean",
    "state.edits": "KeepsViewOfInput",
    "state.similar_data": "CachesByFirstAndLastRow",
    "state.random": "SignsFromGlobalGenerator",
    "invalid.nan": "DropsNanRows",
    "invalid.infinity": "NegativeInfinitySlipsThrough",
    "invalid.nan_row": "TransformImputesNan",
    "invalid.width": "IgnoresExtraColumns",
    "invalid.arguments": "NegativeCountSlices",
}


@cache
def prepared(profile):
    return {problem: truth_of(problem, Conventions()) for _, problem in Plan(profile, 0).problems()}


@pytest.fixture
def built_once(monkeypatch):
    """Every class of the zoo meets the same problems, so they and their truths are shared."""

    def problems(plan, shard=None):
        return enumerate(truths["standard" if plan.chunks else "quick"])

    def prepare(runner, index, problem):
        truth = truths["standard"].get(problem) or truths["quick"].get(problem)
        return index, problem, truth or truth_of(problem, Conventions())

    truths = {profile: prepared(profile) for profile in ("quick", "standard")}
    monkeypatch.setattr(Plan, "problems", problems)
    monkeypatch.setattr(Runner, "prepare", prepare)


def judged(name, cls, profile):
    return check(cls, profile=profile, counterexamples=False, shrink=False, **declarations(name))


@pytest.mark.parametrize("name", SOUND)
def test_sound_implementation_conforms(name, built_once):
    report = judged(name, SOUND[name], "standard")
    assert report.verdict == "conforming", report
    assert report.problems >= 1000


@pytest.mark.parametrize("name", FAULTY)
def test_fault_is_caught_and_no_wrong_cause_is_named(name, built_once):
    # The quick profile first, to save time; the benchmark runs the standard one on all.
    report = judged(name, FAULTY[name], "quick")
    cause = getattr(FAULTY[name], "cause", None)
    if report.ok or (cause and cause not in {finding.cause for finding in report.findings}):
        report = judged(name, FAULTY[name], "standard")
    assert report.verdict == "failed"
    named = {finding.cause for finding in report.findings} - {None}
    assert named == {cause} if cause else named <= {FAIR_CAUSES.get(name)}, report


@pytest.mark.parametrize("id", [id for id in CHECKS if not CHECKS[id].own_data])
def test_check_has_a_fault_that_fails_it(id):
    assert id in FAULT_FOR, "name a class of tests/zoo that fails this check in FAULT_FOR"
    name = FAULT_FOR[id]
    follow_up = CHECKS[id].follow_up
    plan = Plan("thorough" if follow_up else "standard", 0)
    builders = [
        b
        for b in plan.fixed
        if not follow_up or (getattr(b, "__self__", None) and b.__self__.relation == id)
    ]
    with Runner(resolve(FAULTY[name], Config(), **declarations(name)), None) as runner:
        verdicts = runner.judgements(runner.prepare(i, build()) for i, build in enumerate(builders))
        assert any(id in verdict.symptoms for verdict in verdicts)


@pytest.mark.parametrize("name", ["reference", "reference-eig", "reference-standardized"])
def test_every_check_is_decided_on_the_reference(name):
    report = check(name, counterexamples=False)
    assert report.verdict == "conforming", report
    for result in report.checks:
        least = 4 if CHECKS[result.id].follow_up else 40
        assert result.decided >= least or result.id.startswith(("paths.sparse", "data.")), result
