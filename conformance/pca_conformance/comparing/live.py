"""Run one target on the matrix."""

from dataclasses import replace

import msgspec

from pca_conformance.comparing.result import Result
from pca_conformance.conditions import holds
from pca_conformance.conventions import Conventions
from pca_conformance.errors import CannotRun
from pca_conformance.inference import best_reading, changed_conventions
from pca_conformance.judge import measure_all
from pca_conformance.probe import EASY, EASY_COUNT
from pca_conformance.problem import SCORES_ONLY, Problem
from pca_conformance.runner import Runner
from pca_conformance.text import printable, shown_path
from pca_conformance.trial import Trial
from pca_conformance.truth import Truth


def live_result(name: str, runner: Runner, problem: Problem, truth: Truth) -> Result:
    offer, declared, notes = runner.offer, runner.settings.conventions, []
    if problem.n_components is None and "all" not in offer.features:
        problem = replace(problem, n_components=max(truth.most - 1, 1))
        notes.append(f"It needs a number of components and was asked for {problem.n_components}.")
    if problem.n_components and "count" not in offer.features:
        problem = replace(problem, n_components=None)
        notes.append("It takes no number of components.")
    conventions, always_whitens = _habits(runner, problem)
    if changes := changed_conventions(declared, conventions):
        listed = ", ".join(f'{key} = "{value}"' for key, value in changes.items())
        notes.append(f"Conventions inferred on an easy matrix: {listed}.")
    if problem.whiten and "whiten" not in offer.features and not always_whitens:
        notes.append("It offers no whitening.")
    # Leaving out null components loses nothing, and is listed as a difference of count.
    conventions = msgspec.structs.replace(conventions, null_components="dropped")
    runner.settings = settings = msgspec.structs.replace(runner.settings, conventions=conventions)
    verdicts = list(runner.verdicts([(0, problem, truth.scaled(conventions.scale_ddof))]))
    if not verdicts:
        reasons = "; ".join(each.reason for each in settings.limits if runner.limited[each.when])
        raise CannotRun(f"{name} does not take this matrix: {reasons or 'it keeps crashing'}")
    trial, measures = verdicts[0].trial, verdicts[0].measures
    if always_whitens:
        whitened = replace(trial.problem, whiten=True)
        trial = Trial(whitened, trial.observation, trial.truth, conventions, trial.expected_outputs)
        measures = measure_all(trial)
    unjudged = []
    if SCORES_ONLY in problem.parts and offer.outputs & {"fit_scores", "reconstruction"}:
        unjudged.append("fit_transform and the round trip, on data this large")
    if offer.source:
        notes.insert(0, f"Ran {printable(shown_path(offer.source))}.")
    result = Result(name, trial, measures, offer.versions, notes, unjudged)
    notes += [
        f"This is a known deviation: {printable(each.reason)}"
        for each in settings.known
        if each.check in list(result.failed)[:1] and holds(each.when, verdicts[0].facts)
    ]
    result.diagnose(runner)
    runner.adapter.close()  # Its copy of the data makes room for the next target's.
    return result


def _habits(runner: Runner, problem: Problem) -> tuple[Conventions, bool]:
    """The target's conventions, and whether it whitens unasked.

    A convention holds on every input. So it is learnt from two fits of an easy matrix, and what
    only resembles one, in one of them or on the user's data, remains a fault. So does a loss of
    precision that is not declared.
    """
    declared = conventions = runner.settings.conventions
    easy = [replace(EASY_COUNT, whiten=problem.whiten), EASY]
    trials = [
        v.trial for each in easy for v in runner.judge(replace(each, parts=("scores", "held")))
    ]
    runner.limited.clear()
    if not trials:
        return declared, False
    may_whiten = "whiten" not in runner.offer.features
    for trial in trials:
        read = best_reading(trial.under(conventions), may_whiten)
        conventions = read.conventions
    again = best_reading(trials[0].under(conventions), may_whiten)
    unproven = {"precision", *changed_conventions(conventions, again.conventions)}
    restored = {key: getattr(declared, key) for key in unproven}
    always_whitens = may_whiten and read.problem.whiten and again.problem.whiten
    return msgspec.structs.replace(conventions, **restored), always_whitens
