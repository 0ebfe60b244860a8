"""The judgement on a single problem, for `replay`, `smoke` and the first failure of a run."""

from pca_conformance.checks import CHECKS
from pca_conformance.diagnosis.examples import example_of
from pca_conformance.render.phrases import example_lines, size_of_error
from pca_conformance.run.judge import Judgement


def judgement_lines(judgements: list[Judgement]) -> list[str]:
    lines = []
    for judged in judgements:
        lines += [f"KNOWN {each.check}: {each.reason}" for each in judged.known]
        if failed := [id for id in judged.symptoms if id in judged.measures]:
            first, *others = failed
            lines += [
                f"FAILED {first}   {size_of_error(judged.measures[first].ratio)}".rstrip(),
                f"  Required: {CHECKS[first].statement}",
                *(f"    {line}" for line in example_lines(example_of(judged, first))),
                *([f"  Also fails: {', '.join(others)}"] if others else []),
            ]
    return lines
