"""`beck disk-usage`, `beck delete-records` and `beck log-dirs`."""

import json
import shutil
import subprocess
import time

import pytest

from support.command import BECK, run_beck
from support.directories import contents_of, logs_of, offline, offsets_in, verify
from support.pipelines import Screen
from support.segments import TIMESTAMP, TRANSACTIONAL, batch
from support.stopped_broker import COUNT, SMALL_SEGMENTS, fill

HOUR = 3_600_000


def usage(folder, *flags):
    lines = run_beck("disk-usage", folder, "--json", *flags).lines
    return {each["path"].rpartition("/")[2]: each for each in map(json.loads, lines)}


def reasons(use):
    return [hold["reason"] for hold in use["held"]]


def test_each_reason_for_holding_space_is_told_apart(start_beck):
    never = 1 << 40
    broker = start_beck({"log.retention.check.interval.ms": never, "log.cleaner.enable": "false"})
    now = int(time.time() * 1000)
    recent, compact = [now] * COUNT, "cleanup.policy=compact"
    cases = {
        "young": ([], recent, ["retention_not_reached"]),
        "expired": (["retention.ms=1000"], [now - HOUR] * COUNT, ["deletion_due"]),
        "unrolled": ([f"retention.ms={HOUR}"], [now - 2 * HOUR, now], ["not_rolled"]),
        "ahead": (
            [f"message.timestamp.after.max.ms={never}"],
            [now + 99 * HOUR, *recent],
            ["future_timestamp"],
        ),
        "kept": (["retention.ms=-1"], recent, ["no_retention"]),
        "sized": (
            ["retention.ms=-1", "retention.bytes=2000"],
            recent,
            ["deletion_due", "retention_not_reached"],
        ),
        "dirty": ([compact], recent, ["compaction_due", "not_rolled"]),
        "lagged": (
            [compact, f"min.compaction.lag.ms={HOUR}"],
            recent,
            ["compaction_blocked", "not_rolled"],
        ),
    }
    for topic, (settings, timestamps, _) in cases.items():
        broker.beck(
            "topics", "create", topic, *SMALL_SEGMENTS, *[f"--config={each}" for each in settings]
        )
        fill(broker, topic, 0, timestamps)
    found = usage(broker.data_dir)
    for topic, (_, _, expected) in cases.items():
        use = found[f"{topic}-0"]
        assert reasons(use) == expected, topic
        sizes = [log.stat().st_size for log in logs_of(broker.data_dir / f"{topic}-0")]
        assert (use["segments"], use["log_bytes"]) == (len(sizes), sum(sizes))
        assert sum(hold["bytes"] for hold in use["held"]) == sum(sizes)
    assert reasons(usage(broker.data_dir, "--set=log.retention.ms=1")["young-0"]) == [
        "deletion_due"
    ]

    broker.stop()
    folder = broker.data_dir / "dirty-0"
    for path in folder.glob("0*"):
        path.unlink()
    (folder / f"{0:020}.log").write_bytes(batch(0, [(b"k", b"v")], TRANSACTIONAL, base_sequence=0))
    (folder / f"{1:020}.log").touch()
    assert (
        "blocked by a transaction that is open since offset 0"
        in run_beck("disk-usage", broker.data_dir, "--topic=dirty").stdout
    )


def test_strays_and_saved_files_are_shown(data):
    for name in "unknown-0", "orders-0.0123-stray":
        shutil.copytree(data / "orders-0", data / name)
    (data / "old.beck-saved").write_bytes(b"x" * 9000)
    found = usage(data)
    assert [
        reasons(found[name]) for name in ("unknown-0", "orders-0.0123-stray", "old.beck-saved")
    ] == [["stray"], ["stray"], ["saved"]]
    assert found["old.beck-saved"]["bytes"] >= 9000


def test_only_a_terminal_gets_bars(data):
    piped = run_beck("disk-usage", data)
    assert [line.split()[0] for line in piped.lines[:2]] == ["orders", "orders-0"]
    assert "█" not in piped.stdout
    with Screen() as screen:
        subprocess.run([BECK, "disk-usage", data], stdout=screen.device, check=True)
        lines = screen.read_all().decode().splitlines()
    assert [line.count("█") for line in lines[:2]] == [30, 15]


@pytest.mark.parametrize(
    ("flag", "start"),
    [
        ("--before-offset=30", 30),
        ("--before-offset=-1", COUNT),
        (f"--before-time={TIMESTAMP + 41}", 41),
        ("--before-time=1s", COUNT),
    ],
)
@pytest.mark.parametrize("is_offline", [False, True], ids=["served", "offline"])
def test_records_are_deleted(data, start_beck, flag, start, is_offline):
    command = ["delete-records", "orders", "-p", 0, flag]
    if is_offline:
        deleted = offline(data, *command)
        bases = [int(log.stem) for log in logs_of(data / "orders-0")]
        assert bases[0] <= start < [*bases, COUNT + 1][1]
        assert verify(data).findings == []
    broker = start_beck()
    if not is_offline:
        deleted = broker.beck(*command)
    assert deleted.lines[2:] == [f"partition: orders-0\tlow_watermark: {start}"]
    broker.beck("produce", "orders", "-p", 0, stdin="new\n")
    assert offsets_in(data, "orders", "-p", 0) == list(range(start, COUNT + 1))
    assert broker.beck("get-offsets", "orders", "--time=-2").lines == [
        f"orders:0:{start}",
        "orders:1:0",
    ]


def test_what_the_broker_refuses_is_refused_offline_too(data, start_beck, tmp_path):
    broker = start_beck()
    broker.beck("topics", "create", "latest", "--config=cleanup.policy=compact")
    wanted = [
        ("orders", 0, COUNT + 1),
        ("orders", 1, -2),
        ("orders", 2, 0),
        ("latest", 0, 0),
        ("__consumer_offsets", 0, 0),
    ]
    file = tmp_path / "offsets.json"
    file.write_text(
        json.dumps(
            {
                "partitions": [
                    dict(zip(("topic", "partition", "offset"), each, strict=True))
                    for each in wanted
                ]
            }
        ),
        encoding="utf-16",
    )
    command = ["delete-records", "--offset-json-file", file, "--json"]
    served = [json.loads(line)["error"] for line in broker.beck(*command, code=1).lines]
    assert "cleanup.policy lacks delete" in broker.beck(*command, code=1).stdout
    assert "is in use" in offline(data, *command, code=1).stderr
    broker.stop()
    before = contents_of(data)
    assert [json.loads(line)["error"] for line in offline(data, *command, code=1).lines] == served
    assert None not in served
    assert contents_of(data) == before


@pytest.mark.parametrize(
    "words",
    [[], ["orders"], ["--before-offset=1"], ["orders", "--before-offset=1", "-p", ""]],
    ids=str,
)
def test_deleting_needs_to_be_told_what(data, words):
    assert offline(data, "delete-records", *words, code=2).stdout == ""


def test_log_dirs_has_the_sizes_of_the_segments(data, start_beck):
    described = json.loads(start_beck().beck("log-dirs", "describe", "orders", "--json").stdout)
    sizes = [sum(log.stat().st_size for log in logs_of(data / f"orders-{n}")) for n in (0, 1)]
    assert described["log_dir"] == str(data)
    assert [each["bytes"] for each in described["partitions"]] == sizes
