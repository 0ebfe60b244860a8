"""Run changed problems on the target, to test a suspected cause."""

import numpy as np

from pca_conformance.checks import CHECKS
from pca_conformance.core.problem import Problem
from pca_conformance.diagnosis.cause import Cause
from pca_conformance.diagnosis.tally import Failure
from pca_conformance.run.judge import Judgement
from pca_conformance.run.runner import Runner


def failing(runner: Runner, problem: Problem, check: str) -> Judgement | None:
    judgements = runner.judge(problem)
    return next(
        (each for each in judgements if check in each.symptoms and check in each.measures), None
    )


def works_around(runner: Runner | None, cause: Cause, failure: Failure, symptom: str) -> bool:
    """Whether the failure is gone once the cause's workaround is applied to the problem."""
    assert cause.workaround
    if failure.fatal or not runner:
        return False
    problem = failure.problem
    follow_up = CHECKS[failure.symptoms[-1]].follow_up
    derived = follow_up.derive(problem) if follow_up else problem
    # A follow-up that is merely other data is changed itself; any other, through its first run.
    is_plain = derived.route == "fit" and derived.options.keys() <= problem.options.keys()
    is_plain = is_plain and bool(np.isfinite(derived.X).all())
    if follow_up and is_plain and not failing(runner, derived.changed(relation=None), symptom):
        return False  # It fails only after its first run, so any change would seem to help.
    judgements = runner.judge(cause.workaround(derived if is_plain else problem))
    relevant = judgements[:1] if is_plain else judgements
    found = relevant[0].measures.get(symptom) if relevant else None
    return bool(found and found.decided) and all(symptom not in each.symptoms for each in relevant)
