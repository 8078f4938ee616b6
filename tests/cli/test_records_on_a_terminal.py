"""What produce and consume do differently on a terminal, and their hints at a mistyped topic."""

import json
import re
import subprocess

import pytest

from support.names import unique_name
from support.pipelines import MANY, Screen, piped, start, write
from support.waiting import PATIENCE_SECONDS

HOSTILE = "\x1b[2J\t\n\x7f\x9b\u202eé"
ESCAPED = r"\x1b[2J\t\n\x7f\u009b\u202eé"


@pytest.fixture(scope="module")
def hostile_topic(broker):
    name = unique_name()
    headers = [{"key": HOSTILE, "value": HOSTILE}]
    write(broker, name, [{"key": {"base64": "m/8="}, "value": HOSTILE, "headers": headers}])
    return name


def on_screen(broker, *arguments, **options):
    with Screen() as screen:
        streams = {"stdout": screen.device, "stderr": screen.device}
        with piped(broker, *arguments, **streams, **options) as process:
            assert process.wait(PATIENCE_SECONDS) == 0
        return screen.read_all().decode()


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (["--plain"], f"{ESCAPED}\n"),
        (["-K", r"\t"], f"\\x9b\\xff\t{ESCAPED}\n"),
        (["-f", r"%h\t%s\n"], f"{ESCAPED}={ESCAPED}\t{ESCAPED}\n"),
        (["--formatter-property", "print.headers=true"], f"{ESCAPED}:{ESCAPED}\t{ESCAPED}\n"),
    ],
    ids=["value", "key", "format", "headers"],
)
def test_a_records_control_characters_are_escaped(broker, hostile_topic, flags, expected):
    assert on_screen(broker, "consume", hostile_topic, "-e", *flags) == expected


def test_json_on_a_terminal_is_the_same_json_and_a_pipe_gets_the_bytes(broker, hostile_topic):
    shown = on_screen(broker, "consume", hostile_topic, "-e", "--json")
    assert shown.removesuffix("\n").isprintable()
    assert json.loads(shown)["value"] == HOSTILE
    assert broker.beck("consume", hostile_topic, "-e").stdout == HOSTILE + "\n"


def test_progress_is_shown_only_on_a_terminal_and_then_wiped(broker, topic, long_topic):
    feeding = {"stdin": subprocess.PIPE}
    with (
        Screen() as silenced,
        Screen() as sending,
        Screen() as reading,
        # These two start first, so they too have run for long when the others show progress.
        start(broker, "produce", topic, **feeding) as logged,
        piped(broker, "produce", topic, "--no-progress", stderr=silenced.device, **feeding),
        piped(broker, "produce", topic, stderr=sending.device, **feeding) as producer,
        piped(broker, "consume", long_topic, "-e", stderr=reading.device) as consumer,
    ):
        print("one\ntwo", file=producer.stdin, flush=True)
        sending.read_until(b"sent 2 records")
        reading.read_until(b"%")
        producer.stdin.close()
        assert consumer.stdout.read().splitlines() == MANY
        assert (producer.wait(PATIENCE_SECONDS), consumer.wait(PATIENCE_SECONDS)) == (0, 0)
        for screen in (sending, reading):
            # With no escape sequence there is no colour, with or without NO_COLOR.
            assert re.fullmatch(rb"(\r(sent|read) \d+ rec[ -~]+\r)+\r +\r", screen.read_all())
        assert (logged.stderr, silenced.read_all()) == ("", b"")


def test_a_mistyped_topic_gets_the_nearest_name(broker, long_topic):
    hint = f"did you mean '{long_topic}'?"
    assert hint in broker.beck("consume", long_topic + "s", "-e", code=1).stderr
    assert hint in on_screen(broker, "produce", long_topic + "z", "--file", "/dev/null", "--yes")


def test_produce_names_the_nearest_topic_where_none_is_created(start_beck):
    node = start_beck({"auto.create.topics.enable": "false"})
    node.beck("topics", "create", "orders")
    outcome = node.beck("produce", "ordres", "--max-block-ms", 1000, stdin="x", code=1)
    assert "topic 'ordres' does not exist; did you mean 'orders'?" in outcome.stderr
