"""Whether the variances are cut to the k components that are kept."""

from pca_conformance.core.declarations import Advice, Answer, Context, Convention, declare
from pca_conformance.core.outputs import centred_rank, component_count, spectral
from pca_conformance.core.problem import Array


def _count_in(reconstruction: Array, context: Context) -> int | None:
    """None if nothing is cut."""
    X, asked = context.problem.X, context.problem.n_components
    if isinstance(asked, int):
        return asked
    if reconstruction.shape != X.shape or (asked is None and _is_uncut(reconstruction, X)):
        return None
    return centred_rank(reconstruction)


def _is_uncut(reconstruction: Array, X: Array) -> bool:
    return centred_rank(reconstruction) >= centred_rank(X.astype(float))


def _undo(answer: Answer, value: str, context: Context) -> None:
    uncut = {*spectral(), *(["components"] if value == "all-with-components" else [])}
    k = component_count({name: answer[name] for name in answer.keys() - uncut})
    if k is None and "reconstruction" in answer:
        k = _count_in(answer["reconstruction"], context)
    answer.update({name: answer[name][:k] for name in uncut & answer.keys() if answer[name].ndim})


declare(
    Convention(
        "variances",
        ("kept", "all", "all-with-components"),
        "`all` if variances and ratios are not cut to k; the last if only the scores are.",
        _undo,
        step=40,
        matlab="all",
        advice={
            "all": Advice(
                "uncut-variances",
                "the components are cut to k, and the variances are not. Cut them too, or "
                'declare `variances = "all"`.',
                ("output.shapes",),
            )
        },
    )
)
