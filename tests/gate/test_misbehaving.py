"""Targets that hang, die, shout or say nothing."""

import json
import resource
import signal
import subprocess
import sys
import time

import jsonschema
import numpy as np
import psutil
import pytest

import pca_conformance
from pca_reference import PCA
from running import COMMAND, FUNCTION, ROOT, checked, cli, environment, statuses


def write_target(folder, misbehaviour, when="X.shape[1] == 1"):
    """It also divides by n, a finding that must survive."""
    (folder / "mine.py").write_text(
        f"import ctypes, os, signal, sys, time\n{FUNCTION}\n"
        "def pca(X):\n    result = right(X)\n"
        f"    if {when}:\n        {misbehaviour}\n"
        "    return result | {'variances': result['variances'] * (len(X) - 1) / len(X)}\n"
    )


def configure(folder):
    """Otherwise the divisor is taken for a convention, and the outputs have to be found."""
    table = '[targets.mine]\ntarget = "mine.py:pca"\nconventions = { divisor = "n-1" }\n'
    (folder / "pca-conformance.toml").write_text(table)


@pytest.mark.parametrize(
    ("misbehaviour", "check", "words"),
    [
        ("time.sleep(600)", "run.completes", "no answer in 3 s"),
        ("while True: print('x' * 10000)", "run.completes", "no answer in 3 s"),
        ("ctypes.string_at(0)", "run.completes", "signal 11"),
        ("os.kill(os.getpid(), signal.SIGKILL)", "run.completes", "signal 9"),
        ("os._exit(0)", "run.completes", "exited with status 0"),
        ("sys.exit(0)", "run.completes", "SystemExit: 0"),
        ("input()", "run.completes", "EOFError"),
        ("result['mean'] = np.zeros((2, 3))", "output.shapes", "mean has shape (2, 3)"),
        ("result['mean'] = 'text'", "run.completes", "could not convert"),
        ("result['mean'] = result['mean'] * np.nan", "mean.values", "nan"),
        ("return None", "output.present", "missing"),
    ],
)
def test_finding_names_the_input_and_others_are_kept(tmp_path, misbehaviour, check, words):
    write_target(tmp_path, misbehaviour)
    configure(tmp_path)
    done, report = checked(tmp_path, "mine", "--timeout", 3)
    findings = {finding["check"]: finding for finding in report["findings"]}
    assert done.returncode == 1
    assert findings[check]["example"]["p"] == 1
    assert words in findings[check]["example"]["subject"] + findings[check]["example"]["got"]
    assert findings["variance.values"]["cause"] == "divisor-n"


@pytest.mark.parametrize(
    "misbehaviour",
    [
        "time.sleep(600)",
        "os._exit(0)",
        "raise ValueError('no')",
        "raise NotImplementedError",
        "return {}",
        "return {name: value * np.nan for name, value in result.items()}",
    ],
)
def test_target_that_never_answers_fails(tmp_path, misbehaviour):
    write_target(tmp_path, misbehaviour, when="True")
    configure(tmp_path)
    done, report = checked(tmp_path, "mine", "--timeout", 0.5)
    assert done.returncode == 1
    assert report["findings"][0]["example"]["code"]


def test_printing_is_no_fault(tmp_path):
    (tmp_path / "mine.py").write_text(
        f"import ctypes, os\nprint('{{\"protocol\": 9}}')\n{FUNCTION}\n"
        "def pca(X):\n    print('{\"id\": 0}', 'x' * 200_000, end='')\n"
        "    os.write(2, b'\\xff' * 1000)\n    ctypes.CDLL(None).puts(b'from C')\n"
        "    return right(X)\n"
    )
    done, report = checked(tmp_path, "mine.py:pca")
    assert report["verdict"] == "conforming"
    assert len(done.stdout + done.stderr) < 10_000


