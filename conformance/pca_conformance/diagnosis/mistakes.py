"""The signatures of mistakes that people make when they write a PCA by hand."""

import re
from collections.abc import Callable

import numpy as np

from pca_conformance.checks import CHECKS
from pca_conformance.core.bounds import THRESHOLD
from pca_conformance.core.measure import column_norms
from pca_conformance.core.outputs import left_open_by, spectral
from pca_conformance.core.problem import Array, Problem
from pca_conformance.core.trial import Trial
from pca_conformance.diagnosis.evidence import SMALL_CELLS, has_tie
from pca_conformance.worker.copies import arranged, element_strides

# Signatures tell gross mistakes apart, and need no sharper comparison than this.
NEAR = 1e-3


def raises(pattern: str, where: Callable[[Trial], bool] = bool) -> Callable[[Trial, str], bool]:
    def fits(trial: Trial, check: str) -> bool:
        seen = trial.observation
        messages = " ".join([seen.error or "", *seen.errors.values()])
        return (
            check == "run.completes" and bool(re.search(pattern, messages, re.I)) and where(trial)
        )

    return fits


def passes(id: str, trial: Trial) -> bool:
    found = CHECKS[id].measured(trial)
    return bool(found and not found.failed)


def directions(trial: Trial) -> Array | None:
    """Its components as rows; or else the W' for which the scores are the centred data times W;
    or else the principal axes of its reconstruction.
    """
    truth = trial.truth
    if "components" in trial.answer:
        V = trial["components"]
    elif "scores" in trial.answer and trial.rank == truth.p:
        V = (trial["scores"].T @ truth.scores / truth.variances / (truth.n - 1)) @ truth.components
        lengths = column_norms(V.T)
        # One factor on all scores, as from another mistake, says nothing of their directions.
        is_scaled = len(V) > 1 and np.ptp(lengths) < NEAR**2 * lengths[0]
        V = V / lengths[:, None] if trial.problem.whiten or is_scaled else V
    elif "reconstruction" in trial.answer and trial.k <= trial.rank and truth.X.size < SMALL_CELLS:
        R = np.nan_to_num(trial["reconstruction"] - trial["reconstruction"].mean(axis=0))
        V = np.linalg.svd(R, full_matrices=False)[2][: trial.k]
    else:
        return None
    return V if np.isfinite(V).all() else None


def eigenvalues_of(V: Array, trial: Trial) -> Array | None:
    """The variance along each row, if every row is an eigenvector."""
    product = trial.truth.times_covariance(V)
    along = np.einsum("ij,ij->i", product, V)
    residual = column_norms((product - along[:, None] * V).T).max()
    fits = residual <= THRESHOLD * trial.bounds.dc and np.abs(column_norms(V.T) - 1).max() < NEAR
    return along if fits else None


def unsorted(trial: Trial, check: str) -> bool:
    """True eigenpairs, in neither order; or the wrong ones were kept."""
    slack, true = THRESHOLD * trial.bounds.dc, trial.truth.variances
    V, got = directions(trial), trial.answer.get("variances")
    if trial.truth.analysed.undefined:
        return False  # A constant column that is scaled up is an eigenvector out of place.
    along = None if V is None else eigenvalues_of(V, trial)
    if V is not None and along is None and not check.startswith("variance."):
        return False
    if got is not None and np.abs(got[:, None] - true).min(axis=1).max() > slack:
        return False
    orders = [each for each in (along, got) if each is not None]
    wrong = [each for each in orders if np.abs(each - trial.variances).max() > slack]
    # One component alone, or an ascending order, tells of other mistakes.
    return any((np.diff(each) < -slack).any() for each in wrong)


def mispaired(trial: Trial, check: str) -> bool:
    """True eigenvalues and true eigenvectors, each beside the wrong one of the other kind."""
    slack, V, got = THRESHOLD * trial.bounds.dc, directions(trial), trial.answer.get("variances")
    if V is None or got is None:
        return False
    # With every pair wrong, the layout of a square matrix may not have been inferred.
    sides = (eigenvalues_of(each, trial) for each in (V, V.T) if each.shape == V.shape)
    along = next((each for each in sides if each is not None), None)
    if along is None or got.shape != along.shape:
        return False
    are_true = np.abs(got[:, None] - trial.truth.variances).min(axis=1).max() <= slack
    # A constant, such as the 1 of whitening, can be an eigenvalue by chance.
    is_constant = np.ptp(got) <= slack and (len(got) > 1 or trial.truth.largest - got[0] > slack)
    return bool(
        are_true and not is_constant and np.abs(got - along).max() > NEAR * trial.truth.largest
    )


