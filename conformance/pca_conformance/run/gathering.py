"""Components, or columns of scores, that a function returns one at a time."""

from collections import Counter

import numpy as np

from pca_conformance.core.problem import Array
from pca_conformance.core.truth import Truth
from pca_conformance.run.recognition import is_along_scores, is_working
from pca_conformance.targets.settings import ONE_AT_A_TIME


def single_vectors(shown: dict[str, Array], truth: Truth) -> dict[str, str]:
    """By position, "component" or "score" for each vector, unless more come in a matrix."""
    found = {}
    for position, value in shown.items():
        if position.isdigit() and value.size == max(value.shape, default=0):
            vector = value.real.ravel().astype(float)
            if len(vector) == truth.p and abs(vector @ vector - 1) < 1e-3:
                found[position] = "component"
            elif len(vector) == truth.n and is_along_scores(vector, truth):
                found[position] = "score"
    matrices = (each for each in shown.values() if each.ndim == 2 and min(each.shape) > 1)
    most = max(Counter(found.values()).values(), default=0)
    has_more = any(min(each.shape) > most and not is_working(each, truth) for each in matrices)
    return {} if has_more else found


def gathered(values: dict[str, Array], kinds: dict[str, str]) -> dict[str, Array]:
    """With the single vectors of each kind as one matrix, at the place of the first."""
    values = dict(values)
    for kind, (_, axis) in ONE_AT_A_TIME.items():
        places = [place for place in kinds if kinds[place] == kind and place in values]
        if len({values[place].size for place in places}) == 1:
            values[places[0]] = np.stack([values.pop(place).ravel() for place in places], axis)
    return values
