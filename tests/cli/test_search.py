"""Finding records: what a search says and refuses, how it ends, and how a terminal shows it."""

import json
import re
import subprocess

import pytest

from support.command import environment
from support.names import refusing_address, unique_name
from support.pipelines import Screen, create, lag, piped, start, values, write
from support.queues import Queue
from support.script_names import script_link
from support.transactional_produce import abort, commit
from support.waiting import PATIENCE_SECONDS, wait_until

FORMATTERS = "org.apache.kafka.tools.consumer."


def put(broker, topic, *lines, flags=()):
    broker.beck("produce", topic, *flags, stdin="".join(f"{line}\n" for line in lines))


def place(broker, topic, *partitions):
    """Each partition gets records whose values are their timestamps."""
    create(broker, topic, len(partitions), "--config", "retention.ms=-1")
    given = [
        {"partition": index, "timestamp": time, "value": str(time)}
        for index, times in enumerate(partitions)
        for time in times
    ]
    write(broker, topic, given)


def on_screen(broker, *arguments, **variables):
    with Screen() as screen:
        with piped(broker, *arguments, stdout=screen.device, variables=variables) as process:
            assert process.wait(PATIENCE_SECONDS) == 0, process.stderr.read()
        return screen.read_all().decode()


@pytest.mark.parametrize(
    ("lines", "test", "notice"),
    [
        (["plain", "text"], ".id == 1", "could read no record's value as JSON"),
        (['{"id":1}'], ".di == 1", "none of the first records has .di"),
        (['{"id":"4711"}'], ".id == 4711", "write .id|tonumber"),
        (['{"id":2}', "text"], ".id == 1", ""),
    ],
)
def test_a_search_that_cannot_find_says_why(broker, topic, lines, test, notice):
    put(broker, topic, *lines)
    found = broker.beck("consume", topic, "-e", "--where", test)
    assert (found.stdout, notice in found.stderr, bool(found.stderr)) == ("", True, bool(notice))


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--where", ".id = 1"], "must come ==, !="),
        (["--where", ".id == 1 and .b == 2"], "--where of its own"),
        (["--where", ".id < true"], "only numbers and strings have an order"),
        (["--where", ".s <> paid"], "Write != for unequal"),
        (["--grep", "a("], "no regular expression"),
        (["--count", "-f", "%s"], "--count"),
        (["--show-producer"], "--json"),
        *(([*flags, "-g", "g"], "with a group") for flags in (["--sort"], ["--latest"])),
        (["--offset", "1", "-g", "g"], "with a group"),
    ],
)
def test_a_wrong_search_is_a_usage_error(broker, flags, cause):
    assert cause in broker.beck("consume", "orders", *flags, code=2).stderr


@pytest.mark.parametrize(
    ("test", "found", "others"),
    [
        (".a|tonumber > 200", ["250", 1e3], ["9", "x", None]),
        (".a >= 2026-09-21T14:13:20Z", ["2026-09-21T14:13:20.000Z"], ["2026-09-21T15:00+02:00"]),
        (r'.a ~ "\bpaid\b"', ["is paid"], ["unpaid"]),
        (r'.a ~ "^\\d$"', ["7"], ["d"]),
    ],
)
def test_strings_may_hold_numbers_times_and_words(broker, topic, test, found, others):
    put(broker, topic, *(json.dumps({"a": each}) for each in found + others))
    lines = broker.beck("consume", topic, "-e", "--where", test).lines
    assert [json.loads(line)["a"] for line in lines] == found


def test_a_key_that_cannot_be_decoded_is_not_missed_in_silence(broker, topic):
    put(broker, topic, "\0\0\0\0\1a:value", flags=["-K:"])
    with refusing_address() as away:
        for flags in ["--registry", f"http://{away}"], ["--key-format", "int64"]:
            missed = broker.beck("consume", topic, "-e", "--key", 7, *flags, code=1)
            assert "cannot decode the key at offset 0" in missed.stderr


def test_a_count_leaves_its_group_where_it_was(broker, topic, group):
    put(broker, topic, "a", "b", "c")
    broker.beck("consume", topic, "-e", "-g", group, "-n", 1)
    assert (broker.beck("consume", topic, "--count", "-g", group).lines, lag(broker, group)) == (
        ["2"],
        2,
    )