def _only_null_ones_are_wrong(V: Array, trial: Trial) -> bool:
    if not trial.rank or eigenvalues_of(V[: trial.rank], trial) is None:
        return False
    lengths = column_norms(V[trial.rank :].T)
    return bool(lengths.size and lengths.min() > NEAR and lengths.max() < 1 + NEAR)


def _complex_outputs(trial: Trial) -> list[Array]:
    return [value for value in trial.observation.outputs.values() if value.dtype.kind == "c"]


def complex_type(trial: Trial, check: str) -> bool:
    """Even where all eigenvalues stand apart, as from SciPy's eig and from that of NumPy 2.6."""
    outputs = _complex_outputs(trial)
    is_plain = not any(value.imag.any() for value in outputs)
    return bool(outputs) and is_plain and not has_tie(trial)


def imaginary_root(trial: Trial, check: str) -> bool:
    """Each entry is real or imaginary, as after the root of a negative number."""
    outputs = _complex_outputs(trial)
    is_mixed = any((np.abs(np.sin(2 * np.angle(value))) > NEAR**3).any() for value in outputs)
    return any(value.imag.any() for value in outputs) and not is_mixed


def general_eig(trial: Trial, check: str) -> bool:
    """Complex numbers; or eigenvectors that are not orthogonal where eigenvalues are equal."""
    outputs = _complex_outputs(trial)
    if any(value.imag.any() for value in outputs):
        return not imaginary_root(trial, check)
    if outputs and check == "output.dtype" and has_tie(trial):
        return True
    V = directions(trial)
    if V is None or np.abs(V @ V.T - np.eye(len(V))).max() <= THRESHOLD * trial.bounds.dv:
        return False
    if trial.problem.X.dtype == np.float64 and (V.astype(np.float32) == V).all():
        return False  # Rounding to float32 makes vectors lean too.
    is_repeated = np.abs(np.triu(V @ V.T, 1)).max() > 1 - NEAR**3
    if trial.k > trial.truth.n and _only_null_ones_are_wrong(V, trial):
        return True  # The real parts of a complex pair are equal, and too short.
    if is_repeated or trial.k <= trial.truth.n <= trial.truth.p:
        return False  # Such few components of wide data come from the Gram matrix.
    # Two eigenvectors can lean together by eps l_1 / |l_i - l_j|, and no further.
    leaning = np.abs(V @ V.T) * np.abs(trial.variances[:, None] - trial.variances)
    allowed = THRESHOLD * trial.truth.largest * trial.bounds.dv
    return eigenvalues_of(V, trial) is not None and leaning.max() <= allowed


def repeated_vector(trial: Trial, check: str) -> bool:
    """Two components of one variance are the very same eigenvector."""
    V = directions(trial)
    if V is None or trial.nonnull < 2 or eigenvalues_of(V := V[: trial.nonnull], trial) is None:
        return False
    neighbours = zip(V, V[1:], -np.diff(trial.variances), strict=False)
    return any(
        np.abs(u - v).max() < NEAR**4 and gap <= trial.bounds.tie for u, v, gap in neighbours
    )


def rows_for_columns(trial: Trial, check: str) -> bool:
    """Each direction holds one entry of every eigenvector: it is a row of eig's matrix."""
    truth, V = trial.truth, directions(trial)
    if V is None or trial.rank < truth.p or truth.p < 3 or eigenvalues_of(V, trial) is not None:
        return False
    if np.abs(V @ truth.components.T).max(axis=1).min() > 0.99:
        return False  # Near the axes, rows and columns look alike.
    rows, columns = np.sort(np.abs(V)), np.sort(np.abs(truth.components.T))
    return bool(np.abs(rows[:, None] - columns).max(axis=2).min(axis=1).max() < NEAR)


def rows_sorted(trial: Trial, check: str) -> bool:
    """Each direction has the entries of an eigenvector, in another order."""
    truth, V = trial.truth, directions(trial)
    if V is None or truth.p < 3 or not trial.nonnull or trial.problem.route != "fit":
        return False
    if eigenvalues_of(V[: trial.nonnull], trial) is not None:
        return False
    cosines = np.abs(V @ truth.components.T).max(axis=1)
    if cosines.min() > 0.99 or np.abs(V[0]).max() > 0.99:
        return False  # Nearly right, or near an axis, which looks like any other.
    rows, true = np.sort(V[: trial.nonnull][:50]), truth.components[:50]
    either_sign = np.sort(np.vstack([true, -true]))
    return bool(np.abs(rows[:, None] - either_sign).max(axis=2).min(axis=1).max() < NEAR**2)


