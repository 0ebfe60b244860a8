from argparse import Namespace

from tabulate import tabulate

from pca_cases.export import export_cases
from pca_cases.stored import stored_cases


def run(options: Namespace) -> int:
    if options.action == "export":
        print(f"Wrote {len(export_cases(options.directory))} files to {options.directory}.")
        return 0
    rows = [(c.id, "{} x {}".format(*c.X.shape), c.difficulty, c.catches) for c in stored_cases()]
    print(tabulate(rows, ["id", "shape", "difficulty", "catches"], maxcolwidths=[None] * 3 + [50]))
    return 0
