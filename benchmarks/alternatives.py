"""Catch rates of three usual ways to test a PCA, on the implementations in tests/zoo.

A test counts only if the zoo's correct base passes it, and a class is flagged when it fails one
that counts. All three presume scikit-learn's whole interface, so the class that offers only part of
it is left out, not counted as a false alarm.
"""

import contextlib
import inspect
import io
import os
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from copy import deepcopy
from functools import cache, partial
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import pytest
import sklearn.decomposition
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.estimator_checks import estimator_checks_generator
from sklearn.utils.validation import validate_data
from tqdm import tqdm

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from zoo import FAULTY, SOUND, solvers
from zoo.base import PCA

Test = Callable[[type], object]
# All three alternatives presume the full interface, which Minimal lacks. The sound classes with a
# solver of their own are left out too: test_pca.py's large matrices take minutes with some.
CLASSES = FAULTY | {
    name: cls
    for name, cls in SOUND.items()
    if name != "Minimal" and cls.__module__ == "zoo.sound_choices"
}


class _Shim:
    """Lends a class scikit-learn's parameters, tags and error wording, but none of its checks."""

    def __init__(
        self,
        n_components: Any = None,
        *,
        whiten: bool = False,
        copy: bool = True,
        svd_solver: str = "auto",
        iterated_power: int | str = "auto",
        n_oversamples: int = 10,
        random_state: Any = None,
    ) -> None:
        vars(self).update({name: given for name, given in locals().items() if name != "self"})

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()  # type: ignore[misc]
        tags.input_tags.sparse = True
        return tags


def _reworded(method: Callable[..., Any], *, reset: bool) -> Callable[..., Any]:
    def call(self: Any, X: Any, y: Any = None) -> Any:
        try:
            return method(self, X)
        except (TypeError, ValueError):
            validate_data(self, X, accept_sparse=True, reset=reset)
            raise

    return call


@cache
def _shimmed(cls: Any) -> type:
    methods = {
        name: _reworded(getattr(cls, name), reset=name == "fit")
        for name in ("fit", "partial_fit", "transform", "score", "score_samples")
    }
    if cls._eigenpairs is solvers.svd:
        methods["_eigenpairs"] = staticmethod(_remembered_svd)
    name = f"Shimmed{cls.__name__}"
    shim = type(name, (_Shim, cls, TransformerMixin, BaseEstimator), methods)
    shim.__module__ = __name__
    globals()[name] = shim  # Where pickle looks for it.
    return shim


_large_svds: dict[object, Any] = {}


def _remembered_svd(A: Any) -> Any:
    """Most classes decompose the same few large matrices, which would take most of the run."""
    if A.size < 100_000:
        return solvers.svd(A)
    key = (A.shape, A.dtype, hash(A.tobytes()))
    _large_svds[key] = _large_svds.pop(key, None) or solvers.svd(A)
    if len(_large_svds) > 64:
        del _large_svds[next(iter(_large_svds))]
    return tuple(part.copy() for part in _large_svds[key])


def _estimator_checks() -> Iterator[Test]:
    def run(check: Callable[[Any], None], cls: type) -> None:
        check(_shimmed(cls)())

    for _, check in estimator_checks_generator(_shimmed(PCA)()):
        yield partial(run, check)


def _allclose_tests() -> Iterator[Test]:
    """Every output against scikit-learn's, up to sign, on a tall and a wide Gaussian matrix."""

    def run(shape: tuple[int, int], whiten: bool, output: Callable[..., Any], cls: type) -> None:
        X = np.random.default_rng(0).standard_normal(shape)
        options = {"whiten": True} if whiten else {}
        theirs = sklearn.decomposition.PCA(3, **options).fit(X)
        assert np.allclose(output(cls(3, **options).fit(X.copy()), X.copy()), output(theirs, X))

    outputs: list[Callable[..., Any]] = [
        lambda pca, X: np.abs(pca.components_),
        lambda pca, X: pca.explained_variance_,
        lambda pca, X: pca.explained_variance_ratio_,
        lambda pca, X: pca.singular_values_,
        lambda pca, X: pca.mean_,
        lambda pca, X: np.abs(pca.transform(X)),
        lambda pca, X: np.abs(pca.fit_transform(X)),
        lambda pca, X: pca.inverse_transform(pca.transform(X)),
    ]
    for shape in (100, 10), (10, 20):
        for whiten in False, True:
            yield from (partial(run, shape, whiten, output) for output in outputs)


def _test_pca_tests() -> Iterator[Test]:
    """The tests of test_pca.py that use PCA, less those that are repeats here.

    The shim ignores `svd_solver`, and every class reads a sparse matrix as it does a sparse array.
    """
    items: list[Any] = []

    class Collector:
        def pytest_collection_finish(self, session: pytest.Session) -> None:
            items.extend(session.items)

    arguments = ["--pyargs", "sklearn.decomposition.tests.test_pca", "--collect-only"]
    isolation = ["-c", os.devnull, "-p", "no:cacheprovider"]
    with contextlib.redirect_stdout(io.StringIO()) as log:
        if pytest.main(arguments + isolation, [Collector()]) != pytest.ExitCode.OK:
            raise RuntimeError(f"could not collect test_pca.py:\n{log.getvalue()}")

    def run(item: Any, params: dict[str, Any], cls: type) -> None:
        # Fresh data, or a class that overwrites its input would spoil them for the next.
        with mock.patch.multiple(item.module, PCA=_shimmed(cls), iris=deepcopy(item.module.iris)):
            item.function(**deepcopy(params))

    distinct = {}
    # The sparse tests are the slow ones; last, they are spared for classes already flagged.
    for item in sorted(items, key=lambda item: "sparse" in item.name):
        params = item.callspec.params if hasattr(item, "callspec") else {}
        key = repr([given for name, given in params.items() if name != "svd_solver"])
        if "array_api" not in item.name and "PCA" in inspect.getsource(item.function):
            distinct[item.function, key.replace("_matrix", "_array")] = partial(run, item, params)
    yield from distinct.values()


ALTERNATIVES = {
    "check_estimator": _estimator_checks,
    "allclose": _allclose_tests,
    "test_pca.py": _test_pca_tests,
}


def _fails(test: Test, cls: type) -> bool:
    np.random.seed(0)
    try:
        with warnings.catch_warnings(action="ignore"):
            test(cls)
    except (Exception, pytest.fail.Exception, pytest.skip.Exception):
        return True
    return False


def verdicts(names: Iterable[str] = tuple(CLASSES)) -> dict[str, dict[str, bool]]:
    """Whether each alternative flags each class."""
    classes = {name: CLASSES[name] for name in names}
    flagged = {}
    for alternative, collect in ALTERNATIVES.items():
        tests = [test for test in collect() if not _fails(test, PCA)]
        progress = tqdm(classes.items(), f"{alternative}, {len(tests)} tests", disable=None)
        flagged[alternative] = {
            name: any(_fails(test, cls) for test in tests) for name, cls in progress
        }
    flagged["all three"] = {name: any(row[name] for row in flagged.values()) for name in classes}
    return flagged