def other_eigenvectors(trial: Trial, check: str) -> bool:
    """True eigenvectors, but not the leading ones in their order."""
    V = directions(trial)
    along = None if V is None or trial.truth.analysed.undefined else eigenvalues_of(V, trial)
    return along is not None and np.abs(along - trial.variances).max() > NEAR * trial.truth.largest


def _null_ones_lean_on_the_rest(V: Array, rank: int) -> bool:
    """X'u lies in the span of the rows, whatever u is. This shows even beside another mistake."""
    if not 0 < rank < len(V):
        return False
    products = np.abs(V[:rank] @ V.T - np.eye(rank, len(V)))
    return bool(products[:, :rank].max() < NEAR**2 and products.max() > NEAR)


def noise_as_component(trial: Trial, check: str) -> bool:
    """The large components are right, and a null one is not; on wide data, a small one too."""
    truth, V = trial.truth, trial.answer.get("components")
    if V is None or trial.k > truth.n or (truth.n > truth.p and trial.k <= trial.rank):
        return False
    if truth.n > truth.p and (not V.any(axis=1).all() or len(np.unique(V, axis=0)) < len(V)):
        return False  # Zeros and repeats are no noise.
    if _null_ones_lean_on_the_rest(V, trial.rank) and not _complex_outputs(trial):
        return True
    large = V[trial.variances > NEAR * truth.largest]
    along = eigenvalues_of(large, trial) if 0 < len(large) < len(V) else None
    is_right = along is not None and np.allclose(along, trial.variances[: len(large)], atol=0)
    return bool(
        is_right and not passes("components.orthonormal", trial) and not general_eig(trial, check)
    )


def unclipped(trial: Trial, check: str) -> bool:
    """The negative value is of the size of rounding, beside the largest of its output."""
    slack = THRESHOLD * trial.bounds.dl / trial.truth.largest
    largest = {name: trial[name].max() for name in spectral() if name in trial.answer}
    true = {"ratios": 1.0, "variances": trial.truth.largest}
    return any(
        -slack * max(size, true.get(name, 0)) <= trial[name].min() < 0
        for name, size in largest.items()
    )


def unclipped_root(trial: Trial, check: str) -> bool:
    """NaN just where the root of a null variance would be."""
    roots = [trial[name] for name in ("variances", "singular_values") if name in trial.answer]
    return any(np.isnan(each).any() and np.isfinite(each[: trial.nonnull]).all() for each in roots)


def precision_at_tie(trial: Trial, check: str) -> bool:
    """Only what needs the precision raises, and the last kept variance equals all that are cut."""
    from_last = trial.truth.variances[max(trial.k - 1, 0) :]
    tied = from_last.size and np.ptp(from_last) <= trial.bounds.tie
    failing = trial.observation.errors.keys()
    is_precision = bool(failing) and failing <= left_open_by("singular model")
    return bool(is_precision and tied and raises("infs? or NaN")(trial, check))


def not_normalised(trial: Trial, check: str) -> bool:
    """The components are the right eigenvectors once they are brought to unit length."""
    if "components" not in trial.answer or not trial.nonnull:
        return False
    V = trial["components"][: trial.nonnull]
    lengths = column_norms(V.T)
    along = eigenvalues_of(V / lengths[:, None], trial)
    return along is not None and np.abs(lengths - 1).max() > NEAR


def whitened_components(trial: Trial, check: str) -> bool:
    """The scores along them all have the same variance, of about 1."""
    if "components" not in trial.answer or trial.nonnull < 2:
        return False
    V = trial["components"][: trial.nonnull]
    along = np.einsum("ij,ij->i", trial.truth.times_covariance(V), V)
    return bool(
        np.ptp(along) < NEAR**2
        and 1 - NEAR < along[0] < 2 + NEAR
        and np.ptp(column_norms(V.T)) > NEAR
    )


def rounded(trial: Trial, check: str) -> bool:
    """The entries of an output all end at one decimal place, from the second to the tenth."""
    for name in trial.answer.keys() & {"components", "variances", "ratios", "scores"}:
        values = np.abs(trial.observation.outputs.get(name, np.zeros(1)).real).ravel()[:200]
        places = (d for d in range(11) if np.array_equal(values.round(d), values))
        last = next(places, 0)
        # A double has no digit left there if it is large, and exact fractions are few.
        if last >= 2 and values.max() < 10.0 ** (12 - last) and last * len(set(values)) > 20:
            return True
    return False


