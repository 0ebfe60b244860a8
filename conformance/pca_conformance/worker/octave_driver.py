"""Answer requests with a MATLAB-style function in GNU Octave, a batch to each oct2py call."""

import os
import re
import shlex
import tempfile
from itertools import product
from typing import Any, Dict, List

import numpy as np

from .loading import is_built_in
from .routes import Request

_INSTALL = "sudo apt-get install octave octave-statistics (macOS: brew install octave)"
_HERE = os.path.dirname(os.path.abspath(__file__))
# As many as MATLAB's pca returns.
_MOST_OUTPUTS = 6
_DTYPES = (np.float64, np.float32, np.complex128)


class OctaveDriver:
    def __init__(
        self,
        target: str,
        params: Dict[str, Any],
        names: Dict[str, str],
        tables: Dict[str, Any],
        packages: List[str],
    ) -> None:
        working_folder = os.getcwd()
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
        self._add_path(_HERE)
        folder, file = os.path.split(target)
        self.name = file[: -len(".m")]
        # Octave looks in its current folder first, whatever is loaded later. So it enters a
        # file's folder for the calls; a package's function is called from the empty one.
        self.folder = _bytes(folder or os.getcwd())
        if folder and not re.fullmatch(r"[A-Za-z_]\w*", self.name, re.ASCII):
            self._give_callable_name(target)
        if folder and not is_built_in(folder):
            self._offer_helpers(folder, working_folder)
        found, counts = self._call("pca_conformance_find", self.folder, self.name, nout=2)
        found = os.fsdecode(np.ravel(found)[1:].astype(np.uint8).tobytes())
        if folder and os.path.realpath(found) != os.path.realpath(target):
            raise OSError("Octave runs another {} in its place: {}".format(self.name, found))
        self.source = target if folder else found
        declared_outputs, declared_inputs = np.ravel(counts).astype(int).tolist()
        self.count = _named(declared_outputs)
        self.keyword = (names["n_components"],) if "n_components" in names else ()
        self.params = tuple(item for pair in params.items() for item in pair)
        self.needs_count = _named(declared_inputs) >= 2 and not self.keyword
        self.output_of = {
            alias: name for name, aliases in tables["attributes"].items() for alias in aliases
        }
        self.output_of.update({name: output for output, name in names.items()})
        may_need_count = declared_inputs < 0 and not (self.keyword or self.needs_count)
        self._try_signatures(declared_outputs < 0, may_need_count)
        # No integers: MATLAB's own numerical functions refuse them.
        self.features = ["float32", "files", "batches"]
        if self.keyword or self.needs_count:
            self.features.append("count")

    def _call(self, name: str, *arguments: Any, nout: int = 1) -> Any:
        return self.octave.feval(name, *arguments, nout=nout, stream_handler=lambda line: None)

    def _add_path(self, folder: str, place: str = "-begin") -> None:
        if os.pathsep in folder:
            # addpath would split the name in two, so it gets a link in the scratch folder.
            link = os.path.join(tempfile.mkdtemp(), "link")
            os.symlink(folder, link)
            folder = link
        code = "addpath (char ({}), '{}');".format(_bytes(folder).tolist(), place)
        self._call("eval", code, nout=0)

    def _give_callable_name(self, target: str) -> None:
        """Octave finds only files that are named like a variable, so this one gets a link."""
        self.name, links = "pca_conformance_target", tempfile.mkdtemp()
        os.symlink(target, os.path.join(links, self.name + ".m"))
        private = os.path.join(os.path.dirname(target), "private")
        if os.path.isdir(private):
            os.symlink(private, os.path.join(links, "private"))
        self._add_path(links)

    def _offer_helpers(self, *folders: str) -> None:
        """Last on the path they replace no function, except one that is compiled into Octave."""
        compiled = set(np.ravel(self._call("__builtins__")))
        for folder in folders:
            if compiled.isdisjoint(
                os.path.splitext(file)[0]
                for file in os.listdir(folder)
                if file.endswith((".m", ".oct", ".mex"))
            ):
                self._add_path(folder, "-end")

    def _try_signatures(self, has_varargout: bool, may_need_count: bool) -> None:
        """varargout and varargin declare nothing: take the first call that an easy X passes."""
        least = max(self.count, 1)
        counts = range(self.count + _MOST_OUTPUTS, least - 1, -1) if has_varargout else [self.count]
        signatures = list(product([False, True] if may_need_count else [self.needs_count], counts))
        if len(signatures) == 1:
            return
        easy = {
            "X": np.random.RandomState(0).standard_normal((12, 4)),
            "options": {"n_components": None},
        }
        for signature in signatures:
            self.needs_count, self.count = signature
            if "error" not in self.run([easy])[0]:
                return
        # The plainest call shows the function's own error.
        self.needs_count, self.count = signatures[0][0], least

    def run(self, requests: List[Request]) -> List[Dict[str, Any]]:
        matrices = [request["X"] for request in requests]
        plan = [
            [*X.shape, X.dtype == np.float32, self._count(request)]
            for X, request in zip(matrices, requests)
        ]
        data = np.concatenate([X.ravel("F") for X in matrices]).astype(np.float64)
        packed = (data, np.array(plan, np.float64), self.count, self.keyword, self.params)
        try:
            numbers, sizes, labels = self._call(
                "pca_conformance_batch", self.folder, self.name, *packed, nout=3
            )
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
        return int(request["options"]["n_components"] or (min(n - 1, p) if self.needs_count else 0))


def _named(declared: int) -> int:
    """nargin and nargout count a closing varargin or varargout too, and are then negative."""
    return declared if declared >= 0 else -declared - 1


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


def _bytes(path: str) -> Any:
    """A path as Octave holds it; a MAT file would recode it as text."""
    return np.frombuffer(os.fsencode(path), np.uint8)
