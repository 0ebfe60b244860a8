"""Show a failure: its matrix, the user's own call, and what came out."""

import math
import re
from typing import Any

import numpy as np

from pca_conformance.adapters.protocol import request_fields
from pca_conformance.checks import CHECKS
from pca_conformance.core.measure import Measure
from pca_conformance.core.report import Example
from pca_conformance.core.text import without_numbers
from pca_conformance.core.trial import Trial
from pca_conformance.diagnosis import snippets
from pca_conformance.features import OPTIONS, OUTPUTS
from pca_conformance.features.conventions.divisor import variance_factor
from pca_conformance.run.judge import Judgement
from pca_conformance.run.runner import Runner
from pca_conformance.targets.settings import ONE_AT_A_TIME

AFTER_OTHER_CALLS = ", after other calls"
_SHOWN = 6
_MOST_UNSEEN_CELLS = 40


def example_of(judged: Judgement, check: str) -> Example:
    """Of the run that failed, which for a relation is the follow-up."""
    found, problem = judged.measures[check], judged.trial.asked
    given = {"n_components": None, **problem.options}
    options = ", ".join(
        f"{key}={'yours' if isinstance(given[key], tuple) else repr(given[key])}"
        for key in given
        if key == "n_components" or given[key] != OPTIONS[key].default
    )
    got, expected = ("", "") if found.got is None else side_by_side(*_as_given(found, judged.trial))
    n, p = problem.X.shape
    if problem.own:
        # Variances sum up all rows; a mean, a score or an error's message can give one away.
        if found.subject not in ("variances", "ratios", "singular_values"):
            got = expected = ""
        subject = without_numbers(found.subject) if found.raised else found.subject
        return Example(problem.origin, n, p, "", options, subject, got, expected)
    if problem.X is not judged.source.X:
        problem = problem.changed(recipe=None)
    if problem.route != "fit":
        options += f", by the route {problem.route}" + f" ({problem.scenario})" * bool(
            problem.scenario
        )
    code = snippets.matrix_code(problem)
    return Example(problem.origin, n, p, code, options, found.subject, got, expected)


def with_call(
    example: Example, judged: Judgement, check: str, runner: Runner, saved: str | None
) -> Example:
    """With the user's own call, so that pasting it shows the failure. `saved` is its file."""
    problem, settings = judged.trial.asked, runner.settings
    # Under a precomputed kernel the target gets another matrix than the example builds.
    is_sent = request_fields(problem)["X"] is problem.X
    if problem.own or not is_sent or not runner.adapter.greeting().callings:
        return example
    route = problem.route if problem.route == "fewer_outputs" else "fit"
    ((_, seen),) = runner.adapter.run([problem.changed(probing="usage", route=route)])
    usage = seen.usage | {
        ONE_AT_A_TIME.get(name, [name])[0]: seen.usage[str(at)]
        for at, name in reversed(list(enumerate(settings.returns, 1)))
        if str(at) in seen.usage
    }
    output, across = _output_shown(judged, check), settings.conventions.samples == "columns"
    if not _shows_without_other_calls(judged, output, runner):
        example.options += AFTER_OTHER_CALLS
        return example
    if settings.target.endswith(".m"):
        example.language, example.code = "octave", snippets.octave_matrix(problem.X)
        example.call = snippets.call_code(problem, usage, output, lambda rows: rows + "'" * across)
        return example
    module, _, converter = settings.convert.rpartition(":")
    if module.endswith(".py"):
        return example
    conversion = f"{module}.{converter}({{}})" if converter else "{}"
    call = snippets.call_code(
        problem, usage, output, lambda rows: conversion.format(rows + ".T" * across)
    )
    needs_unseen = bool(re.search(r"\bH\b", call))
    if saved and (
        not example.code or (needs_unseen and problem.held_out.size > _MOST_UNSEEN_CELLS)
    ):
        example.code = (
            f"from pca_conformance.testing import saved_matrices\nX, H = saved_matrices({saved!r})"
        )
    elif needs_unseen:
        is_short = problem.held_out.size <= 2 * _MOST_UNSEEN_CELLS
        call = f"H = {snippets.literal(problem.held_out)}\n{call}" if is_short else ""
    example.call = f"import {module}\n" * bool(converter and call) + call if example.code else ""
    return example


def _shows_without_other_calls(judged: Judgement, output: str, runner: Runner) -> bool:
    """A fault of state may need calls that the example would not make."""
    call, before = output in OUTPUTS and OUTPUTS[output].call, judged.trial.observation.outputs
    if output not in before or not any(OUTPUTS[name].call for name in before.keys() & OUTPUTS):
        return True
    problem = judged.trial.asked.changed(calls=call.groups[:1] if call else ())
    ((_, seen),) = runner.adapter.run([problem])
    again = runner.capabilities.named(seen, problem).outputs.get(output, before[output])
    return again.shape == before[output].shape and np.allclose(
        np.abs(again), np.abs(before[output]), 1e-12, 0, equal_nan=True
    )


def _output_shown(judged: Judgement, check: str) -> str:
    """The one that the failure names, or else the first that its check needs."""
    first, seen = CHECKS[judged.symptoms[0] if judged.inner else check], judged.trial.observation
    subject = judged.measures[check].subject
    if first.id == "input.unchanged":
        return "X"
    if seen.error:
        return ""
    wanted = {
        "round trip": "reconstruction",
        "score": "mean_log_likelihood",
        "round trip of one row": "row_reconstruction",
    }
    named = [wanted.get(subject, ""), *re.findall(r"\w+", subject)[:2]]
    usual = (
        "variances",
        "deviations",
        "components",
        "loadings",
        "ratios",
        "singular_values",
        "scores",
    )
    candidates = (*named[:1], *first.outputs, *named[1:], *usual)
    if judged.measures[check].got is None:
        candidates = (*named, *candidates)
    return next((name for name in candidates if name in seen.outputs or name in seen.errors), "")


def _as_given(found: Measure, trial: Trial) -> tuple[Any, Any]:
    """Variances are shown with the target's own divisor and order."""
    if found.subject != "variances":
        return found.got, found.expected
    factor = variance_factor(trial.conventions, trial.truth)
    step = 1 if trial.conventions.order == "descending" else -1
    return (found.got * factor)[::step], (found.expected * factor)[::step]


def side_by_side(got: Any, expected: Any) -> tuple[str, str]:
    """The row and the few entries around the largest difference, with digits enough to see it."""
    got, expected = np.asarray(got, dtype=float), np.asarray(expected, dtype=float)
    if got.ndim == 2:
        got = got[: len(expected)]
    difference = np.nan_to_num(np.abs(got - expected), nan=np.inf)
    place = np.unravel_index(int(difference.argmax()), got.shape)
    relative = difference[place] / (abs(expected[place]) or 1.0)
    digits = min(max(5, 3 - math.floor(math.log10(relative))), 17) if 0 < relative < 1 else 5
    if not got.ndim:
        return f"{got:.{digits}g}", f"{expected:.{digits}g}"
    start = max(int(place[-1]) - _SHOWN + 1, 0)

    def shown(values: Any) -> str:
        row = values[place[:-1]]
        entries = [f"{value:.{digits}g}" for value in row[start : start + _SHOWN]]
        entries = ["..."] * bool(start) + entries + ["..."] * (start + _SHOWN < len(row))
        return f"[{', '.join(entries)}]" + (f" in row {place[0]}" if len(place) > 1 else "")

    return shown(got), shown(expected)
