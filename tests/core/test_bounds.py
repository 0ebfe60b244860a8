import math
from types import SimpleNamespace

import numpy as np
import pytest

from core.exact import EPS32, EPS64, answer, problem, trial
from pca_conformance.core.bounds import Bounds
from pca_conformance.core.measure import Measure, entries, same, worse
from pca_conformance.core.truth import Analysed


def bounds(n=400, p=4, deviations=(2, 1), distance=8.0, eps=1e-10, accuracy=0.0):
    """By default g = 20 + 2."""
    variances = np.square(deviations, dtype=float)
    spectrum = {"variances": variances, "largest": variances[0], "spread": deviations[0]}
    sizes = {"n": n, "p": p, "row_size": deviations[0] + distance, "analysed": Analysed(variances)}
    return Bounds(SimpleNamespace(**sizes, **spectrum), eps, accuracy)


def near(value, rel=1e-6):
    """Bounds are far below approx's default absolute tolerance."""
    return pytest.approx(value, rel=rel, abs=0)


def test_values_worked_out_by_hand():
    found = bounds()
    assert found.rounding == near(22e-10)
    assert found.dx == near(220e-10)
    assert found.dl == found.variance == found.residual == near(440e-10)
    assert found.dv == near(244e-10)
    assert found.dc == found.covariance == near(1416e-10)
    assert found.scores == near([14160e-10, 28320e-10])
    assert found.tie == found.resolution == near(105600e-10)


def test_wide_data_grows_with_its_columns():
    assert bounds(n=100, p=900).rounding == near(30.5e-10)


def test_second_order_term_rules_where_the_offset_drowns_the_spread():
    found = bounds(n=4, deviations=(1, 1), distance=1e12 - 1)
    assert found.dx == near(202)
    assert found.dl == near(202 + 202**2)


def test_scores_of_a_null_component_have_a_finite_bound():
    assert bounds(deviations=(2, 0)).scores[1] == near(20 * 1416e-10 / math.sqrt(440e-10))


@pytest.mark.parametrize("unit", [1e-40, 1e40])
def test_bounds_follow_the_unit_of_the_data(unit):
    plain, scaled = bounds(), bounds(deviations=(2 * unit, unit), distance=8 * unit)
    for name, power in {"dv": 0, "dx": 1, "scores": 1, "dl": 2, "dc": 2, "tie": 2}.items():
        assert getattr(scaled, name) == near(getattr(plain, name) * unit**power), name


def test_offset_costs_in_proportion_and_not_squared():
    plain, far = bounds(eps=1e-16), bounds(distance=1e4 - 2, eps=1e-16)
    assert far.dl == near(1000 * plain.dl)
    assert far.dv == plain.dv


@pytest.mark.parametrize(
    ("eps", "distance", "dx"),
    [
        pytest.param(1e-10, 0, 6000 * 1e-10 * 2, id="uncapped"),
        pytest.param(1e-7, 0, 0.001 * 2 / 60, id="a thousandth of the spread"),
        pytest.param(1e-7, 998, 16 * 1e-7 * 1000, id="never below a growth of 16"),
    ],
)
def test_cap_on_the_growth_of_a_million_rows(eps, distance, dx):
    assert bounds(n=10**6, eps=eps, distance=distance).dx == near(dx)


def test_declared_accuracy_is_reached_at_the_threshold():
    strict, rough = bounds(), bounds(accuracy=0.01)
    assert 60 * (rough.variance - strict.variance) == near(0.01 * 4)
    assert 60 * (rough.residual - strict.residual) == near(0.1 * 4)
    assert (rough.dl, rough.dv, rough.dc) == (strict.dl, strict.dv, strict.dc)


@pytest.mark.parametrize("share", [0.9, 1.1])
def test_data_is_resolved_until_sixty_dx_reach_half_the_spread(share):
    assert bounds(distance=share / (60 * 16e-10)).resolved == (share < 1)


@pytest.mark.parametrize(
    ("data", "answered", "precision", "eps"),
    [
        ("float64", "float32", "input", EPS64),
        ("float64", "float64", "float32", EPS32),
        ("float32", "float64", "input", EPS32),
        ("int16", "float32", "input", EPS32),
        ("int16", "float64", "input", EPS64),
        ("int32", "float32", "input", EPS64),
    ],
)
def test_working_precision(data, answered, precision, eps):
    asked = problem(X=problem().X.astype(data))
    outputs = {"variances": answer(problem())["variances"].astype(answered)}
    assert trial(asked, outputs, conventions={"precision": precision}).bounds.eps == eps


@pytest.mark.parametrize(
    ("error", "bound", "failed"),
    [(60, 1, False), (60.001, 1, True), (0, 0, False), (1e-300, 0, True), (math.nan, 1, True)],
)
def test_threshold(error, bound, failed):
    assert Measure(error, bound).failed == failed


def test_loose_bound_leaves_a_pass_undecided_but_not_a_failure():
    assert Measure(0, 1, size=121).decided
    assert not Measure(0, 1, size=120).decided
    assert Measure(61, 1, size=120).decided
    assert worse(Measure(50, 1, size=120), None, Measure(1, 1), Measure(2, 1)).ratio == 2


def test_each_entry_is_held_to_its_own_bound():
    assert entries("", np.array([8.0, 3.0]), 0, np.array([4.0, 1.0]), 1).ratio == 3


def test_nan_agrees_only_with_another_output_of_the_target():
    values = np.array([1, np.nan])
    assert entries("", values, values, 1.0, 1).failed
    assert not same("", values, values, 1.0, 1).failed
    assert same("", values, np.ones(2), 1.0, 1).failed
