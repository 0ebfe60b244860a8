"""Uncentred PCA: the SVD of X itself, whose "variances" are second moments about zero."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from pca_conformance.core.declarations import Answer, Context, Convention, Variant, declare
from pca_conformance.core.difference import Pair, Step, explains

declare(
    Variant(
        "uncentred",
        lambda problem, conventions: conventions.centre == "no" or None,
        lambda data, setting, problem: replace(data, is_centred=False),
        # The evidence of 'mle' is that of a model with a mean.
        breaks=frozenset({"relation.shift", "choice.mle"}),
        step=20,
    )
)
declare(
    Convention(
        "centre",
        ("yes", "no"),
        "`no` for the SVD of the data as it is. It must be declared, and is never inferred.",
    )
)


def _undo_spread(answer: Answer, value: str, context: Context) -> None:
    """The second moment along v is its variance plus (m . v)^2 n / (n - 1), with the mean m."""
    truth, V = context.truth, answer.get("components")
    if V is None or V.shape[1:] != (truth.p,) or truth.analysed.is_centred:
        return
    mean = truth.X.mean(axis=0)
    of_the_mean = (V @ mean) ** 2 * truth.n / (truth.n - 1)
    if "variances" in answer and answer["variances"].shape == of_the_mean.shape:
        answer["variances"] = answer["variances"] + of_the_mean
    if "ratios" in answer and answer["ratios"].shape == of_the_mean.shape:
        total = float((truth.X - mean).var(axis=0, ddof=1).sum())
        # Without any spread about the mean, a share of it is 0 / 0.
        is_flat = total <= np.finfo(np.float32).eps ** 2 * truth.total
        shares = np.nan_to_num(answer["ratios"], posinf=0) if is_flat else answer["ratios"]
        answer["ratios"] = (shares * total + of_the_mean) / truth.total


declare(
    Convention(
        "spread",
        ("about-centre", "about-mean"),
        "`about-mean` if an uncentred PCA reports the variances of its scores, as `TruncatedSVD` "
        "does, and not their second moments.",
        _undo_spread,
        step=60,
    )
)


@explains("uncentred", step=8)
def _explain(pair: Pair) -> Iterator[Step]:
    """The data is centred before it is decomposed, or is not."""
    if "no" in (values := pair.values("centre")):
        mine, theirs = ("centred" if each == "yes" else "not centred" for each in values)
        yield pair.two_analyses("the data is", (mine, theirs))
