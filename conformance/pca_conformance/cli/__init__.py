"""The command line. Each command is a module with `run(options)`, imported only when it runs."""

import gc
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module

from pca_conformance.cli.parser import parser
from pca_conformance.core.errors import CannotRun
from pca_conformance.core.text import printable

_EXTRAS = {"scipy": "data", "pyarrow": "data", "jinja2": "html", "matplotlib": "html"}


def main(arguments: Sequence[str] | None = None) -> int:
    options = parser().parse_args(arguments)
    # Unwinding on these, as on Ctrl-C, ends the workers and removes their files.
    for name in {"SIGTERM", "SIGHUP"} & vars(signal).keys():
        if signal.getsignal(getattr(signal, name)) != signal.SIG_IGN:
            signal.signal(getattr(signal, name), lambda number, _: sys.exit(128 + number))
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    lines: list[str] = []
    try:
        status: int = import_module(f"pca_conformance.cli.{options.command}").run(options)
        sys.stdout.flush()
        gc.freeze()  # Or the interpreter would search every object for cycles as it exits.
        return status
    except CannotRun as error:
        message, lines = error.message, error.lines
    except ModuleNotFoundError as error:
        library = (error.name or "").partition(".")[0]
        extra = (
            f", or this package with the extra [{_EXTRAS[library]}]" if library in _EXTRAS else ""
        )
        message = (
            f"This needs {library}. Install it{extra}: pip install {library}"
            if library
            else str(error)
        )
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        return 141
    except (OSError, MemoryError) as error:
        message = f"{type(error).__name__}: {error}"
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        # Status 1 would say that a check failed.
        sys.excepthook(type(error), error, error.__traceback__)
        message = "This is a fault in pca-conformance itself."
    print(f"pca-conformance: {printable(message, 1000)}", file=sys.stderr)
    for line in lines:
        print(f"    {printable(line)}", file=sys.stderr)
    return 2
