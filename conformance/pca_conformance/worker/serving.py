"""The target's side of the protocol: JSON lines in, JSON lines out."""

import json
import os
import platform
import sys
from typing import IO, Any, Dict, List

from .arrays import decode, encode
from .octave_driver import OctaveDriver
from .python_driver import PythonDriver
from .recording import describe

PROTOCOL = 1


def blas_versions() -> Dict[str, str]:
    try:
        from threadpoolctl import threadpool_info
    except ImportError:  # Another environment need hold only NumPy.
        return {}
    pools = [pool for pool in threadpool_info() if pool["user_api"] == "blas"]
    return {"blas": ", ".join(sorted({"{internal_api} {version}".format(**p) for p in pools}))}


def serve(spec: Dict[str, Any]) -> None:
    # The protocol moves to private descriptors, out of reach of whatever the target prints.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.path.insert(0, os.getcwd())
    os.environ.setdefault("MPLBACKEND", "Agg")  # A window would wait to be closed.
    hello = json.loads(requests.readline().decode())
    arguments = (spec["target"], hello["params"], spec["names"], spec["tables"])
    try:
        driver: Any = (
            OctaveDriver(*arguments, spec["packages"])
            if spec["target"].endswith(".m")
            else PythonDriver(*arguments, spec["convert"])
        )
    except (Exception, SystemExit) as error:
        _send(replies, {"protocol": PROTOCOL, "error": describe(error)})
        return
    versions = driver.versions
    if isinstance(driver, PythonDriver):
        versions = dict(versions, python=platform.python_version(), **blas_versions())
    greeting = {"features": driver.features, "versions": versions, "source": driver.source}
    greeting.update(callings=driver.callings, converters=driver.converters)
    _send(replies, dict(greeting, protocol=PROTOCOL))
    batch: List[Dict[str, Any]] = []
    for line in requests:
        request = json.loads(line.decode())
        batch.append(dict(request, X=decode(request["X"]), held_out=decode(request["held_out"])))
        if request["more"] and "batches" in driver.features:
            continue
        for request, reply in zip(batch, driver.run(batch)):
            outputs = reply.get("outputs", {})
            outputs = {name: encode(outputs[name], hello["folder"]) for name in outputs}
            _send(replies, dict(reply, id=request["id"], outputs=outputs))
        batch = []


def _send(replies: IO[bytes], message: Dict[str, Any]) -> None:
    replies.write(json.dumps(message).encode() + b"\n")
    replies.flush()
