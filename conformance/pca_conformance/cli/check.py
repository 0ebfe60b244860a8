from argparse import Namespace
from functools import partial

from pca_conformance.cli import shared
from pca_conformance.gate.checking import check


def run(options: Namespace) -> int:
    shared.keep_hypothesis_files_out()
    inputs = [options.target, *options.data]
    write = shared.report_writer(options, inputs, "junit", "markdown", "html")
    report = check(
        options.target,
        profile=options.profile,
        seed=options.seed,
        data=[partial(shared.dataset, source, options) for source in options.data],
        timeout=options.timeout,
        shard=options.shard,
        jobs=options.jobs,
        counterexamples=options.counterexamples or True,
        config=options.config,
        progress=True,
        **shared.target_options(options),
    )
    try:
        print(report)
    finally:
        write(report)
    return 0 if report.ok else 1
