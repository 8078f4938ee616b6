"""`beck produce` beside kafka-console-producer.sh: the same input gives the same records."""

import random

import pytest

from support.witness import Witness

CODECS = ["none", "gzip", "snappy", "lz4", "zstd"]


def reader(*properties):
    return [word for each in properties for word in ("--reader-property", each)]


KEYED = reader("parse.key=true", "key.separator=:")
KEYED_LINES = "".join(f"user-{i % 50}:order {i}\n" for i in range(300))

CASES = {
    "lines": ([], "one\n\n  two \ncafé ☕\ttab\nlast without an ending"),
    "line endings": ([], "crlf\r\ncr\rlf\n\r\n\r\rend\r"),
    "tab key": (reader("parse.key= TRUE "), "k\tv\n\tempty key\nempty value\t\nk\tv\tw\n"),
    "long separator": (reader("parse.key=true", "key.separator=::"), "a:b::c::d\n"),
    "empty separator": (reader("parse.key=true", "key.separator="), "abc\n"),
    "headers": (reader("parse.headers=true"), "a:1,b:2,a:3\tv\nh:\tv\n:x,y:z:z,,\tv\n,\tv\n"),
    "headers and key": (reader("parse.headers=true", "parse.key=true"), "a:1\tk\tv\tw\n"),
    "own separators": (
        reader(
            "parse.headers=true",
            "headers.delimiter=||",
            "headers.separator=[;&] *",
            "headers.key.separator==>",
        ),
        "a=>1; b=>2&c=>3||v\n",
    ),
    "null marker": (
        reader("parse.headers=true", "parse.key=true", "null.marker=~"),
        "~\t~\t~\na:~,b:~~\tk\t~\na:1\t~\tv\n",
    ),
    "ignored errors": (
        reader("parse.headers=true", "parse.key=true", "ignore.error=true"),
        "bare\na:1\tno key\nlone,b:2\tk\tv\n\tk\tv\n",
    ),
    "deprecated": (
        ["--property", "parse.key=true", "--producer-property", "acks=1"]
        + ["--max-partition-memory-bytes", "100"],
        "k\tv\n" * 20,
    ),
    "sync": (["--sync", "--timeout", "0", *KEYED], "a:1\nb:2\nc:3\n"),
    "one ack": (["--request-required-acks", "1", *KEYED], KEYED_LINES),
    "tuning": (
        ["--batch-size", "200", "--timeout", "1", "--message-send-max-retries", "9"]
        + ["--retry-backoff-ms", "20", "--request-timeout-ms", "20000"]
        + ["--metadata-expiry-ms", "1000", "--max-block-ms", "20000"]
        + ["--max-memory-bytes", "4000", "--socket-buffer-size", "65536"]
        + ["--line-reader", "org.apache.kafka.tools.LineMessageReader", *KEYED],
        KEYED_LINES,
    ),
}

BAD_LINES = {
    "no key separator": (KEYED, "a:1\nb:2\nbad\nc:3\n"),
    "no headers delimiter": (reader("parse.headers=true"), "a:1\tv\nb:2\tv\nbad\n"),
    "no header key separator": (reader("parse.headers=true"), "a:1\tv\nb:2\tv\n\tv\n"),
    "null header key": (reader("parse.headers=true", "null.marker=~"), "~\tv\n~\tv\n~:1\tv\n"),
}


@pytest.fixture(scope="module")
def witness(broker):
    return Witness(broker)


def records_of(witness, topic):
    return [(m.partition(), m.key(), m.value(), m.headers()) for m in witness.read(topic)]


def first_codec(broker, topic):
    segment = broker.data_dir / f"{topic}-0" / f"{0:020}.log"
    return CODECS[segment.read_bytes()[22] & 7]


@pytest.fixture
def compare(broker, tools, witness):
    """Runs both tools, each on a new topic, and returns the topics and beck's outcome."""

    def run(arguments, lines, partitions=1, code=0):
        theirs, ours = (witness.create_topic(partitions) for _ in range(2))
        options = {"stdin": lines, "code": code}
        script = tools.on(
            broker, "kafka-console-producer", "--topic", theirs, *arguments, **options
        )
        outcome = broker.beck("produce", "--topic", ours, *arguments, **options)
        assert outcome.lines == [line for line in script.lines if "is deprecated" not in line]
        expected = records_of(witness, theirs)
        assert expected
        assert records_of(witness, ours) == expected
        return theirs, ours, outcome

    return run