def test_exit_on_import_cannot_run(tmp_path):
    (tmp_path / "mine.py").write_text("import os\nos._exit(0)\n")
    done = cli(tmp_path, "check", "mine.py:pca")
    assert done.returncode == 2
    assert "exited with status 0" in done.stderr


@pytest.mark.parametrize("interrupt", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("jobs", [1, 2])
def test_interrupt_leaves_no_process_or_file(tmp_path, interrupt, jobs):
    write_target(tmp_path, "os.system('setsid sleep 600')", when="True")
    settings = environment(tmp_path) | {"PYTHONDONTWRITEBYTECODE": "1"}
    command = [*COMMAND, "check", "mine.py:pca", "--json", "report.json", "--jobs", str(jobs)]
    with subprocess.Popen(
        command, cwd=tmp_path, env=settings, stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as gate:  # fmt: skip
        tree, deadline = [], time.monotonic() + 60
        while sum(each.name() == "sleep" for each in tree) < jobs and time.monotonic() < deadline:
            time.sleep(0.1)
            tree = psutil.Process(gate.pid).children(recursive=True)
        gate.send_signal(interrupt)
        assert (gate.wait(60), gate.stderr.read()) == (128 + interrupt, b"")
    psutil.wait_procs(tree, timeout=2)
    assert not [each for each in tree if each.is_running() and each.status() != "zombie"]
    assert [path.name for path in tmp_path.iterdir()] == ["mine.py"]
    assert not list(tmp_path.with_name(tmp_path.name + "-tmp").iterdir())


ADAPTER = """
import base64, json, sys
import numpy as np

def pack(values):
    data = base64.b64encode(np.ascontiguousarray(values).tobytes()).decode()
    return {"dtype": "float64", "shape": values.shape, "data": data}

sys.stdin.readline()
print("Welcome {to} this library")
print(json.dumps({"protocol": 1}), flush=True)
for line in sys.stdin:
    request = json.loads(line)
    open("requests", "a").write(line)
    X = np.frombuffer(base64.b64decode(request["X"]["data"])).reshape(request["X"]["shape"])
    print("working...", end="")
    try:
        variances = np.linalg.svd(X - X.mean(0), compute_uv=False) ** 2 / (len(X) - 1)
        reply = {"outputs": {"variances": pack(variances)}}
    except ValueError as error:
        reply = {"error": str(error)}
    print(json.dumps({"id": request["id"], **reply}), flush=True)
"""


def write_adapter(folder, source):
    (folder / "adapter.py").write_text(source)
    command = f"[targets.mine]\ncommand = ['{sys.executable}', 'adapter.py']\n"
    (folder / "pca-conformance.toml").write_text(command)


def test_any_command_that_speaks_the_protocol(tmp_path):
    write_adapter(tmp_path, ADAPTER)
    assert cli(tmp_path, "smoke", "mine").returncode == 0
    assert statuses(checked(tmp_path, "mine")[1])["variance.values"] == "passed"
    schema = json.loads((ROOT / "docs/schemas/protocol.json").read_text())
    request = json.loads((tmp_path / "requests").read_text().splitlines()[-1])
    jsonschema.validate(request, schema)
    assert request.keys() == schema["$defs"]["Request"]["properties"].keys()


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('{"protocol": 1}', '{"protocol": 2}', "greeting breaks the protocol"),
        ('{"protocol": 1}', '{"protocol": 1, "features": ["cuont"]}', "Did you mean 'count'?"),
        ('{"variances"', '{"variance"', "Did you mean 'variances'?"),
        ('"outputs"', '"output"', "unknown field `output`"),
        ("pack(variances)", "list(variances)", "Expected `object`, got `array`"),
        ('request["id"], **', "0, **", "has id 0"),
        ("**reply}), flush=True", "**reply})[:-1], flush=True", "one line of JSON"),
        ("(len(X) - 1)", "len(X)", 'divisor = "n"'),
    ],
)
def test_smoke_says_what_is_wrong(tmp_path, old, new, words):
    write_adapter(tmp_path, ADAPTER.replace(old, new))
    done = cli(tmp_path, "smoke", "mine", "--timeout", 1)
    assert done.returncode != 0
    assert words in done.stdout + done.stderr


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.1)
    return condition()


