"""`beck producer-perf-test` and `beck consumer-perf-test`: what they write, read and report."""

import json
import re

import pytest

from support.names import unique_name
from support.script_names import run_as_script

SUMMARY = re.compile(
    r"(\d+)(?: steady state)? records sent, [\d.]+ records/sec \([\d.]+ MB/sec\), ([\d.]+) ms avg "
    r"latency, ([\d.]+) ms max latency, (\d+) ms 50th, (\d+) ms 95th, "
    r"(\d+) ms 99th, (\d+) ms 99.9th."
)


@pytest.fixture
def load(beck):
    name = unique_name()
    beck.beck("topics", "create", name)
    return name


def produce(beck, topic, count, *flags, **options):
    return beck.beck("producer-perf-test", topic, "--num-records", count, *flags, **options)


def consume(beck, topic, count, *flags, **options):
    return beck.beck("consumer-perf-test", topic, "--num-records", count, *flags, **options)


def values_in(beck, topic):
    return beck.beck("consume", topic, "--from-beginning", "-e").lines


def results(outcome):
    return dict(zip(outcome.lines[0].split(", "), outcome.lines[-1].split(", "), strict=True))


@pytest.mark.parametrize("settings", ["acks=all", "acks=0", "buffer.memory=20000 batch.size=999"])
def test_every_record_is_written_and_counted(beck, load, settings):
    sent = produce(beck, load, 3000, "--record-size", 101, "-X", *settings.split())
    count, mean, most, *percentiles = map(float, SUMMARY.fullmatch(sent.lines[-1]).groups())
    assert count == 3000 and mean <= most
    assert sorted([*percentiles, most]) == [*percentiles, most]
    values = values_in(beck, load)
    assert len(set(values)) == 3000 and {len(value) for value in values} == {101}
    assert set("".join(values)) == set("ABCDEFGHIJKLMNOPQRSTUVWXYZ")


def test_a_tutorials_command_line_works_under_the_scripts_name(beck, load):
    flags = ["--topic", load, "--num-rec", 5, "--throughput", -1, "--payload-monotonic"]
    settings = ["--producer-props", "acks=1", "client.id=mine", "--print-metrics"]
    sent = run_as_script(beck, "producer-perf-test", *flags, *settings)
    assert "producer-metrics:record-send-total:{client-id=mine} : 5.000" in sent.lines
    assert values_in(beck, load) == list("01234")
    read = run_as_script(beck, "consumer-perf-test", "--topic", load, "--messages", 5, "--timeout")
    assert results(read)["data.consumed.in.nMsg"] == "5"


def test_payloads_come_from_a_file(beck, load, tmp_path):
    file = tmp_path / "payloads"
    file.write_text(";one;;två;")
    sent = produce(beck, load, 200, "--payload-file", file, "--payload-delimiter", "[;,]")
    assert sent.lines[:2] == [f"Reading payloads from: {file}", "Number of records read: 3"]
    assert set(values_in(beck, load)) == {"one", "", "två"}
    refused = produce(beck, load, 1, "--payload-file", file, "--payload-delimiter", "|", code=2)
    assert "matches empty text" in refused.stderr
    file.write_text("")
    assert "has no payloads" in produce(beck, load, 1, "--payload-file", file, code=1).stderr


def test_a_limited_rate_spreads_the_records_and_warmup_has_its_own_summary(beck, load):
    flags = ["--throughput", 100, "--warmup-records", 10, "--reporting-interval", 1]
    lines = produce(beck, load, 31, "--payload-monotonic", *flags).lines
    assert lines[0].startswith("Warmup first 10 records.") and "In steady state." in lines
    assert [SUMMARY.fullmatch(line)[1] for line in lines[-2:]] == ["31", "21"]
    last = beck.beck("consume", load, "--from-beginning", "-e", "--json").lines[-1]
    assert json.loads(last)["offset"] == 30
    # The last record is not due before 300 ms have passed.
    assert float(lines[-2].split()[3]) <= 31 / 0.3 + 0.001


