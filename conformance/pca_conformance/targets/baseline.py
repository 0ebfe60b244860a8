"""What a target did when it was adopted: its outputs, features, grade, and each error's size."""

import math
import string
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from pca_conformance.core.errors import CannotRun
from pca_conformance.core.files import pretty_json, write_whole

Ratios = dict[str, dict[str, float]]
"""error / bound, by a problem's key and then by check."""

# A ratio takes one character: the least of 0.03, 0.1, 0.3, 1, ... that is not below it.
_STEPS = string.digits + string.ascii_letters
_LEAST_EXPONENT = -1.5
_UNDECIDED, _UNBOUNDED = ".", "!"
LEAST_RATIO = 10**_LEAST_EXPONENT
GREATEST_RATIO = 10 ** (_LEAST_EXPONENT + (len(_STEPS) - 1) / 2)


class Baseline(Struct, forbid_unknown_fields=True):
    format_version: Literal[1]
    versions: dict[str, str]
    outputs: list[str]
    features: list[str]
    grade: Literal["data", "covariance"] | None
    checks: list[str]
    problems: dict[str, str]
    """By a problem's key, a character for each of `checks`."""

    def ratios_of(self, key: str) -> dict[str, float]:
        codes = zip(self.checks, self.problems.get(key, ""), strict=False)
        return {id: _RATIO_OF[code] for id, code in codes if code != _UNDECIDED}


_RATIO_OF = {code: 10 ** (_LEAST_EXPONENT + step / 2) for step, code in enumerate(_STEPS)}
_RATIO_OF[_UNBOUNDED] = math.inf


def encoded(ratios: Ratios) -> tuple[list[str], dict[str, str]]:
    """A baseline's `checks` and `problems`."""
    checks = sorted({id for each in ratios.values() for id in each})
    codes = {key: "".join(_code(each.get(id)) for id in checks) for key, each in ratios.items()}
    return checks, {key: codes[key].rstrip(_UNDECIDED) for key in sorted(codes)}


def _code(ratio: float | None) -> str:
    if ratio is None or ratio == math.inf:
        return _UNDECIDED if ratio is None else _UNBOUNDED
    step = math.ceil(2 * (math.log10(max(ratio, LEAST_RATIO)) - _LEAST_EXPONENT) - 1e-9)
    return _STEPS[min(step, len(_STEPS) - 1)]


def load_baseline(path: Path) -> Baseline:
    try:
        baseline = msgspec.json.decode(path.read_bytes(), type=Baseline)
        if not set("".join(baseline.problems.values())) <= {*_RATIO_OF, _UNDECIDED}:
            raise ValueError("a problem's line holds an unknown character")
        return baseline
    except (OSError, ValueError, msgspec.DecodeError) as error:
        reason = getattr(error, "strerror", error)
        raise CannotRun(
            f"Cannot read the baseline {path}: {reason}. Restore it from version control, or "
            "record today's behaviour with `pca-conformance accept`."
        ) from None


def save_baseline(path: Path, baseline: Baseline) -> None:
    write_whole(path, pretty_json(baseline))
