"""A known deviation predicts where an answer is wrong, and how. Anything else is a new fault."""

import math
from collections.abc import Iterator
from typing import Annotated

import msgspec
import numpy as np
from msgspec import Meta, Struct

from pca_conformance.checks import CHECKS
from pca_conformance.checks.predictions import PREDICTIONS
from pca_conformance.core import conditions
from pca_conformance.core.canonical import changed
from pca_conformance.core.errors import require_known
from pca_conformance.core.measure import Measure
from pca_conformance.core.trial import Trial

Reason = Annotated[str, Meta(pattern=r"\S")]


class Deviation(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True, kw_only=True):
    """docs/regressions.md explains each key."""

    when: str
    reason: Reason
    checks: tuple[str, ...] = ()
    error: Annotated[float, Meta(gt=0)] | None = None
    """The largest error that it excuses, as a share of the quantity. Only inf excuses NaN."""
    raises: tuple[str, ...] = ()
    """An exception is excused if its type or message holds one of these."""
    formula: str = ""
    """The wrong formula that the answer must fit."""
    accuracy: Annotated[float, Meta(gt=0, le=0.4)] | None = None
    """The answer must pass as that of an approximate solver of this accuracy."""
    check: str = ""
    """One check, of which any failure is excused unless a further key limits it."""
    ratio: Annotated[float, Meta(gt=0)] = math.inf
    """The largest error / bound that it excuses."""
    share: Annotated[float, Meta(gt=0, le=1)] = 1.0
    """The largest share of the problems under its condition that may fail."""
    entry: str = ""
    """The catalogue entry that a built-in deviation comes from."""

    def __post_init__(self) -> None:
        ids = [self.check] if self.check else self.checks
        if not ids:
            raise ValueError("a known deviation needs `checks`")
        require_known("check", ids, CHECKS)
        require_known("formula", filter(None, [self.formula]), PREDICTIONS)
        if own := [id for id in ids if CHECKS[id].own_data]:
            raise ValueError(f"nothing excuses {own[0]}: a wrong number on your data is a fault")
        conditions.parse(self.when)

    def by_check(self) -> Iterator["Deviation"]:
        """One for each of its checks. They keep `checks`, which tells that they belong together."""
        if self.check:
            yield self
        else:
            yield from (msgspec.structs.replace(self, check=id) for id in self.checks)

    @property
    def whole(self) -> "Deviation":
        """The entry that `by_check` took it from."""
        return msgspec.structs.replace(self, check="") if self.checks else self

    def excuses(self, found: Measure, trial: Trial) -> bool:
        """Whether a failure of its check, under its condition, is the predicted one."""
        if found.ratio > self.ratio:
            return False
        if not (self.checks or self.error or self.raises or self.formula or self.accuracy):
            return True
        if found.raised:
            return any(text in found.subject for text in self.raises)
        if self.formula or self.accuracy:
            return self._fits(trial) and found.relative_error <= (self.error or math.inf)
        return found.got is None or found.relative_error <= (self.error or 0)

    @np.errstate(all="ignore")
    def _fits(self, trial: Trial) -> bool:
        check = CHECKS[self.check]
        if check.follow_up:
            return False
        if self.accuracy:
            trial = trial.under(changed(trial.conventions, accuracy=self.accuracy))
        if self.formula:
            return PREDICTIONS[self.formula](check, trial)
        found = check.measured(trial)
        return not (found and found.failed)
