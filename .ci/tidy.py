"""Runs clang-tidy, on all cores, over every C++ file of a configured build.

A file that passed is not checked again until it, a header that it includes or the configuration
changes.
"""

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PASSED = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "beck", "tidy")
INCLUDE = re.compile(r'^#include "(.*)"', re.MULTILINE)
INCLUDE_ROOTS = [ROOT / "src", ROOT, ROOT / "tests" / "unit"]


@cache
def includes_of(path: Path) -> list[Path]:
    names = INCLUDE.findall(path.read_text())
    candidates = (root / name for name in names for root in [path.parent, *INCLUDE_ROOTS])
    return [candidate for candidate in candidates if candidate.is_file()]


def fingerprint(source: Path, flags: list[str]) -> str:
    inputs = [source]
    for path in inputs:
        inputs += [header for header in includes_of(path) if header not in inputs]
    digest = hashlib.sha256(" ".join(flags).encode())
    configurations = [folder / ".clang-tidy" for folder in source.parents]
    for path in [*filter(Path.exists, configurations), *inputs]:
        digest.update(path.read_bytes())
    return digest.hexdigest()


def sources_in(compiled: Path) -> list[Path]:
    """The file itself, or those that a generated unit gathers."""
    return includes_of(compiled) if compiled.name.startswith("unit-") else [compiled]


def check(source: Path, compile_command: str) -> bool:
    # The rest are for g++, and its precompiled header means nothing to clang.
    flags = [word for word in shlex.split(compile_command) if word.startswith(("-D", "-std"))]
    marker = PASSED / fingerprint(source, flags)
    if marker.exists():
        return True
    flags += [f"-I{root}" for root in INCLUDE_ROOTS]
    # Earlier versions also examine the system's headers, and take five times as long.
    command = ["clang-tidy-22", "--quiet", str(source), "--", *flags]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        print(done.stdout or done.stderr, flush=True)
        return False
    marker.touch()
    return True


def main(build: Path, prefixes: list[str]) -> int:
    PASSED.mkdir(parents=True, exist_ok=True)
    commands = {
        source: entry["command"]
        for entry in json.loads((build / "compile_commands.json").read_text())
        if entry["file"].endswith(".cpp")
        for source in sources_in((build / entry["file"]).resolve())
        if str(source.relative_to(ROOT)).startswith(tuple(prefixes))
    }
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        outcomes = list(pool.map(check, commands, commands.values()))
    print(f"clang-tidy: {outcomes.count(False)} of {len(outcomes)} files have findings")
    return 0 if outcomes and all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve(), sys.argv[2:] or [""]))