def test_transactions_are_committed_as_they_age(beck, load):
    flags = ["--throughput", 100, "--transaction-duration-ms", 1, "--transactional-id", load]
    produce(beck, load, 10, "--payload-monotonic", *flags)
    assert values_in(beck, load) == list("0123456789")
    markers = int(beck.beck("get-offsets", load).stdout.split(":")[-1]) - 10
    assert markers >= 2


@pytest.mark.parametrize("flags", [[], ["--transaction-duration-ms", 1000]])
def test_a_refused_record_fails_the_test(beck, flags):
    name = unique_name()
    beck.beck("topics", "create", name, "--config", "max.message.bytes=100")
    failed = produce(beck, name, 1000, "--record-size", 500, *flags, code=1)
    assert failed.stdout == "" and ("was aborted" in failed.stderr) == bool(flags)
    assert f"cannot deliver to {name}-0" in failed.stderr and "0 of 1000 records" in failed.stderr


def test_the_consumer_reads_and_commits_exactly_the_count(beck, load):
    produce(beck, load, 3000, "--record-size", 1024)
    first = results(consume(beck, load, 2048, "--group", load))
    assert (first["data.consumed.in.nMsg"], first["data.consumed.in.MB"]) == ("2048", "2.0000")
    assert json.loads(beck.beck("consumer-groups", "describe", load, "--json").stdout)["lag"] == 952


def test_the_consumer_warns_at_its_timeout_and_ignores_a_group_in_the_settings(beck, load):
    produce(beck, load, 10, "--record-size", 1)
    read = consume(beck, load, 1, "--from-latest", "--timeout", 500, "-X", f"group.id={load}")
    assert read.lines[1].startswith("WARNING: Exiting before consuming the expected number")
    assert results(read)["data.consumed.in.nMsg"] == "0"
    assert "group.id is ignored; use --group" in read.stderr
    assert load not in beck.beck("groups", "list").stdout


def test_detailed_stats_replace_the_summary(beck, load):
    produce(beck, load, 100, "--record-size", 100, "-X", "batch.size=200")
    flags = ["--show-detailed-stats", "--reporting-interval", 1, "--fetch-size", 1, "--hide-header"]
    dated = ["--date-format", "'at' yy''MM XXX", "--include", f"{load}.*", "--num-records", 100]
    rows = beck.beck("consumer-perf-test", *flags, *dated, env={"TZ": "XYZ-5:30"}).lines
    assert rows and all(re.match(r"at \d\d'\d\d \+05:30, 0, ", row) for row in rows)
    counts = [int(row.split(", ")[4]) for row in rows]
    assert counts == sorted(set(counts)) and counts[-1] <= 100


def test_reading_a_missing_topic_fails_and_does_not_create_it(beck):
    name = unique_name()
    assert name in consume(beck, name, 1, "--timeout", 2000, code=1).stderr
    assert name not in beck.beck("topics").lines


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("producer t --record-size 1", "--num-records"),
        ("producer --num-records 1 --record-size 1", "name the topic"),
        ("producer t u --num-records 1 --record-size 1", "one topic"),
        ("producer t --num-records 1", "--payload-monotonic"),
        ("producer t --num-records 1 --record-size 1 --payload-monotonic", "cannot be used"),
        ("producer t --num-records 1 --record-size 2000000000", "max.request.size"),
        ("producer t --num-records 1 --record-size 1 --throughput 0", "--throughput"),
        ("producer t --num-records 5 --record-size 1 --warmup-records 5", "at most 4"),
        ("consumer t --num-records 1 --include t", "one topic"),
        ("consumer t --num-records 1 --date-format q", "letter 'q'"),
        ("consumer t --num-records 1 --reporting-interval 0", "at least 1"),
    ],
)
def test_bad_flags_are_named(beck, words, cause):
    side, *flags = words.split()
    refused = beck.beck(f"{side}-perf-test", *flags, code=2)
    assert cause in refused.stderr and refused.stdout == ""
