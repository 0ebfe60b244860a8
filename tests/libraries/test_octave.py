"""Real GNU Octave: the article's figures, and a user's own .m functions."""

import contextlib
import os
import shutil
import signal
import subprocess
import tempfile
import time
import uuid
from pathlib import Path

import psutil
import pytest

from libraries.observing import assert_as_printed, outputs_of
from pca_cases.stored import load_case
from pca_conformance import check, compare
from pca_conformance.cli import main
from running import COMMAND, checked, cli, environment

pytestmark = pytest.mark.library(name="octave")

MATLAB_STYLE = """
function [coeff, score, latent] = mine(X)
  {first}
  centred = X - mean(X, 1);
  [~, S, coeff] = svd(centred, 'econ');
  score = centred * coeff;
  latent = diag(S) .^ 2 / {divisor};
end
"""
STRUCT = """
function result = mine(X)
  result.mu = mean(X, 1);
  [~, S, result.coeff] = svd(X - result.mu, 'econ');
  result.latent = diag(S) .^ 2 / (size(X, 1) - 1);
  result.method = 'svd';
end
"""


def matlab_style(first="", divisor="(size(X, 1) - 1)"):
    return MATLAB_STYLE.format(first=first, divisor=divisor)


@pytest.fixture
def check_source(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)

    def run(source, **options):
        (tmp_path / "mine.m").write_text(source)
        return check("mine.m", profile="quick", counterexamples=False, shrink=False, **options)

    return run


def test_the_articles_matlab_figures():
    W = load_case("article.worked").X
    outputs = outputs_of("octave-cov", W)
    components, scores = outputs["components"][:, ::-1], outputs["scores"][:, ::-1]
    assert_as_printed(outputs["variances"][::-1], "article.divisor", "matlab_variances", 6)
    for values, case, table in [
        (components, "article.worked", "matlab_components"),
        (scores, "article.centring", "matlab_scores"),
        (W @ components, "article.centring", "matlab_uncentred_scores"),
    ]:
        assert_as_printed(values, case, table, 4, up_to_column_signs=True)


def test_sklearn_and_octave_differ_by_convention_only():
    comparison = compare("sklearn", "octave")
    assert comparison.ok, comparison
    differs = {each.kind: each.differs for each in comparison.differences}
    assert differs["orientation"]
    assert differs["ratios"]
    assert not differs["divisor"]
    assert not differs["centring"]


def test_folder_with_a_colon(tmp_path):
    (folder := tmp_path / "run 12:30").mkdir()
    (folder / "mine.m").write_text(matlab_style())
    assert compare("reference", folder / "mine.m").ok


def test_a_right_function_needs_no_configuration(check_source):
    report = check_source(matlab_style(first="disp(size(X))"))
    assert report.verdict == "conforming", report
    assert report.outputs == ["components", "scores", "variances"]


def test_a_wrong_function_fails(check_source):
    report = check_source(matlab_style(divisor="size(X, 1)"), conventions={"divisor": "n-1"})
    assert not report.ok
    assert report.findings[0].cause == "divisor-n"


BY_SHARE = """
function coeff = mine(X, keep)
  [~, S, V] = svd(X - mean(X, 1), 'econ');
  squares = diag(S) .^ 2;
  coeff = V(:, 1:1 + sum({whole} * cumsum(squares) < keep * sum(squares)));
end
"""


@pytest.mark.parametrize("whole", [1, 100])
def test_a_share_of_the_variance_is_passed_and_judged(whole, check_source):
    report = check_source(BY_SHARE.format(whole=whole))
    assert report.verdict == "conforming", report
    assert report["choice.fraction"].status == "passed"
    wrong = check_source(BY_SHARE.format(whole=whole).replace(".^ 2", ""))
    assert wrong.findings[0].cause == "fraction-of-deviations"


def test_a_struct_is_read_by_its_fields(check_source):
    report = check_source(STRUCT)
    assert report.verdict == "conforming", report
    assert report.outputs == ["components", "mean", "variances"]


def processes_marked(mark):
    """Those that inherited the mark, wherever in the process tree they have ended up."""
    found = []
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            if process.pid != os.getpid() and process.environ().get("PCA_TEST_MARK") == mark:
                found.append(process)
    return found


@pytest.mark.parametrize("misdeed", ["exit(0);", "while true, pause(1); end"], ids=["exit", "hang"])
def test_losing_octave_in_mid_batch(misdeed, check_source, monkeypatch, tmp_path, tmp_path_factory):
    mark, scratch = uuid.uuid4().hex, tmp_path_factory.mktemp("scratch")
    monkeypatch.setenv("PCA_TEST_MARK", mark)
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    n, p = load_case("article.seventh-row").X.shape
    trigger = f"if isequal(size(X), [{n} {p}]) && isequal(X(end, :), [4 -3 5]), {misdeed} end"
    report = check_source(matlab_style(first=trigger), timeout=3)
    (finding,) = report.findings
    assert (finding.check, finding.example.n, finding.example.p) == ("run.completes", n, p)
    assert report["variance.values"].decided > 100
    assert not psutil.wait_procs(processes_marked(mark), 5)[1]
    assert [file.name for file in (*tmp_path.iterdir(), *scratch.iterdir())] == ["mine.m"]


