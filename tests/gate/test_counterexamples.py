"""Shrinking, saving and replaying failures."""

import json
import shutil
from pathlib import Path

import jsonschema
import numpy as np
import pytest

import pca_conformance
from pca_cases.recipes import DTYPES, LAYOUTS, Recipe
from pca_conformance.core.files import write_whole
from pca_conformance.diagnosis.snippets import matrix_code
from pca_conformance.plan import counterexamples
from pca_conformance.plan.specs import ProblemSpec
from pca_conformance.targets.config import Config
from pca_conformance.targets.resolving import resolve
from running import FUNCTION, ROOT, checked, cli
from zoo import FAULTY

DIVISOR_N = FUNCTION.replace("(len(X) - 1)", "len(X)").replace(
    '"variances"', '"explained_variance_"'
)
SAVED = ".pca-conformance/variance.values.json"


def built(code):
    namespace = {"np": np}
    exec(code, namespace)
    return namespace["X"]


def test_shrunk_example_is_small_saved_and_pasteable(tmp_path):
    fault = FAULTY["CovarianceBeforeCentringWhenTall"]
    (finding,) = pca_conformance.check(fault, counterexamples=tmp_path).findings
    assert "offset >" in finding.condition
    assert "aspect >= 10" in finding.condition
    X = built(finding.example.code)
    assert X.size <= 66
    assert X.tobytes() == counterexamples.load(Path(finding.counterexample))[1].X.tobytes()
    assert not np.allclose(
        fault().fit(X).explained_variance_.sum(), X.var(0, ddof=1).sum(), 1e-9, 0
    )


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("dtype", DTYPES[:4])
@pytest.mark.parametrize(("family", "n"), [("integers", 5), ("rotated", 3), ("rotated", 30)])
def test_file_and_code_keep_every_bit_and_the_layout(tmp_path, family, n, dtype, layout):
    numbers = {"offset": 1e3, "scale": 1e-3} if "float" in dtype else {}
    problem = ProblemSpec(
        Recipe(n, 3, family, dtype=dtype, layout=layout, **numbers), 0.1 + 0.2
    ).build()
    path = counterexamples.save(tmp_path, "mean.values", problem, resolve("reference", Config()))
    loaded = counterexamples.load(path)[1]
    assert loaded.n_components == 0.1 + 0.2
    for X in (loaded.X, built(matrix_code(problem))):
        assert (X.dtype, X.strides, X.tobytes()) == (
            problem.X.dtype,
            problem.X.strides,
            problem.X.tobytes(),
        )
        assert X.flags.writeable == problem.X.flags.writeable


def test_replay_fails_until_the_fix_and_the_file_then_guards_it(tmp_path):
    (mine := tmp_path / "mine.py").write_text(DIVISOR_N)
    first = checked(tmp_path, "mine.py:right")[1]
    assert first["findings"][0]["replay"] == f"pca-conformance replay {SAVED}"
    schema = json.loads((ROOT / "docs/schemas/counterexample.json").read_text())
    jsonschema.validate(json.loads((tmp_path / SAVED).read_text()), schema)
    assert cli(tmp_path, "replay", SAVED).returncode == 1
    second = checked(tmp_path, "mine.py:right")[1]
    assert second["problems"] == first["problems"] + 1
    assert second["findings"][0]["example"]["origin"] == "counterexample variance.values.json"
    assert len(list((tmp_path / ".pca-conformance").iterdir())) == 1
    mine.write_text(FUNCTION)
    assert cli(tmp_path, "replay", SAVED).returncode == 0


def test_another_failure_of_the_same_check_overwrites_nothing(tmp_path):
    pca_conformance.check(FAULTY["DivisorN"], profile="quick", counterexamples=tmp_path)
    before = (tmp_path / "variance.values.json").read_bytes()
    pca_conformance.check(FAULTY["NoDivisor"], profile="quick", counterexamples=tmp_path)
    assert (tmp_path / "variance.values.json").read_bytes() == before
    assert len(list(tmp_path.iterdir())) == 2


def test_strangers_file_runs_no_code(tmp_path):
    (theirs := tmp_path / "theirs").mkdir()
    (theirs / "mine.py").write_text(DIVISOR_N + "\nopen('ran', 'w').close()\n")
    checked(theirs, "mine.py:right")
    (theirs / "ran").unlink()
    ours = Path(shutil.copytree(theirs, tmp_path / "ours"))
    done = cli(ours, "replay", SAVED)
    assert done.returncode == 2
    assert "--target mine.py:right" in done.stderr
    assert checked(ours, "reference")[0].returncode == 0
    assert not (ours / "ran").exists()
    assert cli(ours, "replay", SAVED, "--target", "mine.py:right").returncode == 1


@pytest.mark.parametrize(
    "damage",
    [
        lambda saved: saved.update(format_version=3),
        lambda saved: saved.update(check="no.such"),
        lambda saved: saved["X"].update(file="victim"),
        lambda saved: saved["X"].update(dtype="object"),
        lambda saved: saved["X"].update(shape=[7, 7]),
        lambda saved: saved["X"].update(strides=[10**12, 1]),
    ],
)
def test_damaged_file_is_refused(tmp_path, damage):
    problem = ProblemSpec(Recipe(4, 2)).build()
    path = counterexamples.save(tmp_path, "mean.values", problem, resolve("reference", Config()))
    saved = json.loads(path.read_text())
    damage(saved)
    path.write_text(json.dumps(saved))
    with pytest.raises(
        pca_conformance.CannotRun, match=r"mean\.values\.json is not a counterexample"
    ):
        counterexamples.load_folder(tmp_path)


def test_interrupted_write_damages_nothing(tmp_path, monkeypatch):
    def half(path, data):
        with path.open("wb") as file:
            file.write(data[:2])
        raise KeyboardInterrupt

    (path := tmp_path / "kept.json").write_text("before")
    monkeypatch.setattr(Path, "write_bytes", half)
    with pytest.raises(KeyboardInterrupt):
        write_whole(path, "after")
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [
        ("kept.json", "before")
    ]
