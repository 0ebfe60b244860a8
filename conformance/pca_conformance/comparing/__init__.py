"""Run several targets on one matrix and explain how their results differ."""

import os
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from pca_cases.stored import load_case
from pca_conformance.comparing.comparison import Comparison
from pca_conformance.comparing.differences import differences
from pca_conformance.comparing.live import live_result
from pca_conformance.comparing.saved import is_saved, saved_result
from pca_conformance.comparing.sides import PLOTTED_ROWS, PLOTTED_VARIANCES, side_of
from pca_conformance.core.canonical import truth_of
from pca_conformance.core.difference import DIFFERENCES
from pca_conformance.core.errors import CannotRun, require_known, suggestion
from pca_conformance.core.problem import Problem
from pca_conformance.core.text import distinct, printable
from pca_conformance.data.dataset import Dataset
from pca_conformance.data.sources import as_dataset
from pca_conformance.features import Conventions
from pca_conformance.plan.own import HUGE_CALLS, HUGE_CELLS
from pca_conformance.run.runner import Runner
from pca_conformance.targets.config import load_config
from pca_conformance.targets.resolving import resolve

# Not probing these spares each target some fits and the import of pandas.
_UNUSED = ["fraction", "mle", "ddof", "sparse", "dataframe", "pickle", "partial_fit", "set_params"]


def compare(
    *targets: Any,
    data: Any = None,
    n_components: int | None = None,
    whiten: bool = False,
    weights: Any = None,
    fail_on: Sequence[str] = (),
    timeout: float | None = None,
    config: str | os.PathLike[str] | None = None,
) -> Comparison:
    """Targets are as for `check`, or files of results that were saved elsewhere.

    `data` is an array or a file name; by default, the worked matrix of the stored cases.
    `weights` has a number for each row, or names the column of the data that holds them.
    `fail_on` names classes of difference that make the result not ok, as a fault does.
    """
    fail_on = [fail_on] if isinstance(fail_on, str) else list(fail_on)
    try:
        require_known("class of difference", fail_on, [each.kind for each in DIFFERENCES])
    except ValueError as error:
        raise CannotRun(str(error)) from None
    if len(targets) < 2:
        raise CannotRun("Name two or more targets; `reference` is always available.")
    configuration = load_config(Path(config) if config else None)
    with ExitStack() as stack:
        # All targets load while the data is read and the truth computed.
        resolved = [
            None if is_saved(each) else resolve(each, configuration, without=_UNUSED)
            for each in targets
        ]
        runners = [
            stack.enter_context(Runner(each, timeout, False)) if each else None for each in resolved
        ]
        dataset, row_weights = _weighted(_dataset(data), weights)
        X = dataset.X
        if n_components is not None and not 1 <= n_components <= min(len(X) - 1, X.shape[1]):
            raise CannotRun(
                f"The number of components must be from 1 to {min(len(X) - 1, X.shape[1])}."
            )
        calls = ("scores", "held", "row", "fit_transform") if X.size <= HUGE_CELLS else HUGE_CALLS
        # At most half the rows, so that their mean and spread are not those of the whole.
        first_rows = X[: min(PLOTTED_ROWS, len(X) // 2)].copy()
        problem = Problem(
            X,
            first_rows,
            {"n_components": n_components, "whiten": whiten, "sample_weight": row_weights},
            calls=calls,
            origin=dataset.name,
            own=True,
        )
        with _one_core_spare():
            truth = truth_of(problem, Conventions())
        if not truth.spread:
            raise CannotRun("The data has no variance to analyse.")
        names = distinct(
            [each.name if each else given for given, each in zip(targets, resolved, strict=True)]
        )
        results = [
            live_result(name, runner, problem, truth)
            if runner
            else saved_result(name, Path(given), problem, truth, dataset.columns, dataset.with_gaps)
            for name, given, runner in zip(names, targets, runners, strict=True)
        ]
    # Each is compared with the first that has an answer.
    base = next((result for result in results if result.given), results[0])
    others = [result for result in results if result is not base]
    return Comparison(
        data=dataset.summary,
        n=truth.n,
        p=truth.p,
        true_variances=truth.variances[: min(truth.most, PLOTTED_VARIANCES)].tolist(),
        total_variance=truth.total,
        sides=[side_of(result) for result in results],
        differences=[each for other in others for each in differences(base, other)],
        fail_on=fail_on,
    )


def _dataset(data: Any) -> Dataset:
    if data is not None:
        return as_dataset(data)
    case = load_case("article.worked")
    return Dataset(case.X.copy(), case.id, (), f"{case.id}: 6 rows x 3 columns")


def _weighted(dataset: Dataset, weights: Any) -> tuple[Dataset, tuple[float, ...] | None]:
    """A column of weights is no variable, and leaves the matrix."""
    if weights is None:
        return dataset, None
    if isinstance(weights, str):
        if weights not in dataset.columns:
            hint = suggestion(weights, dataset.columns)
            raise CannotRun(f"The data has no column '{weights}' of weights. {hint}")
        j, gaps = dataset.columns.index(weights), dataset.with_gaps
        summary = f"{dataset.summary}; column {printable(repr(weights))} weights the rows"
        weights = dataset.X[:, j]
        dataset = replace(
            dataset,
            X=np.delete(dataset.X, j, axis=1),
            columns=dataset.columns[:j] + dataset.columns[j + 1 :],
            summary=summary,
            with_gaps=gaps if gaps is None else np.delete(gaps, j, axis=1),
        )
    w = np.asarray(weights, np.float64)
    is_valid = w.shape == dataset.X.shape[:1] and np.isfinite(w).all() and w.min() >= 0
    if not is_valid or np.count_nonzero(w) < 2 or not dataset.X.size:
        raise CannotRun(
            "Weights are one finite number for each row: none negative, and two or more positive. "
            "The data needs a column beside them."
        )
    return dataset, tuple(w.tolist())


def _one_core_spare() -> Any:
    """BLAS threads wait for each other, so none should share a core with a loading target."""
    blas = ThreadpoolController().select(user_api="blas")
    threads = min((pool["num_threads"] for pool in blas.info()), default=1)
    return blas.limit(limits=max(threads - 1, 1))
