"""The tutorial, the recipes of finding.md and the start of schemas.md print what they show."""

import os
import re

from support.command import BECK, ROOT, run

PROMPTS = ("$ ", "> ")


def check_works_as_typed(page, folder, variables):
    text = (ROOT / "docs" / page).read_text()
    lines = "".join(re.findall(r"```console\n(.*?)```", text, re.DOTALL)).splitlines()
    typed = [line[2:] for line in lines if line.startswith(PROMPTS)]
    shown = [line for line in lines if not line.startswith(PROMPTS)]
    variables |= {"PATH": f"{BECK.parent}:{os.environ['PATH']}"}
    assert run("bash", "-ec", "\n".join(typed), env=variables, cwd=folder).lines == shown


def test_the_tutorial_works_as_typed(start_beck, tmp_path):
    broker = start_beck(data_dir=tmp_path / "tutorial-data")
    check_works_as_typed("tutorial.md", tmp_path, {"BECK_BOOTSTRAP_SERVER": broker.address})


def test_the_page_about_schemas_works_as_typed(registry_broker, tmp_path):
    variables = {
        "BECK_BOOTSTRAP_SERVER": registry_broker.address,
        "BECK_REGISTRY_URL": registry_broker.url,
    }
    check_works_as_typed("schemas.md", tmp_path, variables)


def test_the_recipes_for_finding_records_work_as_typed(start_beck, tmp_path):
    check_works_as_typed("finding.md", tmp_path, {"BECK_BOOTSTRAP_SERVER": start_beck().address})
