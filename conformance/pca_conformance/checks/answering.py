"""Is there an answer, of the right form, that left the input alone?"""

from pca_conformance.checks.choice import lies_in_subspace
from pca_conformance.core.check import check
from pca_conformance.core.measure import HOLDS, Measure, raised, violated
from pca_conformance.core.outputs import left_open_by, not_asked, scaled_as
from pca_conformance.core.trial import Trial


def _left_open(trial: Trial) -> frozenset[str]:
    """The outputs that this problem does not define."""
    undefined = left_open_by("singular model") if trial.singular else frozenset()
    return undefined | left_open_by("null whitened") if trial.judged < trial.k else undefined


def _may_refuse(trial: Trial) -> bool:
    """Where the answer would divide by a variance that is null."""
    truth, asked = trial.truth, trial.problem.n_components
    last = (asked if isinstance(asked, int) else truth.most) - 1
    # 'mle' has an answer for data in a subspace, so there only a deliberate refusal will do.
    is_deliberate = "fit" in trial.observation.refusals
    divides = trial.problem.whiten or (
        asked == "mle" and (is_deliberate or not lies_in_subspace(trial))
    )
    return not trial.resolved or (divides and last >= trial.rank) or truth.analysed.undefined


@check(
    "run.completes",
    causes="A shape, dtype or degenerate input that the code does not expect. If it is a "
    "deliberate limit, declare it under `limits`.",
    numerical=False,
)
def completes(trial: Trial) -> Measure | None:
    """Valid input gets an answer: no exception, hang or crash.

    A refusal is accepted only where the result is undefined: whitening a null component, the
    precision or likelihood of a singular model, standardising a constant column, no spread at all.
    """
    seen = trial.observation
    if seen.error:
        return None if _may_refuse(trial) and not seen.fatal else raised(seen.error)
    if seen.errors and trial.resolved:
        for output in sorted(seen.errors.keys() - _left_open(trial)):
            if not seen.errors[output].startswith("NotImplementedError"):
                return raised(f"{output}: {seen.errors[output]}")
    return HOLDS


@check(
    "output.present",
    causes="An attribute or method was renamed or removed, or one code path does not set it. "
    "Map unusual names under `names`.",
    numerical=False,
)
def present(trial: Trial) -> Measure | None:
    """Every output that is offered elsewhere, or that the configuration expects, is there.

    At least components, variances, ratios, singular values or scores must be.
    """
    seen = trial.observation
    if seen.error or not trial.resolved:
        return None
    missing = trial.expected_outputs - seen.outputs.keys() - seen.errors.keys()
    missing |= {
        output
        for output in seen.errors.keys() & trial.expected_outputs
        if seen.errors[output].startswith("NotImplementedError")
    }
    if missing:
        missing -= not_asked(trial.problem.calls) | _left_open(trial)
        if seen.errors.keys() & scaled_as("score"):
            missing -= {"later_scores", *scaled_as("row") - {"mean"}}
    if missing:
        return violated(f"missing: {', '.join(sorted(missing))}")
    if not trial.k and not trial.misshapen and not seen.errors:
        return violated("no components, variances or scores came back")
    return HOLDS


@check(
    "output.shapes",
    causes="A transposed matrix, an axis squeezed away, or one output not cut to k.",
    numerical=False,
)
def shapes(trial: Trial) -> Measure | None:
    """The shapes of all outputs agree with the data and with each other.

    components is k x p; variances, ratios and singular values have k entries; scores have a row
    for each input row and k columns.
    """
    if trial.observation.error or not trial.resolved:
        return None
    for output, (got, expected) in trial.misshapen.items():
        if output == "components" and got[1:] != expected[1:]:
            return violated(f"components has shape {got}, expected (k, {trial.truth.p})")
    for output, (got, expected) in trial.misshapen.items():
        return violated(f"{output} has shape {got}, expected {expected}")
    return HOLDS


@check(
    "output.dtype",
    causes="A general eigensolver (eig) where the symmetric one (eigh) belongs, a cast back to "
    "the input's integer type, or a cast on only one code path.",
    numerical=False,
)
def dtype(trial: Trial) -> Measure | None:
    """Outputs are real floating-point arrays, and the scores of like input have one dtype.

    Answering float32 data in float64 is fine.
    """
    outputs = trial.observation.outputs
    if not outputs or not trial.resolved:
        return None
    for name, value in outputs.items():
        if value.dtype.kind == "c" or (value.dtype.kind != "f" and value.ndim):
            return violated(f"{name} has dtype {value.dtype}")
    alike = trial.problem.X.dtype == trial.problem.held_out.dtype
    compared = sorted(scaled_as("score")) if alike else ("scores", "fit_scores", "later_scores")
    kinds = {outputs[name].dtype: name for name in compared if name in outputs}
    if len(kinds) > 1:
        return violated(", but ".join(f"{name} is {kind}" for kind, name in kinds.items()))
    return HOLDS


@check(
    "input.unchanged",
    causes="Centring or scaling in place (X -= mean) on an array that was not copied.",
    feature="edited",
    numerical=False,
)
def unchanged(trial: Trial) -> Measure | None:
    """No call changes the arrays that it is given.

    Each input is compared, value for value, with a copy taken before the call.
    """
    if trial.observation.error:
        return None
    changed = trial.observation.changed_inputs
    return violated(f"{' and '.join(changed)} changed its input") if changed else HOLDS