@pytest.mark.parametrize("case", CASES)
def test_the_same_records_as_the_script(compare, case):
    compare(*CASES[case])


@pytest.mark.parametrize("case", BAD_LINES)
def test_a_bad_line_stops_both_after_the_earlier_ones(compare, case):
    *_, outcome = compare(*BAD_LINES[case], code=1)
    assert outcome.stderr.startswith("beck: line 3: ")


def test_keys_go_to_the_same_partitions(compare):
    generator = random.Random(1)
    keys = ("".join(generator.choices("abcxyz019é☕", k=i % 23)) for i in range(2000))
    compare(KEYED, "".join(f"{key}:v\n" for key in keys), partitions=7)


@pytest.mark.parametrize("codec", [*CODECS, None])
def test_each_codec(broker, compare, codec):
    theirs, ours, _ = compare(["--compression-codec", *filter(None, [codec]), *KEYED], KEYED_LINES)
    assert first_codec(broker, ours) == first_codec(broker, theirs) == (codec or "gzip")


@pytest.mark.parametrize("flag", ["--command-config", "--producer.config"])
def test_files_of_settings_yield_to_flags(compare, tmp_path, flag):
    (tmp_path / "reader").write_text("parse.key=true\nkey.separator=,\n")
    (tmp_path / "client").write_text("max.request.size=1\nacks=nonsense\n")
    arguments = ["--reader-config", tmp_path / "reader", *reader("key.separator=;")]
    arguments += [flag, tmp_path / "client", "--command-property", "max.request.size=9999"]
    compare([*arguments, "--request-required-acks", "all"], "a,b;c\n")


@pytest.mark.parametrize("codec", CODECS[1:])
def test_java_reads_each_codec(broker, tools, witness, codec):
    topic = witness.create_topic()
    lines = "".join(f"line {i} {'x' * (i % 200)}\n" for i in range(5000))
    broker.beck("produce", topic, "-X", f"compression.type={codec}", stdin=lines)
    assert first_codec(broker, topic) == codec
    position = ["--topic", topic, "--partition", 0, "--offset", 0, "--max-messages", 5000]
    assert tools.on(broker, "kafka-console-consumer", *position).stdout == lines


def test_a_batch_over_the_topics_limit_is_split(broker, witness):
    topic = witness.create_topic(config={"max.message.bytes": "5000"})
    lines = [f"{i} {'x' * 100}" for i in range(20_000)]
    broker.beck("produce", topic, stdin="\n".join(lines))
    assert [message.value().decode() for message in witness.read(topic)] == lines


def test_records_in_flight_behind_a_refused_one_arrive_once(broker, witness):
    topic = witness.create_topic(config={"max.message.bytes": "5000"})
    lines = [str(i) for i in range(20)]
    given = "".join(f"{line}\n" for line in [*lines[:10], "x" * 6000, *lines[10:]])
    outcome = broker.beck("produce", topic, "--batch-size", 0, stdin=given, code=1)
    assert "line 11: " in outcome.stderr
    assert "MESSAGE_TOO_LARGE" in outcome.stderr
    assert [message.value().decode() for message in witness.read(topic)] == lines


def test_the_line_that_the_broker_blames_is_named(broker, witness):
    topic = witness.create_topic(config={"cleanup.policy": "compact"})
    outcome = broker.beck("produce", topic, "-K:", "-Z", stdin="a:1\nb:2\n:3\nd:4\n", code=1)
    assert "line 3: " in outcome.stderr
    assert "INVALID_RECORD" in outcome.stderr


def test_without_acknowledgements_a_refusal_still_fails(broker, witness):
    topic = witness.create_topic(config={"max.message.bytes": "5000"})
    broker.beck("produce", topic, "-X", "acks=0", stdin="fits\n")
    assert (
        "acks=0" in broker.beck("produce", topic, "-X", "acks=0", stdin="x" * 6000, code=1).stderr
    )
    assert [message.value() for message in witness.read(topic)] == [b"fits"]
