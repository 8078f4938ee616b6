"""What produce and consume do with records, and with bad input."""

import json

import pytest

from support.command import run_beck
from support.names import unique_name
from support.pipelines import create, records


def test_the_walkthroughs_keys_land_where_kafka_puts_them(broker, topic):
    create(broker, topic, 3)
    lines = [f"user-{i % 50}:order {i}" for i in range(1, 3001)]
    outcome = broker.beck("produce", topic, "-K:", stdin="\n".join(lines))
    assert (outcome.out, outcome.err) == (b"", b"")
    shares = [broker.beck("consume", topic, "-e", "-K:", "-p", p).lines for p in range(3)]
    assert [len(share) for share in shares] == [900, 1080, 1020]
    assert sorted(line for share in shares for line in share) == sorted(lines)


def test_records_without_keys_spread_over_the_partitions(broker, topic):
    create(broker, topic, 3)
    broker.beck("produce", topic, stdin=("x" * 100 + "\n") * 1000)
    assert set(broker.beck("consume", topic, "-e", "-f", r"%p\n").lines) == {"0", "1", "2"}


@pytest.mark.parametrize(
    "flags",
    [["-z", codec] for codec in ("none", "gzip", "snappy", "lz4", "zstd")]
    + [["-X", "acks=0"], ["-X", "acks=1"], ["--max-memory-bytes", "20000"]],
    ids=" ".join,
)
def test_several_megabytes_arrive_in_order(broker, topic, flags):
    lines = "".join(f"{i} {'abc' * (i % 90)}\n" for i in range(30_000))
    broker.beck("produce", topic, *flags, stdin=lines)
    assert broker.beck("consume", topic, "-e").stdout == lines


def test_a_line_ending_may_straddle_two_reads(broker, topic):
    # Pairs at every odd position cover whatever even size a read has.
    broker.beck("produce", topic, stdin=b"x" + b"\r\n" * 300_000 + b"\xff\xfe")
    assert broker.beck("consume", topic, "-e").out == b"x" + b"\n" * 300_000 + b"\xff\xfe\n"


def test_short_flags(broker, topic):
    create(broker, topic, 3)
    flags = ["-p", 2, "-K", r"\t", "-Z", "-H", "a=1=2", "-H", "null"]
    broker.beck("produce", topic, *flags, stdin="k\t\n\tv\n")
    headers = [{"key": "a", "value": "1=2"}, {"key": "null", "value": None}]
    found = [(r["partition"], r["key"], r["value"], r["headers"]) for r in records(broker, topic)]
    assert found == [(2, "k", None, headers), (2, None, "v", headers)]
    assert broker.beck("consume", topic, "-e", "-n", 1, "-f", "%k %S 5%%").stdout == "k -1 5%"


def test_json_copies_a_topic_exactly(broker, topic):
    create(broker, topic, 3, "--config", "retention.ms=-1")
    headers = [{"key": "h", "value": {"base64": "/w=="}}, {"key": "h", "value": None}]
    given = [
        {
            "partition": 1,
            "timestamp": 5,
            "key": {"base64": "AP8="},
            "value": "",
            "headers": headers,
        },
        {"partition": 1, "timestamp": 3, "key": "", "value": None, "headers": []},
        {"partition": 1, "timestamp": 9, "key": None, "value": 'a\n"é"\0', "headers": []},
    ]
    lines = "\n\n".join(json.dumps(record | {"topic": topic}) for record in given)
    broker.beck("produce", "--json", "--keep-partition", stdin=lines)
    copy = unique_name()
    create(broker, copy, 3, "--config", "retention.ms=-1")
    printed = broker.beck("consume", topic, "-e", "--json").out
    broker.beck("produce", copy, "--json", "--keep-partition", stdin=printed)
    assert records(broker, copy) == [r | {"topic": copy, "offset": i} for i, r in enumerate(given)]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{", "not JSON"),
        ("[1]", "not a JSON object"),
        ("{}", "neither"),
        ('{"vlaue":"x"}', "did you mean 'value'"),
        ('{"value":"x","payload":"y"}', 'both "value" and "payload"'),
        ('{"value":{"base64":"!"}}', "not valid base64"),
        ('{"value":"x","headers":[{"value":"v"}]}', "headers"),
        ('{"value":"x","partition":-1}', "whole number from 0"),
        (json.dumps({"value": "x" * 1_100_000}), "max.request.size"),
        ("x" * 8_000_000, "max.request.size"),
    ],
    ids=lambda value: value[:24],
)
def test_a_bad_line_is_named_and_the_earlier_ones_are_delivered(broker, topic, line, cause):
    lines = f'{{"value":"good"}}\n{line}\n{{"value":"later"}}\n'
    outcome = broker.beck("produce", topic, "--json", "--keep-partition", stdin=lines, code=1)
    assert outcome.stderr.startswith("beck: line 2: ")
    assert cause in outcome.stderr
    assert broker.beck("consume", topic, "-e").lines == ["good"]


