"""An adopted target must stay green on other seeds, BLAS kernels, threads, NumPy and shards.

    python benchmarks/steadiness.py [PYTHON]...

Each PYTHON is another environment with scikit-learn, such as one with an older NumPy.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

TEXTBOOK = """
import numpy as np

def pca(X, k=None):
    X = np.asarray(X, dtype=float)
    mean = X.mean(axis=0)
    values, vectors = np.linalg.eigh(X.T @ X / len(X) - np.outer(mean, mean))
    return values[::-1][:k], vectors[:, ::-1][:, :k], (X - mean) @ vectors[:, ::-1][:, :k]
"""
TARGETS = {
    "library": ["sklearn"],
    "stranger": ["sklearn.decomposition:PCA", "--param", "random_state=0", "--known"],
    "textbook": ["textbook.py:pca", "--known"],
}
Change = tuple[list[str], dict[str, str]]
"""Further arguments, and environment variables."""


def changes(pythons: list[str]) -> list[Change]:
    return [
        *((["--seed", seed], {}) for seed in "123"),
        *(([], {"OPENBLAS_CORETYPE": kernel}) for kernel in ("Haswell", "Sandybridge", "Prescott")),
        ([], {"OPENBLAS_NUM_THREADS": "2"}),
        (["--profile", "quick"], {}),
        *((["--shard", f"{place}/2"], {}) for place in "12"),
        *((["--python", python], {}) for python in pythons),
    ]


def main(pythons: list[str]) -> int:
    red = 0
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "textbook.py").write_text(TEXTBOOK)

        def passes(arguments: list[str], variables: dict[str, str]) -> bool:
            command = [sys.executable, "-m", "pca_conformance", *arguments]
            done = subprocess.run(
                command, cwd=folder, env=os.environ | variables, capture_output=True, text=True
            )
            if done.returncode:
                print(*arguments, variables, done.stdout, done.stderr, flush=True)
            return not done.returncode

        assert all(passes(["init", *words, "--name", name], {}) for name, words in TARGETS.items())
        for place, (arguments, variables) in enumerate(changes(pythons)):
            # A folder each, or one red run's counterexamples would turn the later ones red.
            red += not passes(["check", *arguments, "--counterexamples", str(place)], variables)
    print(f"{red} of {len(changes(pythons))} runs of {len(TARGETS)} targets were red.")
    return int(bool(red))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
