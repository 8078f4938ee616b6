"""`beck acls` beside kafka-acls.sh, on Kafka."""

import shlex

from support.command import run_beck
from support.comparing import ToolPair
from support.script_names import run_as_script
from support.secured import AUTHORIZER
from support.waiting import wait_until

ADDITIONS = [
    "--topic orders --topic ' *' --allow-principal User:a --allow-principal 'User:CN=b, O=c'",
    "--topic orders --allow-principal User:a --operation all --operation DescribeConfigs",
    "--topic or --group or --resource-pattern-type PREFIXED --allow-principal User:a --cluster",
    "--cluster --deny-principal User:d --deny-host ::1 --deny-host 127.0.0.2 --operation Alter",
    "--topic p --transactional-id ' t' --group g --producer --idempotent --allow-principal User:p",
    "--topic c --group c --consumer --producer --allow-principal User:c --allow-host 127.0.0.1",
    "--transactional-id t --operation TwoPhaseCommit --allow-principal Group:x",
    "--delegation-token token --operation Describe --allow-principal User:a",
    "--user-principal User:u --operation CreateTokens --allow-principal User:a",
]
LISTINGS = [
    "",
    "--topic orders --cluster",
    "--topic orders --resource-pattern-type match",
    "--group or --resource-pattern-type any --cluster",
    "--principal User:a --principal User:nobody",
    "--topic none --principal",
]
REMOVALS = [
    "--topic orders --allow-principal User:a --resource-pattern-type match",
    "--topic c --group c --consumer --allow-principal User:c --allow-host 127.0.0.1",
    "--cluster --deny-principal User:d --deny-host ::1 --operation Alter",
    "--topic p --operation Read",
]
REFUSALS = [
    "--add --group g --allow-principal User:a --operation Write",
    "--add --topic t --allow-principal User:a --resource-pattern-type any",
    "--add --topic t --allow-principal a",
    "--add --topic t --allow-host 127.0.0.1",
    "--remove --force --cluster --resource-pattern-type prefixed --consumer",
    "--list --topic t --producer",
]


def rows(text):
    """In no order, but each entry with the line that it comes under."""
    heading, found = "", []
    for line in text.replace(": \n \t", ": <space>\n\t").split("\n"):
        heading = heading if line.startswith("\t") else line
        found.append((heading, line))
    return sorted(found)


def test_both_print_and_change_the_same(tools, start_kafka):
    kafka = start_kafka(AUTHORIZER | {"super.users": "User:ANONYMOUS"})
    pair = ToolPair(tools, kafka, "acls")

    def stored():
        return run_beck("acls", "--bootstrap-controller", kafka.controller_address).stdout

    def change(tool, *words):
        printed = tool(*words).stdout
        committed = stored()
        wait_until(lambda: pair.ours().stdout == committed, "the broker to have the change")
        return rows(printed), committed

    def history(tool):
        steps = [change(tool, "--add", *shlex.split(line)) for line in ADDITIONS]
        steps += [rows(tool("--list", *line.split()).stdout) for line in LISTINGS]
        steps += [change(tool, "--remove", "--force", *line.split()) for line in REMOVALS]
        everything = ["--topic=orders", "--topic=or", "--topic=*", "--topic=c", "--group=or"]
        everything += ["--transactional-id= t", "--transactional-id=t", "--delegation-token=token"]
        everything += ["--user-principal=User:u", "--resource-pattern-type=any"]
        change(tool, "--remove", "--force", *everything)
        assert change(tool, "--remove", "--force", "--cluster")[1] == ""
        return steps

    def as_script(*words):
        return run_as_script(kafka, "acls", *words)

    assert history(as_script) == history(pair.theirs)
    for line in REFUSALS:
        pair.both_refuse(*line.split(), code=2)
