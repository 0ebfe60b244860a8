"""Over 100,000 problems on the sound implementations; any failure is a false alarm."""

import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor

from tabulate import tabulate

from pca_conformance import Report, check
from pca_conformance.checks import CHECKS
from zoo import SOUND as PLAIN
from zoo import variants

SOUND = PLAIN | variants.SOUND

# The thorough profile is split among the implementations and run with several seeds, so that
# they meet as many different problems as possible.
SHARES = 6


def run(place: int) -> Report:
    cls = list(SOUND.values())[place]
    return check(
        cls,
        profile="thorough",
        seed=1 + place // SHARES,
        shard=(1 + place % SHARES, SHARES),
        counterexamples=False,
        conventions=getattr(cls, "conventions", {}),
        limits=[{"when": "n > 600 and p > 600", "reason": "Jacobi's method would take an hour."}],
    )


def main() -> int:
    with ProcessPoolExecutor() as pool:
        reports = dict(zip(SOUND, pool.map(run, range(len(SOUND))), strict=True))
    decided = Counter[str]()
    rows = []
    for id in CHECKS:
        decided[id] = sum(report[id].decided for report in reports.values())
        ratio, name = max((report[id].worst_ratio or 0, name) for name, report in reports.items())
        if ratio:
            rows.append((f"`{id}`", f"{decided[id]:,}", f"{ratio:.2g}", name))
    print(tabulate(rows, ["check", "decided", "worst ratio", "by"], "github"))
    alarms = [report for report in reports.values() if not report.ok]
    problems = sum(report.problems for report in reports.values())
    print(*alarms, f"{problems:,} problems on {len(SOUND)} implementations, {len(alarms)} failed")
    return int(bool(alarms) or problems < 100_000)


if __name__ == "__main__":
    sys.exit(main())
