from argparse import Namespace
from typing import Any

from pca_conformance.cli.shared import target_options
from pca_conformance.core.errors import CannotRun
from pca_conformance.core.text import command_line, printable
from pca_conformance.gate.judgements import judgement_lines
from pca_conformance.plan import counterexamples
from pca_conformance.plan.counterexamples import Counterexample
from pca_conformance.run.runner import Runner
from pca_conformance.targets import trust
from pca_conformance.targets.config import Config, load_config
from pca_conformance.targets.libraries import built_in_targets
from pca_conformance.targets.resolving import resolve


def run(options: Namespace) -> int:
    saved, problem = counterexamples.load(options.file)
    config = load_config(options.config)
    given = target_options(options)
    if not options.target:
        given = _recorded_options(saved, config) | given
    target = resolve(options.target or saved.target, config, **given)
    with Runner(target, options.timeout) as runner:
        judgements = runner.judge(problem)
    failed = any(judged.symptoms for judged in judgements)
    measures = {id: found for judged in judgements for id, found in judged.measures.items()}
    if not failed and not (saved.check in measures and measures[saved.check].decided):
        raise CannotRun(f"{saved.check} cannot be decided for {target.name} on this problem.")
    print(f"{printable(target.name)} on {problem.origin}", *judgement_lines(judgements), sep="\n")
    if not measures.get(saved.check) or not measures[saved.check].failed:
        print(f"{saved.check} does not fail here.")
    return int(failed)


def _recorded_options(saved: Counterexample, config: Config) -> dict[str, Any]:
    given = {key: value for key in ("params", "python") if (value := getattr(saved, key))}
    harmless = not given and saved.target in {*built_in_targets(), *config.raw_targets}
    if harmless or trust.was_run(saved.target, given):
        return given
    words = ["--target", saved.target, *(["--python", saved.python] if saved.python else [])]
    words += [
        word for key, value in saved.params.items() for word in ("--param", f"{key}={value!r}")
    ]
    raise CannotRun(
        "This file names a target that you have not run here, and a target is code. "
        f"If you trust it, add: {command_line(words)}"
    )