def zero_deviation(trial: Trial, check: str) -> bool:
    """NaN, or the error that LAPACK makes of it, on data with a constant column."""
    if check != "run.completes":
        return "standardised" in trial.truth.variants and trial.truth.analysed.undefined
    from_nan = raises("infs? or NaN|NaN or inf|contains? NaN|did not converge")
    return trial.truth.has_constant_column and from_nan(trial, check)


def not_a_number(trial: Trial, check: str) -> bool:
    found = CHECKS[check].measured(trial)
    return bool(found and found.got is not None and not np.isfinite(found.got).all())


def integer_scores(trial: Trial, check: str) -> bool:
    scores = trial.observation.outputs.get("scores", trial.observation.outputs.get("held_scores"))
    if scores is None or trial.problem.X.dtype.kind == "f":
        return False
    # They may have been cast to floats afterwards; wrong whole numbers give that away.
    is_whole = scores.size > 2 and scores.any() and not (scores.real % 1).any()
    return scores.dtype.kind in "iu" or bool(is_whole and not passes("scores.values", trial))


def is_integer(trial: Trial, check: str) -> bool:
    return trial.problem.X.dtype.kind in "iu" and not integer_scores(trial, check)


def as_floats(problem: Problem) -> Problem:
    """The layout stays, or the experiment could hide a fault of that."""
    X = arranged(problem.X.astype(float), element_strides(problem.X), problem.X.flags.writeable)
    return problem.changed(X=X, held_out=problem.held_out.astype(float), recipe=None)


def full_basis(trial: Trial, check: str) -> bool:
    """Of wide data, p components come with only n variances."""
    truth, outputs = trial.truth, trial.observation.outputs
    has_all = "components" in outputs and outputs["components"].shape == (truth.p, truth.p)
    return has_all and truth.n < truth.p and bool(trial.misshapen)


def gram_vectors(trial: Trial, check: str) -> bool:
    """Of wide data, the components have one entry for each row."""
    truth, (got, _) = trial.truth, trial.misshapen.get("components", ((), ()))
    return truth.n < truth.p and got[1:] == (truth.n,) and got[0] <= truth.n


def covariance_of_rows(trial: Trial, check: str) -> bool:
    """A result is the leading eigenvector of np.cov(X), which takes each row for a variable."""
    X, outputs = trial.truth.X, trial.observation.outputs
    given = [outputs[name].real for name in ("components", "scores") if name in outputs]
    vectors = [
        each[:, 0]
        for M in given
        if M.ndim == 2 and M.size
        for each in (M, M.T)
        if len(each) == len(X)
    ]
    if not vectors or len(X) < 3 or X.shape[1] < 2:
        return False
    true = trial.truth.scores[:, 0] / np.linalg.norm(trial.truth.scores[:, 0])
    for rows in (X, trial.truth.centred):
        first = np.linalg.svd(rows - rows.mean(axis=1, keepdims=True), full_matrices=False)[0][:, 0]
        cosines = np.abs(np.array(vectors) @ first)
        if abs(first @ true) < 1 - NEAR**2 and (np.abs(cosines - 1) < NEAR**3).any():
            return True
    return False


def skips_first(trial: Trial, check: str) -> bool:
    """Each of several directions is the eigenvector that comes next."""
    V, true = directions(trial), trial.truth.variances
    along = None if V is None or not 2 <= trial.k < trial.truth.p else eigenvalues_of(V, trial)
    slack = THRESHOLD * trial.bounds.dc
    if along is None or true[0] - true[1] <= slack:
        return False
    return bool(np.abs(along - true[1 : trial.k + 1]).max() <= slack)


def smallest_kept(trial: Trial, check: str) -> bool:
    """The directions are the last k eigenvectors, in either order."""
    V, true = directions(trial), trial.truth.variances
    along = None if V is None or trial.k >= trial.rank else eigenvalues_of(V, trial)
    slack = THRESHOLD * trial.bounds.dc
    if along is None or true[0] - along.max() <= slack:
        return False
    return bool(np.abs(np.sort(along) - true[::-1][: trial.k]).max() <= slack)


def swapped_results(trial: Trial, check: str) -> bool:
    """Every entry of the components is an eigenvalue."""
    V, true = trial.answer.get("components"), trial.truth.variances
    if V is None or V.size < 2 or passes("components.orthonormal", trial):
        return False
    distances = np.abs(V.ravel()[:50, None] - true).min(axis=1)
    return bool(distances.max() <= NEAR**2 * np.abs(V).max())
