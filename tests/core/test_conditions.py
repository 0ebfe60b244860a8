import math

import numpy as np
import pytest

from core.exact import matrix, problem
from pca_conformance.core.conditions import Clause, holds, parse
from pca_conformance.core.facts import NUMBERS, facts_of, flags, words
from pca_conformance.core.truth import Truth


def facts(k=2, **changes):
    asked = problem(k, **changes)
    return facts_of(asked, Truth.of(asked.X))


@pytest.mark.parametrize(
    ("text", "clauses"),
    [
        (" always ", []),
        ("n>=1e+3", [("n", ">=", 1000)]),
        ("k < p", [("k", "<", "p")]),
        ("tied and not  whiten", [("tied", "==", True), ("whiten", "==", False)]),
        ("dtype != 'float32'", [("dtype", "!=", "float32")]),
        # The "and" within a word joins nothing.
        ('route == "random_state"', [("route", "==", "random_state")]),
    ],
)
def test_parsing(text, clauses):
    assert parse(text) == tuple(Clause(*each) for each in clauses)


@pytest.mark.parametrize("text", ["scale < 1e-12", "not tied", "tied", "layout == F", "k == p"])
def test_clause_is_written_as_it_is_read(text):
    assert [str(each) for each in parse(text)] == [text]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "cannot read ''"),
        ("n > 5 and", "cannot read ''"),
        ("n > 5 or tied", "join clauses"),
        ("n = 5", "cannot read 'n = 5'"),
        ("n", "write it like 'n > 10'"),
        ("not n > 5", "write it like 'n > 10'"),
        ("n > many", "many"),
        ("tied == 1", "write it like 'tied'"),
        ("dtype > float32", "write it like 'dtype == WORD'"),
        ("dtype == float23", "unknown dtype 'float23'.*float32"),
        ("ofset > 1", "unknown fact 'ofset'.*offset"),
    ],
)
def test_error_gives_the_reason(text, reason):
    with pytest.raises(ValueError, match=reason):
        parse(text)


@pytest.mark.parametrize(
    ("sign", "results"),
    [("<", "001"), ("<=", "011"), ("==", "010"), ("!=", "101"), (">=", "110"), (">", "100")],
)
def test_operator_below_at_and_above(sign, results):
    found = [holds(f"n {sign} {limit}", {"n": 16}) for limit in (15, 16, 17)]
    assert found == [each == "1" for each in results]


def test_all_clauses_must_hold():
    assert holds("always", {})
    assert holds("k < p and not whiten and choice == count", facts())
    assert not holds("k < p and not whiten and choice == count", facts(whiten=True))
    assert not holds("k < p and not whiten and choice == count", facts(4))


def test_every_fact_that_parses_has_a_value():
    assert facts().keys() == {*NUMBERS, *flags(), *words()}


def test_numbers_of_a_known_matrix():
    expected = {"n": 16, "p": 4, "size": 16, "aspect": 4, "k": 2, "density": 1}
    expected |= {"offset": 5 / 4, "scale": 4, "smallest": 3, "condition": math.sqrt(16 / 1)}
    assert {name: facts()[name] for name in expected} == pytest.approx(expected)


@pytest.mark.parametrize(
    ("condition", "changes"),
    [
        ("not truncated and choice == all", {"k": None}),
        ("k == 3 and choice == fraction", {"k": 0.9}),
        ("tied and tied_at_cut", {"X": matrix([16, 9, 9, 1])}),
        ("tied and not tied_at_cut", {"X": matrix([16, 16, 4, 1])}),
        ("deficient and beyond_rank", {"X": matrix([16, 0, 0, 0], mean=0)}),
        ("integer and dtype == int32", {"X": matrix().astype(np.int32)}),
        ("layout == F", {"X": np.asfortranarray(matrix())}),
    ],
)
def test_fact_holds_only_of_the_problem_made_for_it(condition, changes):
    assert holds(condition, facts(**changes))
    assert not holds(condition, facts())
