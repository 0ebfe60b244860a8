from argparse import Namespace

import numpy as np

from pca_conformance.cli.shared import target_options
from pca_conformance.core.canonical import changes_between
from pca_conformance.core.errors import suggestion
from pca_conformance.core.text import printable
from pca_conformance.core.trial import Trial
from pca_conformance.features import OUTPUTS
from pca_conformance.gate.judgements import judgement_lines
from pca_conformance.run.probe import EASY, EASY_COUNT
from pca_conformance.run.runner import Runner
from pca_conformance.targets.config import load_config
from pca_conformance.targets.resolving import resolve
from pca_conformance.targets.settings import FEATURES

_SMOKE_TIMEOUT = 15.0


def run(options: Namespace) -> int:
    target = resolve(options.target, load_config(options.config), **target_options(options))
    with Runner(target, options.timeout or target.timeout or _SMOKE_TIMEOUT) as runner:
        features = runner.adapter.greeting().features
        print(printable(f"Greeting received. Features: {', '.join(features) or 'none'}."))
        faults = _unknown("feature", features, {*FEATURES, "files", "batches"})
        for problem in (EASY, EASY_COUNT):
            judgements = runner.judge(problem)
            if judgements and (
                found := _faults(runner, judgements[0].trial, judgement_lines(judgements))
            ):
                faults += found
                break
        print(f"Outputs: {', '.join(sorted(runner.capabilities.outputs)) or 'none'}.")
    print(*faults or ["The adapter works. Now run `check`."], sep="\n")
    return int(bool(faults))


def _unknown(what: str, names: list[str], known: set[str]) -> list[str]:
    return [
        f"Unknown {what} '{printable(name)}'. {suggestion(name, known)}"
        for name in names
        if name not in known
    ]


def _faults(runner: Runner, trial: Trial, failures: list[str]) -> list[str]:
    seen = trial.observation
    faults = _unknown("output", list(seen.outputs), set(OUTPUTS)) + failures
    if seen.fatal == "hung":
        faults.append("Write each reply as one line of JSON with the request's id, then flush.")
    if not failures or seen.error:
        return faults
    runner.infer_conventions()
    if changes := changes_between(trial.conventions, runner.settings.conventions):
        settings = ", ".join(f'{key} = "{value}"' for key, value in changes.items())
        faults.append(f"The answer fits these conventions better: {settings}. `init` writes them.")
    with np.errstate(all="ignore"):
        error = np.abs(trial.answer.get("mean", trial.truth.mean) - trial.truth.mean).max()
    if not error < 1e-3:
        faults.append("The mean is far off. Arrays are little-endian and row-major, both ways.")
    return faults
