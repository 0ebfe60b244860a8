"""The reference beside scikit-learn: time, memory and growth. A speed-up above 1 is faster."""

import statistics
import time
import tracemalloc
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Literal

import numpy as np
from sklearn import decomposition
from threadpoolctl import threadpool_limits

from pca_reference import PCA
from pca_reference.arrays import Array
from timing import best_times

Row = dict[str, object]
Table = tuple[str, list[Row]]
Solver = Literal["svd", "eig"]

SHAPES = {
    "small": [(6, 3), (50, 20), (20, 60), (300, 30)],
    "tall": [(1000, 400), (4000, 400), (20_000, 100)],
    "very tall": [(200_000, 20), (1_000_000, 3)],
    "wide": [(400, 440), (300, 700), (200, 3000), (30, 20_000)],
    "square": [(150, 150), (700, 700)],
}
TALL = [(10_000, 300), (50_000, 100), (200_000, 20), (1_000_000, 3)]
SOLVERS: list[Solver] = ["svd", "eig"]
SMALL_K = 2


def data(n: int, p: int) -> Array:
    """Gaussian columns with deviations from 1 to 3 and mean 5."""
    return np.random.default_rng(0).normal(5, np.linspace(1, 3, p), (n, p))


def side_by_side(*jobs: Callable[[], object]) -> list[float]:
    # On one thread, processor time is wall time less that taken by other processes.
    return best_times(*jobs, rounds=3, seconds=0.1, clock=time.process_time)


def fit_table(solver: Solver, rival: str) -> Table:
    rows: list[Row] = []
    speedups: dict[str, list[float]] = defaultdict(list)
    for kind, shapes in SHAPES.items():
        for n, p in shapes:
            X = data(n, p)
            for k in (None, SMALL_K):
                ours = PCA(k, solver=solver)
                theirs = decomposition.PCA(k, svd_solver=rival, random_state=0)
                mine, other = side_by_side(partial(ours.fit, X), partial(theirs.fit, X))
                gap = np.abs(theirs.explained_variance_ - ours.explained_variance_).max()
                gap /= ours.explained_variance_[0]
                # Variances that differ show that scikit-learn chose its approximate solver.
                group = f"k = {k}, {'exact' if gap < 1e-9 else 'approximate'}" if k else "all"
                speedups[group].append(other / mine)
                rows.append(
                    {
                        "kind": kind,
                        "shape": f"{n} x {p}",
                        "k": k or "all",
                        "ms": round(1e3 * mine, 2),
                        "speed-up": round(other / mine, 2),
                        "variances differ by": float(f"{gap:.0e}"),
                    }
                )
    for which, values in speedups.items():
        summary = {"geometric mean": statistics.geometric_mean(values), "worst": min(values)}
        rows += [{"kind": s, "k": which, "speed-up": round(x, 2)} for s, x in summary.items()]
    return f"Reference {solver} fit beside scikit-learn's svd_solver={rival!r}", rows


def method_table() -> Table:
    rows = []
    for n, p in [(50, 20), (20_000, 100), (1_000_000, 3), (300, 700), (500, 500)]:
        X = data(n, p)
        for k in (max(3, min(n, p) - 2), SMALL_K):  # As many as leave the model regular.
            models = PCA(k).fit(X), decomposition.PCA(k, svd_solver="full").fit(X)
            row: Row = {"shape": f"{n} x {p}", "k": k}
            scores = models[0].transform(X)
            for name, A in {
                "transform": X,
                "inverse_transform": scores,
                "score_samples": X,
            }.items():
                mine, other = side_by_side(*(partial(getattr(m, name), A) for m in models))
                row[name] = round(other / mine, 2)
            rows.append(row)
    return "Reference methods: speed-up over scikit-learn", rows


def extra_memory(solver: Solver, X: Array) -> float:
    """The peak of NumPy's arrays during a fit, over the input. LAPACK's workspace is not traced."""
    tracemalloc.start()
    PCA(solver=solver).fit(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / X.nbytes


def tall_table() -> Table:
    rows = []
    for n, p in TALL:
        X = data(n, p)
        fit, product = side_by_side(partial(PCA(solver="eig").fit, X), partial(np.matmul, X.T, X))
        row: Row = {"shape": f"{n} x {p}", "eig fit / X.T @ X": round(fit / product, 2)}
        rows.append(row | {f"{s} memory / input": round(extra_memory(s, X), 3) for s in SOLVERS})
    return "Reference fit on tall data: distance to one product, and extra memory", rows


def growth_table() -> Table:
    rows = []
    for n, p in [(200_000, 5), (20_000, 50)]:
        X = data(10 * n, p)
        row: Row = {"columns": p, "rows": f"{n} to {10 * n}"}
        for solver in SOLVERS:
            fit = PCA(solver=solver).fit
            short, long = side_by_side(partial(fit, X[:n]), partial(fit, X))
            row[solver] = round(long / short, 1)
        rows.append(row)
    return "Reference fit: time for ten times the rows, as a multiple", rows


def tables() -> list[Table]:
    with threadpool_limits(1):
        fits = [fit_table("svd", "full"), fit_table("eig", "auto")]
        return [*fits, method_table(), tall_table(), growth_table()]
