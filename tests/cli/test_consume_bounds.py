"""Where consume starts and stops: -e, --since, --until and --tail."""

import signal
import time

import pytest

from support.command import run_beck
from support.names import unique_name
from support.pipelines import MANY, create, group_state, piped, start, write
from support.waiting import PATIENCE_SECONDS, wait_until

# 2025-10-18T17:10:00Z
T0 = 1_760_807_400_000
KEPT = ["--config", "retention.ms=-1"]


@pytest.fixture(scope="module")
def timed(broker):
    """0 to 9, a second apart, with the even ones in partition 0. Partition 2 is empty."""
    name = unique_name()
    create(broker, name, 3, *KEPT)
    given = [{"partition": i % 2, "timestamp": T0 + 1000 * i, "value": str(i)} for i in range(10)]
    write(broker, name, given)
    return name


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("-e", "0123456789"),
        (f"-e --since {T0 + 7000}", "789"),
        (f"-e --since {T0 + 7001}", "89"),
        (f"-e --since {T0 + 99_000}", ""),
        (f"--until {T0 + 3000}", "012"),
        (f"--until {T0}", ""),
        (f"--until {T0 + 99_000}", "0123456789"),
        ("-e --until 2999-01-01", "0123456789"),
        ("--since 2025-10-18T17:10:02Z --until 2025-10-18T19:10:05+02:00", "234"),
        (f"-p 1 --since {T0 + 2000} --until {T0 + 6000}", "35"),
        (f"-p 0 --offset 1 --until {T0 + 6000}", "24"),
        ("-e --tail 0", ""),
        ("-e --tail 2", "6789"),
        ("-e --tail 2 -p 1", "79"),
        ("-e --tail 5", "0123456789"),
        ("-e --tail 9223372036854775807", "0123456789"),
    ],
)
def test_bounds(broker, timed, flags, expected):
    outcome = broker.beck("consume", timed, *flags.split())
    assert ("".join(sorted(outcome.lines)), outcome.stderr) == (expected, "")


def test_a_time_may_be_an_age(broker, topic):
    hour_ago = int(time.time() - 3600) * 1000
    write(broker, topic, [{"timestamp": hour_ago, "value": "old"}, {"value": "new"}])
    assert broker.beck("consume", topic, "-e", "--since", "30m").lines == ["new"]
    assert broker.beck("consume", topic, "--until", "30m").lines == ["old"]


def test_until_and_since_part_disordered_records_without_a_gap(broker, topic):
    create(broker, topic, 1, *KEPT)
    write(broker, topic, [{"timestamp": T0 + i, "value": str(i)} for i in (1, 7, 2, 9)])
    assert broker.beck("consume", topic, "--until", T0 + 5).lines == ["1"]
    assert broker.beck("consume", topic, "-e", "--since", T0 + 5).lines == ["7", "2", "9"]


def test_a_future_until_follows_the_topic_and_ends_by_itself(broker, topic):
    create(broker, topic, 2)
    write(broker, topic, [{"value": "there"}])
    with start(broker, "consume", topic, "--until", "2999-01-01") as consumer:
        consumer.wait_until(lambda: consumer.lines)
        write(broker, topic, [{"value": "later"}])
        consumer.wait_until(lambda: consumer.lines == ["there", "later"])
    until = int(time.time() * 1000) + 700
    assert sorted(broker.beck("consume", topic, "--until", until).lines) == ["later", "there"]


def test_tail_goes_on_with_new_records(broker, topic):
    broker.beck("produce", topic, stdin="a\nb\nc\n")
    with start(broker, "consume", topic, "--tail", 1) as consumer:
        consumer.wait_until(lambda: consumer.lines)
        broker.beck("produce", topic, stdin="d\n")
        consumer.wait_until(lambda: consumer.lines == ["c", "d"])


def test_a_long_tail_takes_several_fetches(broker, long_topic):
    assert broker.beck("consume", long_topic, "-e", "--tail", 33_333).lines == MANY[-33_333:]


def test_in_a_group_a_committed_offset_wins_and_until_commits_no_further(broker, timed, group):
    member = ["consume", timed, "-g", group]
    assert sorted(broker.beck(*member, "--tail", 4, "--until", T0 + 5000).lines) == list("234")
    assert sorted(broker.beck(*member, "--since", T0, "-e").lines) == list("56789")


@pytest.mark.parametrize(("flag", "value"), [("--tail", 1), ("--since", T0)])
def test_a_committed_offset_that_wins_is_mentioned_once(broker, timed, group, flag, value):
    member = ["consume", timed, "-g", group, "-e"]
    assert broker.beck(*member, flag, value).stderr == ""
    (notice,) = broker.beck(*member, flag, value).stderr.splitlines()
    assert f"committed offsets, which win over {flag}" in notice
    assert broker.beck(*member).stderr == ""