def has_ended(process):
    try:
        return not process.is_running() or process.status() == "zombie"
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("target", ["mine.py:pca", "mine"])
def test_killed_gate_leaves_no_process_or_file(tmp_path, target):
    # A daemon, which is in neither the worker's group nor its tree; then a loop that holds the GIL.
    busy = "os.system('setsid sleep 600 & echo $! > pid; mv pid daemon'); sum(range(10**15))"
    write_target(tmp_path, busy, when="True")
    write_adapter(tmp_path, f"import os; {busy}")
    command = [*COMMAND, "check", target, "--jobs", "1"]
    with subprocess.Popen(command, cwd=tmp_path, env=environment(tmp_path)) as gate:
        assert eventually((tmp_path / "daemon").exists)
        tree = psutil.Process(gate.pid).children(recursive=True)
        tree.append(psutil.Process(int((tmp_path / "daemon").read_text())))
        gate.kill()
    assert eventually(lambda: all(map(has_ended, tree)))
    assert not list(tmp_path.with_name(tmp_path.name + "-tmp").iterdir())


# Never written to, so without a cap this is granted and costs nothing.
GREEDY = f"[np.empty(1 << 27) for _ in range({psutil.virtual_memory().total >> 30})]"


@pytest.mark.parametrize("target", ["mine.py:pca", "mine"])
def test_running_out_of_memory_is_a_finding_on_that_input(tmp_path, target):
    write_target(tmp_path, GREEDY)
    greedy = f"X.shape[1] == 1 and {GREEDY}"
    write_adapter(tmp_path, ADAPTER.replace('print("working...", end="")', greedy))
    # Behind a shell, the adapter is a descendant of the command.
    command = f"[targets.mine]\ncommand = ['sh', '-c', '{sys.executable} adapter.py; exit']\n"
    (tmp_path / "pca-conformance.toml").write_text(command)
    findings = checked(tmp_path, target)[1]["findings"]
    (example,) = [each["example"] for each in findings if each["check"] == "run.completes"]
    assert example["p"] == 1
    assert "Unable to allocate" in example["subject"] + example["got"]


def test_memory_is_capped_in_process_only_while_the_target_runs():
    class Greedy(PCA):
        def fit(self, X):
            if np.shape(X)[1] == 1:
                eval(GREEDY)
            return super().fit(X)

    before = resource.getrlimit(resource.RLIMIT_DATA)
    report = pca_conformance.check(Greedy, profile="quick", counterexamples=False, shrink=False)
    assert "Unable to allocate" in str(report)
    assert resource.getrlimit(resource.RLIMIT_DATA) == before


@pytest.mark.parametrize("utf8_mode", ["0", "1"])
@pytest.mark.parametrize("target", ["größe.py:zerlegung_ä", "mine"])
def test_names_beyond_ascii_in_the_c_locale(tmp_path, target, utf8_mode):
    (folder := tmp_path / "données").mkdir()
    source = f"{FUNCTION}\ndef zerlegung_ä(X, word):\n    assert word == 'é'\n    return right(X)\n"
    (folder / "größe.py").write_bytes(source.encode())
    (folder / "größe").write_text(ADAPTER)
    command = f"[targets.mine]\ncommand = ['{sys.executable}', 'größe']\n"
    (folder / "pca-conformance.toml").write_bytes(command.encode())
    locale = {"LC_ALL": "C", "PYTHONUTF8": utf8_mode, "PYTHONCOERCECLOCALE": "0"}
    done = subprocess.run(
        [*COMMAND, "check", target, "--profile", "quick", "--param", "word=é"],
        cwd=folder, env=environment(folder) | locale, capture_output=True,
    )  # fmt: skip
    assert done.returncode == 0, done.stdout + done.stderr
