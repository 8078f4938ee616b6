"""Completion: what `beck __complete` offers, and what Tab does in bash, zsh and fish."""

import os
import re
import socket
import time

import pytest

from support.broker import BeckBroker
from support.command import BECK, ROOT, run, run_beck
from support.help_pages import flag_entries
from support.installing import make
from support.shells import Shell

AWKWARD_GROUPS = [
    "a team",
    "b$(touch ran)`touch ran`;touch ran",
    "c'quote\"s\\and!bang",
    "d:colon=equals,comma",
    "e*[glob]?{x,y}~#&|<>",
    "fünf-組",
]
CONTROL_GROUPS = ["new\nline", "new\ttab", "new\x1b[2J", "new\x9b2J"]


@pytest.fixture(scope="module")
def broker(tmp_path_factory):
    with BeckBroker(tmp_path_factory.mktemp("completion") / "data") as broker:
        broker.beck("topics", "create", "orders", "payments", "--config", "segment.ms=60000")
        groups = ["shipping", "two words", "two$more", *AWKWARD_GROUPS, *CONTROL_GROUPS]
        reset = ["reset-offsets", "--topic", "orders", "--to-earliest", "--execute"]
        broker.beck("consumer-groups", *reset, *groups)
        yield broker


@pytest.fixture(scope="module")
def nobody():
    """An address that refuses connections."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"


def offers(line, address):
    """The kind of answer and the words that are offered for the last word of the line."""
    words = line.split(" ")
    asked = run_beck("__complete", len(words) - 1, *words, env={"BECK_BOOTSTRAP_SERVER": address})
    assert asked.stderr == ""
    return " ".join(line.split("\t")[0] for line in asked.lines)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("beck con", "words consumer-perf-test consume configs consumer-groups"),
        ("beck help du", "words dump-log"),
        ("beck nonsense ", "words"),
        ("beck topics de", "words describe delete"),
        ("beck topics describe ", "words orders payments"),
        ("beck topics --delete __", "words __consumer_offsets"),
        ("beck topics create ", "words"),
        ("beck produce ", "words orders payments"),
        ("beck produce orders ", "words"),
        ("beck produce -z p", "words payments"),
        ("beck produce orders -z z", "words zstd"),
        ("beck get-offsets o", "words orders"),
        ("beck consume --topic=p", "words --topic=payments"),
        ("beck consume orders -eg sh", "words shipping"),
        ("beck consume -K -g o", "words orders"),
        ("beck consume -- p", "words payments"),
        ("beck consume --consumer.config ", "files"),
        ("beck consumer-groups describe --state sh", "words shipping"),
        ("beck consumer-groups describe new", "words"),
        ("beck configs describe --entity-type groups sh", "words shipping"),
        ("beck configs describe --entity-type topics --entity-name o", "words orders"),
        ("beck configs alter orders --delete-config ", "words segment.ms"),
        ("beck configs alter orders --add-config a=1,flush.ms", "words a=1,flush.ms="),
        ("beck configs alter --broker-defaults --add-config num.par", "words num.partitions="),
        ("beck configs alter --broker-defaults --add-config ssl.client.", "words ssl.client.auth="),
        ("beck serve --set ssl.client.auth=n", "words ssl.client.auth=none"),
        ("beck acls add o", "words orders"),
        ("beck acls add --group sh", "words shipping"),
        ("beck acls add --operation Al", "words All Alter AlterConfigs"),
        ("beck acls --resource-pattern-type p", "words prefixed"),
        ("beck topics create t --config cleanup.policy=c", "words cleanup.policy=compact"),
        ("beck serve --set delete.topic.enable=f", "words delete.topic.enable=false"),
        ("beck produce orders -X li", "words linger.ms="),
        ("beck consume orders -X li", "words"),
        ("beck consume -X isolation.level=read_c", "words isolation.level=read_committed"),
        ("beck produce -X linger.ms=", "words"),
        ("beck produce --producer-property acks=", "words acks=0 acks=1 acks=all"),
        (
            "beck topics --command-property=c",
            "words --command-property=client.id= --command-property=connections.max.idle.ms=",
        ),
        ("beck serve --topic o", "words"),
        ("beck serve --config ", "files"),
        ("beck serve --data-dir ", "directories"),
        ("beck serve -- ", "commands"),
        ("beck dump-log ", "files"),
        ("/opt/bin/kafka-topics.sh --describe --topic o", "words orders"),
    ],
)
def test_what_is_offered(broker, line, expected):
    assert offers(line, broker.address) == expected


def test_every_current_flag_in_help_is_offered(nobody):
    for name in offers("beck ", nobody).split()[1:]:
        current = [entry for entry in flag_entries(name) if "The old name" not in entry]
        flags = [entry.split()[0] for entry in current]
        assert sorted(offers(f"beck {name} -", nobody).split()[1:]) == sorted(flags)


@pytest.mark.parametrize("tool", ["produce t", "consume t", "topics"])
def test_the_client_settings_that_are_offered_are_those_that_the_tool_reads(nobody, tool):
    def attempt(setting):
        variables = {"BECK_BOOTSTRAP_SERVER": nobody}
        return run_beck(*tool.split(), "-X", setting, env=variables, code=None)

    def offered(tool, start=""):
        return set(offers(f"beck {tool} -X {start}", nobody).split()[1:])

    free_text = {"client.id=", "group.id=", "group.instance.id=", "transactional.id="}
    # These count only with the security.protocol that uses them.
    secured = r"(enable\.)?(sasl|ssl)\.|https\.|(password|token)-command"
    free_text |= {word for word in offered(tool) if re.match(secured, word)}
    own = offered(tool)
    for start in (offered("produce") | offered("consume")) - free_text:
        assert (attempt(start + "?").code == 2) == (start in own), start
        for choice in offered(tool, start):
            expected = "client settings" if "=SASL_" in choice else "cannot reach"
            assert attempt(choice).stderr.startswith(f"beck: {expected}"), choice


def test_the_line_chooses_the_broker(broker, nobody, tmp_path):
    (tmp_path / "client").write_text(f"bootstrap.servers={broker.address}\nunknown=1\n")
    for flag in [
        f"-b{broker.address}",
        f"--bootstrap-server={broker.address}",
        f"-X bootstrap.servers={broker.address}",
        f"--consumer.config {tmp_path}/client",
    ]:
        assert offers(f"beck consume {flag} o", nobody) == "words orders"


def test_without_a_broker_settings_come_from_the_table(nobody):
    assert offers("beck consume ", nobody) == "words"
    assert offers("beck configs alter t --add-config flush.ms", nobody) == "words flush.ms="


def test_a_broker_that_never_answers_is_given_up():
    with socket.create_server(("127.0.0.1", 0)) as mute:
        started = time.monotonic()
        assert offers("beck consume ", f"127.0.0.1:{mute.getsockname()[1]}") == "words"
        assert time.monotonic() - started < 4


def test_a_settings_file_that_never_ends_is_given_up(nobody, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    assert offers(f"beck consume --command-config {tmp_path}/pipe ", nobody) == ""


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    make("install", PREFIX=folder, KAFKA_LINKS="yes")
    return folder


@pytest.fixture(scope="module", params=["bash", "zsh", "fish"])
def shell(request, prefix, broker, nobody, tmp_path_factory):
    variables = {"BECK_BOOTSTRAP_SERVER": nobody, "BROKER": broker.address}
    with Shell(request.param, prefix, tmp_path_factory.mktemp("home"), variables) as shell:
        yield shell


def test_tab_completes_subcommands_actions_and_flags(shell):
    assert shell.complete("beck top", then="x") == ["beck", "topics", "x"]
    assert shell.complete("beck topics cr")[-1] == "create"
    assert shell.complete("beck consume --from-b")[-1] == "--from-beginning"


def test_tab_asks_the_broker_on_the_line(shell, broker):
    assert shell.complete(f"beck consume -b {broker.address} or")[-1] == "orders"
    assert shell.complete("beck consume -b $BROKER --topic=pa")[-1] == "--topic=payments"
    # fish shows a completion nothing that is after the cursor.
    if shell.name != "fish":
        assert shell.complete("beck consume or", after=f" -b {broker.address}")[2] == "orders"


def test_tab_says_nothing_of_a_missing_broker(shell):
    assert shell.complete("beck consume or") == ["beck", "consume", "or"]
    assert b"beck:" not in shell.screen


def test_tab_leaves_a_setting_ready_for_its_value(shell):
    assert shell.complete("beck serve --set num.par", then="3")[-1] == "num.partitions=3"
    assert shell.complete("beck produce -X ling", then="3")[-1] == "linger.ms=3"
    assert shell.complete("beck serve --set log.cleanup.policy=c")[-1].endswith("policy=compact")


def test_tab_completes_files_and_commands(shell):
    (shell.home / "some file.toml").touch()
    (shell.home / "some-data").mkdir()
    assert shell.complete("beck serve --config some\\ ")[-1] == "some file.toml"
    assert shell.complete("beck serve --config=some\\ ")[-1] == "--config=some file.toml"
    assert shell.complete("beck serve --data-dir so")[-1].rstrip("/") == "some-data"
    assert shell.complete("beck serve -- kafka-dump")[-1] == "kafka-dump-log.sh"


@pytest.mark.parametrize("quote", ["", "'", '"'])
def test_tab_keeps_any_group_name_as_text(shell, quote):
    for group in AWKWARD_GROUPS:
        assert shell.complete(f"beck consume -b $BROKER -g {quote}{group[0]}")[-1] == group
    assert not (shell.home / "ran").exists()


def test_tab_goes_on_after_special_characters(shell):
    line = "beck consumer-groups -b $BROKER describe "
    assert shell.complete(line + "two\\ ")[-1] == "two words"
    assert shell.complete(line + "'two$")[-1] == "two$more"
    assert shell.complete(line + "d:colon=e")[-1] == "d:colon=equals,comma"


def test_tab_works_under_a_script_name(shell):
    line = "kafka-topics.sh --bootstrap-server $BROKER --describe --topic or"
    assert shell.complete(line)[-1] == "orders"


def test_sourcing_the_one_bash_file_covers_the_names_that_are_becks(tmp_path):
    for name in ("beck", "kafka-topics.sh", "kafka-get-offsets"):
        (tmp_path / name).symlink_to(BECK)
    (tmp_path / "kafka-configs.sh").touch(0o755)
    script = 'PATH=$1; . "$2"; complete -p'
    listed = run("bash", "-c", script, "bash", tmp_path, ROOT / "completions/beck.bash").lines
    assert {line.split()[-1] for line in listed} == {"beck", "kafka-topics.sh", "kafka-get-offsets"}
