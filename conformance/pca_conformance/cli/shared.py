"""What several commands do with their options."""

import os
from argparse import Namespace
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

from pca_conformance.core.comparison import Compared
from pca_conformance.core.errors import CannotRun
from pca_conformance.core.files import write_whole
from pca_conformance.core.report import Results
from pca_conformance.targets.trust import cache_folder

Writer = Callable[[Any], None]
_NEVER_REPORTS = {".py", ".m", ".r", ".js", ".toml", ".csv", ".npy", ".npz", ".mat", ".xlsx"}


def keep_hypothesis_files_out() -> None:
    os.environ.setdefault("HYPOTHESIS_STORAGE_DIRECTORY", str(cache_folder() / "hypothesis"))


def target_options(options: Namespace) -> dict[str, Any]:
    """Those that were given."""
    both = {"params": dict(options.param), "python": options.python}
    return {key: value for key, value in both.items() if value}


def dataset(source: str, options: Namespace) -> Any:
    from pca_conformance.data import read_matrix

    return read_matrix(
        source,
        options.columns,
        options.header,
        options.decimal,
        options.transpose,
        options.drop_missing,
    )


def report_writer(options: Namespace, inputs: list[str], *formats: str) -> Writer:
    """Settled before the run, so that a missing library or a bad path costs no time or data."""
    paths = {name: path for name in ("json", *formats) if (path := getattr(options, name))}
    taken = {Path(each).resolve() for name in inputs for each in (name, name.rpartition(":")[0])}
    for name, path in paths.items():
        if path.is_dir() or path.resolve() in taken or path.suffix.lower() in _NEVER_REPORTS:
            raise CannotRun(f"--{name} {path} is a folder, an input or another report.")
        taken.add(path.resolve())
    modules = {
        name: import_module(f"pca_conformance.render.{name}") for name in paths.keys() - {"json"}
    }

    def write(result: Any) -> None:
        for name, path in paths.items():
            if name == "json":
                content = result.to_json()
            elif isinstance(result, Compared):
                content = modules[name].render_comparison(result)
            elif isinstance(result, Results):
                content = modules[name].render([result], {})
            else:
                content = modules[name].render(result.reports, result.errors)
            write_whole(path, content, append=_is_job_summary(path))

    return write


def _is_job_summary(path: Path) -> bool:
    """GitHub's, to which earlier commands of the step may have written."""
    summary = os.environ.get("GITHUB_STEP_SUMMARY")
    return bool(summary) and path.resolve() == Path(summary or "").resolve()
