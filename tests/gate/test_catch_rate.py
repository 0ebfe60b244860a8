"""The gate against the zoo: every fault caught and rightly diagnosed, no sound PCA failed."""

import random
import zlib
from functools import cache
from itertools import takewhile

import pytest

from pca_conformance import check
from pca_conformance.checks import CHECKS
from pca_conformance.core.canonical import truth_of
from pca_conformance.diagnosis.tally import Tally
from pca_conformance.features import Conventions
from pca_conformance.gate import checking, shards
from pca_conformance.plan import Plan, corners
from pca_conformance.run.runner import Runner
from pca_conformance.targets.config import Config
from pca_conformance.targets.resolving import resolve
from zoo import FAULTY, SOUND, declarations, variants
from zoo.base import PCA

SEEDS = 5
# These need the user's data, a declared rule, Octave or a variant of PCA.
TESTED_ELSEWHERE = (
    *("data.", "signs.", "components.loadings", "paths.fewer_outputs"),
    *(
        each.fails
        for each in variants.FAULTY.values()
        if ".features." in CHECKS[each.fails].measure.__module__
    ),
)
# A run may stop at as many failures as a signature must fit, or at fewer if they are rare.
ENOUGH_FAILURES, ENOUGH_PROBLEMS = 3, 60
# By module of the zoo, the few standard problems to try first. Only the time depends on this.
LIKELY = {
    "faults_invalid": lambda problem: (problem.relation or "").startswith("invalid."),
    "faults_state": lambda problem: (problem.relation or "").startswith("state."),
    **dict.fromkeys(
        ("faults_paths", "faults_batches", "faults_containers"),
        lambda problem: (problem.relation or "").startswith("paths."),
    ),
    **dict.fromkeys(
        ("faults_size", "faults_elongated", "faults_solvers"),
        lambda problem: max(problem.X.shape) > 80,
    ),
}

