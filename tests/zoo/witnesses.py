"""Inputs and call sequences on which every correct PCA gives the same answers.

A witness maps a class to named outputs. Signs and tied bases cancel in each output: scores T are
seen as T V, and components V as V V' and V' diag(variances) V.
"""

import pickle
from collections.abc import Callable
from copy import deepcopy
from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy.sparse


class Witness(NamedTuple):
    observe: Callable
    tolerance: float = 1e-11


def gaussian(n, p, seed=0):
    rng = np.random.default_rng(seed)
    return rng.standard_normal((n, p)) * np.linspace(1, 3, p) + rng.uniform(1, 2, p)


def with_deviations(*deviations, n=40):
    rng, p = np.random.default_rng(1), len(deviations)
    left = np.linalg.qr(np.c_[np.ones(n), rng.standard_normal((n, p))]).Q[:, 1:]
    return (left * deviations * np.sqrt(n - 1)) @ np.linalg.qr(rng.standard_normal((p, p))).Q


X, OTHER, NEW = gaussian(30, 6), gaussian(30, 6, seed=1), 5 * gaussian(7, 6, seed=2)
BYTES = np.random.default_rng(0).integers(0, 256, (20, 3), dtype=np.uint8)
SPARSE = np.where(X > 2, X, 0)
FRAME = pd.DataFrame(X, columns=list("fbdace"), index=np.arange(30)[::-1])
AXES = np.vstack([np.diag([1.0, 5, 2]), -np.diag([1.0, 5, 2])])
TIED, GRADED = with_deviations(3, 2, 2, 1), with_deviations(1, 0.1, 1e-2, 5e-5)
SPIKED = with_deviations(9, 5, 1.7, 1.04, 1.02, 1, 0.98, 0.96, n=100)
BIG = gaussian(300, 260)
BARELY_CORRELATED = AXES @ (np.eye(3) + 1e-8)
WIDE_GRADED = with_deviations(1, 1e-2, 1e-5, 1e-6).T
# Squaring costs each pair of faint components about 1e-9 of orthogonality. Rounding can spare
# one pair, but not all 153.
VERY_WIDE = with_deviations(1, *np.geomspace(3e-4, 1.5e-4, 19), n=200).T
LATE_COLUMN = np.c_[gaussian(120, 2), np.arange(120) >= 100]

SPECTRUM = {
    "k": lambda m, rows: m.n_components_,
    "variances": lambda m, rows: m.explained_variance_,
    "non-negative": lambda m, rows: (m.explained_variance_ >= 0).all(),
    "orthonormal": lambda m, rows: m.components_ @ m.components_.T,
}
FIT = SPECTRUM | {
    "mean": lambda m, rows: m.mean_,
    "ratios": lambda m, rows: m.explained_variance_ratio_,
    "squares": lambda m, rows: m.singular_values_**2,
    "axes": lambda m, rows: (m.components_.T * m.explained_variance_) @ m.components_,
}
SCORES = FIT | {
    "scores": lambda m, rows: m.transform(rows) @ m.components_,
    "one row": lambda m, rows: m.transform(rows[:1]) @ m.components_,
    "round trip": lambda m, rows: m.inverse_transform(m.transform(rows)),
}
MODEL = SCORES | {
    "noise": lambda m, rows: m.noise_variance_,
    "precision": lambda m, rows: m.get_precision(),
    "likelihoods": lambda m, rows: m.score_samples(rows),
    "score": lambda m, rows: m.score(rows),
    "covariance": lambda m, rows: m.get_covariance(),
    "variances afterwards": SPECTRUM["variances"],
}


def _outputs(model, rows, outputs):
    seen = {}
    for name, output in outputs.items():
        try:
            seen[name] = np.array(output(model, rows.copy()), dtype=float)
        except AttributeError as error:
            if error.obj is not model or error.name.startswith("_"):
                raise
    return seen


