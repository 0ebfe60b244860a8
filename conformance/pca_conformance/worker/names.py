"""What a Python target may call each output, method and option."""

ATTRIBUTES = {
    "mean": ("mean_", "mean", "mu"),
    "components": ("components_", "components", "eigenvectors", "coeff", "rotation"),
    "variances": (
        "explained_variance_",
        "explained_variance",
        "variances",
        "eigenvalues",
        "latent",
    ),
    "deviations": ("deviations", "sdev"),
    "ratios": ("explained_variance_ratio_", "explained_variance_ratio", "ratios", "explained"),
    "singular_values": ("singular_values_", "singular_values"),
    "noise_variance": ("noise_variance_", "noise_variance"),
    "component_count": ("n_components_",),
    "scores": ("scores", "scores_", "score"),
}
OUTPUT_OF = {name: output for output, names in ATTRIBUTES.items() for name in names}
METHODS = (
    "fit",
    "fit_transform",
    "partial_fit",
    "set_params",
    "transform",
    "inverse_transform",
    "get_covariance",
    "get_precision",
    "score_samples",
    "score",
)
OPTIONS = {
    "n_components": ("n_components", "k", "ncomp", "n_comp", "num_components"),
    "whiten": ("whiten",),
    "ddof": ("ddof",),
}
