from argparse import Namespace
from typing import Any

from pca_conformance.cli import shared
from pca_conformance.cli.init import describe, new_baseline_path
from pca_conformance.core.errors import CannotRun, suggestion
from pca_conformance.core.text import counted, shown_path
from pca_conformance.gate.adoption import Entry, adopt
from pca_conformance.targets.baseline import save_baseline
from pca_conformance.targets.config import load_config
from pca_conformance.targets.config_writing import set_in_target
from pca_conformance.targets.resolving import resolve, table_for


def run(options: Namespace) -> int:
    shared.keep_hypothesis_files_out()
    config = load_config(options.config)
    if not config.path or not (name := table_for(options.target, config)):
        known = suggestion(options.target, config.raw_targets) if config.raw_targets else ""
        raise CannotRun(f"'{options.target}' is not configured; `init` does that. {known}")
    table, entries = config.raw_targets[name], config.settings.targets[name].known
    target = resolve(options.target, config, **shared.target_options(options))
    adoption = adopt(target, options.timeout, excuse_failures=True)
    kept = [
        raw
        for raw, entry in zip(table.get("known", []), entries, strict=True)
        if entry in adoption.seen
    ]
    offered = {*adoption.baseline.outputs, *adoption.baseline.features}
    changes: dict[str, Any] = {
        **adoption.table,
        "conventions": table.get("conventions", {}) | adoption.table["conventions"],
        "limits": [*table.get("limits", []), *adoption.table.get("limits", [])],
        "expects": [each for each in table.get("expects", []) if each in offered],
        "without": [*table.get("without", []), *adoption.lost],
        "baseline": table.get("baseline") or new_baseline_path(name, config, config.folder),
        "known": _joined(kept, adoption.known),
    }
    set_in_target(config.path, name, changes)
    save_baseline(config.folder / changes["baseline"], adoption.baseline)
    describe(adoption)
    if pruned := len(entries) - len(kept):
        print(f"Removed {counted(pruned, 'known deviation')} that no longer showed.")
    baseline = shown_path(config.folder / changes["baseline"])
    print(f"Review the changes to {shown_path(config.path)}, and commit it with {baseline}.")
    return 0


def _joined(kept: list[Entry], new: list[Entry]) -> list[Entry]:
    """A fault that has grown keeps its one entry, with the reason that its owner gave."""
    entries = [dict(each) for each in kept]
    for entry in new:
        same = (
            old
            for old in entries
            if old["when"] == entry["when"] and set(old.get("checks", ())) & set(entry["checks"])
        )
        if not (old := next(same, None)):
            entries.append(entry)
            continue
        for key in entry.keys() & {"checks", "raises"}:
            old[key] = list(dict.fromkeys([*old.get(key, ()), *entry[key]]))
        if "error" in entry:
            old["error"] = max(old.get("error", 0), entry["error"])
    return entries