def after(calls, outputs=MODEL, rows=NEW, tolerance=1e-11, **params):
    """The outputs of the model that `calls` makes of a fresh one."""
    return Witness(lambda cls: _outputs(calls(cls(**params)), rows, outputs), tolerance)


def fitted(data, outputs=SCORES, rows=None, **options):
    rows = data if rows is None else rows
    return after(lambda model: model.fit(deepcopy(data)), outputs, rows, **options)


def value(calls, **params):
    return Witness(lambda cls: {"value": np.array(calls(cls(**params)), dtype=float)})


def refused(call, **params):
    def is_refused(model):
        try:
            call(model)
        except (TypeError, ValueError):
            return True
        return False

    return value(is_refused, **params)


def poisoned(entry):
    data = X.astype(type(entry))
    data[1, 1] = entry
    return data


def read_only(data):
    data = data.copy()
    data.flags.writeable = False
    return data


def in_batches(model):
    for batch in np.split(X.copy(), [8, 9, 20]):
        model.partial_fit(batch)
    return model


def batched(*batches):
    return after(lambda model: [model.partial_fit(each.copy()) for each in batches][-1], FIT)


def through_one_buffer(model, rows=10):
    buffer = np.empty((rows, 6))
    for batch in np.split(X, len(X) // rows):
        buffer[:] = batch
        model.partial_fit(buffer)
    return model


def reloaded(model):
    return pickle.loads(pickle.dumps(model.fit(X.copy())))


def refitted(model):
    _outputs(model.fit(OTHER * [1, 1, 1, 1, 1, 30]), NEW, {"p": MODEL["precision"]} | SCORES)
    return model.fit(X.copy())


def beside_another(model):
    model.fit(X.copy())
    type(model)().fit(OTHER.copy())
    return model


def with_input_edited(model):
    data = X.copy()
    model.fit(data)
    data += 1
    return model


def edited_and_transformed(model):
    data = X.copy()
    model.fit_transform(data)
    data += 1
    return model.transform(data) @ model.components_


def after_float32_rows(model):
    model.fit(X.copy()).transform(NEW.astype(np.float32))
    return model


def fit_transformed(model):
    return model.fit_transform(X.copy()) @ model.components_


def one_row_restored(model):
    return model.fit(X.copy()).inverse_transform(model.transform(NEW[:1].copy()))


def inputs_survive(model):
    by_rows, by_columns, rows, scores = X.copy(), X.copy(order="F"), NEW.copy(), NEW.copy()
    model.fit(by_columns).fit(by_rows).transform(rows)
    model.inverse_transform(scores)
    return all(map(np.array_equal, (by_rows, by_columns, rows, scores), (X, X, NEW, NEW)))


def results_survive(model):
    held = model.fit(X.copy()).transform(X.copy()), model.components_
    copies = [result.copy() for result in held]
    model.fit(OTHER.copy()).transform(OTHER.copy())
    return all(map(np.array_equal, held, copies))


def dtypes_agree(model):
    single = X.astype(np.float32)
    return model.fit_transform(single).dtype == model.transform(single).dtype


def whitening_keeps_dtype(model):
    single = X.astype(np.float32)
    plain = model.fit(single).transform(single)
    model.whiten = True
    return model.fit(single).transform(single).dtype == plain.dtype


def attributes_survive_wide_data(model):
    tall, wide = (vars(type(model)().fit(data)) for data in (X.copy(), gaussian(5, 9)))
    return all(name in wide for name in tall if name.endswith("_"))


def leaves_global_generator(model):
    np.random.seed(1)
    model.fit(X.copy())
    return np.random.random() == np.random.RandomState(1).random()


def honours_ddof(model):
    if not hasattr(model, "ddof"):
        return True
    model.ddof = 0
    return np.isclose(model.fit(X.copy()).explained_variance_.sum(), X.var(axis=0).sum())


WITNESSES = {
    "attributes of wide data": value(attributes_survive_wide_data),
    "global seed": value(leaves_global_generator),
    "ddof": value(honours_ddof),
    "fitted twice": after(lambda m: m.fit(X.copy()).fit(X.copy())),
    "sorted rows": fitted(X[np.argsort(X[:, 0])]),
    "truncated": fitted(X, MODEL, NEW, n_components=2),
    "complete": fitted(X, MODEL, NEW, n_components=6),
    "whitened": fitted(X, MODEL, NEW, n_components=3, whiten=True),
    "whitened, complete": fitted(X, MODEL, NEW, whiten=True),
    "one row restored": value(one_row_restored, whiten=True),
    "fit_transform": value(fit_transformed),
    "fit_transform, whitened": value(fit_transformed, whiten=True),
    **{f"fraction {f}": fitted(X, n_components=f) for f in (0.5, 0.8)},
    "fraction just missed": fitted(TIED, SPECTRUM, n_components=0.500001),
    "fraction of many": fitted(BIG, SPECTRUM, n_components=0.9),
    "mle": fitted(SPIKED + 1, n_components="mle"),
    "mle, tiny": fitted(1e-20 * (SPIKED + 1), n_components="mle"),
    "wide": fitted(gaussian(5, 9), n_components=5),
    "wide, graded": fitted(WIDE_GRADED, SPECTRUM, n_components=3),
    "square": fitted(gaussian(5, 5), n_components=3),
    "symmetric": fitted(X[:6] + X[:6].T, n_components=3),
    "one column": fitted(gaussian(9, 1)),
    "two columns": fitted(gaussian(9, 2)),
    "two rows": fitted(gaussian(2, 3), n_components=1),
    "deficient": fitted(np.c_[X, X, 2 * X]),
    "constant column": fitted(np.c_[X, np.full(30, 0.1)]),
    "column that varies late": fitted(LATE_COLUMN),
    "repeated and zero rows": fitted(np.vstack([X, X[:3], np.zeros(6)])),
    "outlier": fitted(np.vstack([gaussian(99, 3), [90, 0, 0]])),
    "axis-aligned": fitted(AXES + 1),
    "barely correlated": fitted(BARELY_CORRELATED + 1),
    "barely correlated pair": fitted(BARELY_CORRELATED[:, 1:] + 1, FIT),
    "tied": fitted(TIED + 1),
    "tied at the cut": fitted(TIED, SPECTRUM, n_components=2),
    "nearly tied": fitted(with_deviations(3, 2 + 1e-7, 2, 1) + 1),
    "graded": fitted(GRADED + 1),
    "graded, whitened": fitted(GRADED + 1, MODEL, whiten=True, tolerance=1e-5),
    "nearly centred": fitted(with_deviations(3, 2, 1) + 1e-7, {"scores": SCORES["scores"]}),
    "far from zero": fitted(gaussian(60, 3) + 1e10, FIT, tolerance=1e-4),
    "very tall, far from zero": fitted(gaussian(4097, 3) + 1e8, SPECTRUM, tolerance=1e-6),
    **{f"scale {s}": fitted(s * X, MODEL, n_components=3, whiten=True) for s in (1e-40, 1e40)},
    "bytes": fitted(BYTES),
    "booleans": fitted(BYTES > 127),
    "float32": fitted(X.astype(np.float32), tolerance=2e-5),
    "float32, both paths": value(dtypes_agree),
    "Fortran order": fitted(np.asfortranarray(X), rows=NEW),
    "reversed view": after(lambda m: m.fit(X.copy()[:, ::-1])),
    "view with gaps": after(lambda m: m.fit(X.copy()[::2])),
    "big-endian": fitted(X.astype(">f8")),
    "read-only": after(lambda m: m.fit(read_only(X))),
    "many rows": fitted(gaussian(10_241, 3)),
    "many rows to score": fitted(X, MODEL, gaussian(1100, 6), n_components=2),
    "many repeated rows": fitted(np.tile(X[:9], (30, 1))),
    "long float32": fitted((gaussian(200, 3) + 3e3).astype(np.float32), SPECTRUM, tolerance=1e-3),
    "very wide": fitted(VERY_WIDE, SPECTRUM, n_components=19),
    "lone column": fitted(AXES[:, [1, 1, 1, 2]] * [1, 1, 1, 3] + 1, n_components=1),
    "whole chunks": fitted(gaussian(2048, 3)),
    "many columns": fitted(gaussian(12, 1001), n_components=3),
    "large": fitted(gaussian(501, 66), n_components=2, tolerance=1e-10),
    "large both ways": fitted(BIG, SPECTRUM, n_components=2),
    "batches": after(in_batches),
    "short last batch": after(in_batches, n_components=6),
    "mle in a subspace": fitted(np.c_[X, X], SPECTRUM, n_components="mle"),
    "float32, whitened or not": value(whitening_keeps_dtype),
    "very long float32": fitted(gaussian(30_001, 2).astype(np.float32), SPECTRUM, tolerance=1e-4),
    "batches in one buffer": after(through_one_buffer),
    "integers, then floats": batched(X.astype(int), OTHER),
    "a batch of equal rows": batched(X, np.ones((3, 6))),
    "many batches": batched(X, *np.split(gaussian(260, 6), 260)),
    "long batches": batched(gaussian(50_000, 2), gaussian(50_000, 2, seed=1)),
    "fit after batches": after(lambda m: m.partial_fit(OTHER.copy()).fit(X.copy())),
    "short batches in one buffer": after(lambda m: through_one_buffer(m, 3)),
    "COO": fitted(scipy.sparse.coo_array(([1.0, 2, 5, 1], ([0, 0, 1, 3], [0, 0, 1, 1]))), FIT),
    "square CSC": fitted(scipy.sparse.csc_array(SPARSE[:6]), FIT, n_components=2),
    "mixed DataFrame": fitted(FRAME.astype({"f": int})),
    "column-major view": after(lambda m: m.fit(np.asfortranarray(X)[::2])),
    "uint32": fitted(BYTES.astype(np.uint32)),
    "a million entries": fitted(gaussian(250_001, 4), SPECTRUM),
    "similar data": after(lambda m: m.fit(X.copy()).fit(np.r_[X[:9], OTHER[:1], X[10:]])),
    "edited after fit_transform": value(edited_and_transformed),
    "after float32 rows": after(after_float32_rows),
    "refitted by mle": after(
        lambda m: m.fit(SPIKED**3).fit(SPIKED + 1), SPECTRUM, n_components="mle"
    ),
    "CSR": fitted(scipy.sparse.csr_array(SPARSE)),
    "CSC": fitted(scipy.sparse.csc_array(SPARSE), rows=NEW),
    "DataFrame": fitted(FRAME),
    "pickled": after(reloaded, whiten=True),
    "pickled, truncated": after(reloaded, n_components=2),
    "refitted": after(refitted, n_components=3, whiten=True),
    "refitted to a fraction": after(refitted, n_components=0.9),
    "beside another": after(beside_another),
    "input edited": after(with_input_edited),
    "inputs survive": value(inputs_survive, whiten=True),
    "results survive": value(results_survive),
    **{
        f"fit to {entry}": refused(lambda m, entry=entry: m.fit(poisoned(entry)))
        for entry in (np.nan, np.inf, -np.inf, 1j)
    },
    "fit to a late nan": refused(lambda m: m.fit(np.vstack([gaussian(1000, 6), poisoned(np.nan)]))),
    **{
        f"transform of {name}": refused(lambda m, rows=rows: m.fit(X.copy()).transform(rows.copy()))
        for name, rows in [("NaN", poisoned(np.nan)), ("1 column", X[:, :1]), ("7", NEW.T)]
    },
    **{f"count {k}": refused(lambda m: m.fit(X.copy()), n_components=k) for k in (-1, 7)},
}
