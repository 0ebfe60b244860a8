"""A Python target's own calls as source code, for the example in a finding."""

import inspect
from collections.abc import Mapping
from typing import Any, Dict

from . import signatures
from .members import member
from .returned import is_values, positional
from .signatures import NO_DATA
from .subject import Subject

DATA = "{data}"


class _Code(str):
    """Text that stands for itself among arguments."""

    def __repr__(self) -> str:
        return str(self)


def _source(value: Any) -> str:
    is_array = hasattr(value, "tolist")
    return "np.array({})".format(value.tolist()) if is_array else repr(value)


def usage(subject: Subject, name: str, options: Dict[str, Any], model: Any) -> Dict[str, str]:
    """Statements under "create" and "fit", and an expression under each output and method.

    `name` is what the target is imported as, and `model` is the fitted model, or None.
    """
    names = subject.names

    def code(callee: str, accepted: signatures.Parameters, data: Any, keywords: Any) -> str:
        if names.get("given_mean") in accepted and data is not NO_DATA:
            axis = "axis=1, keepdims=True" if subject.sample_axis else "axis=0"
            mean = _Code("np.mean({}, {})".format(DATA, axis))
            keywords = dict(keywords, **{names["given_mean"]: mean})
        by_place, by_name = signatures.arranged(accepted, data, names.get("X"), keywords)
        words = [repr(each) for each in by_place]
        words += ["{}={}".format(key, _source(value)) for key, value in by_name.items()]
        return "{}({})".format(callee, ", ".join(words))

    def method(own: str, data: Any) -> str:
        accepted = signatures.method_parameters(
            subject.origin if model is None else type(model), own
        )
        subject.given = subject.arguments(options)
        keywords = subject.later_keywords(
            accepted, own in (fit, names.get("fit_transform", "fit_transform"))
        )
        if data is None:
            data = _Code(DATA) if set(signatures.required(accepted)) - set(keywords) else NO_DATA
        return code("model." + own, accepted, data, keywords)

    lines = {}
    is_result = (
        is_values(model)
        or isinstance(model, dict)
        or (model is None and not inspect.isclass(subject.origin) and not subject.is_estimator)
    )
    keywords = subject.first_keywords(options)
    if subject.instance is not None:
        given = code(
            "copy.deepcopy({}).set_params".format(name), {}, NO_DATA, subject.arguments(options)
        )
        lines["create"] = "import copy\nmodel = " + given
    else:
        data = NO_DATA if subject.is_estimator else _Code(DATA)
        lines["create"] = "model = " + code(name, subject.accepted, data, keywords)
    fit = subject.fit_name(subject.origin if model is None else model)
    returns_values = is_values(subject.returned_by_fit(model))
    if subject.is_estimator or names.get("fit"):
        target = "model = " if subject.fits_anew else "result = " if returns_values else ""
        last = target + method(fit or "fit", _Code(DATA) if subject.is_estimator else None)
        lines["fit"] = "\n".join([*(method(step, NO_DATA) for step in subject.steps), last])
    else:
        lines["create"] = lines["create"].replace(
            "model = ", "result = " if is_result else "model = ", 1
        )
    result = model if is_values(model) else subject.returned_by_fit(model)
    for position, value in positional(result, subject.returns_several):
        is_item = isinstance(result, (tuple, list)) and any(value is each for each in result)
        lines[position] = "result[{}]".format(int(position) - 1) if is_item else "result"
    for call in [
        *subject.calls,
        {"method": "fit_transform", "argument": "X"},
        {"method": "partial_fit", "argument": "X"},
    ]:
        own = names.get(call["method"], call["method"])
        if own and callable(member(model if model is not None else subject.origin, own)):
            lines[call["method"]] = method(own, _Code(DATA) if call["argument"] else NO_DATA)
    for output in subject.attributes if model is not None else ():
        try:
            path = subject.attribute_name(model, output)
            is_getter = bool(path) and inspect.isroutine(member(model, path))
        except Exception:
            path, is_getter = (
                next(a for a in subject.attributes[output] if hasattr(type(model), a)),
                False,
            )
        if path:
            access = ("result" if is_result else "model") + _access(model, path)
            lines[output] = method(path, NO_DATA) if is_getter else access
    return lines


def _access(holder: Any, path: str) -> str:
    name, _, rest = path.partition(".")
    if isinstance(holder, Mapping):
        step = "[{!r}]".format(name)
    else:
        step = "[{}]".format(int(name) - 1) if name.isdigit() else "." + name
    return step + (_access(member(holder, name), rest) if rest else "")
