"""Exit statuses, messages and report files."""

import json

import jsonschema
import numpy as np
import pytest
from junitparser import Failure, JUnitXml
from markdown_it import MarkdownIt

from pca_conformance.checks import CHECKS
from running import FUNCTION, ROOT, checked, cli, statuses

HOSTILE = (
    "<script>alert(1)</script> ]]> \\x1b[31m \\x00 \\ud800 | `x` [a](http://a) \\n# h \\n::error::x"
)


def schema(name):
    return json.loads((ROOT / "docs" / "schemas" / f"{name}.json").read_text())


def test_passing_run_leaves_only_its_report(tmp_path):
    done, report = checked(tmp_path, "reference", profile="standard")
    assert done.returncode == 0
    assert "CONFORMING" in done.stdout
    assert report["problems"] >= 1000
    assert {"numpy", "blas"} <= report["target_versions"].keys()
    jsonschema.validate(report, schema("report"))
    assert [path.name for path in tmp_path.iterdir()] == ["report.json"]


def test_same_seed_same_results_and_another_seed_others(tmp_path):
    first, again, other = (
        checked(tmp_path, "reference-eig", "--seed", seed, profile="standard")[1]["points"]
        for seed in (1, 1, 2)
    )
    assert first == again != other


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["check", "no_such:Thing"], "No module named 'no_such'"),
        (["check", "refrence"], "Did you mean 'reference'?"),
        (["check", "pca_reference:Nope"], "no attribute 'Nope'"),
        (["check", "math:pi"], "not a class or function"),
        (["check", "absent.py:PCA"], "there is no file"),
        (["check", "absent.m"], "there is no file"),
        (["check", "mine.py"], "mine.py:MyPCA"),
        (["check", "reference", "--param", "colour=red"], "colour"),
        (["check", "reference", "--param", "whiten=True"], "varies whiten itself"),
        (["check", "reference", "--python", "no-such-python"], "no Python at"),
        (["check", "reference", "--seed", "-1"], "seed"),
        (["check", "reference", "--shard", "3/2"], "shard"),
        (["check", "reference", "--data", "absent.csv"], "absent.csv"),
        (["check", "reference", "--json", "."], "folder"),
        (["check", "reference", "--data", "a.csv", "--json", "a.csv"], "an input"),
        (["check", "reference", "--json", "pyproject.toml"], "an input"),
        (["check", "reference", "--param", "ddof=1j"], "JSON"),
        (["explain", "variance.value"], "Did you mean 'variance.values'?"),
        (["replay", "absent.json"], "absent.json"),
    ],
)
def test_cannot_run_is_one_clear_line(tmp_path, arguments, words):
    done = cli(tmp_path, *arguments)
    assert done.returncode == 2
    (line,) = done.stderr.splitlines()
    assert words in line


def test_hostile_message_stays_text_in_every_report(tmp_path):
    (tmp_path / "mine.py").write_text(
        f"{FUNCTION}\ndef pca(X):\n"
        f"    if X.shape[1] == 1:\n        raise ValueError('{HOSTILE}')\n    return right(X)\n"
    )
    files = ["--junit", "j.xml", "--markdown", "m.md", "--html", "h.html"]
    done, report = checked(tmp_path, "mine.py:pca", *files)
    assert done.returncode == 1
    jsonschema.validate(report, schema("report"))
    assert "<script>alert(1)</script>" in done.stdout
    assert all(line.isprintable() and not line.startswith("::") for line in done.stdout.split("\n"))
    (suite,) = JUnitXml.fromfile(str(tmp_path / "j.xml"))
    failed = {
        case.name: case.result[0] for case in suite if isinstance([*case.result, 0][0], Failure)
    }
    assert (suite.tests, suite.failures) == (len(CHECKS), len(failed))
    assert "<script>alert(1)</script> ]]>" in failed["run.completes"].text
    page = MarkdownIt("commonmark").enable("table").render((tmp_path / "m.md").read_text())
    assert "<table>" in page
    for text in (page, (tmp_path / "h.html").read_text()):
        assert "&lt;script&gt;alert(1)" in text
        assert "<script>alert" not in text
        assert 'href="http://a"' not in text


def test_own_data_joins_the_gate(tmp_path):
    X = np.random.default_rng(0).normal(size=(37, 23))
    np.savetxt(tmp_path / "mine.csv", X, delimiter=",")
    (tmp_path / "mine.py").write_text(
        f"{FUNCTION}\ndef pca(X):\n    return right(X[:-1] if X.shape == (37, 23) else X)\n"
    )
    assert checked(tmp_path, "mine.py:pca")[0].returncode == 0
    done, report = checked(tmp_path, "mine.py:pca", "--data", "mine.csv")
    assert statuses(report)["variance.values"] == "failed"
    assert "mine.csv" in done.stdout
    assert "37" in report["notes"][0]


def test_shards_and_processes_add_up_to_one_run(tmp_path):
    def counts(*options):
        folder = tmp_path / "".join(options).replace("/", "of")
        folder.mkdir()
        report = checked(folder, "zoo.faults_centring:CovarianceBeforeCentring", *options)[1]
        causes = {finding["cause"] for finding in report["findings"]}
        return np.array([[c["decided"], c["failed"]] for c in report["checks"]]), causes

    whole, causes = counts("--jobs", "1")
    parallel, same_causes = counts("--jobs", "2")
    assert (parallel == whole).all()
    assert same_causes == causes == {"covariance-before-centring"}
    assert (counts("--shard", "1/2")[0] + counts("--shard", "2/2")[0] == whole).all()


def test_explain_gives_statement_formula_bound_and_causes(tmp_path):
    text = cli(tmp_path, "explain", "whiten.identity").stdout
    for part in ("identity as covariance", "dc / sqrt(l_i l_j)", "dl = s1 dx", "Usual causes"):
        assert part in text


def test_cases_are_listed_and_exported(tmp_path):
    assert "article.worked" in cli(tmp_path, "cases", "list").stdout
    assert cli(tmp_path, "cases", "export", "out").returncode == 0
    assert {path.suffix for path in (tmp_path / "out").rglob("*.*")} >= {".json", ".csv", ".mat"}


def test_shards_have_their_own_junit_names_and_share_a_job_summary(tmp_path, monkeypatch):
    (summary := tmp_path / "summary").write_text("Earlier.")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(summary))
    names = set()
    for shard in ("1/2", "2/2"):
        checked(tmp_path, "reference", "--shard", shard, "--junit", "j.xml", "--markdown", summary)
        (suite,) = JUnitXml.fromfile(str(tmp_path / "j.xml"))
        names |= {(case.classname, case.name) for case in suite}
    assert len(names) == 2 * len(CHECKS)
    assert summary.read_text().startswith("Earlier.\n## ")
    assert summary.read_text().count("## PCA conformance") == 2


def test_target_that_is_not_ascii_in_the_c_locale(tmp_path, monkeypatch):
    for name, value in {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}.items():
        monkeypatch.setenv(name, value)
    (tmp_path / "größe.py").write_text(FUNCTION.replace("(len(X) - 1)", "(len(X) - 0.9)"))
    done, report = checked(tmp_path, "größe.py:right", "--junit", "j.xml", "--markdown", "m.md")
    assert (done.returncode, done.stderr) == (1, "")
    assert cli(tmp_path, "replay", report["findings"][0]["counterexample"]).returncode == 1
    assert cli(tmp_path, "init", "größe.py:right", "--name", "größe").returncode == 0
    assert checked(tmp_path, "größe")[1]["target"] == "größe"
