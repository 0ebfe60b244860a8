"""The mean of the training rows."""

from pca_conformance.core.declarations import Output, declare

declare(Output("mean", ("p",), "The column means", ("mean_", "mean", "mu"), scaling="row"))
