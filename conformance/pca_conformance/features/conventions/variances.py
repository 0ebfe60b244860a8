"""Whether the variances are cut to the k components that are kept."""

from pca_conformance.core.declarations import Advice, Answer, Context, Convention, declare
from pca_conformance.core.outputs import component_count, spectral


def _undo(answer: Answer, value: str, context: Context) -> None:
    uncut = {*spectral(), *(["components"] if value == "all-with-components" else [])}
    k = component_count({name: answer[name] for name in answer.keys() - uncut})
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
