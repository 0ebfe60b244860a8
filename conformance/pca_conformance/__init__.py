"""Judge any implementation of principal component analysis against the mathematics."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from pca_conformance.core.errors import CannotRun

if TYPE_CHECKING:
    from pca_conformance.comparing import compare
    from pca_conformance.gate.checking import check
    from pca_conformance.gate.report import Report

__version__ = "0.1.0"
__all__ = ["CannotRun", "Report", "check", "compare"]
_HOMES = {"check": "gate.checking", "compare": "comparing", "Report": "gate.report"}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `--help` does not wait for NumPy."""
    if name not in _HOMES:
        raise AttributeError(name)
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
