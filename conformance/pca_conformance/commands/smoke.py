from argparse import Namespace

import numpy as np

from pca_conformance.commands.shared import target_options
from pca_conformance.config import load_config
from pca_conformance.conventions import OUTPUTS
from pca_conformance.errors import suggestion
from pca_conformance.inference import best_reading, changed_conventions
from pca_conformance.probe import EASY, EASY_COUNT
from pca_conformance.render.verdicts import verdict_lines
from pca_conformance.runner import Runner
from pca_conformance.settings import FEATURES
from pca_conformance.targets import resolve
from pca_conformance.text import printable
from pca_conformance.trial import Trial

_SMOKE_TIMEOUT = 15.0


def run(options: Namespace) -> int:
    target = resolve(options.target, load_config(options.config), **target_options(options))
    with Runner(target, options.timeout or target.timeout or _SMOKE_TIMEOUT) as runner:
        features = runner.adapter.greeting().features
        print(printable(f"Greeting received. Features: {', '.join(features) or 'none'}."))
        faults = _unknown("feature", features, {*FEATURES, "files", "batches"})
        for problem in (EASY, EASY_COUNT):
            verdicts = runner.judge(problem)
            if verdicts and (found := _faults(verdicts[0].trial, verdict_lines(verdicts))):
                faults += found
                break
        print(f"Outputs: {', '.join(sorted(runner.offer.outputs)) or 'none'}.")
    print(*faults or ["The adapter works. Now run `check`."], sep="\n")
    return int(bool(faults))


def _unknown(what: str, names: list[str], known: set[str]) -> list[str]:
    return [
        f"Unknown {what} '{printable(name)}'. {suggestion(name, known)}"
        for name in names
        if name not in known
    ]


def _faults(trial: Trial, failures: list[str]) -> list[str]:
    seen = trial.observation
    faults = _unknown("output", list(seen.outputs), set(OUTPUTS)) + failures
    if seen.fatal == "hung":
        faults.append("Write each reply as one line of JSON with the request's id, then flush.")
    if not failures or seen.error:
        return faults
    if changes := changed_conventions(trial.conventions, best_reading(trial).conventions):
        settings = ", ".join(f'{key} = "{value}"' for key, value in changes.items())
        faults.append(f"The answer fits these conventions better: {settings}. `init` writes them.")
    with np.errstate(all="ignore"):
        error = np.abs(trial.answer.get("mean", trial.truth.mean) - trial.truth.mean).max()
    if not error < 1e-3:
        faults.append("The mean is far off. Arrays are little-endian and row-major, both ways.")
    return faults
