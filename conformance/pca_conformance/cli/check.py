import sys
from argparse import Namespace
from functools import cache, partial

from pca_conformance.cli import shared
from pca_conformance.core.errors import CannotRun
from pca_conformance.gate.checking import Options, Run, check_all
from pca_conformance.gate.report import Report, Reports
from pca_conformance.targets.config import load_config


def run(options: Namespace) -> int:
    shared.keep_hypothesis_files_out()
    targets = list(dict.fromkeys(options.targets or load_config(options.config).raw_targets))
    if not targets:
        raise CannotRun("Name a target, such as mine.py:PCA or sklearn; none is configured here.")
    write = shared.report_writer(options, [*targets, *options.data], "junit", "markdown", "html")
    given = Options(
        profile=options.profile,
        seed=options.seed,
        data=[cache(partial(shared.dataset, source, options)) for source in options.data],
        timeout=options.timeout,
        shard=options.shard,
        jobs=options.jobs,
        counterexamples=options.counterexamples or True,
        shrink=True,
        config=options.config,
        progress=True,
    )
    result: Report | Reports
    if len(targets) == 1:
        with Run(targets[0], given, shared.target_options(options)) as single:
            result = single.report()
    else:
        result = check_all(targets, given, shared.target_options(options))
        for message in result.errors.values():
            print(f"pca-conformance: {message}", file=sys.stderr)
    try:
        print(result.text(options.verbose, colour=True))
    finally:
        write(result)
    return 2 if isinstance(result, Reports) and result.errors else 0 if result.ok else 1
