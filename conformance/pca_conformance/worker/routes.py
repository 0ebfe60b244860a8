"""The ways to reach a fitted model. Each must end in the same PCA as a plain fit."""

import contextlib
import pickle
from typing import Any, Callable, Dict

import numpy as np

from .arrays import plain
from .recording import Recording
from .refusals import is_deliberate, passes_through

Request = Dict[str, Any]
_ALL_CALLS = ["scores", "held", "model", "score"]


def options_of(request: Request) -> Dict[str, Any]:
    """An option that is None is left to the target, but None is how to ask for all components."""
    options = request["options"]
    return {
        key: np.array(value) if isinstance(value, list) else value
        for key, value in options.items()
        if value is not None or key == "n_components"
    }


def fit(recording: Recording, request: Request) -> Any:
    options = options_of(request)
    arrays = [value for value in options.values() if isinstance(value, np.ndarray)]
    recording.inputs += [("fit", array, array.copy()) for array in arrays]
    return recording.subject.fit(recording.lend("fit", request["X"]), options)


def partial_fit(recording: Recording, request: Request, first_dtype: Any = None) -> Any:
    model = recording.subject.create(options_of(request))
    for place, batch in enumerate(np.split(request["X"], request["splits"])):
        buffer = batch.astype(first_dtype if first_dtype and not place else batch.dtype)
        returned = recording.subject.call(model, "partial_fit", recording.convert(buffer))
        model = recording.subject.successor(model, returned)
        # What is kept must be a copy, since readers reuse their buffer; it must be intact, too.
        recording.inputs.append(("partial_fit", buffer.copy(), batch))
        buffer[...] = 7
        # Users look at a model between batches, which must not freeze it.
        if place < 6:
            scratch = recording.scratch()
            scratch.read(model, batch, batch[:100], _ALL_CALLS[1:])
    return model


def integer_batch(recording: Recording, request: Request) -> Any:
    return partial_fit(recording, request, np.int64)


def sparse(recording: Recording, request: Request) -> Any:
    import scipy.sparse

    def repeated_coordinates(rows: Any) -> Any:
        """Each entry as two halves, which the format adds up."""
        i, j = rows.nonzero()
        half = (rows[i, j] / 2).astype(rows.dtype)
        entries = np.r_[half, rows[i, j] - half]
        return scipy.sparse.coo_matrix((entries, (np.r_[i, i], np.r_[j, j])), rows.shape)

    def csr_array(rows: Any) -> Any:
        return scipy.sparse.csr_array(rows)  # An old SciPy lacks it, which counts as a refusal.

    formats = {
        "csr": scipy.sparse.csr_matrix,
        "csc": scipy.sparse.csc_matrix,
        "coo": repeated_coordinates,
        "csr_array": csr_array,
    }
    return _fit_as(formats[request["scenario"] or "csr"], recording, request)


def dataframe(recording: Recording, request: Request) -> Any:
    import pandas

    def frame(rows: Any) -> Any:
        # Neither labels nor index are in sorted order.
        labels = ["x{}".format(column) for column in range(rows.shape[1], 0, -1)]
        table = pandas.DataFrame(rows, columns=labels, index=range(len(rows), 0, -1))
        first = rows[:, 0]
        if rows.dtype == np.float64 and rows.shape[1] > 1 and (first.astype(int) == first).all():
            return table.astype({labels[0]: int})
        return table

    return _fit_as(frame, recording, request, "score", "score_samples")


def other_container(recording: Recording, request: Request) -> Any:
    def big_endian(rows: Any) -> Any:
        return rows.astype(rows.dtype.newbyteorder(">"))

    container: Any = big_endian if request["scenario"] == "big-endian" else np.ndarray.tolist
    return _fit_as(container, recording, request)


class _Nonsense:
    def copy(self) -> "_Nonsense":
        """Much code starts with this, and must get as far as with a real container."""
        return self


def no_matrix(recording: Recording, request: Request) -> Any:
    """Nonsense, to see what a target does with any container that it does not know."""
    return _fit_as(lambda rows: _Nonsense(), recording, request)


def pickled(recording: Recording, request: Request) -> Any:
    subject, model = recording.subject, fit(recording, request)
    if not subject.has_results(model):
        raise NotImplementedError("its results are only what a method returns")
    recording.call("earlier_scores", model, "transform", request["held_out"])
    try:
        saved = pickle.dumps(model)
    except Exception as error:
        if passes_through(error, recording.subject.package) and not is_deliberate(error):
            raise
        raise NotImplementedError("cannot be pickled: {}".format(error)) from None
    loaded = pickle.loads(saved)
    subject.returned[id(loaded)] = (loaded, subject.returned_by_fit(model))
    return loaded