@pytest.mark.parametrize(
    ("reset", "code", "expected"), [(None, 0, ""), ("earliest", 0, "02468"), ("none", 1, "")]
)
def test_an_offset_beyond_the_end_is_out_of_range(broker, timed, reset, code, expected):
    flags = ["-p", 0, "-e", *(["-X", f"auto.offset.reset={reset}"] if reset else [])]
    outcome = broker.beck("consume", timed, *flags, "--offset", 6, code=code)
    assert "".join(outcome.lines) == expected
    assert "offset 6 is out of range" in outcome.stderr
    at_end = broker.beck("consume", timed, *flags, "--offset", 5)
    assert (at_end.stdout, at_end.stderr) == ("", "")


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        ("consume {} -e --since 1760807400", "in seconds, write 1760807400000"),
        ("consume {} --until 2025", "a year, write 2025-01-01"),
        ("consume {} -e --since 20251018", "YYYY-MM-DD"),
        ("consume {} -e --since 15", "needs a unit"),
        ("get-offsets {} --time 1760807400", "in seconds"),
        ("consumer-groups reset-offsets idle --topic {} --to-datetime 1760807400", "in seconds"),
        ("consume {} -e --since 0", None),
    ],
)
def test_a_number_before_1973_gets_a_warning(broker, timed, words, advice):
    errors = broker.beck(*words.format(timed).split()).stderr
    assert advice in errors if advice else errors == ""


def test_empty_topics_end_at_once_and_several_may_be_named(broker, timed, topic, group):
    create(broker, topic, 2)
    assert broker.beck("consume", topic, "-e").out == b""
    assert broker.beck("consume", topic, "-e", "-g", group).out == b""
    other = unique_name()
    broker.beck("produce", other, stdin="x")
    assert sorted(broker.beck("consume", topic, timed, other, "-e").lines) == list("0123456789x")


@pytest.mark.parametrize("in_group", [False, True])
def test_the_end_does_not_move_on_a_busy_topic(broker, topic, group, in_group):
    broker.beck("produce", topic, stdin="\n".join(MANY))
    member = ["consume", topic, "-e", *(["-g", group] if in_group else [])]
    with piped(broker, *member) as consumer:
        first = consumer.stdout.readline()
        broker.beck("produce", topic, stdin="late\n")
        assert (first + consumer.stdout.read()).splitlines() == MANY
        assert consumer.wait(PATIENCE_SECONDS) == 0
    assert broker.beck(*member).lines == (["late"] if in_group else [*MANY, "late"])


@pytest.mark.parametrize(
    "count",
    [0, len(MANY) - 1, len(MANY)],
    ids=["before the reader", "ahead of it", "another topic's"],
)
def test_an_end_that_is_no_longer_there_is_a_failure(broker, topic, count):
    broker.beck("produce", topic, stdin="\n".join(MANY))
    with piped(broker, "consume", topic, "-e", "-X", "max.partition.fetch.bytes=1") as consumer:
        consumer.stdout.readline()
        # Otherwise it might look just while there is no topic at all.
        consumer.send_signal(signal.SIGSTOP)
        broker.beck("topics", "delete", topic)
        create(broker, topic)
        broker.beck("produce", topic, stdin="\n".join(MANY[:count]))
        consumer.send_signal(signal.SIGCONT)
        _, errors = consumer.communicate(timeout=PATIENCE_SECONDS)
    assert consumer.returncode == 1
    assert f"now ends at offset {count} instead of {len(MANY)}" in errors


def test_the_end_does_not_move_while_a_member_waits_to_join(broker, topic, group):
    broker.beck("produce", topic, stdin="\n".join(MANY))
    member = ["consume", topic, "-e", "-g", group, "-X", "heartbeat.interval.ms=20"]
    with piped(broker, *member) as stalled:
        stalled.stdout.readline()
        with start(broker, *member) as second:
            wait_until(lambda: "PreparingRebalance" in group_state(broker, group))
            broker.beck("produce", topic, stdin="late\n")
            stalled.terminate()
            assert second.wait() == 0
            assert second.lines[-1] == MANY[-1]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--since 01/02/2024", "--since takes"),
        ("--until noon", "--until takes"),
        ("--since 1m --until 2m", "later than"),
        ("--since 1m --tail 1", "cannot be used with"),
        ("--tail 1 --from-beginning", "cannot be used with"),
        ("--tail -1", "at least 0"),
    ],
)
def test_wrong_bounds(beck, words, cause):
    assert cause in run_beck("consume", "t", *words.split(), "-b", beck.address, code=2).stderr