def test_a_group_resumes_after_the_last_record_printed(broker, topic):
    create(broker, topic, 3)
    broker.beck("produce", topic, "-K:", stdin="".join(f"{i}:{i}\n" for i in range(100)))
    member = ["consume", topic, "-g", unique_name("g"), "-e"]
    assert len(broker.beck(*member, "-X", "enable.auto.commit=false").lines) == 100
    first, rest = broker.beck(*member, "-n", 40).lines, broker.beck(*member).lines
    assert len(first) == 40
    assert sorted(map(int, first + rest)) == list(range(100))
    assert broker.beck(*member).lines == []


def test_a_record_that_cannot_be_printed_is_not_committed(broker, topic):
    broker.beck("produce", topic, stdin="ab\nodd\ncd\n")
    member = ["consume", topic, "-g", unique_name("g"), "-e"]
    shorts = "org.apache.kafka.common.serialization.ShortDeserializer"
    outcome = broker.beck(*member, "--value-deserializer", shorts, code=1)
    assert outcome.lines == [str(0x6162)]
    assert f"offset 1 of {topic}-0" in outcome.stderr
    assert broker.beck(*member).lines == ["odd", "cd"]


def test_each_way_to_reset_an_offset(broker, topic):
    broker.beck("produce", topic, "--json", stdin='{"value":"new"}')

    def consume(reset, code=0):
        return broker.beck("consume", topic, "-e", "-X", f"auto.offset.reset={reset}", code=code)

    assert consume("earliest").lines == consume("by_duration:PT1H").lines == ["new"]
    assert consume("latest").lines == consume("by_duration:PT0S").lines == []
    assert "auto.offset.reset is none" in consume("none", code=1).stderr


def test_a_missing_topic_or_partition_is_a_failure(start_beck, topic):
    broker = start_beck({"auto.create.topics.enable": "false"})
    missing = f"topic '{topic}' does not exist"
    assert missing in broker.beck("consume", topic, "-e", code=1).stderr
    assert missing in broker.beck("consume", topic, "--timeout-ms", 1, code=1).stderr
    waited = broker.beck("produce", topic, "--max-block-ms", 1500, stdin="x", code=1)
    assert missing in waited.stderr


def test_a_partition_that_the_topic_lacks_is_a_failure(broker, topic):
    broker.beck("produce", topic, stdin="x")
    for tool in ("produce", "consume"):
        assert "no partition 1" in broker.beck(tool, topic, "-p", 1, stdin="x", code=1).stderr


def test_a_mistyped_setting_gets_a_warning(broker, topic):
    flags = ["-X", "lingr.ms=1", "--reader-property", "parse.keys=true"]
    warnings = broker.beck("produce", topic, *flags, stdin="x").stderr
    assert "did you mean 'linger.ms'" in warnings
    assert "did you mean 'parse.key'" in warnings


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("produce", "name the topic"),
        ("produce t -X acks=2", "acks=2"),
        ("produce t -X security.protocol=TLS", "security.protocol"),
        ("produce t --line-reader com.example.Reader", "com.example.Reader"),
        ("produce t --reader-property headers.separator=:", "must differ"),
        ("consume", "name either a topic"),
        ("consume t --include u", "name either a topic"),
        ("consume --include (", "not a valid pattern"),
        ("consume t --offset 1 -g g", "group"),
        ("consume t -p 0 --offset soon", "--offset takes"),
        ("consume t -p 0 -g g", "group"),
        ("consume t -g a -X group.id=b", "disagree"),
        ("consume t --from-beginning -X auto.offset.reset=latest", "--from-beginning"),
        ("consume t -X group.protocol=share", "group.protocol"),
        ("consume t --formatter com.example.Formatter", "com.example.Formatter"),
        ("consume t --key-deserializer com.example.Keys", "com.example.Keys"),
        ("consume t -f %q", "%q"),
    ],
)
def test_wrong_usage(beck, words, cause):
    outcome = run_beck(*words.split(), "-b", beck.address, code=2)
    assert cause in outcome.stderr
    assert outcome.stderr.count("\n") == 1
