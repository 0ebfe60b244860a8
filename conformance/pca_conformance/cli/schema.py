from argparse import Namespace
from typing import Any

import msgspec

from pca_conformance.adapters.protocol import Greeting, Hello, Reply, Request
from pca_conformance.comparing.comparison import Comparison
from pca_conformance.core.files import pretty_json
from pca_conformance.gate.report import Report, Reports
from pca_conformance.plan.counterexamples import Counterexample

FORMATS: dict[str, tuple[Any, ...]] = {
    "protocol": (Hello, Greeting, Request, Reply),
    "report": (Report, Reports),
    "comparison": (Comparison,),
    "counterexample": (Counterexample,),
}


def schema(format: str) -> str:
    choices, definitions = msgspec.json.schema_components(FORMATS[format])
    dialect = "https://json-schema.org/draft/2020-12/schema"
    document = {"$schema": dialect, "anyOf": choices, "$defs": definitions}
    return pretty_json(document).decode()


def run(options: Namespace) -> int:
    print(schema(options.format), end="")
    return 0
