from argparse import Namespace
from functools import partial

from pca_conformance.cli import shared
from pca_conformance.comparing import compare


def run(options: Namespace) -> int:
    write = shared.report_writer(
        options,
        [*options.targets, *"+".join(options.targets).split("+"), options.data or ""],
        "html",
    )
    comparison = compare(
        *options.targets,
        data=partial(shared.dataset, options.data, options) if options.data else None,
        n_components=options.components,
        whiten=options.whiten,
        weights=options.weights,
        fail_on=options.fail_on,
        timeout=options.timeout,
        config=options.config,
    )
    try:
        print(comparison)
    finally:
        write(comparison)
    return 0 if comparison.ok else 1
