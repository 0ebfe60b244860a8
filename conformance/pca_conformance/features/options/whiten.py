"""Whitening divides each score by its standard deviation, after projection."""

from collections.abc import Iterator

from pca_conformance.core.check import FollowUp, paired
from pca_conformance.core.declarations import Option, declare
from pca_conformance.core.difference import Pair, Step, explains
from pca_conformance.core.measure import Measure
from pca_conformance.core.relations import agreement
from pca_conformance.core.trial import Trial
from pca_conformance.features.conventions.divisor import DIVISORS, factor_code

declare(
    Option(
        "whiten",
        "`true` to give each score unit variance",
        bool,
        False,
        {"whiten": True},
        forwarded=True,
    )
)


@paired(
    "relation.whiten",
    FollowUp(lambda problem: problem.changed(whiten=not problem.whiten)),
    causes="The data is scaled before the decomposition, or the scale is put in the components.",
    feature="whiten",
)
def _changes_only_scores(first: Trial, second: Trial) -> Measure | None:
    """Whitening changes neither the components nor the variances.

    The variances agree to the sum of their dl, and both runs have the true components.
    """
    return agreement(first, second)


@explains("whitening", step=70)
def _explain(pair: Pair) -> Iterator[Step]:
    """Scores are whitened or not, or with another divisor."""
    before, after = pair.first.problem.whiten, pair.second.problem.whiten
    if "scores" not in pair.shared or not (before or after):
        return
    mine, theirs = (
        "1" if scale == "unit-norm" else divisor
        for scale, divisor in zip(pair.values("score_scale"), pair.values("divisor"), strict=True)
    )
    of_variances = pair.second.conventions.divisor
    # By now the variances have the second's divisor.
    known = "variances" in pair.shared
    if not before:
        variances = (
            f"variances{factor_code(of_variances, theirs)}"
            if known
            else f"scores.var(axis=0){factor_code('n', theirs)}"
        )
        code = f"scores / np.sqrt({variances})"
    elif after:
        code = f"scores * np.sqrt({DIVISORS[theirs]} / {DIVISORS[mine]})"
    elif known:
        code = f"scores * np.sqrt(variances{factor_code(of_variances, mine)})"
    else:
        code = "scores / scores.std(axis=0) * other_scores.std(axis=0)"
    words = (_words(before, mine), _words(after, theirs))
    yield pair.step("scores are", words, [f"scores = {code}"])


def _words(whitened: bool, divisor: str) -> str:
    return f"whitened with divisor {divisor}" if whitened else "not whitened"
