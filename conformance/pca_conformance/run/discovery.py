"""Learn a target's conventions from what it does on an easy matrix."""

from typing import NamedTuple

from pca_conformance.core.canonical import changed, changes_between
from pca_conformance.core.declarations import Conventions
from pca_conformance.run.inference import best_reading
from pca_conformance.run.probe import EASY, EASY_COUNT
from pca_conformance.run.runner import Runner


class Habits(NamedTuple):
    conventions: Conventions
    always_whitens: bool


def discover(runner: Runner, whiten: bool = False) -> Habits:
    """A convention holds on every input, so it must fit two fits of the easy matrix.

    What only resembles one, in one of them, remains a fault.
    """
    easy = [EASY_COUNT.changed(whiten=whiten), EASY]
    trials = [each.trial for problem in easy for each in runner.judge(problem)]
    declared = conventions = runner.settings.conventions
    if not (trials := [trial for trial in trials if trial.k]):
        return Habits(declared, False)
    may_whiten = "whiten" not in runner.capabilities.features
    for trial in trials:
        read = best_reading(trial.under(conventions), may_whiten)
        conventions = read.conventions
    again = best_reading(trials[0].under(conventions), may_whiten)
    unproven = changes_between(conventions, again.conventions)
    conventions = changed(conventions, **{key: getattr(declared, key) for key in unproven})
    return Habits(conventions, may_whiten and read.problem.whiten and again.problem.whiten)
