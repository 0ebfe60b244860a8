import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

from core.exact import AXES, WALSH, matrix, problem, trial
from pca_conformance.core.determined import Determined
from pca_conformance.core.truth import Truth

EPS = 1e-7


def determined(deviations, mean=0):
    """Of uncorrelated columns."""
    X = mean + WALSH[:, 1 : len(deviations) + 1] * deviations * math.sqrt(15)
    return Determined(Truth.of(X), EPS)


def test_rounding_counts_the_mean_along_each_component():
    # |AXES| |MEAN| is 32, 37, 34 and 50 elevenths.
    expected = EPS * (math.sqrt(30) + np.array([32, 37, 34, 50]) / 11)
    assert_allclose(Determined(Truth.of(matrix()), EPS).rounding, expected)


@pytest.mark.parametrize(("share", "count"), [(0.9, 1), (1.1, 2)])
def test_variance_is_determined_if_ten_roundings_move_it_under_one_percent(share, count):
    assert determined([1, share * 2 * 10 * EPS / 0.01]).count == count


@pytest.mark.parametrize(("share", "count"), [(0.9, 1), (1.1, 2)])
def test_deviation_must_lead_the_rounding_of_a_far_column(share, count):
    assert determined([10, share * 100 * EPS * 1e4], mean=[1e4, 0]).count == count


def test_count_stops_at_the_first_variance_that_is_not_determined():
    assert determined([10, 1, 0.5], mean=[0, 1e4, 0]).count == 1


def test_data_without_spread_determines_nothing():
    assert determined([0, 0], mean=1).count == 0


@pytest.mark.parametrize("share", [0.9, 1.1])
def test_components_are_apart_if_ten_roundings_turn_them_under_one_percent(share):
    gap = share * 10 * EPS * 3 / 0.01
    apart = determined([2 + gap, 2, 1]).apart(2)
    assert apart.tolist() == [[False, share > 1, True], [share > 1, False, True]]


@pytest.mark.parametrize(("own", "rank"), [(False, 3), (True, 4)])
def test_own_data_is_held_to_all_that_it_determines(own, rank):
    asked = problem(4, X=matrix([16, 9, 4, 1e-8]), own=own)
    assert trial(asked, {"components": AXES}).rank == rank
