"""Problems drawn by Hypothesis."""

from dataclasses import replace

import hypothesis
from hypothesis import strategies as st

from pca_cases.recipes import Recipe, pick_recipe
from pca_cases.strategies import literal_matrices, picker
from pca_conformance.plan.specs import ProblemSpec, with_options

# A gate must not depend on the clock, on an example database or on the user's profile.
REPEATABLE = hypothesis.settings(
    hypothesis.settings.get_profile("default"),
    database=None,
    deadline=None,
    derandomize=False,
    suppress_health_check=list(hypothesis.HealthCheck),
    verbosity=hypothesis.Verbosity.quiet,
)
_LITERALS = literal_matrices()


@st.composite
def _specs(draw: st.DrawFn) -> ProblemSpec:
    pick = picker(draw)
    if pick(range(10)) < 9:
        return with_options(pick, pick_recipe(pick))
    X = draw(_LITERALS)
    spec = with_options(pick, Recipe(*X.shape), ("all", "count", "fraction"))
    return replace(spec, literal=X)


def drawn_specs(count: int, seed: int) -> list[ProblemSpec]:
    specs: list[ProblemSpec] = []

    @hypothesis.seed(seed)
    @hypothesis.settings(REPEATABLE, max_examples=count, phases=[hypothesis.Phase.generate])
    @hypothesis.given(_specs())
    def collect(spec: ProblemSpec) -> None:
        specs.append(spec)

    collect()
    return specs[:count]
