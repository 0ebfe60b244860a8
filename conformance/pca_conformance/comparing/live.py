"""Run one target on the matrix."""

from pca_conformance.comparing.result import Result
from pca_conformance.core.canonical import changes_between
from pca_conformance.core.conditions import holds
from pca_conformance.core.errors import CannotRun
from pca_conformance.core.problem import SCORES_ONLY, Problem
from pca_conformance.core.text import printable, shown_path
from pca_conformance.core.truth import Truth
from pca_conformance.run.runner import Runner


def live_result(name: str, runner: Runner, problem: Problem, truth: Truth) -> Result:
    declared, offered, notes = runner.settings.conventions, runner.capabilities, []
    if problem.n_components is None and "all" not in offered.features:
        problem = problem.changed(n_components=max(truth.most - 1, 1))
        notes.append(f"It needs a number of components and was asked for {problem.n_components}.")
    if problem.n_components and "count" not in offered.features:
        problem = problem.changed(n_components=None)
        notes.append("It takes no number of components.")
    if problem.options.get("sample_weight") and "sample_weight" not in offered.features:
        problem = problem.changed(sample_weight=None)
        notes.append("It takes no weights.")
    runner.infer_conventions(problem.whiten)
    # A loss of precision is a fault unless it is declared. Leaving out null components loses
    # nothing, and is listed as a difference of count.
    runner.amend({"conventions": {"precision": declared.precision}})
    if changes := changes_between(declared, runner.settings.conventions):
        listed = ", ".join(f'{key} = "{value}"' for key, value in changes.items())
        notes.append(f"Conventions inferred on an easy matrix: {listed}.")
    runner.amend({"conventions": {"null_components": "dropped"}})
    settings = runner.settings
    if (
        problem.whiten
        and "whiten" not in offered.features
        and settings.conventions.score_scale == "natural"
    ):
        notes.append("It offers no whitening.")
    judgements = list(runner.judgements([(0, problem, truth)]))
    if not judgements:
        reasons = "; ".join(each.reason for each in settings.limits if runner.limited[each.when])
        raise CannotRun(f"{name} does not take this matrix: {reasons or 'it keeps crashing'}")
    trial, measures = judgements[0].trial, judgements[0].measures
    unjudged = [f"returned value {key}" if key.isdigit() else key for key in runner.unread]
    if SCORES_ONLY in problem.calls and offered.outputs & {"fit_scores", "reconstruction"}:
        unjudged.append("fit_transform and the round trip, on data this large")
    if offered.source:
        notes.insert(0, f"Ran {printable(shown_path(offered.source))}.")
    # A sign is a difference here, never a fault.
    measures.pop("signs.rule", None)
    result = Result(name, trial, measures, offered.versions, notes, unjudged)
    notes += dict.fromkeys(
        f"This is a known deviation: {printable(each.reason)}"
        for each in settings.deviations
        if each.check in list(result.failed)[:1] and holds(each.when, judgements[0].facts)
    )
    result.diagnose(runner, trial.conventions)
    runner.adapter.close()  # Its copy of the data makes room for the next target's.
    return result
