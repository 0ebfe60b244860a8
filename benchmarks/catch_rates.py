"""The standard profile beside three usual PCA tests, on the whole zoo."""

from collections.abc import Container
from concurrent.futures import ProcessPoolExecutor

from tabulate import tabulate

import alternatives
from pca_conformance.plan import Plan
from pca_conformance.run.runner import Runner
from pca_conformance.targets.config import Config
from pca_conformance.targets.resolving import resolve
from zoo import FAULTY, SOUND


def is_flagged(name: str) -> bool:
    """The standard profile with default settings, up to the first failure; a seed for each name."""
    plan = Plan("standard", list(alternatives.CLASSES).index(name))
    with Runner(resolve(alternatives.CLASSES[name], Config()), None) as runner:
        verdicts = runner.judgements(runner.prepare(*each) for each in plan.problems())
        return any(verdict.symptoms for verdict in verdicts)


def rate(flags: dict[str, bool], population: Container[str]) -> str:
    among = [flag for name, flag in flags.items() if name in population]
    return f"{sum(among)} of {len(among)}"


def main() -> None:
    names = list(alternatives.CLASSES)
    with ProcessPoolExecutor() as pool:
        ours = dict(zip(names, pool.map(is_flagged, names), strict=True))
        flagged = {"pca-conformance": ours}
        for share in pool.map(alternatives.verdicts, [names[0::2], names[1::2]]):
            for test, flags in share.items():
                flagged.setdefault(test, {}).update(flags)
    rows = [(test, rate(flags, FAULTY), rate(flags, SOUND)) for test, flags in flagged.items()]
    print(tabulate(rows, ["test", "faults caught", "false alarms"], "github"))
    print("Missed:", ", ".join(name for name in FAULTY if not ours[name]) or "none")


if __name__ == "__main__":
    main()
