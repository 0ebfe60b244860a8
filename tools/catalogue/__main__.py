"""From the repository's root: `python -m tools.catalogue measure LIBRARY...`, then `render`."""

import argparse
import sys
from pathlib import Path

from pca_conformance.targets.libraries import libraries

from . import results
from .catalogue_page import catalogue_page
from .discrepancies_page import discrepancies_page
from .measuring import measure


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.catalogue", description=__doc__)
    steps = parser.add_subparsers(dest="step", required=True)
    measuring = steps.add_parser("measure", help="run a library's names and store the results")
    measuring.add_argument("library", nargs="+", choices=list(libraries()))
    rendering = steps.add_parser("render", help="write the pages from the stored results")
    rendering.add_argument("--into", type=Path, default=results.DOCS, metavar="FOLDER")
    arguments = parser.parse_args()
    if arguments.step == "render":
        pages = {
            "catalogue.md": catalogue_page(results.load()),
            "discrepancies.md": discrepancies_page(),
        }
        for name, text in pages.items():
            (arguments.into / name).write_text(text, encoding="utf-8", newline="\n")
        return
    failed = []
    for library in arguments.library:
        measured = measure(library)
        results.store(library, measured)
        failed += [name for name, result in measured.items() if result.verdict == "failed"]
    if failed:
        sys.exit(f"Deviations that no entry records: {', '.join(failed)}.")


if __name__ == "__main__":
    main()