# These must be named, like a class's own `cause`: each has a signature as part of its fault.
FAIR_CAUSES = {
    "CrashesOnReadOnly": "refused",
    "RefusesShortLastBatch": "refused",
    "CrashesWhenSingular": "singular-matrix",
    "SeedsGlobalGenerator": "global-generator",
    "SignsFromGlobalGenerator": "global-generator",
    "FiniteCheckOnFirstBlock": "gaps-skipped",
    "DropsNanRows": "gaps-skipped",
    "NanBecomesZero": "gaps-skipped",
    "NegativeInfinitySlipsThrough": "gaps-skipped",
    "TransformImputesNan": "gaps-skipped",
    "InfinityClipped": "unchecked-input",
    "RescalingNotUndone": "one-factor",
    "CorrectsDivisorTwice": "one-factor",
    "FitOverwritesNComponents": "count-overwritten",
    "RefitKeepsMleCount": "count-overwritten",
    "FitContinuesBatches": "earlier-fit-kept",
    "RefitAccumulates": "earlier-fit-kept",
    "RefitKeepsMean": "earlier-fit-kept",
    "StalePrecision": "earlier-fit-kept",
    "CentresRowsToo": "centred-across",
    "ComponentsRoundedToNinePlaces": "rounded",
    "GramAxesNotNormalised": "not-normalised",
    "LooksUpVectorsByValue": "repeated-vector",
    "PickleRoundsComponents": "rounded",
    "RatiosRoundedToEightPlaces": "rounded",
    "TransformUpdatesMean": "shifted-scores",
    "DeterminantOverflows": "not-a-number",
    "NoiseNanWhenNothingDiscarded": "not-a-number",
    "InverseAddsProjectedMean": "mean-not-restored",
    "InverseForgetsMean": "mean-not-restored",
    "FractionNearest": "fraction-one-short",
    "FractionOneOver": "fraction-one-over",
    "FractionOneShort": "fraction-one-short",
    "FractionWithSlack": "fraction-one-short",
    "FractionOfSingularValues": "fraction-of-deviations",
    "IntegerScores": "integer-scores",
    "LoadingsForComponents": "scaled-loadings",
    "UnsortedEig": "unsorted",
    "FlipsBothAxes": "rows-sorted",
    "StopsAtAnyEigenvector": "not-leading",
    "DiagonalShortcutUnsorted": "unsorted",
    "CrashesOnOneColumn": "one-column",
    "CentresByBatchMean": "own-mean",
    "GramNullAxisIsNoise": "null-component",
    "DualNotReorthogonalised": "null-component",
    "VeryWideOnlyNormalised": "null-component",
    "NegativeVariances": "unclipped",
    "ObliqueTies": "general-eig",
    "CountIgnored": "count-ignored",
    "FitCentresFortranInput": "in-place",
    "FitCentresInput": "in-place",
    "FitRestoresInputInexactly": "in-place",
    "InverseScalesInput": "in-place",
    "TransformCentresInput": "in-place",
    "WideUnsignedWraps": "integer-arithmetic",
    "BytesReadAsSigned": "integer-arithmetic",
    "IntegerMean": "integer-arithmetic",
    "SmallIntegerSumWraps": "integer-arithmetic",
    "UnsignedShiftWraps": "integer-arithmetic",
    "BigEndianThroughFloat32": "float32-inside",
    "RawMomentsForLongFloat32": "covariance-before-centring",
    "Float32RowsRoundTheModel": "float32-inside",
    "GrandMean": "wrong-mean",
    "SquareCscTransposed": "covariance-of-rows",
    "TransposesSquareData": "covariance-of-rows",
    "WhiteningRescalesComponents": "whitened-components",
    "DeviationsForVariances": "roots-for-variances",
    "RatioOfSingularValues": "ratio-of-roots",
    "SingularValuesSquared": "variances-for-singular-values",
    "CumulativeRatio": "cumulative",
    "RawMomentsWhenVeryTall": "covariance-before-centring",
    "FrameScoresUncentred": "uncentred-scores",
    "RatioOfKept": "ratio-of-kept",
    "SortsValuesOnly": "mispaired",
    "SparseFitUncentred": "no-centring",
    "SparseScoresUncentred": "uncentred-scores",
    "StandardisesColumns": "standardised",
    "TwoColumnClosedForm": "mispaired",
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


def seed_of(name):
    """By the name alone, so that a new class leaves the others on their seeds."""
    return zlib.crc32(name.encode()) % SEEDS


def with_truths(problems):
    return {problem: truth_of(problem, Conventions()) for problem in problems}


@cache
def thorough_specs():
    return list(corners.specs("thorough", 0))


@cache
def fixed_part():
    return with_truths(build() for build in Plan("standard", 0).fixed)


@cache
def truths(profile, seed):
    """By problem, in the plan's order. The classes of one seed share them."""
    plan, shared = Plan(profile, seed), {}
    if profile == "standard":
        plan.fixed, shared = [], fixed_part()
    return shared | with_truths(problem for _, problem in plan.problems())


def is_settled(tally):
    """Caught, and like no signature. One failure that fits one keeps the run going to its end."""
    failures = tally.failures
    enough = 1 if tally.problems >= ENOUGH_PROBLEMS else ENOUGH_FAILURES
    return len(failures) >= enough and not any(each.causes for each in failures)


def judged(name, cls, profile, may_stop=False, only=None):
    seed, tally = seed_of(name), Tally()
    known = truths(profile, seed)
    problems = list(enumerate(filter(only, known)))
    if may_stop:
        # The plan keeps like problems together; shuffled, its start is a sample of all of it.
        random.Random(name).shuffle(problems)

    class BuiltPlan(list):
        patience = given = 0

        def optional(self, features, share):
            return ()

        def problems(self, share):
            return takewhile(lambda _: not (may_stop and is_settled(tally)), self)

    def prepare(runner, index, problem):
        return index, problem, known.get(problem) or truth_of(problem, Conventions())

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(checking, "Plan", lambda *_: BuiltPlan(problems))
        patch.setattr(shards, "Tally", lambda *_: tally)
        patch.setattr(Runner, "prepare", prepare)
        options = {"counterexamples": False, "shrink": False, **declarations(name)}
        return check(cls, profile=profile, seed=seed, **options)


def causes_named(report):
    return {finding.cause for finding in report.findings} - {None}


def test_fixed_part_can_be_shared_between_seeds():
    first, *others = (list(corners.specs("standard", seed)) for seed in range(SEEDS))
    assert all(specs == first for specs in others)


def test_fair_causes_are_of_faults_without_their_own():
    assert FAIR_CAUSES.keys() <= {name for name in FAULTY if not hasattr(FAULTY[name], "cause")}


@pytest.mark.parametrize("name", SOUND)
def test_sound_implementation_conforms(name):
    report = judged(name, SOUND[name], "standard")
    assert report.verdict == "conforming", report
    assert report.problems >= 1000


@pytest.mark.parametrize("name", FAULTY)
def test_fault_is_caught_and_just_its_cause_is_named(name):
    expected = {getattr(FAULTY[name], "cause", FAIR_CAUSES.get(name))} - {None}
    likely = LIKELY.get(FAULTY[name].__module__.removeprefix("zoo."))
    if likely and not expected:
        report = judged(name, FAULTY[name], "standard", may_stop=True, only=likely)
        # A part of the plan is too little to name a cause on, so then a whole profile decides.
        if report.verdict == "failed" and not causes_named(report):
            return
    # The quick profile first, to save time; the benchmark runs the standard one on all.
    for profile in ("quick", "standard"):
        report = judged(name, FAULTY[name], profile, may_stop=not expected)
        if not report.ok and expected <= causes_named(report):
            break
    assert report.verdict == "failed"
    assert causes_named(report) == expected, report


@pytest.mark.parametrize("id", [id for id in CHECKS if not id.startswith(TESTED_ELSEWHERE)])
def test_check_has_a_fault_that_fails_it(id):
    assert id in FAULT_FOR, "name a class of tests/zoo that fails this check in FAULT_FOR"
    name = FAULT_FOR[id]
    with Runner(resolve(FAULTY[name], Config(), **declarations(name)), None) as runner:
        if CHECKS[id].follow_up:
            specs = (spec for spec in thorough_specs() if spec.relation == id)
            prepared = (runner.prepare(i, spec.build()) for i, spec in enumerate(specs))
        else:
            prepared = ((i, *each) for i, each in enumerate(fixed_part().items()))
        assert any(id in verdict.symptoms for verdict in runner.judgements(prepared))


@pytest.mark.parametrize("name", ["reference", "reference-eig", "reference-standardized"])
def test_every_check_is_decided_on_the_reference(name):
    report = check(name, seed=seed_of(name), counterexamples=False)
    assert report.verdict == "conforming", report
    for result in report.checks:
        least = 4 if CHECKS[result.id].follow_up else 40
        assert result.decided >= least or result.id.startswith(
            ("paths.sparse", *TESTED_ELSEWHERE)
        ), result


def test_mle_is_asked_of_two_columns():
    class KeepsBoth(PCA):
        def _mle_count(self, variances):
            return 2 if len(variances) == 2 else super()._mle_count(variances)

    assert check(KeepsBoth, counterexamples=False, shrink=False)["choice.mle"].status == "failed"
