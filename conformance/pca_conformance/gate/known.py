"""What became of each known deviation in a run."""

from collections.abc import Callable

from pca_conformance.core.report import KnownResult, finite
from pca_conformance.core.text import printable
from pca_conformance.diagnosis.tally import Tally
from pca_conformance.targets.deviations import Deviation

_ENOUGH_FOR_A_SHARE = 30


def known_results(
    deviations: list[Deviation],
    tally: Tally,
    unsharded: Callable[[], Tally],
    default: Callable[[], Tally] | None,
) -> list[KnownResult]:
    """Neither a seed, the quick profile nor a shard may change what fails.

    So a deviation that looks spread is counted on the `unsharded` run. One that looks stale must
    be so on the `default` run too; without that run, none is stale.
    """
    seen = {each.whole for each in tally.hits}

    def state(each: Deviation) -> str:
        if _exceeds_share(each, tally, 0) and _exceeds_share(
            each, unsharded(), _ENOUGH_FOR_A_SHARE
        ):
            return "spread"
        if tally.hits[each]:
            return "seen"
        if each.entry or each.whole in seen or not default or tally.interrupted:
            return "unseen"
        whole = default()
        shows = any(other.whole == each.whole for other in whole.hits)
        passes = tally.exercised[each] or whole.exercised[each]
        return "stale" if passes and not shows and not whole.interrupted else "unseen"

    return [
        KnownResult(
            each.check,
            each.when,
            printable(each.reason),
            each.entry,
            tally.hits[each],
            tally.exercised[each],
            finite(tally.worst_known[each]) if tally.hits[each] else None,
            state(each),  # type: ignore[arg-type]
            bool(tally.ordinary_hits[each]),
        )
        for each in deviations
    ]


def _exceeds_share(deviation: Deviation, tally: Tally, least: int) -> bool:
    hits, passes = tally.hits[deviation], tally.exercised[deviation]
    return hits + passes >= least and hits > deviation.share * (hits + passes)