def refit(recording: Recording, request: Request) -> Any:
    """Fit other data first: with other dimensions, in the very same array, or as a batch."""
    X = request["X"]
    earlier = _decoy(X)
    if request["scenario"] == "other shape":
        earlier = np.vstack([earlier, earlier[::-1] * 2])
        earlier = np.c_[earlier, np.sin(np.arange(len(earlier)))]
    model = recording.subject.create(options_of(request))
    fitted = recording.subject.fit(recording.convert(earlier), {}, model)
    if request["scenario"] == "after a batch":
        # partial_fit may be absent, or refuse these options.
        with contextlib.suppress(Exception):
            streamed = recording.subject.create(options_of(request))
            recording.subject.call(streamed, "partial_fit", recording.convert(earlier.copy()))
            model = fitted = streamed
    _use(recording, fitted, earlier)
    if earlier.shape != X.shape or earlier.dtype != X.dtype:
        return recording.subject.fit(recording.lend("fit", X), {}, model)
    earlier[...] = X
    return recording.subject.fit(recording.convert(earlier), {}, model)


def set_params(recording: Recording, request: Request) -> Any:
    subject, options = recording.subject, options_of(request)
    model = subject.create({"n_components": 1})
    _use(recording, subject.fit(recording.lend("fit", request["X"]), {}, model), request["X"])
    changes = subject.arguments(options)
    changes[subject.keywords.get("n_components", "n_components")] = options["n_components"]
    returned = subject.call(model, "set_params", **changes)
    model = returned if isinstance(returned, type(model)) else model
    return subject.fit(recording.lend("fit", request["X"]), {}, model)


def interleaved(recording: Recording, request: Request) -> Any:
    """Use this model and a second one on other data before reading it."""
    model = fit(recording, request)
    _use(recording, model, request["X"])
    other = _decoy(request["X"])
    _use(recording, recording.subject.fit(recording.convert(other), options_of(request)), other)
    _use(
        recording,
        model,
        other.astype(np.float32) if request["scenario"] == "float32 rows" else other,
    )
    return model


def edited(recording: Recording, request: Request) -> Any:
    """Overwrite the training array, then all that the methods return."""
    X = request["X"].copy()
    model = recording.subject.fit(recording.convert(X), options_of(request))
    if request["scenario"] == "reused" and recording.subject.method(model, "transform"):
        _transform_reused_array(recording, model, X, request["X"])
    X[...] = 7
    scratch = recording.scratch()
    scratch.read(model, request["X"], request["held_out"], _ALL_CALLS)
    returned = {"held_scores", "held_reconstruction", "covariance", "precision"}
    # Without their methods these two are attributes, which are the model itself.
    for output, method in (("scores", "transform"), ("reconstruction", "inverse_transform")):
        if recording.subject.method(model, method):
            returned.add(output)
    for output, value, _ in scratch.results:
        if output in returned and isinstance(value, np.ndarray) and value.flags.writeable:
            value[...] = 7
    return model


def _transform_reused_array(recording: Recording, model: Any, array: Any, X: Any) -> None:
    """The same object with its rows reversed must not get the scores that it had before."""
    subject, convert = recording.subject, recording.convert
    first_call = "fit_transform" if subject.method(model, "fit_transform") else "transform"
    with contextlib.suppress(NotImplementedError):
        array[...] = X
        subject.call(model, first_call, convert(array))
        array[...] = X[::-1]
        scores = plain(subject.call(model, "transform", convert(array)))
        recording.outputs["scores"] = scores[::-1] if len(scores) == len(X) else scores[:, ::-1]


def _fit_as(
    container: Callable[[Any], Any], recording: Recording, request: Request, *methods: str
) -> Any:
    """Pass data, but not scores, in another container."""
    recording.containers = dict.fromkeys(["fit", "fit_transform", "transform", *methods], container)
    return fit(recording, request)


def _decoy(X: Any) -> Any:
    """Data of the same shape with another mean and a steeper spectrum."""
    steep = np.random.RandomState(0).standard_normal(X.shape) * np.geomspace(9, 0.1, X.shape[1])
    return steep + 5


def _use(recording: Recording, model: Any, X: Any) -> None:
    """Call everything, which fills any cache, and go on watching the results."""
    scratch = recording.scratch()
    scratch.read(model, X, X[:3].copy(), _ALL_CALLS)
    recording.results += scratch.results


ROUTES: Dict[str, Callable[[Recording, Request], Any]] = {
    "fit": fit,
    "random_state": fit,
    "fewer_outputs": fit,
    "partial_fit": partial_fit,
    "integer_batch": integer_batch,
    "sparse": sparse,
    "dataframe": dataframe,
    "other_container": other_container,
    "pickle": pickled,
    "refit": refit,
    "set_params": set_params,
    "interleaved": interleaved,
    "edited": edited,
}
