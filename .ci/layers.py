"""Checks the layer rule: a folder of src/ includes only itself and the folders before it."""

import re
import sys
from pathlib import Path

LAYERS = [
    "base",
    "protocol",
    "record",
    "config",
    "storage",
    "net",
    "security",
    "client",
    "metadata",
    "quorum",
    "controller",
    "replica",
    "coordinator",
    "broker",
    "inspect",
    "pipeline",
]
INCLUDE = re.compile(r'^\s*#\s*include\s+"([^"/]*)', re.MULTILINE)


def violations(source: Path) -> list[str]:
    found = []
    for path in sorted([*source.rglob("*.h"), *source.rglob("*.cpp")]):
        layer = path.relative_to(source).parts[0]
        if layer not in LAYERS:
            found.append(f"{path}: {layer} is not a layer")
            continue
        allowed = LAYERS[: LAYERS.index(layer) + 1]
        found += [
            f"{path}: {layer} may not include {included}"
            for included in INCLUDE.findall(path.read_text())
            if included not in allowed
        ]
    return found


if __name__ == "__main__":
    sys.exit("\n".join(violations(Path(sys.argv[1]))) or None)
