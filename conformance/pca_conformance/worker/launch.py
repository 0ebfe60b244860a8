"""Run as a script by any Python: serve the target that the first argument describes."""

import gc
import importlib
import json
import os
import sys
import types

_UTF8 = {"PYTHONUTF8": "1", "LC_ALL": "C.UTF-8"}  # Python 3.6 knows only the second.

if __name__ == "__main__":
    # In the C locale Python cannot open a file whose name came as text.
    if sys.getfilesystemencoding() == "ascii" and not _UTF8.items() <= os.environ.items():
        os.execve(sys.executable, [sys.executable, *sys.argv], dict(os.environ, **_UTF8))
    # The folder becomes a package of its own, so that nothing else of the suite is imported and
    # none of its modules can shadow the target's.
    folder = os.path.dirname(os.path.realpath(__file__))
    sys.path[:] = [entry for entry in sys.path if os.path.realpath(entry) != folder]
    sys.modules["_pca_worker"] = types.ModuleType("_pca_worker")
    sys.modules["_pca_worker"].__path__ = [folder]
    # Importing a large library makes many objects and little garbage.
    gc.set_threshold(50_000, 20, 100)
    spec = json.loads(os.fsencode(sys.argv[1]).decode(errors="surrogateescape"))
    importlib.import_module("_pca_worker.serving").serve(spec)
