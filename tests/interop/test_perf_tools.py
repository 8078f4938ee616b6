"""beck's two performance tests beside Kafka's scripts: the same flags, and lines of one shape."""

import re

import pytest

from support.command import run
from support.comparing import ToolPair
from support.help_pages import flag_entries
from support.kafka import LIGHT_JVM, script

# The lines whose number depends on the timing.
PROGRESS = re.compile(r".* max latency\.$|In steady state\.")


def shapes(outcome):
    """The lines, with # for each whole number and 0 for each decimal place."""
    lines = (re.sub(r"(?<![.\d])\d+", "#", line) for line in outcome.lines)
    return [re.sub(r"\d", "0", line) for line in lines]


@pytest.mark.parametrize("tool", ["producer-perf-test", "consumer-perf-test"])
def test_beck_has_every_flag_of_the_script(tool):
    shown = run(script(f"kafka-{tool}"), "--help", env=LIGHT_JVM, code=None)
    theirs = set(
        re.findall(r"^(?:  )?--([a-z][a-z.-]+)", shown.stdout + shown.stderr, re.MULTILINE)
    )
    assert len(theirs) > 15
    assert theirs <= {entry.split()[0].removeprefix("--") for entry in flag_entries(tool)}


def test_the_producers_lines_have_the_same_shapes(tools, beck, topic, tmp_path):
    pair = ToolPair(tools, beck, "producer-perf-test")
    beck.beck("topics", "create", topic)
    (tmp_path / "payloads").write_text("\none\n\nthree\n")
    flags = ["--topic", topic, "--num-records", 100, "--throughput", 100, "--warmup-records", 1]
    flags += ["--payload-file", tmp_path / "payloads", "--reporting-interval", 50]
    flags += ["--command-property", "acks=1", "linger.ms=0"]
    ours, theirs = pair.ours(*flags), pair.theirs(*flags)
    assert ours.lines[:3] == theirs.lines[:3]
    assert set(shapes(ours)) == set(shapes(theirs))
    assert [line for line in shapes(ours) if not PROGRESS.match(line)] == [
        line for line in shapes(theirs) if not PROGRESS.match(line)
    ]


def test_the_consumers_lines_have_the_same_shapes(tools, beck, topic):
    pair = ToolPair(tools, beck, "consumer-perf-test")
    beck.beck("producer-perf-test", topic, "--num-records", 400, "--record-size", 1000)
    flags = ["--topic", topic, "--num-records", 400]
    ours, theirs = (side(*flags, "--print-metrics") for side in (pair.ours, pair.theirs))
    assert shapes(ours)[:3] == shapes(theirs)[:3]
    assert ours.lines[1].split(", ")[2:5:2] == theirs.lines[1].split(", ")[2:5:2]
    assert ours.lines[3].split() == theirs.lines[3].split() == ["Metric", "Name", "Value"]
    assert {line.split()[0] for line in ours.lines[4:]} <= {x.split()[0] for x in theirs.lines[4:]}

    flags += [
        "--show-detailed-stats",
        "--reporting-interval",
        1,
        "--date-format",
        "yyyy 'at' hh:mm Z",
    ]
    ours, theirs = pair.ours(*flags), pair.theirs(*flags)
    assert ours.lines[0] == theirs.lines[0]
    # Kafka's first line may have a negative fetch time.
    assert {re.sub(r"-#", "#", line) for line in shapes(theirs)} == set(shapes(ours))

    flags = ["--topic", topic, "--num-records", 401, "--timeout", 1000, "--hide-header"]
    assert pair.ours(*flags).lines[0] == pair.theirs(*flags).lines[0]
