"""The Gaussian model of probabilistic PCA (Tipping and Bishop)."""

from pca_conformance.core.declarations import Call, Convention, Output, declare

declare(
    Output(
        "noise_variance",
        (),
        "The mean of the discarded variances",
        ("noise_variance_", "noise_variance"),
        scaling="variance",
    )
)
declare(
    Output(
        "covariance",
        ("p", "p"),
        "The model's covariance matrix",
        call=Call("get_covariance", None, ("model",)),
        scaling="variance",
    )
)
declare(
    Output(
        "precision",
        ("p", "p"),
        "Its inverse",
        call=Call("get_precision", None, ("model",)),
        scaling="precision",
        left_open="singular model",
    )
)
declare(
    Output(
        "log_likelihoods",
        ("held",),
        "Of `held_out` under the model",
        call=Call("score_samples", "held_out", ("model",)),
        left_open="singular model",
    )
)
declare(
    Output(
        "mean_log_likelihood",
        (),
        "Their mean",
        call=Call("score", "held_out", ("score",), beside="score_samples"),
        left_open="singular model",
    )
)
declare(
    Convention(
        "covariance",
        ("model", "sample"),
        "`sample` if `get_covariance` gives the covariance of the data, whatever k is.",
        step=85,
        inferred_with=((),),
    )
)
