"""Show on standard error how far a run has come, and on a terminal its first failure."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from tqdm import tqdm

from pca_conformance.gate.judgements import judgement_lines
from pca_conformance.gate.shards import Watch
from pca_conformance.run.judge import Judgement


@contextmanager
def progress_of(total: int) -> Iterator[Watch]:
    # A log gets a line now and then; a terminal, a bar that moves.
    is_watched = sys.stderr.isatty()
    delay, interval = (2, 0.1) if is_watched else (20, 20)
    with tqdm(total=total, unit=" problems", leave=False, delay=delay, mininterval=interval) as bar:

        def watch(judged: Judgement) -> None:
            nonlocal is_watched
            if bar.n < total and judged.trial.asked is judged.source:
                bar.update()
            if is_watched and judged.symptoms:
                is_watched = False
                lines = [each for each in judgement_lines([judged]) if not each.startswith("KNOWN")]
                title = "The first failure, while the run goes on. Its cause comes at the end."
                bar.write("\n".join([title, *lines, ""]), sys.stderr)

        yield watch