def test_without_octave_the_command_says_how_to_install_it(monkeypatch, tmp_path, capsys):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("OCTAVE_EXECUTABLE", raising=False)
    assert main(["check", "octave"]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert "apt-get install octave octave-statistics" in line


@pytest.mark.parametrize("way", ["octave-cli", "OCTAVE", "OCTAVE_EXECUTABLE", "relative"])
def test_octave_is_found_as_oct2py_finds_it(way, monkeypatch, tmp_path):
    program = shutil.which("octave-cli")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("OCTAVE_EXECUTABLE", raising=False)
    if way == "octave-cli":
        (tmp_path / way).symlink_to(program)
    elif way == "relative":
        (tmp_path / "chosen").symlink_to(program)
        monkeypatch.setenv("OCTAVE_EXECUTABLE", "./chosen")
    else:
        monkeypatch.setenv(way, f"{program} --norc")
    assert compare("reference", "octave-cov").ok


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_gate_leaves_nothing_of_octave(ending, tmp_path):
    mark, started = uuid.uuid4().hex, tmp_path / "started"
    (tmp_path / "mine.m").write_text(matlab_style(f"mkdir('{started}'); while true, end"))
    with subprocess.Popen(
        [*COMMAND, "check", "mine.m", "--jobs", "1"], cwd=tmp_path,
        env=environment(tmp_path) | {"PCA_TEST_MARK": mark},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as gate:  # fmt: skip
        while not started.exists() and gate.poll() is None:
            time.sleep(0.1)
        tree = processes_marked(mark)
        files = [Path(file.path) for each in tree for file in each.open_files()]
        gate.send_signal(ending)
    deadline = time.monotonic() + 60
    while processes_marked(mark) and time.monotonic() < deadline:
        time.sleep(0.1)
    assert not processes_marked(mark)
    assert [file.parent.exists() for file in files if file.suffix == ".mat"] == [False]
    assert sorted(file.name for file in tmp_path.iterdir()) == ["mine.m", "started"]
    assert not list(tmp_path.with_name(tmp_path.name + "-tmp").iterdir())


def write_decoys(folder, *names):
    folder.mkdir(exist_ok=True)
    for name in names:
        source = f"function varargout = {name}(varargin)\n  error('decoy {name}');\nend\n"
        (folder / f"{name}.m").write_text(source)


def write_constant(file, value):
    file.parent.mkdir(exist_ok=True)
    file.write_text(f"function value = {file.stem}(varargin)\n  value = {value};\nend\n")


@pytest.mark.parametrize("name", ["pca.m", "my-pca.m"])
def test_the_named_file_runs_with_its_own_helpers(name, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    write_decoys(tmp_path, "pca", "center", "hidden", "mean")
    write_decoys(tmp_path / "new", "cumsum", "str2func", "save", "pca_conformance_batch")
    write_constant(tmp_path / "shared.m", 2)
    write_constant(tmp_path / "new/center.m", 3)
    write_constant(tmp_path / "new/num2str.m", 5)
    write_constant(tmp_path / "new/private/hidden.m", 7)
    (tmp_path / "new" / name).write_text(
        "function result = pca(X)\n  pkg load statistics\n"
        "  result.latent = [shared(), center(X), num2str(1), hidden(), own(), mean([12 14])];\n"
        "end\nfunction value = own()\n  value = 11;\nend\n"
    )
    outputs = outputs_of(
        f"new/{name}", load_case("article.worked").X, names={"variances": "latent"}
    )
    assert outputs["variances"].ravel().tolist() == [2, 3, 5, 7, 11, 13]


@pytest.mark.parametrize("name", ["octave", "octave-cov"])
def test_the_working_folder_does_not_change_a_built_in_name(name, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    write_decoys(
        tmp_path, "pca", "eig_cov", "cov", "mean", "svd", "version", "pca_conformance_batch"
    )
    assert compare("reference", name).ok


@pytest.mark.parametrize(
    ("signature", "first", "last", "takes_count"),
    [
        ("[coeff, score, latent] = mine(X, k, varargin)", "", "", True),
        ("[coeff, score, latent] = mine(X, varargin)", "k = min(size(X));", "", False),
        ("[coeff, score, latent] = mine(varargin)", "[X, k] = varargin{:};", "", True),
        ("varargout = mine(X, k)", "", "varargout = {coeff, score, latent};", True),
        (
            "[coeff, varargout] = mine(X, varargin)",
            "k = varargin{1};",
            "rest = {score, latent}; varargout = rest(1:nargout - 1);",
            True,
        ),
    ],
)
def test_variable_arguments(signature, first, last, takes_count, tmp_path):
    (tmp_path / "mine.m").write_text(
        f"function {signature}\n  {first}\n  centred = X - mean(X, 1);\n"
        "  [~, S, V] = svd(centred, 'econ');\n  coeff = V(:, 1:k);\n  score = centred * coeff;\n"
        f"  latent = diag(S) .^ 2 / (size(X, 1) - 1);\n  {last}\nend\n"
    )
    _, report = checked(tmp_path, "mine.m")
    assert report["verdict"] == "conforming"
    assert report["outputs"] == ["components", "scores", "variances"]
    assert ("count" in report["features"]) == takes_count


def test_names_beyond_ascii_in_the_c_locale(monkeypatch, tmp_path):
    (folder := tmp_path / "données").mkdir()
    (folder / "größe.m").write_text(matlab_style())
    for name, value in {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}.items():
        monkeypatch.setenv(name, value)
    done = cli(folder, "check", "größe.m", "--profile", "quick")
    assert done.returncode == 0, done.stdout + done.stderr


WITH_A_MAPPING = """
function [Y, mapping] = mine(X, k)
  mapping.mean = mean(X, 1);
  [~, S, V] = svd(X - mapping.mean, 'econ');
  mapping.M = V(:, 1:k);
  mapping.lambda = {factor} * diag(S)(1:k) .^ 2 / (rows(X) - 1);
  Y = (X - mapping.mean) * mapping.M;
end
"""
GIVEN_MEAN_AND_SIZE = """
function V = mine(numSamples, A, k, mA)
  [~, ~, V] = svd(A - repmat(mA, numSamples, 1), 'econ');
  V = V(:, 1:k);
end
"""
DRAWING = "h = figure; hold on; plot(X(:, 1)); set(gca, 'FontSize', 9); title('x'); pause;"


def test_a_struct_is_read_in_any_place(check_source):
    report = check_source(WITH_A_MAPPING.format(factor=1))
    assert report.verdict == "conforming", str(report)
    assert "2.M is the components" in report.reading
    assert {"components", "variances", "mean", "scores"} <= set(report.outputs)
    names = {"components": "2.M", "variances": "2.lambda"}
    wrong = check_source(WITH_A_MAPPING.format(factor=2), names=names, returns=["scores"])
    assert wrong.findings[0].example.call.endswith("out2.lambda")


def test_arguments_named_for_the_mean_and_a_size_get_those(check_source):
    report = check_source(GIVEN_MEAN_AND_SIZE)
    assert report.verdict == "conforming", str(report)
    assert (
        "samples is argument 1; the count is argument 3; the mean is argument 4" in report.reading
    )


def test_a_function_may_draw_and_pause(check_source):
    report = check_source(matlab_style(first=DRAWING), timeout=20)
    assert report.verdict == "conforming", str(report)


def test_an_imaginary_root_is_not_blamed_on_eig(check_source):
    source = matlab_style().replace(
        "  latent =", "  if (rows(X) < columns(X)) coeff(:, end) *= 1i; end\n  latent ="
    )
    (finding,) = (each for each in check_source(source).findings if each.check == "output.dtype")
    assert finding.cause == "imaginary-root"


def test_a_switch_named_for_the_mean_is_not_given_the_mean(check_source):
    source = """
function V = mine(X, k, demean)
  if (nargin > 2 && demean) X = X - mean(X, 1); end
  [~, ~, V] = svd(X, 'econ');
  V = V(:, 1:k);
end
"""
    assert check_source(source).findings[0].cause == "no-centring"


@pytest.mark.parametrize(
    ("first", "cause"),
    [
        ("if (columns(X) == 3) error('not three'); end", "refused"),
        ("X = X - zeros(length(X), columns(X));", "tall-only"),
    ],
)
def test_an_error_names_its_line_and_a_refusal_is_told_from_a_slip(check_source, first, cause):
    (finding,) = check_source(matlab_style(first=first)).findings
    assert finding.cause == cause
    assert finding.example.subject.endswith("(mine.m, line 3)")


def test_a_package_that_the_function_needs_is_loaded(check_source):
    report = check_source(matlab_style(first="normcdf(0);", divisor="columns(X)"))
    assert report.findings[0].cause == "divisor-p"
    assert report.findings[0].example.call.startswith("pkg load statistics\n")


def test_a_diagonal_of_zeros_is_still_the_variances(check_source):
    source = """
function [V, D] = mine(X, k)
  [V, D] = eig(cov(X));
  V = V(:, 1:k);
  D = max(D(:, 1:k), 0);
end
"""
    assert [each.cause for each in check_source(source).findings] == ["ascending"]


def test_an_argument_for_test_samples_is_not_taken_for_the_count(check_source):
    source = """
function [V, unseen] = mine(train, test, k)
  [~, ~, V] = svd(train - mean(train, 1), 'econ');
  V = V(:, 1:k);
  unseen = (test - mean(train, 1)) * V;
end
"""
    report = check_source(source)
    assert (report.verdict, "the count is argument 3" in report.reading) == ("conforming", True)
