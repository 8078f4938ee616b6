"""--data-dir in place of a broker."""

import json
import shutil

import pytest

from support.command import run_beck
from support.directories import batches_in, contents_of, cut, flip, logs_of, offline, offsets_in
from support.replicated import as_other_broker, replicate, set_row
from support.segments import TIMESTAMP
from support.stopped_broker import COUNT, fill

COMMANDS = [
    "topics",
    "topics describe --json",
    "topics describe orders",
    "get-offsets",
    *[f"get-offsets orders --time {time}" for time in (-2, -3, TIMESTAMP + 31, TIMESTAMP + 999)],
    "consume orders -e -p 1 --json",
    "consume orders -e -p 0 --offset 17 -n 3 -K:",
    f"consume orders -e -p 0 --since {TIMESTAMP + 20} --until {TIMESTAMP + 40}",
    "consume orders -e -p 0 --tail 15",
    "consumer-groups --state --type",
    "consumer-groups describe billing",
    "consumer-groups describe billing --state",
    "consumer-groups reset-offsets billing --all-topics --to-latest",
    "configs describe orders --all",
    "configs describe --broker-defaults",
]


def test_the_output_is_the_brokers_own(data, start_beck):
    broker = start_beck()
    broker.beck("delete-records", "orders", "-p", 1, "--before-offset", 15)
    for command in COMMANDS:
        served = broker.beck(*command.split())
        read = offline(data, *command.split())
        assert (read.stdout, read.stderr) == (served.stdout, served.stderr), command


def test_nothing_is_written_and_a_killed_broker_shows_all(data, start_beck):
    broker = start_beck()
    fill(broker, "orders")
    broker.kill()
    before = contents_of(data)
    assert offsets_in(data, "orders", "-p", 0) == list(range(2 * COUNT))
    for command in COMMANDS:
        offline(data, *command.split())
    assert contents_of(data) == before


def test_records_are_rescued_through_a_pipe(data, beck, topic):
    records = offline(data, "consume", "orders", "--since", TIMESTAMP + 50, "--json").out
    beck.beck("produce", topic, "--json", "--allow-expired", stdin=records)
    rescued = beck.beck("consume", topic, "-e").lines
    assert sorted(rescued) == sorted([f"value {i}" for i in range(50, COUNT)] * 2)


@pytest.mark.parametrize(
    "command",
    [
        "topics create new",
        "topics delete orders",
        "configs alter orders --add-config retention.ms=1",
        "consumer-groups reset-offsets billing --all-topics --to-latest --execute",
        "consumer-groups delete billing",
        "consume orders -g billing",
        "consume orders -X group.id=billing",
        "topics -b 127.0.0.1:1",
    ],
)
def test_what_needs_a_broker_is_refused(sound_directory, command):
    assert "--data-dir" in offline(sound_directory, *command.split(), code=2).stderr


def test_a_path_that_is_no_data_directory_is_named(data):
    assert "name the directory above it" in offline(data / "orders-0", "topics", code=1).stderr
    assert "no such file" in offline(data / "absent", "topics", code=1).stderr
    assert "did you mean 'orders'" in offline(data, "consume", "order", code=1).stderr


def test_a_partition_that_is_not_there_is_named_and_never_empty(data):
    shutil.rmtree(data / "orders-1")
    message = "beck: orders-1 is in none of the directories; the metadata has it on broker 1\n"
    ends = offline(data, "get-offsets", "orders", code=1)
    assert (ends.stdout, ends.stderr) == (f"orders:0:{COUNT}\n", message)
    read = offline(data, "consume", "orders", code=1)
    assert (len(read.lines), read.stderr) == (COUNT, message)
    lag = offline(data, "consumer-groups", "describe", "billing", "--json", code=1)
    assert [json.loads(line)["lag"] for line in lag.lines] == [COUNT - 25, None]
    assert message in lag.stderr
    reset = ["reset-offsets", "billing", "--all-topics", "--to-latest", "--json"]
    planned = offline(data, "consumer-groups", *reset, code=1)
    assert (planned.stdout, message in planned.stderr) == ("", True)


def test_a_group_whose_partition_is_not_there_is_not_called_absent(data):
    for folder in data.glob("__consumer_offsets-*"):
        shutil.rmtree(folder)
    assert (
        "cannot read group 'billing'"
        in offline(data, "consumer-groups", "describe", "billing", code=1).stderr
    )
    assert "__consumer_offsets-1 is in none" in offline(data, "consumer-groups", code=1).stderr


def test_the_furthest_replica_is_read_with_a_warning_past_the_high_watermark(data, tmp_path):
    replicate(data, 0)
    set_row(data / "replication-offset-checkpoint", 0, 50)
    behind = as_other_broker(data, tmp_path / "behind")
    last = logs_of(behind / "orders-0")[-1]
    cut(last, batches_in(last)[-1].position)
    read = run_beck("consume", "orders", "-p", 0, "--data-dir", behind, "--data-dir", data)
    assert len(read.lines) == COUNT
    assert "offsets 50 to 59 of orders-0 are past its last known high watermark" in read.stderr
    assert offline(data, "consume", "orders", "-p", 1).stderr == ""


def test_damage_is_passed_over_and_named(data):
    logs = logs_of(data / "orders-0")
    flip(logs[0], batches_in(logs[0])[3].end - 1)
    gone = [batch.first for batch in batches_in(logs[2])]
    logs[2].unlink()
    for index in (data / "orders-0").glob("*index"):
        index.write_bytes(b"\x01" * 24)
    read = offline(data, "consume", "orders", "-p", 0, "-f", r"%o\n", code=1)
    assert read.lines == [str(each) for each in range(COUNT) if each != 3 and each not in gone]
    assert "offsets 3 to 3 of orders-0 cannot be read" in read.stderr
    assert f"offsets {gone[0]} to {gone[-1]} of orders-0 cannot be read" in read.stderr


def test_records_are_read_without_the_metadata_log(data):
    shutil.rmtree(data / "__cluster_metadata-0")
    read = offline(data, "consume", "orders")
    assert len(read.lines) == 2 * COUNT
    assert "no directory has the metadata log" in read.stderr


def test_an_unreadable_partition_does_not_hide_the_others(data):
    log = logs_of(data / "orders-0")[-1]
    log.unlink()
    log.symlink_to(log.name)
    read = offline(data, "consume", "orders", code=1)
    assert len(read.lines) >= COUNT and "orders-0" in read.stderr
    measured = run_beck("disk-usage", data)
    assert "orders-1" in measured.stdout and "orders-0 is not fully measured" in measured.stderr
