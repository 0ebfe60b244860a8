from argparse import Namespace

from tabulate import tabulate

from pca_conformance.targets.libraries import libraries


def run(options: Namespace) -> int:
    rows = [
        ("\n".join(targets), next(iter(targets.values())).get("install", ""))
        for targets in (file["targets"] for file in libraries().values())
    ]
    print(tabulate(rows, ["names", "to install"]))
    return 0