def test_a_share_group_from_the_settings_is_not_emptied_by_a_search(group_broker, tmp_path):
    queue = Queue(group_broker, "ab")
    (tmp_path / "client").write_text(f"group.id={queue.group}\n")
    env = {"BECK_CLIENT_CONFIG": str(tmp_path / "client")}
    group_broker.beck("share-consume", queue.topic, "-e", "--grep", "a", env=env)
    assert queue.consume("-e").lines == ["a", "b"]


def test_a_share_group_does_not_accept_records_while_told_to_release_them(broker):
    refused = broker.beck("share-consume", "jobs", "--release", "--key", "a", code=2)
    assert "accepts the records that it passes over" in refused.stderr


def test_a_group_from_the_settings_is_not_moved_by_a_search(broker, topic, group, tmp_path):
    put(broker, topic, "a", "b")
    (tmp_path / "client").write_text(f"group.id={group}\n")
    env = {"BECK_CLIENT_CONFIG": str(tmp_path / "client")}
    for flags, lines in (["-e", "--grep", "b"], ["b"]), (["--count"], ["2"]):
        found = broker.beck("consume", topic, *flags, env=env)
        assert (found.lines, "without the group.id" in found.stderr) == (lines, True)
    assert broker.beck("consume", topic, "-e", env=env).lines == ["a", "b"]


def test_a_group_goes_on_after_the_last_match_that_was_printed(broker, topic, group):
    put(broker, topic, "x1", "-", "x2", "-", "x3", "-")
    command = ["consume", topic, "-g", group, "-e", "--grep", "x"]
    assert broker.beck(*command, "-n", 2).lines == ["x1", "x2"]
    assert (broker.beck(*command).lines, lag(broker, group)) == (["x3"], 0)


def test_a_follower_commits_what_it_passes_over(broker, topic, group):
    put(broker, topic, "-", "-")
    flags = ["-g", group, "--from-beginning", "--grep", "x", "-X", "auto.commit.interval.ms=50"]
    with start(broker, "consume", topic, *flags):
        wait_until(lambda: lag(broker, group) == 0)


def test_a_worker_runs_only_for_matches(broker, topic, group):
    put(broker, topic, "x1", "-", "x2", "-")
    done = broker.beck("consume", topic, "-g", group, "-e", "--grep", "x", "--exec", "cat; echo")
    assert (done.stdout.split(), lag(broker, group)) == (["x1", "x2"], 0)


def test_aborted_records_are_not_found(broker, topic):
    create(broker, topic)
    commit(broker, topic, topic, ["x1", "-"])
    abort(broker, topic, topic, ["x2"])
    commit(broker, topic, topic, ["x3"])
    assert broker.beck("consume", topic, "-e", "--grep", "x").lines == ["x1", "x3"]
    shown = broker.beck("consume", topic, "-e", "--json", "--show-producer").lines
    first, second = map(json.loads, shown[:2])
    assert (first["transactional"], first["sequence"], second["sequence"]) == (True, 0, 1)
    assert first["producer_id"] >= 0
    copy = unique_name()
    put(broker, copy, *shown, flags=["--json"])
    assert values(broker, copy) == ["x1", "-", "x3"]


def test_a_key_is_given_as_its_format_prints_it(broker, topic):
    put(broker, topic, "7:a", "8:b", flags=["-K:", "--key-format", "int64"])
    assert broker.beck("consume", topic, "-e", "--key-format", "int64", "--key", 8).lines == ["b"]


def test_an_offset_counts_in_every_partition(broker, topic):
    place(broker, topic, [10, 11, 12, 13], [20], [30, 31, 32])
    found = broker.beck("consume", topic, "-e", "--sort", "--offset", 2)
    assert (found.lines, found.stderr) == (["12", "13", "32"], "")


def test_sort_keeps_a_partitions_order_and_follows(broker, topic):
    place(broker, topic, [1, 5, 3], [2, 4], [])
    assert broker.beck("consume", topic, "-e", "--sort").lines == ["1", "2", "4", "5", "3"]
    with piped(broker, "consume", topic, "--from-beginning", "--sort") as reader:
        assert [reader.stdout.readline() for _ in range(5)] == ["1\n", "2\n", "4\n", "5\n", "3\n"]
        write(broker, topic, [{"partition": 2, "value": "new"}])
        assert reader.stdout.readline() == "new\n"


