"""The secured cluster of docs/security.md works as typed, and prints what the page shows."""

import contextlib
import os
import re

from support.command import BECK, ROOT, run
from support.names import reserved_port
from support.waiting import PATIENCE_SECONDS

PORT = re.compile(r"\b9[123]9[234]\b")
# The broker's alert races with its closing of the connection, so the page leaves the cause out.
TLS_CAUSE = re.compile(r"(?<=ended the TLS connection at its start )\(.*\)")
FAILED = "[exit status 1]"
# The nodes are the shell's jobs, and must not outlive a step that fails.
PREAMBLE = "set -eu -o pipefail; trap 'jobs -pr | xargs -r kill -KILL' EXIT"


def walkthrough():
    page = (ROOT / "docs" / "security.md").read_text()
    return page.split("\n## Secure a cluster\n")[1].split("\n## ")[0]


def script_and_output(text):
    """A `sh` block must succeed. A `console` block must also print what it shows, errors too."""
    script, shown = [PREAMBLE], []
    for language, block in re.findall(r"```(\w+)\n(.*?)```", text, re.DOTALL):
        if language == "sh":
            script.append(f"{{\n{block}}} >&2")
            continue
        assert language == "console"
        for line in block.splitlines():
            if line.startswith("$ "):
                script.append(f'{{ {line.removeprefix("$ ")}; }} 2>&1 || echo "[exit status $?]"')
            else:
                shown += [line, FAILED] if line.startswith("beck: ") else [line]
    return "\n".join(script), shown


def test_the_secured_cluster_works_as_typed(tmp_path):
    text = walkthrough()
    with contextlib.ExitStack() as stack:
        free = {port: stack.enter_context(reserved_port()) for port in set(PORT.findall(text))}
        script, shown = script_and_output(PORT.sub(lambda port: str(free[port[0]]), text))
        assert not re.search(r"\b9\d{3}\b", script), "a fixed port is left"
        assert "order 1" in shown
        assert FAILED in shown
        # `timeout` ends the shell before `run` would kill it, so that its trap still runs.
        shell = ("timeout", PATIENCE_SECONDS - 5, "bash", "-c", script)
        path = f"{BECK.parent}:{os.environ['PATH']}"
        printed = run(*shell, env={"PATH": path}, cwd=tmp_path).lines
    assert [TLS_CAUSE.sub("(…)", line) for line in printed] == shown
