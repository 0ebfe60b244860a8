"""Tell a refusal from a slip.

A refusal is deliberate: a `raise`, `assert` or exit turns the option down. Another error is a slip
if the target meant to take the option. It meant to if its signature names the option, or if it has
code of its own for it: instructions that run for no ordinary input and for no nonsense either.
"""

import contextlib
import dis
import os
import sys
import sysconfig
import traceback
from types import FrameType
from typing import Any, Callable, Dict, Iterable, List, Optional, Set, Tuple

Step = Tuple[Any, int]
"""A code object and the place of an instruction in it."""
Attempt = Callable[[], List[BaseException]]
"""One run of the target, which returns the errors that escaped."""

# What these raise is a complaint about their arguments, not a decision of the target.
_NUMERICAL_LIBRARIES = ("numpy", "scipy", "pandas")
_NEVER_DELIBERATE = (AttributeError, LookupError, NameError, ArithmeticError)
_STANDARD_LIBRARY = sysconfig.get_paths()["stdlib"]
_WORKER = os.path.dirname(__file__)


def is_deliberate(error: BaseException) -> bool:
    if isinstance(error, (NotImplementedError, SystemExit)):
        return True
    if isinstance(error, _NEVER_DELIBERATE):
        return False
    last: Any = error.__traceback__
    while last.tb_next:
        last = last.tb_next
    frame = last.tb_frame
    raised = frame.f_code.co_code[last.tb_lasti] == dis.opmap["RAISE_VARARGS"]
    return raised and _package(frame) not in _NUMERICAL_LIBRARIES and not _is_standard(frame)


def passes_through(error: BaseException, package: str) -> bool:
    """Whether any of the target's own code was running when the error arose."""
    return any(_is_own(frame, package) for frame, _ in traceback.walk_tb(error.__traceback__))


def place_of(error: BaseException, package: str) -> str:
    own = [each for each in traceback.walk_tb(error.__traceback__) if _is_own(each[0], package)]
    places = [(os.path.basename(frame.f_code.co_filename), line) for frame, line in own]
    return " ({}, line {})".format(*places[-1]) if places else ""


def has_own_path(attempt: Attempt, controls: Iterable[Attempt], package: str) -> bool:
    """Whether `attempt` runs instructions of the target that none of the controls does.

    Not so if it ends where a control ends, as `V[:k]` does for 0.9 and for any text.
    """
    usual: Set[Step] = set()
    usual_ends: Set[Step] = set()
    for control in controls:
        steps, end = _traced(control, package)
        usual.update(steps)
        usual_ends.update(steps[:end][-1:] if end is not None else ())
    steps, end = _traced(attempt, package)
    if end is not None and usual_ends.intersection(steps[:end][-1:]):
        return False
    return not usual.issuperset(steps[:end])


def _traced(attempt: Attempt, package: str) -> Tuple[List[Step], Optional[int]]:
    """The target's own steps, and how many of them came before an error that escaped."""
    steps: List[Step] = []
    raised: Dict[int, Tuple[BaseException, int]] = {}

    def on_call(frame: FrameType, *_: Any) -> Any:
        if not _is_own(frame, package):
            return None
        frame.f_trace = on_step  # From Python 3.13, only a frame that has one gets instructions.
        _trace_instructions(frame)
        return on_step

    def on_step(frame: FrameType, event: str, argument: Any) -> Any:
        if event == "exception":
            raised.setdefault(id(argument[1]), (argument[1], len(steps)))
        else:
            steps.append((frame.f_code, frame.f_lasti))
        return on_step

    before = sys.gettrace()
    _trace_instructions(sys._getframe())  # Python 3.12 needs one such frame before it starts.
    sys.settrace(on_call)
    try:
        errors = attempt()
    finally:
        sys.settrace(before)
    ends = [raised[id(error)][1] for error in errors if id(error) in raised]
    return steps, min(ends, default=None)


def _trace_instructions(frame: FrameType) -> None:
    with contextlib.suppress(AttributeError):  # Python 3.6 traces only lines.
        frame.f_trace_opcodes = True


def _package(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]


def _is_installed(frame: FrameType) -> bool:
    return "-packages" + os.sep in frame.f_code.co_filename


def _is_standard(frame: FrameType) -> bool:
    file = frame.f_code.co_filename
    return file.startswith((_STANDARD_LIBRARY, "<frozen")) and not _is_installed(frame)


def _is_own(frame: FrameType, package: str) -> bool:
    """In the target's package, or in any file that was not installed."""
    if frame.f_code.co_filename.startswith(_WORKER):
        return False
    generated = frame.f_code.co_filename.startswith("<")
    foreign = generated or _is_installed(frame) or _is_standard(frame)
    return _package(frame) == package or not foreign
