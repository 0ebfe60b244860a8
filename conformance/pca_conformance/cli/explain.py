import textwrap
from argparse import Namespace

from pca_conformance.checks import CHECKS
from pca_conformance.render.explanations import explain


def run(options: Namespace) -> int:
    if options.id:
        print(explain(options.id))
    else:
        for check in CHECKS.values():
            print(textwrap.fill(f"{check.id:26}{check.statement}", 100, subsequent_indent=" " * 26))
    return 0
