"""Write a reading down as the keys `names` and `returns` of a table."""

from pca_conformance.features import OUTPUTS
from pca_conformance.run.assignment import METHOD_CALL, Assignment
from pca_conformance.run.reading import Reading, Table

_METHODS = {"held_scores": "transform", "held_reconstruction": "inverse_transform"}


def table_of(best: Reading) -> Table:
    """The keys of a table under which the target is called and read as it was in the survey."""
    found = best.found
    names = best.table.get("names", {}) | _method_names(best)
    # An argument named X still has to be told, where it is the constructor's.
    names = {key: name for key, name in names.items() if key != name or key == "X"}
    own = _attribute_names(found)
    names |= _promising_nothing(own, found) if best.promises_scikit_learn else own
    positions = {key: output for output, key in found.roles.items()} | found.singles
    arrays = (key for key, value in found.shown.items() if value.size > 1)
    last = max((int(key) for key in arrays if key.isdigit()), default=0)
    calling = {key: value for key, value in best.table.items() if key != "borrowed"}
    return calling | {
        "names": names,
        "returns": [positions.get(str(place), "_") for place in range(1, last + 1)],
    }


def _method_names(reading: Reading) -> dict[str, str]:
    roles, shown = reading.found.roles, reading.found.shown
    calls = {
        method: METHOD_CALL.fullmatch(roles.get(name, "")) for name, method in _METHODS.items()
    }
    names = {method: call[1] for method, call in calls.items() if call}
    # A `transform` that fits, or takes no rows, is not the one that projects new ones.
    is_taken = "transform" in reading.table.get("names", {}).get("fit", "").split(", ") or (
        "transform()" in shown and "transform(held_out)" not in shown
    )
    return ({"transform": ""} if is_taken else {}) | names


def _attribute_names(found: Assignment) -> dict[str, str]:
    """Where the usual names would not find the same arrays. An empty name finds none."""
    names = {}
    for output, declared in OUTPUTS.items():
        usual = next((alias for alias in declared.aliases if alias in found.shown), "")
        key = found.roles.get(output, "")
        key = "" if key.isdigit() or METHOD_CALL.fullmatch(key) else key
        is_rightly_scalar = not declared.axes and usual and found.shown[usual].size == 1
        if key != usual and not is_rightly_scalar:
            names[output] = key.removesuffix("()")
    return names


def _promising_nothing(names: dict[str, str], found: Assignment) -> dict[str, str]:
    """Other names promise no convention, so only components and usual getters are taken up."""
    is_lacking = found.shown.keys().isdisjoint(OUTPUTS["components"].aliases)
    return {
        output: name
        for output, name in names.items()
        if name in OUTPUTS[output].aliases or (name and output == "components" and is_lacking)
    }
