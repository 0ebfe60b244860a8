"""Every speed target, each beside its yardstick in the same run. Name tables to run only those."""

import argparse
from collections.abc import Callable

from tabulate import tabulate

import gate_speed
import reference_speed

TABLES: dict[str, Callable[[], list[reference_speed.Table]]] = {
    "commands": gate_speed.command_tables,
    "throughput": gate_speed.throughput_tables,
    "compare": gate_speed.compare_tables,
    "reading": gate_speed.reading_tables,
    "growth": gate_speed.growth_tables,
    "reference": reference_speed.tables,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", help=", ".join(TABLES))
    for name in parser.parse_args().tables or TABLES:
        for title, rows in TABLES[name]():
            print(title, tabulate(rows, "keys", "github"), sep="\n\n", end="\n\n", flush=True)
