import sys
from argparse import Namespace
from functools import cache, partial
from typing import Any

from pca_conformance.cli import shared
from pca_conformance.core.errors import CannotRun
from pca_conformance.core.text import printable
from pca_conformance.gate.checking import check
from pca_conformance.gate.report import Report, Reports
from pca_conformance.targets.config import load_config


def run(options: Namespace) -> int:
    shared.keep_hypothesis_files_out()
    targets = list(dict.fromkeys(options.targets or load_config(options.config).raw_targets))
    if not targets:
        raise CannotRun("Name a target, such as mine.py:PCA or sklearn; none is configured here.")
    write = shared.report_writer(options, [*targets, *options.data], "junit", "markdown", "html")
    given: dict[str, Any] = dict(
        profile=options.profile,
        seed=options.seed,
        data=[cache(partial(shared.dataset, source, options)) for source in options.data],
        timeout=options.timeout,
        shard=options.shard,
        jobs=options.jobs,
        counterexamples=options.counterexamples or True,
        config=options.config,
        progress=True,
        **shared.target_options(options),
    )
    result: Report | Reports
    if len(targets) == 1:
        result = check(targets[0], **given)
    else:
        result = Reports()
        for target in targets:
            try:
                result.reports.append(check(target, **given))
            except CannotRun as error:
                result.errors[printable(target)] = printable(error, 1000)
                print(f"pca-conformance: {printable(error, 1000)}", file=sys.stderr)
    try:
        print(result.text(options.verbose, colour=True))
    finally:
        write(result)
    return 2 if isinstance(result, Reports) and result.errors else 0 if result.ok else 1
