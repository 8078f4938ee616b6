"""docs/tutorial.md prints what it shows."""

import os
import re

from support.command import BECK, ROOT, run


def test_the_tutorial_works_as_typed(start_beck, tmp_path):
    text = (ROOT / "docs" / "tutorial.md").read_text()
    lines = "".join(re.findall(r"```console\n(.*?)```", text, re.DOTALL)).splitlines()
    typed = [line.removeprefix("$ ") for line in lines if line.startswith("$ ")]
    shown = [line for line in lines if not line.startswith("$ ")]
    broker = start_beck(data_dir=tmp_path / "tutorial-data")
    variables = {
        "BECK_BOOTSTRAP_SERVER": broker.address,
        "PATH": f"{BECK.parent}:{os.environ['PATH']}",
    }
    assert run("bash", "-ec", "\n".join(typed), env=variables, cwd=tmp_path).lines == shown
