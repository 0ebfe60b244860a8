"""Call a fitted Python target and write down what it gives, raises and changes."""

from typing import Any, Callable, Dict, List, Tuple

import numpy as np

from .arrays import plain
from .copies import clone
from .refusals import place_of
from .returned import is_values, positional
from .subject import Subject

Convert = Callable[[Any], Any]


def describe(error: BaseException, package: str = "") -> str:
    """With a target's `package`, it also tells the last line of the target's own code."""
    text = "{}: {}".format(type(error).__name__, str(error)[: 250 if package else 2000])
    text += place_of(error, package) if package else ""
    return text.encode(errors="backslashreplace").decode()


class Recording:
    def __init__(self, subject: Subject, convert: Convert, transposes: bool = False) -> None:
        self.subject, self.transposes = subject, transposes
        self.as_given = convert
        self.convert: Convert = (lambda rows: convert(rows.T)) if transposes else convert
        """From rows to the data as the target takes it."""
        self.containers: Dict[str, Convert] = {}
        self.outputs: Dict[str, Any] = {}
        self.errors: Dict[str, BaseException] = {}
        self.inputs: List[Tuple[str, Any, Any]] = []
        self.results: List[Tuple[str, Any, Any]] = []

    def scratch(self) -> "Recording":
        """Another, for calls whose results are not the answer."""
        return Recording(self.subject, self.as_given, self.transposes)

    def lend(self, method: str, array: Any) -> Any:
        """A watched copy of an input, in the target's array type. Scores go back as they came."""
        is_data = method != "inverse_transform"
        array = array.T if self.transposes and is_data else array
        lent = self.containers.get(method, self.as_given)(clone(array))
        self.inputs.append((method, lent, array))
        return lent

    def keep(self, output: str, produce: Callable[..., Any], *arguments: Any) -> None:
        try:
            value = produce(*arguments)
            if value is not None:
                self.outputs[output] = plain(value)
                self.results.append((output, value, self.outputs[output]))
        except (Exception, SystemExit) as error:
            self.errors[output] = error

    def call(self, output: str, model: Any, method: str, *arrays: Any) -> None:
        bound = self.subject.method(model, method)
        if bound and all(array is not None for array in arrays):
            self.keep(output, lambda: bound(*[self.lend(method, array) for array in arrays]))

    def read(self, model: Any, X: Any, held_out: Any, groups: List[str]) -> None:
        """Read the attributes, then make the calls of these groups."""
        earlier = len(self.results)
        if not hasattr(model, "__array__"):
            for output in self.subject.attributes:
                self.keep(output, self.subject.attribute, model, output)
        named = [value for _, value, _ in self.results[earlier:]]
        returned = model if is_values(model) else self.subject.returned_by_fit(model)
        for position, value in positional(returned, self.subject.returns_several):
            if not is_values(model) or not any(value is other for other in named):
                self.keep(position, lambda item: item, value)
        if is_values(model):
            return
        inputs = {"X": X, "held_out": held_out, "first_held_out": held_out[:1]}
        for call in self.subject.calls:
            if set(groups).isdisjoint(call["groups"]):
                continue
            if call["beside"] and not self.subject.method(model, call["beside"]):
                continue
            given = call["argument"]
            arguments = [inputs.get(given, self.outputs.get(given))] if given else []
            self.call(call["output"], model, call["method"], *arguments)

    def changed_inputs(self) -> List[str]:
        return _differing(self.inputs)

    def altered_results(self) -> List[str]:
        # Only a NumPy array can share memory with the model; a lazy one would be recomputed.
        return _differing([each for each in self.results if isinstance(each[1], np.ndarray)])


def _differing(watched: List[Tuple[str, Any, Any]]) -> List[str]:
    return sorted({name for name, live, before in watched if not _same(live, before)})


def _same(live: Any, before: Any) -> bool:
    now = live if type(live) is np.ndarray and live.dtype == before.dtype else plain(live)
    if now.shape != before.shape:
        return False
    differs = now != before
    return not np.count_nonzero(differs) or not np.count_nonzero(differs & (before == before))
