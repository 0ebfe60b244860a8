"""Hold a run to its target's baseline.

Where rounding noise is the failure, another BLAS moves single errors a long way, and in both
directions. So errors count as changed only if many move the same way.
"""

import math
from collections import Counter
from dataclasses import dataclass, field

from pca_conformance.checks import CHECKS
from pca_conformance.core.conditions import ALWAYS
from pca_conformance.core.confinement import confine
from pca_conformance.core.report import UNBOUNDED, Finding, finite
from pca_conformance.core.text import counted
from pca_conformance.diagnosis.examples import example_of
from pca_conformance.diagnosis.tally import Tally
from pca_conformance.run.runner import Runner
from pca_conformance.targets.baseline import GREATEST_RATIO, LEAST_RATIO, Baseline

_FACTOR = 100
# Other BLAS kernels moved at most 4 errors one way; new faults moved at least 30.
_LEAST_PROBLEMS, _LEAST_ERRORS, _LEAST_PROBLEMS_OF_THOSE = 8, 20, 4
# Moves the other way show the noise. A lead must exceed this many of its standard deviations.
_DEVIATIONS = 4


@dataclass
class Moves:
    """The errors that changed by more than the factor, each as (problem's key, check)."""

    up: dict[tuple[str, str], float] = field(default_factory=dict)
    """With its new ratio."""
    down: dict[tuple[str, str], float] = field(default_factory=dict)

    def reversed(self) -> "Moves":
        return Moves(self.down, self.up)

    def risen_checks(self) -> list[str]:
        """Those whose errors clearly grew, on their own or taken together."""
        up, down = (Counter(id for _, id in moves) for moves in (self.up, self.down))
        alone = [id for id in CHECKS if _leads(up[id], down[id], _LEAST_PROBLEMS)]
        steady = [id for id in CHECKS if up[id] and not down[id]]
        problems = {key for key, id in self.up if id in steady}
        together = len(problems) >= _LEAST_PROBLEMS_OF_THOSE and _leads(
            sum(up[id] for id in steady), sum(down[id] for id in down if not up[id]), _LEAST_ERRORS
        )
        return [id for id in CHECKS if id in alone or (together and id in steady)]


def _leads(up: int, down: int, least: int) -> bool:
    """A sign test: under noise, up - down has a standard deviation of about sqrt(2 down)."""
    return up - down >= least + _DEVIATIONS * math.sqrt(2 * down)


def moves_since(baseline: Baseline, tally: Tally, skipped: set[str]) -> Moves:
    moves = Moves()
    for key, ratios in tally.ratios.items():
        for id, before in baseline.ratios_of(key).items():
            if id not in ratios or id in skipped:
                continue
            now = ratios[id] if ratios[id] == math.inf else min(ratios[id], GREATEST_RATIO)
            if now > _FACTOR * before:
                moves.up[key, id] = now
            elif before > _FACTOR * max(now, LEAST_RATIO) * math.sqrt(10):  # It was rounded up.
                moves.down[key, id] = now
    return moves


def grown_errors(moves: Moves, tally: Tally, runner: Runner) -> list[Finding]:
    if not (checks := moves.risen_checks()):
        return []
    counts = Counter(id for _, id in moves.up)
    check = next(id for id in checks if 2 * counts[id] >= max(counts[each] for each in checks))
    grown = {key: ratio for (key, id), ratio in moves.up.items() if id == check}
    others = [
        tally.facts[key] for key in tally.ratios.keys() - grown.keys() if check in tally.ratios[key]
    ]
    smallest = min(grown, key=lambda key: tally.sources[key].X.size)
    judged = [each for each in runner.judge(tally.sources[smallest]) if check in each.measures]
    advice = (
        f"On {counted(len(grown), 'problem')} its error is now over {_FACTOR} times what the "
        "baseline holds."
    )
    return [
        Finding(
            check,
            [id for id in checks if id != check],
            "grown-errors",
            advice,
            confine([tally.facts[key] for key in grown], others),
            len(grown),
            finite(max(grown.values())),
            example_of(judged[0], check) if judged else None,
            regression=True,
        )
    ]


def lost_grade(baseline: Baseline, tally: Tally) -> list[Finding]:
    if baseline.grade != "data" or not (count := tally.grades["covariance"]):
        return []
    advice = (
        "Small variances have lost digits: it was of data grade, and is now of covariance grade. "
        "That happens when an SVD of the data gives way to the eigenvalues of its covariance."
    )
    finding = Finding("variance.values", [], "lost-grade", advice, ALWAYS, count, UNBOUNDED, None)
    finding.regression = True
    return [finding]


def improvements(baseline: Baseline, moves: Moves, tally: Tally, runner: Runner) -> list[str]:
    """What the default run does better than the baseline holds."""
    offered = runner.capabilities
    gained = sorted({*offered.outputs, *offered.features} - {*baseline.outputs, *baseline.features})
    better = []
    if checks := moves.reversed().risen_checks():
        better.append(f"errors are smaller in {checks[0]}" + " and others" * (len(checks) > 1))
    if baseline.grade == "covariance" and tally.grade == "data":
        better.append("it has reached data grade")
    return better + ([f"it now offers {', '.join(gained)}"] if gained else [])
