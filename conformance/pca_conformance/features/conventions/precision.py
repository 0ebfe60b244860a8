"""The precision in which a target computes."""

from pca_conformance.core.declarations import Convention, declare

declare(Convention("precision", ("input", "float32"), "`float32` if all is computed in float32."))
