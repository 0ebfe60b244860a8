"""The commands and their options."""

import argparse
import ast
import math
from pathlib import Path
from typing import Any

from pca_conformance import __version__

_TARGET = (
    "a built-in name (see `targets`), module:Name, path/file.py:Name, a .m file, or a name from "
    "the configuration"
)


def parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="pca-conformance",
        description="Judge any PCA against the mathematics.",
        epilog="Exit status: 0 no new deviation, 1 a check failed, 2 could not run.",
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, *parents: argparse.ArgumentParser) -> Any:
        return commands.add_parser(
            name, help=summary, description=summary, parents=parents
        ).add_argument

    running, one_target, reading, writing = (
        argparse.ArgumentParser(add_help=False) for _ in range(4)
    )
    add = running.add_argument
    add("--timeout", type=_seconds, metavar="SECONDS", help="for one problem (60, more if large)")
    add("--config", type=Path, metavar="FILE", help="in place of the nearest configuration")
    add = one_target.add_argument
    add(
        "--param",
        type=_param,
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="an argument for the target",
    )
    add("--python", metavar="EXE", help="run a Python target with this interpreter")
    add = reading.add_argument
    add("--columns", help="the columns of the data to use: names, numbers, ranges like 2-5")
    add("--header", action=argparse.BooleanOptionalAction, help="whether the data has a header")
    add("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark: . or ,")
    add("--transpose", action="store_true", help="the data has one sample a column")
    add("--drop-missing", action="store_true", help="leave out the samples that have a gap")

    add = writing.add_argument
    add("--json", type=Path, metavar="FILE", help="write the report as JSON")
    add("--html", type=Path, metavar="FILE", help="write a self-contained page with plots")

    add = command("check", "judge implementations", one_target, running, reading, writing)
    add(
        "targets",
        nargs="*",
        metavar="TARGET",
        help=f"{_TARGET}; by default, all that are configured",
    )
    add("--profile", choices=["quick", "standard", "thorough"], help="default: standard")
    add("--verbose", action="store_true", help="also print the table of all checks")
    add("--seed", type=int, metavar="N", help="for the generated problems (0)")
    add("--data", action="append", default=[], metavar="FILE", help="add a matrix of your own")
    add("--junit", type=Path, metavar="FILE", help="write JUnit XML")
    add("--markdown", type=Path, metavar="FILE", help="write Markdown, for a job summary")
    add("--shard", type=_shard, default=(1, 1), metavar="I/N", help="run the I-th of N shares")
    add("--jobs", type=int, metavar="N", help="processes (all cores for the thorough profile)")
    add("--counterexamples", type=Path, metavar="DIR", help="default: .pca-conformance")

    add = command("compare", "explain how results differ", running, reading, writing)
    add(
        "targets",
        nargs="+",
        metavar="TARGET",
        help=f"{_TARGET}; TARGET@PYTHON; a file of saved results, or several joined by +",
    )
    add("--data", metavar="FILE", help="your matrix, in place of the worked example")
    add("--components", type=int, metavar="K", help="how many to keep (all)")
    add("--weights", metavar="COLUMN", help="the column of the data that weights the rows")
    add("--whiten", action="store_true", help="whiten the scores")
    add(
        "--fail-on",
        action="extend",
        type=lambda text: text.split(","),
        default=[],
        metavar="CLASSES",
        help="also exit 1 on these classes of difference, such as sign,divisor",
    )

    add = command("init", "adopt a target: write its table and its baseline", one_target, running)
    add("target", help=_TARGET)
    add("--name", help="what to call it in the configuration (the target itself)")
    add("--known", action="store_true", help="record today's failures as known deviations")

    add = command(
        "accept", "record an intended change in the baseline and the table", one_target, running
    )
    add("target", metavar="NAME", help="a name from the configuration")

    add = command("replay", "run a saved counterexample again", one_target, running)
    add("file", type=Path)
    add("--target", help="in place of the one that the file names")

    command("explain", "describe a check or a known discrepancy")("id", nargs="?")
    command("smoke", "try an adapter on one easy matrix", one_target, running)(
        "target", help=_TARGET
    )
    command("targets", "list the built-in names")
    command("schema", "print a JSON Schema")(
        "format", choices=["protocol", "report", "comparison", "counterexample"]
    )

    cases = commands.add_parser("cases", help="list or export the stored cases")
    actions = cases.add_subparsers(dest="action", required=True)
    actions.add_parser("list", help="each case with what it catches")
    actions.add_parser("export", help="write JSON, CSV and .mat").add_argument(
        "directory", type=Path
    )
    return parser


def _param(text: str) -> tuple[str, Any]:
    """The value is a Python literal, or true, false or null; anything else is text."""
    name, equals, value = text.partition("=")
    if not name or not equals:
        raise argparse.ArgumentTypeError(f"'{text}' is not NAME=VALUE")
    try:
        return name, ast.literal_eval(
            {"true": "True", "false": "False", "null": "None"}.get(value, value)
        )
    except (ValueError, SyntaxError):
        return name, value


def _seconds(text: str) -> float:
    if not 0 < (seconds := float(text)) < math.inf:
        raise argparse.ArgumentTypeError("must be a positive number")
    return seconds


def _shard(text: str) -> tuple[int, int]:
    share, _, shares = text.partition("/")
    if not (share.isdigit() and shares.isdigit()):
        raise argparse.ArgumentTypeError(f"'{text}' is not I/N, such as 1/4")
    return int(share), int(shares)
