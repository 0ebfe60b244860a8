"""Run a library's names through the gate and on the graded cases."""

from decimal import Decimal

from pca_cases.stored import Case, load_case, stored_cases
from pca_conformance.core.problem import Problem, unseen_rows
from pca_conformance.core.trial import Trial
from pca_conformance.gate.checking import check
from pca_conformance.run.runner import Runner
from pca_conformance.targets.config import Config
from pca_conformance.targets.libraries import libraries
from pca_conformance.targets.resolving import resolve
from pca_conformance.targets.settings import Profile

from .results import Result

MOST_DIGITS = 15


def measure(library: str) -> dict[str, Result]:
    file = libraries()[library]
    return {name: _result(name, file.get("profile", "standard")) for name in file["targets"]}


def _result(name: str, profile: Profile) -> Result:
    report = check(name, profile=profile, seed=0, counterexamples=False, shrink=False)
    print(f"{name}: {report.verdict}, {report.problems} problems, {report.seconds} s", flush=True)
    # The certified values are those of the centred data, in its own units.
    is_plain = (report.conventions.standardize, report.conventions.centre) == ("no", "yes")
    graded = [case for case in stored_cases() if case.group == "graded" and is_plain]
    with Runner(resolve(name, Config()), None) as runner:
        digits = {case.id: _digits(runner, case) for case in graded}
        wide = _trial(runner, load_case("graded.wide-3x6"), None)
    return Result(
        versions=report.target_versions,
        profile=profile,
        problems=report.problems,
        verdict=report.verdict,
        conventions=report.conventions,
        outputs=report.outputs,
        wide_components=wide.k if wide and wide.problem.choice == "all" else None,
        entries=sorted({known.entry for known in report.known if known.state == "seen"}),
        ordinary=sorted({known.entry for known in report.known if known.ordinary}),
        grade=report.grade,
        checks={each.id: each.status for each in report.checks if each.status != "skipped"},
        digits=digits,
    )


def _trial(runner: Runner, case: Case, k: int | None) -> Trial | None:
    """None where the target refuses, or has declared that it would."""
    verdicts = runner.judge(Problem(case.X.copy(), unseen_rows(case.X), {"n_components": k}))
    return verdicts[0].trial if verdicts and not verdicts[0].trial.observation.error else None


def _digits(runner: Runner, case: Case) -> float | None:
    """The correct digits of the worst nonzero variance; of its ratio, if only that is offered."""
    certified = [value for value in map(Decimal, case.variances) if value]
    trial = _trial(runner, case, len(certified))
    if trial is None:
        return None
    if "variances" in trial.answer:
        got = trial["variances"]
    elif "singular_values" in trial.answer:
        got = trial["singular_values"] ** 2 / (len(case.X) - 1)
    else:
        got = trial["ratios"]
        certified = [value / sum(certified) for value in certified]
    if len(got) < len(certified):
        return 0.0
    return min(map(correct_digits, got.tolist(), certified))


def correct_digits(got: float, certified: Decimal) -> float:
    """NIST's log relative error, -log10(|got - certified| / certified), from 0 to 15."""
    error = abs(Decimal(got) - certified) / certified
    if not error.is_finite() or error >= 1:
        return 0.0
    return round(min(float(-error.log10()), MOST_DIGITS), 1)
