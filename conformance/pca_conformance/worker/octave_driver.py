"""Answer requests with a MATLAB-style function in GNU Octave, a batch to each oct2py call."""

import os
import shlex
import tempfile
from typing import Any, Dict, List

import numpy as np

from .names import OUTPUT_OF
from .routes import Request

_INSTALL = "sudo apt-get install octave octave-statistics (macOS: brew install octave)"
_HERE = os.path.dirname(os.path.abspath(__file__))
_DTYPES = (np.float64, np.float32, np.complex128)


class OctaveDriver:
    def __init__(
        self, target: str, params: Dict[str, Any], names: Dict[str, str], packages: List[str]
    ) -> None:
        self.octave = _start_octave()
        from oct2py import Oct2PyError

        self.versions = {
            "octave": self._call("version"),
            "blas": self._call("version", "-blas")[:40],
        }
        for package in packages:
            try:
                self._call("pkg", "load", package, nout=0)
            except Oct2PyError:
                message = "Octave's package {} is missing. Install it: {}"
                raise OSError(message.format(package, _INSTALL)) from None
            self.versions[package] = str(self._call("ver", package)["Version"])
        folder, file = os.path.split(target)
        self.name = file[: -len(".m")]
        folders = [os.path.dirname(os.path.abspath(__file__)), folder or "."]
        self._call("addpath", *map(_without_separator, folders), nout=0)
        declared_outputs, declared_inputs = (
            int(np.ravel(self._call(counter, self.name))[0]) for counter in ("nargout", "nargin")
        )
        self.count = abs(declared_outputs)
        self.keyword = (names["n_components"],) if "n_components" in names else ()
        self.params = tuple(item for pair in params.items() for item in pair)
        self.needs_count = declared_inputs >= 2 and not self.keyword
        self.output_of = dict(OUTPUT_OF, **{name: output for output, name in names.items()})
        # No integers: MATLAB's own numerical functions refuse them.
        self.features = ["float32", "files", "batches"]
        if self.keyword or self.needs_count:
            self.features.append("count")

    def _call(self, name: str, *arguments: Any, nout: int = 1) -> Any:
        return self.octave.feval(name, *arguments, nout=nout, stream_handler=lambda line: None)

    def run(self, requests: List[Request]) -> List[Dict[str, Any]]:
        matrices = [request["X"] for request in requests]
        plan = [
            [*X.shape, X.dtype == np.float32, self._count(request)]
            for X, request in zip(matrices, requests)
        ]
        data = np.concatenate([X.ravel("F") for X in matrices]).astype(np.float64)
        packed = (data, np.array(plan, np.float64), self.count, self.keyword, self.params)
        try:
            numbers, sizes, labels = self._call("pca_conformance_batch", self.name, *packed, nout=3)
        except Exception as error:
            # The batch catches the function's own errors, so Octave itself is gone. Leaving
            # has the gate start a fresh one and find the matrix that did it.
            raise SystemExit("Octave ended: {}".format(str(error)[:200])) from None
        replies: List[Dict[str, Any]] = [{"outputs": {}} for _ in requests]
        texts = bytes(np.ravel(labels)[1:].astype(np.uint8)).decode(errors="replace").split("\n")
        found = np.reshape(sizes, (-1, 4))[1:].astype(int).tolist()
        numbers, start = np.ravel(numbers), 1
        for (problem, rows, columns, kind), label in zip(found, texts):
            if kind == len(_DTYPES):
                replies[problem - 1] = {"error": label}
                continue
            values = numbers[start : start + rows * columns].reshape(columns, rows).T
            start += rows * columns
            if label.isdigit() or label in self.output_of:
                output = self.output_of.get(label, label)
                replies[problem - 1]["outputs"][output] = values.astype(_DTYPES[kind])
        return replies

    def _count(self, request: Request) -> int:
        n, p = request["X"].shape
        return int(request["n_components"] or (min(n - 1, p) if self.needs_count else 0))


def _start_octave() -> Any:
    """In an empty folder, where no file of the user's takes a function's place or is written."""
    from octave_kernel._utils import is_sandboxed_octave

    _anchor_environment()
    if is_sandboxed_octave(os.environ.get("OCTAVE_EXECUTABLE", os.environ.get("OCTAVE", ""))):
        # Snap and Flatpak have a /tmp of their own, so oct2py must choose where the files go.
        os.chdir(_HERE)
    else:
        # The gate removes this folder however the run ends; oct2py's own needs a clean exit.
        os.environ["OCT2PY_TEMP_DIR"] = tempfile.mkdtemp()
        os.chdir(tempfile.mkdtemp())
    # Importing oct2py finds and starts the one Octave that is needed.
    import oct2py

    try:
        # The import only prints why it failed; a second attempt raises it.
        return getattr(oct2py, "octave", None) or oct2py.Oct2Py()
    except oct2py.Oct2PyError as error:
        message = "GNU Octave does not start ({}). Install it: {}"
        raise OSError(message.format(error, _INSTALL)) from None


def _anchor_environment() -> None:
    """Keep relative paths meaningful outside the working folder."""
    for name in {"OCTAVE_EXECUTABLE", "OCTAVE"}.intersection(os.environ):
        if os.path.dirname(os.environ[name]) and os.path.isfile(os.environ[name]):
            os.environ[name] = shlex.quote(os.path.abspath(os.environ[name]))
    for name in {"PATH", "OCTAVE_PATH"}.intersection(os.environ):
        folders = filter(None, os.environ[name].split(os.pathsep))
        os.environ[name] = os.pathsep.join(map(os.path.abspath, folders))


def _without_separator(folder: str) -> str:
    """addpath would split a name with a colon in two, so it gets a link in the scratch folder."""
    if os.pathsep not in folder:
        return folder
    link = os.path.join(tempfile.mkdtemp(), "link")
    os.symlink(folder, link)
    return link
