"""Whether the variances are cut to the k components that are kept."""

from pca_conformance.core.declarations import Answer, Context, Convention, declare
from pca_conformance.core.outputs import component_count, spectral


def _undo(answer: Answer, value: str, context: Context) -> None:
    k = component_count({name: answer[name] for name in answer.keys() - set(spectral())})
    answer.update({name: answer[name][:k] for name in spectral() if name in answer})


declare(
    Convention(
        "variances",
        ("kept", "all"),
        "`all` if variances and ratios are not cut to k.",
        _undo,
        step=40,
        matlab="all",
    )
)
