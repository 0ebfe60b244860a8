"""Class each way in which two results differ. Conventions and options explain their own."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from pca_conformance.comparing.directions import Directions
from pca_conformance.comparing.result import TRANSPOSED, Result
from pca_conformance.comparing.sides import fault_of
from pca_conformance.core.comparison import Difference
from pca_conformance.core.difference import CENTRED, DIFFERENCES, Pair, Step, explains
from pca_conformance.core.problem import Array
from pca_conformance.core.trial import Trial

_LISTED = 12


def differences(first: Result, second: Result) -> list[Difference]:
    names = first.name, second.name
    shared = [name for name in first.given if name in second.given]
    lengths = tuple({name: _length(name, each) for name in shared} for each in (first, second))
    right = not first.failed and not second.failed
    pair = Pair(names, first.trial, second.trial, shared, lengths, right)
    classes = (
        sorted(DIFFERENCES, key=lambda each: each.step) if first.given and second.given else []
    )
    with np.errstate(all="ignore"):
        found = [
            Difference(*names, each.kind, step.differs, step.sentence, "\n".join(step.statements))
            for each in classes
            for step in each.explain(pair)
        ]
    for result in (first, second):
        if fault := fault_of(result):
            lost = (fault.attainable or 0) - (fault.digits or 0)
            amount = f" by {lost:.1f} digits" if lost else ""
            sentence = f"{result.name} is wrong{amount}: {fault.check}"
            found.append(Difference(*names, "fault", True, sentence))
    _directions.cache_clear()
    return found


@explains("samples", step=2)
def _samples(pair: Pair) -> Iterator[Step]:
    """One result takes the columns of the data for its samples."""
    ways = [each.problem.scenario == TRANSPOSED for each in (pair.first, pair.second)]
    if ways[0] != ways[1]:
        sentence = (
            f"{pair.names[ways[1]]} is a PCA of the transposed matrix, with the columns as "
            "samples. If that is how your data lies, pass --transpose"
        )
        yield Step(True, sentence)


@explains("decimals", step=190)
def _decimals(pair: Pair) -> Iterator[Step]:
    """A result was rounded for printing."""
    for name, each in zip(pair.names, (pair.first, pair.second), strict=True):
        if each.observation.rounding:
            yield Step(True, f"{name} is rounded, and is judged at its printed digits")


@explains("count", step=50)
def _count(pair: Pair) -> Iterator[Step]:
    """The number of components or variances kept."""
    if {length for each in pair.lengths for length in each.values()} <= {pair.k}:
        return
    code = []
    for prefix, each in zip(("", "other_"), pair.lengths, strict=True):
        longer = [name for name, length in each.items() if length > pair.k]
        code += pair.sliced(_leading(pair, pair.k), longer, prefix)
    mine, theirs = (
        f"{k}" if max(each.values()) == k else f"{k} (with {max(each.values())} variances)"
        for k, each in zip((pair.first.k, pair.second.k), pair.lengths, strict=True)
    )
    sentence = f"components kept: {mine} in {pair.names[0]}, {theirs} in {pair.names[1]}"
    yield Step(True, sentence, tuple(code))


@explains("sign", step=80)
def _sign(pair: Pair) -> Iterator[Step]:
    """A component and its scores point the other way."""
    if not (directions := _directions(pair)) or not directions.matched.any():
        return
    if not directions.opposite.any():
        yield Step(False, "signs are equal in both")
        return
    theirs = pair.second.conventions
    rows = theirs.vectors == "rows"
    signs = np.where(directions.opposite, -1, 1)[:: 1 if theirs.order == "descending" else -1]
    if pair.k <= _LISTED:
        code = [f"s = np.array({signs.tolist()})"]
    elif "components" in pair.shared:
        code = [f"s = np.copysign(1, (components * other_components).sum(axis={rows:d}))"]
    else:
        code = [f"s = np.copysign(1, (({CENTRED.format('scores')}) * other_scores).sum(axis=0))"]
    if "components" in pair.shared:
        code.append(f"components = components * s{'[:, None]' * rows}")
    if "scores" in pair.shared:
        code.append("scores = scores * s")
    sentence = f"signs are opposite in {_numbers(directions.opposite)}; either sign is right"
    yield Step(True, sentence, tuple(code))


@explains("basis", step=90)
def _basis(pair: Pair) -> Iterator[Step]:
    """Tied or null variances leave the directions open."""
    if not (directions := _directions(pair)) or not pair.right:
        return
    inside = np.arange(pair.k) < directions.comparable
    if not inside.all():
        reasons = {
            "the variance is null to working precision": directions.null,
            "each keeps another part of a tie": ~inside & ~directions.null,
        }
        why = "; ".join(f"in {_numbers(at)} {text}" for text, at in reasons.items() if at.any())
        span = _leading(pair, directions.comparable)
        code = pair.sliced(span, pair.shared) + pair.sliced(span, pair.shared, "other_")
        yield Step(True, f"{why}. Any choice is right, so leave them out", tuple(code))
    if not (tied := directions.tied & inside).any():
        return
    if "components" not in pair.shared:
        both = ", ".join(map(CENTRED.format, ("scores", "other_scores")))
        code = [f"R = np.linalg.lstsq({both}, rcond=None)[0]"]
    elif pair.second.conventions.vectors == "rows":
        code = ["R = components @ other_components.T", "components = R.T @ components"]
    else:
        code = ["R = components.T @ other_components", "components = components @ R"]
    code += ["scores = scores @ R"] if "scores" in pair.shared else []
    sentence = f"the variances of {_numbers(tied)} are tied, so any rotation of them is right"
    yield Step(True, sentence, tuple(code))


@explains("rounding", step=200)
def _rounding(pair: Pair) -> Iterator[Step]:
    """What is left, within the bounds."""
    if not any(pair.values("accuracy")):
        yield from _remainder(pair, "bounds")


@explains("approximation", step=200)
def _approximation(pair: Pair) -> Iterator[Step]:
    """What is left, within a declared `accuracy`."""
    if any(pair.values("accuracy")):
        yield from _remainder(pair, "the declared accuracy")


def _remainder(pair: Pair, allowance: str) -> Iterator[Step]:
    is_printed = pair.first.observation.rounding or pair.second.observation.rounding
    if not pair.same_analysis or not pair.right or is_printed:
        return
    gaps = {}
    if "variances" in pair.shared:
        one, other = (t["variances"][: pair.k] / t.truth.largest for t in (pair.first, pair.second))
        gaps["variances differ by {:.1e} of the largest"] = np.abs(one - other).max()
    if (directions := _directions(pair)) and (fixed := ~directions.tied & ~directions.null).any():
        gaps["directions differ by {:.1e}"] = directions.distances[fixed].max()
    if amounts := " and ".join(text.format(gap) for text, gap in gaps.items() if gap):
        yield Step(True, f"{amounts}, within {allowance}")
    elif gaps:
        yield Step(False, "nothing is left over")


@lru_cache(maxsize=1)
def _directions(pair: Pair) -> Directions | None:
    if not pair.same_analysis or not {"components", "scores"} & set(pair.shared):
        return None
    trials: tuple[Trial, Trial] = pair.first, pair.second
    scores = "scores" if all("scores" in each.answer for each in trials) else "held_scores"
    return Directions(*trials, "components" if "components" in pair.shared else scores)


def _leading(pair: Pair, k: int) -> str:
    return f":{k}" if pair.second.conventions.order == "descending" or not k else f"-{k}:"


def _length(output: str, result: Result) -> int:
    as_rows = (output, result.trial.conventions.vectors) == ("components", "rows")
    return int(result.given[output].shape[0 if as_rows else -1])


def _numbers(mask: Array) -> str:
    numbers = [str(place + 1) for place in np.flatnonzero(mask)]
    more = f" and {len(numbers) - _LISTED} more" if len(numbers) > _LISTED else ""
    return f"component{'s' * (len(numbers) > 1)} {', '.join(numbers[:_LISTED])}{more}"
