"""The one error that users are meant to see."""

from collections.abc import Iterable


class CannotRun(Exception):
    """The request cannot be carried out; the message names the cause. Exit status 2."""

    def __init__(self, message: str, lines: Iterable[str] = ()) -> None:
        """`lines` are shown under the message as they are, such as settings to write."""
        self.message, self.lines = message, list(lines)
        super().__init__("\n".join([message, *self.lines]))


def suggestion(word: str, known: Iterable[str]) -> str:
    """The end of a message about a mistyped word: the nearest known one, or else all of them."""
    import difflib

    names = sorted(known)
    nearest = difflib.get_close_matches(word, names, n=1)
    return f"Did you mean '{nearest[0]}'?" if nearest else f"Choose from: {', '.join(names)}."


def require_known(what: str, words: Iterable[str], known: Iterable[str]) -> None:
    known = set(known)
    for word in words:
        if word not in known:
            raise ValueError(f"unknown {what} '{word}'. {suggestion(word, known)}")


class OutOfTime(Exception):
    """A run's deadline passed while an answer was awaited. It says nothing about the target."""
