"""Answer requests with a MATLAB-style function in GNU Octave, a batch to each oct2py call."""

import contextlib
import functools
import os
import re
import shlex
import tempfile
from itertools import product
from typing import Any, Dict, List, Set

import numpy as np

from .figures import folder_of_idle_drawing
from .loading import is_built_in
from .octave_callings import argument_names, callings
from .returned import MOST_OUTPUTS
from .routes import Request

_INSTALL = "sudo apt-get install octave octave-statistics (macOS: brew install octave)"
_HERE = os.path.dirname(os.path.abspath(__file__))
_ROLES = ["X", "k", "_", "w", "mean", "n", "p"]
_WEIGHTS = ("sample_weight", "feature_weight")
_PLACE = re.compile(r" \(([^/]+?\.m), line (\d+)\)$")
_UNLOADED = re.compile(r"To load the package, run 'pkg load ([a-z][\w-]*)'")
_DTYPES = (np.float64, np.float32, np.complex128)
_EASY = {
    "X": np.random.RandomState(0).standard_normal((12, 4)),
    "n_components": None,
    "route": "fit",
    "probing": "survey",
}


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
            self._add_path(folder_of_idle_drawing())
        found, counts = self._call("pca_conformance_find", self.folder, self.name, nout=2)
        found = os.fsdecode(np.ravel(found)[1:].astype(np.uint8).tobytes())
        if folder and os.path.realpath(found) != os.path.realpath(target):
            raise OSError("Octave runs another {} in its place: {}".format(self.name, found))
        self.source = target if folder else found
        declared_outputs, declared_inputs = np.ravel(counts).astype(int).tolist()
        self.count = _named(declared_outputs)
        self.params = tuple(item for pair in params.items() for item in pair)
        self.aliases = {
            alias: name for name, each in tables["attributes"].items() for alias in each
        }
        self.inputs, self.has_varargin = _named(declared_inputs), declared_inputs < 0
        self.has_varargout = declared_outputs < 0
        self.reading: Dict[str, Any] = {}
        self.fields: Set[str] = set()
        self.loaded: List[str] = []
        """The packages that the function turned out to need."""
        self.read_as({"names": names, "arguments": [], "samples": "rows"})
        self.callings = [
            {"arguments": each}
            for each in callings(self.inputs, self.has_varargin, argument_names(found))
        ]
        self.converters: List[str] = []

    def read_as(self, reading: Dict[str, Any]) -> None:
        if reading == self.reading:
            return
        self.reading, names = reading, reading["names"]
        self.keyword = (names["n_components"],) if "n_components" in names else ()
        takes_count = self.keyword or self.inputs >= 2
        self.arguments = reading["arguments"] or (["X", "k"] if takes_count else ["X"])
        self.output_of = {a: name for a, name in self.aliases.items() if name not in names}
        self.output_of.update({name: output for output, name in names.items()})
        # No integers: MATLAB's own numerical functions refuse them.
        choice = "fraction" if reading.get("only_fractions") else "count"
        self.features = ["float32", "files", "batches"] + [choice] * ("k" in self.arguments)
        self.weight_names = tuple(names.get(name, "") for name in _WEIGHTS)
        self.features += [name for name in _WEIGHTS if names.get(name)]
        self.features += ["sample_weight"] * ("w" in self.arguments)
        self._try_signatures()
        if self._keeps_its_first_output():
            self.features.append("fewer_outputs")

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

    def _try_signatures(self) -> None:
        """Only a trial tells whether the count may be left out, and what varargout gives."""
        self.needs_count = "k" in self.arguments[:-1]
        may_need_count = self.arguments[-1] == "k" and not self.keyword
        declared = self.count if not self.has_varargout else MOST_OUTPUTS
        counts = range(declared, 0, -1) if self.has_varargout else [self.count]
        signatures = list(product([False, True] if may_need_count else [self.needs_count], counts))
        for self.needs_count, self.count in signatures:
            if len(signatures) == 1 or "error" not in self._run([_EASY])[0]:
                return

    def _keeps_its_first_output(self) -> bool:
        """Like svd, a function may mean something else by a lone output."""
        if self.count < 2:
            return False
        replies = self._run([_EASY, dict(_EASY, route="fewer_outputs", scenario="1 output")])
        among_all, alone = (reply.get("outputs", {}).get("1") for reply in replies)
        if among_all is None or alone is None:
            return among_all is not None
        return among_all.shape == alone.shape and np.allclose(abs(among_all), abs(alone))

    def run(self, requests: List[Request]) -> List[Dict[str, Any]]:
        self.read_as(requests[0]["reading"])
        replies = self._run(requests)
        for request, reply in zip(requests, replies):
            if not request["probing"] and self._is_deliberate(reply.get("error", "")):
                reply["refusals"] = ["fit"]
            if request["probing"] in ("survey", "usage"):
                reply.update(features=self.features, usage=self._usage(request))
        return replies

    def _is_deliberate(self, error: str) -> bool:
        """Whether the line that it names is a call of `error` or `assert`."""
        place = _PLACE.search(error)
        if not place:
            return False
        path = os.path.join(os.path.dirname(self.source), place.group(1))
        return int(place.group(2)) in _refusing_lines(path)

    def _load_missing_package(self, errors: List[str]) -> bool:
        """MATLAB code loads no toolbox, and Octave tells which of its packages has the function."""
        named = {name for error in errors for name in _UNLOADED.findall(error)}
        package = min(named - set(self.loaded), default="")
        if package:
            self.loaded.append(package)
            self._call("pkg", "load", package, nout=0)
        return bool(package)

    def _usage(self, request: Request) -> Dict[str, str]:
        count = self._count(request)
        words = {
            "X": ["{data}"],
            "_": ["[]"],
            "mean": ["mean({{data}}, {})".format(self._sample_dimension)],
            "n": [str(len(request["X"]))],
            "p": [str(request["X"].shape[1])],
            "w": [str(request["sample_weight"] or [1] * len(request["X"])) + "'"],
            "k": [*map(repr, self.keyword), str(count)] if count else [],
        }
        arguments = [word for role in self.arguments for word in words[role]] + list(
            map(repr, self.params)
        )
        for name, keyword in zip(_WEIGHTS, self.weight_names):
            arguments += [repr(keyword), str(request[name])] if keyword and request[name] else []
        results = ["out{}".format(place + 1) for place in range(self._outputs(request))]
        function = os.path.basename(self.source)[: -len(".m")]
        lines = {str(place): result for place, result in enumerate(results, 1)}
        lines.update(
            {
                output: ("out" if field[0].isdigit() else "out1.") + field
                for field, output in self.output_of.items()
                if field in self.fields
            }
        )
        loading = "".join("pkg load {}\n".format(package) for package in self.loaded)
        call = "[{}] = {}({});".format(", ".join(results), function, ", ".join(arguments))
        return dict(lines, create=loading + call)

    def _run(self, requests: List[Request]) -> List[Dict[str, Any]]:
        transposes = self.reading["samples"] == "columns"
        matrices = [request["X"].T if transposes else request["X"] for request in requests]
        plan = [
            [*X.shape, X.dtype == np.float32, self._count(request), self._outputs(request)]
            + [len(request.get(name) or ()) for name in _WEIGHTS]
            for X, request in zip(matrices, requests)
        ]
        roles = np.array([_ROLES.index(role) + 1 for role in self.arguments], np.float64)
        parts = [
            part
            for X, request in zip(matrices, requests)
            for part in (X.ravel("F"), *(request.get(name) or () for name in _WEIGHTS))
        ]
        data = np.concatenate(parts).astype(np.float64)
        keywords = (self.keyword, *((name,) if name else () for name in self.weight_names))
        packed = (
            data,
            np.array(plan, np.float64),
            roles,
            float(self._sample_dimension),
            *keywords,
            self.params,
        )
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
            # The imaginary parts of a complex matrix follow its real ones.
            end = start + rows * columns * (2 if _DTYPES[kind] is np.complex128 else 1)
            real, *imaginary = numbers[start:end].reshape(-1, columns, rows)
            values, start = (real + 1j * imaginary[0] if imaginary else real).T, end
            self.fields.add(label)
            surveys = requests[problem - 1]["probing"] == "survey"
            if surveys or label.isdigit() or label in self.output_of:
                output = label if surveys else self.output_of.get(label, label)
                replies[problem - 1]["outputs"][output] = values.astype(_DTYPES[kind])
        errors = [reply["error"] for reply in replies if "error" in reply]
        return self._run(requests) if self._load_missing_package(errors) else replies

    @property
    def _sample_dimension(self) -> int:
        return 2 if self.reading["samples"] == "columns" else 1

    def _outputs(self, request: Request) -> int:
        is_fewer = request["route"] == "fewer_outputs"
        return min(int(request["scenario"].split()[0]), self.count) if is_fewer else self.count

    def _count(self, request: Request) -> float:
        """Or the share of the variance. Zero leaves the argument out."""
        n, p = request["X"].shape
        count: float = request["n_components"] or (min(n - 1, p) if self.needs_count else 0)
        return count


@functools.lru_cache(maxsize=None)
def _refusing_lines(path: str) -> Set[int]:
    with contextlib.suppress(OSError), open(path, "rb") as file:
        lines = enumerate(file.read().splitlines(), 1)
        return {at for at, line in lines if re.search(rb"^[^%#]*\b(error|assert) *\(", line)}
    return set()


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