def test_a_copy_with_another_search_does_not_go_on_past_what_that_would_find(broker, topic):
    put(broker, topic, "a:1", "b:2", flags=["-K:"])
    copy = ["copy", topic, target := unique_name()]
    broker.beck(*copy, "--key", "a")
    for flags in ["--key", "b"], ["--key", "a", "--key-format", "hex"], []:
        assert "chose records by --key 'a'" in broker.beck(*copy, *flags, code=1).stderr
    put(broker, topic, "a:3", flags=["-K:"])
    broker.beck(*copy, "--key", "a")
    broker.beck(*copy, "--key", "b", "--name", "second", "--append")
    assert values(broker, target) == ["1", "3", "2"]
    assert broker.beck("consume", "--include", "_beck.*", "--count").lines == ["0"]


def test_the_offsets_topic_is_decoded_and_searched(broker, topic, group):
    put(broker, topic, "a", "b")
    broker.beck("consume", topic, "-e", "-g", group)
    read = ["consume", "__consumer_offsets", "-e"]
    decoded = map(json.loads, broker.beck(*read, "--json", "--decode").lines)
    commits = [each for each in decoded if each["key"]["data"].get("topic") == topic]
    assert commits[-1]["key"]["data"]["group"] == group
    assert commits[-1]["value"]["data"]["offset"] == 2
    flags = ["--formatter", FORMATTERS + "OffsetsMessageFormatter", "--where", ".data.offset == 2"]
    assert f'"group":"{group}"' in broker.beck(*read, *flags).stdout


@pytest.fixture(scope="module")
def shown_topic(broker):
    name = unique_name()
    create(broker, name, 1, "--config", "retention.ms=-1")
    given = [
        {"key": "k", "value": '{"id": 7, "s": "\\u001b[2J"}'},
        {"key": "k", "value": None},
        {"key": "\x1b[2J", "value": "null", "headers": [{"key": "h", "value": "\x07"}]},
    ]
    write(broker, name, [each | {"partition": 0, "timestamp": 0} for each in given])
    return name


def test_a_terminal_shows_where_and_when_a_record_is(broker, shown_topic):
    plain = on_screen(broker, "consume", shown_topic, "-e", NO_COLOR="1", TZ="UTC")
    assert [re.split("  +", line) for line in plain.splitlines()] == [
        ["0:0", "1970-01-01T00:00:00.000Z", "k", '{"id":7,"s":"\\u001b[2J"}'],
        ["0:1", "1970-01-01T00:00:00.000Z", "k", "<tombstone>"],
        ["0:2", "1970-01-01T00:00:00.000Z", "\\x1b[2J", "null", "[h=\\x07]"],
    ]
    coloured = on_screen(broker, "consume", shown_topic, "-e", TERM="xterm", TZ="UTC")
    assert coloured != plain
    assert re.sub("\x1b\\[[0-9]*m", "", coloured) == plain


def test_kafkas_script_prints_only_values_on_a_terminal_too(broker, shown_topic, tmp_path):
    command = [script_link(tmp_path, "console-consumer"), "--bootstrap-server", broker.address]
    command += ["--topic", shown_topic, "--from-beginning", "--max-messages", "3"]
    with Screen() as screen:
        subprocess.run(command, stdout=screen.device, env=environment(), check=True)
        assert screen.read_all().splitlines()[1:] == [b"null", b"null"]


@pytest.mark.parametrize("columns", [80, 160])
def test_counts_have_bars_that_fit_the_window(broker, topic, columns):
    states = ["paid"] * 4 + ["\x1b[2J"] * 2 + ["long" * 50]
    put(broker, topic, *(json.dumps({"state": each}) for each in states))
    command = ["consume", topic, "--count-by", ".state"]
    lines = on_screen(broker, *command, COLUMNS=str(columns)).splitlines()
    assert all(len(line) <= columns and line.isprintable() for line in lines)
    assert lines[0].split()[:3] == ["paid", "4", "57.1%"]
    assert lines[0].count("█") // 2 == lines[1].count("█") > 0
    assert broker.beck(*command).lines == ["4\tpaid", '2\t"\\u001b[2J"', f"1\t{'long' * 50}"]
