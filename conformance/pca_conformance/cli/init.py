import os
import re
from argparse import Namespace
from dataclasses import replace
from pathlib import Path
from typing import Any

from pca_conformance.cli import shared
from pca_conformance.core.errors import CannotRun
from pca_conformance.core.locales import decoded
from pca_conformance.core.text import command_line, counted, shown_path
from pca_conformance.gate.adoption import Adoption, adopt
from pca_conformance.render.terminal import finding_block, wrapped
from pca_conformance.targets.baseline import save_baseline
from pca_conformance.targets.config import Config, load_config
from pca_conformance.targets.config_writing import add_to_target, configuration_path
from pca_conformance.targets.libraries import built_in_targets
from pca_conformance.targets.resolving import resolve, table_for

# The gate can try these on any Python target, so listing them would tell nothing.
_OF_ANY_TARGET = {"all", "edited", "interleaved", "other_container", "random_state"}
_BASELINES = "pca-baselines"


def run(options: Namespace) -> int:
    shared.keep_hypothesis_files_out()
    path = configuration_path(options.config)
    config = load_config(path if path.exists() else None)
    own_table = table_for(options.target, config)
    name = decoded(options.name or own_table or _spelled_from(path.parent, options.target))
    if name != own_table and name in config.raw_targets:
        raise CannotRun(f"{path} already has a target '{name}'.")
    given, existing = shared.target_options(options), config.raw_targets.get(name, {})
    if existing and given:
        raise CannotRun(f"{path} already has '{name}'. Edit it there, or choose a --name.")
    if "baseline" in existing and not options.known:
        print(f"{shown_path(path)} already has '{name}', with its baseline.")
        print(f"To record a change: pca-conformance accept {command_line([options.target])}")
        return 0
    target = resolve(options.target, config, **given)
    # As it will run from now on: in the configuration's folder.
    adoption = adopt(replace(target, folder=path.parent), options.timeout, options.known)
    table: dict[str, Any] = {}
    if not existing:
        is_name = own_table or options.target in built_in_targets()
        location = own_table or options.target
        location = location if is_name else _relative(target.settings.target, path.parent)
        if location != name:
            table["extends" if is_name else "target"] = location
    if "python" in given:
        given["python"] = _relative(target.settings.python, path.parent)
    baseline = existing.get("baseline") or new_baseline_path(name, config, path.parent)
    table |= given | adoption.table
    add_to_target(path, name, table | {"baseline": baseline, "known": adoption.known})
    save_baseline(path.parent / baseline, adoption.baseline)
    describe(adoption)
    if adoption.findings and not options.known:
        print("These fail until they are mended, or recorded with `pca-conformance accept`.")
    print(f"Wrote {shown_path(path)} and {shown_path(path.parent / baseline)}. Commit both.")
    print(f"Next: pca-conformance check {command_line([options.name or options.target])}")
    return 0


def describe(adoption: Adoption) -> None:
    for finding in adoption.findings:
        print(*finding_block(finding, adoption.problems), "", sep="\n")
    baseline = adoption.baseline
    conventions = ", ".join(
        f"{key} {value}" for key, value in adoption.table["conventions"].items()
    )
    lines = [
        f"New conventions: {conventions or 'none'}",
        f"Outputs: {', '.join(baseline.outputs)}",
        f"Features: {', '.join(each for each in baseline.features if each not in _OF_ANY_TARGET)}",
        f"Grade: {baseline.grade or 'not known'}",
    ]
    if adoption.known:
        entries = counted(len(adoption.known), "known deviation")
        lines.append(f"Recorded {entries}. Put each reason in your own words.")
    print(*wrapped(lines, ""), sep="\n")


def new_baseline_path(name: str, config: Config, folder: Path) -> str:
    stem = re.sub(r"[^\w.-]+", "-", name, flags=re.ASCII).strip("-.") or "target"
    taken = {table.get("baseline") for table in config.raw_targets.values()}
    paths = (f"{_BASELINES}/{stem}{f'-{turn}' * (turn > 1)}.json" for turn in range(1, 1000))
    return next(path for path in paths if path not in taken and not (folder / path).exists())


def _spelled_from(folder: Path, target: str) -> str:
    """A table that is named after a file gives the path from the configuration's folder."""
    is_file = target.endswith(".m") or target.rpartition(":")[0].endswith(".py")
    return _relative(os.path.abspath(os.path.expanduser(target)), folder) if is_file else target


def _relative(location: str, folder: Path) -> str:
    """What lies in the project is named from there, so that the file can be committed."""
    inside = os.path.isabs(location) and Path(location).is_relative_to(folder)
    return decoded(Path(location).relative_to(folder).as_posix() if inside else location)
