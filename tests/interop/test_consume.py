"""`beck consume` beside kafka-console-consumer.sh: the same topic gives the same output."""

import random
import struct
import time

import pytest
from confluent_kafka import TopicPartition

from support.command import BECK, run
from support.names import unique_name
from support.process import Background
from support.witness import Witness

SERIALIZATION = "org.apache.kafka.common.serialization."
FORMATTERS = "org.apache.kafka.tools.consumer."
COLUMNS = ["timestamp", "partition", "offset", "delivery", "epoch", "headers", "key"]

RECORDS = [
    {"key": "k", "value": "plain"},
    {"key": None, "value": "no key", "headers": [("a", "1"), ("b", None), ("a", b"\xff")]},
    {"key": "tombstone", "value": None},
    {"key": "", "value": "", "headers": [("é", "")]},
    {"key": b"\x00\xfe", "value": "café ☕\nsecond line\\"},
]


def formatter(*properties):
    return [word for each in properties for word in ("--formatter-property", each)]


EVERYTHING = formatter(*(f"print.{column}=true" for column in COLUMNS))

FORMATS = {
    "values": [],
    "everything": EVERYTHING,
    **{column: formatter(f"print.{column}=true", "print.value=false") for column in COLUMNS},
    "separators": EVERYTHING
    + formatter("key.separator= | ", "line.separator=;", "headers.separator=", "null.literal=∅"),
    "nothing": formatter("print.value=false"),
    "deprecated": ["--property", "print.key=true", "--consumer-property", "client.id=x"],
    "logging": ["--formatter", FORMATTERS + "LoggingMessageFormatter", *EVERYTHING],
    "default": ["--formatter", FORMATTERS + "DefaultMessageFormatter"],
    "no-op": ["--formatter", FORMATTERS + "NoOpMessageFormatter"],
    "systest": ["--enable-systest-events"],
    "deserializers": ["--key-deserializer", SERIALIZATION + "BytesDeserializer"]
    + ["--value-deserializer", SERIALIZATION + "ByteBufferDeserializer", *EVERYTHING]
    + formatter(f"headers.deserializer={SERIALIZATION}StringDeserializer"),
}


def random_bytes(seed, alphabet, longest):
    generator = random.Random(seed)
    return [bytes(generator.choices(alphabet, k=i % (longest + 1))) for i in range(600)]


# Before version 19, Java prints more digits than needed for some numbers. These are not among them.
REALS = [0.0, -0.0, 1.0, 0.1, 0.001, 0.00099, 1234.5, 9999999.0, 1e7, 1.2345678e7, -2.5e-10]
REALS += [float("inf"), float("-inf"), float("nan")]
UTF8_EDGES = b"a\x7f\x80\x8f\x90\x9f\xa0\xbf\xc0\xc2\xe0\xe1\xed\xf0\xf4\xf5"
LIST = "value.deserializer.default.list.value.serde."


def encoding(name):
    return formatter(f"value.deserializer.deserializer.encoding={name}")


def list_of(inner):
    return formatter(
        f"{LIST}type=java.util.ArrayList", f"{LIST}inner={SERIALIZATION}Serdes${inner}"
    )


# The class, its values, and further arguments. Those of the wrong shape are skipped by both.
DESERIALIZERS = {
    "short": ("Short", [b"\x80\0", b"\0\7", b"x"], []),
    "integer": ("Integer", [struct.pack(">i", -5), b"abc", None], []),
    "long": ("Long", [struct.pack(">q", -(2**63)), None, b"12345678"], []),
    "float": ("Float", [struct.pack(">f", x) for x in [*REALS, 1e-45, 3.4e38]], []),
    "double": ("Double", [struct.pack(">d", x) for x in [*REALS, 5e-324, 1.7e308]], []),
    "boolean": ("Boolean", [b"\0", b"\1", b"\2", b""], []),
    "uuid": ("UUID", [b"123E4567-e89b-12d3-a456-426614174000", b"1-2-3-4-5", b"1-2", b"x"], []),
    "utf-8": ("String", random_bytes(1, UTF8_EDGES, 6), []),
    "latin-1": ("String", [bytes(range(256))], encoding("ISO-8859-1")),
    "ascii": ("String", [bytes(range(256))], encoding("US-ASCII")),
    "utf-16": ("String", ["é😀".encode("utf-16"), "é😀".encode("utf-16-be")], encoding("UTF-16")),
    "utf-16le": ("String", ["é😀".encode("utf-16-le"), b"a\0b"], encoding("UTF-16LE")),
    "fixed list": (
        "List",
        [struct.pack(">biiiii", 0, 1, 1, 3, 7, 9), b"\0\0\0\0\0\0\0\0\0", b"\7"],
        list_of("IntegerSerde"),
    ),
    "list": ("List", [struct.pack(">bii2si", 1, 2, 2, b"ab", -1)], list_of("StringSerde")),
}


@pytest.fixture(scope="module")
def witness(broker):
    return Witness(broker)


@pytest.fixture(scope="module")
def topic(witness):
    name = witness.create_topic(2)
    witness.write(name, [record | {"partition": 1} for record in RECORDS])
    return name


def script_output(tools, broker, *arguments, code=0):
    out = tools.on(broker, "kafka-console-consumer", *arguments, code=code).out
    while out.startswith(b"Option --"):
        out = out.partition(b"\n")[2]
    return out


@pytest.fixture
def compare(broker, tools):
    def run_both(*arguments, code=0):
        outcome = broker.beck("consume", *arguments, code=code)
        assert outcome.out == script_output(tools, broker, *arguments, code=code)
        return outcome

    return run_both


def first(count, topic, partition=0):
    # Java's consumer waits for its last fetch before it ends.
    brief = ["--command-property", "fetch.max.wait.ms=5"]
    position = ["--topic", topic, "--partition", partition, "--from-beginning"]
    return [*position, "--max-messages", count, *brief]


@pytest.mark.parametrize("case", FORMATS)
def test_the_same_output_as_the_script(compare, topic, case):
    arguments = first(len(RECORDS), topic, 1)
    outcome = compare(*(arguments[:-2] if case == "deprecated" else arguments), *FORMATS[case])
    assert bool(outcome.out) == (case not in ("nothing", "no-op"))
    assert outcome.stderr.endswith("Processed a total of 5 messages\n")


@pytest.mark.parametrize("case", DESERIALIZERS)
def test_each_deserializer(compare, witness, case):
    kind, values, arguments = DESERIALIZERS[case]
    name = witness.create_topic()
    witness.write(name, [{"key": "k", "value": value} for value in values])
    arguments = [*arguments, "--value-deserializer", f"{SERIALIZATION}{kind}Deserializer"]
    assert compare(*first(len(values), name), *arguments, "--skip-message-on-error").out


def test_a_record_that_cannot_be_printed_stops_both(compare, witness):
    name = witness.create_topic()
    witness.write(name, [{"value": value} for value in (b"\0\1", b"odd", b"\0\2")])
    arguments = ["--value-deserializer", SERIALIZATION + "ShortDeserializer"]
    assert compare(*first(3, name), *arguments, code=1).lines == ["1"]


@pytest.mark.parametrize(
    ("position", "count"),
    [
        (["--offset", "3"], 2),
        (["--offset", "EARLIEST"], 5),
        (["--offset", "99", "--command-property", "auto.offset.reset=earliest"], 5),
    ],
)
def test_offsets(compare, topic, position, count):
    arguments = ["--topic", topic, "--partition", 1, *position, "--max-messages", count]
    assert f"Offset:{5 - count}" in compare(*arguments, *formatter("print.offset=true")).lines[0]


@pytest.mark.parametrize("position", [[], ["--partition", 1], ["--partition", 1, "--offset", 5]])
def test_the_default_position_is_the_end(compare, topic, position):
    assert compare("--topic", topic, *position, "--timeout-ms", 500).out == b""


@pytest.mark.parametrize("flag", ["--command-config", "--consumer.config"])
def test_files_of_settings_yield_to_flags(compare, topic, tmp_path, flag):
    (tmp_path / "formatter").write_text("print.key=true\nkey.separator=,\n")
    (tmp_path / "client").write_text("auto.offset.reset=earliest\nisolation.level=nonsense\n")
    arguments = ["--formatter-config", tmp_path / "formatter", *formatter("key.separator=;")]
    arguments += [flag, tmp_path / "client", "--isolation-level", "read_committed"]
    assert compare("--topic", topic, *arguments, "--max-messages", 1).lines == ["k;plain"]


def test_a_pattern_matches_whole_names(compare, witness):
    prefix = unique_name()
    for suffix in ("a", "ab"):
        witness.write(witness.create_topic(name=f"{prefix}-{suffix}"), [{"value": suffix}])
    pattern = ["--include", f"{prefix}-[a-c]"]
    assert compare(*pattern, "--from-beginning", "--max-messages", 1).lines == ["a"]
    assert compare("--include", f"{prefix}-..", "--from-beginning", "--max-messages", 1).out
    assert compare(*pattern, "--max-messages", 0).out == b""


def test_log_append_time(compare, witness):
    name = witness.create_topic(config={"message.timestamp.type": "LogAppendTime"})
    witness.write(name, [{"value": "v", "timestamp": 5}])
    assert compare(*first(1, name), *EVERYTHING).stdout.startswith("LogAppendTime:1")


@pytest.mark.parametrize("codec", ["gzip", "snappy", "lz4", "zstd"])
def test_starting_inside_a_batch_that_java_compressed(broker, tools, witness, codec):
    name = witness.create_topic()
    lines = [f"line {i}" for i in range(3000)]
    arguments = ["--topic", name, "--compression-codec", codec]
    tools.on(broker, "kafka-console-producer", *arguments, stdin="\n".join(lines))
    assert broker.beck("consume", name, "-p", 0, "--offset", 17, "-e").lines == lines[17:]


def test_by_duration(compare, witness):
    name = witness.create_topic()
    now_ms = int(time.time() * 1000)
    ages = [{"value": f"{hours}h", "timestamp": now_ms - hours * 3_600_000} for hours in (5, 3, 1)]
    witness.write(name, ages)
    reset = ["--command-property", "auto.offset.reset=by_duration:PT4H"]
    assert compare("--topic", name, *reset, "--max-messages", 2).lines == ["3h", "1h"]


def test_each_tool_resumes_from_the_others_commit(broker, tools, witness):
    name, group = witness.create_topic(), unique_name("g")
    witness.write(name, [{"value": str(i)} for i in range(10)])
    arguments = ["--topic", name, "--group", group, "--from-beginning", "--max-messages", 3]
    assert broker.beck("consume", *arguments).lines == ["0", "1", "2"]
    assert script_output(tools, broker, *arguments) == b"3\n4\n5\n"
    assert broker.beck("consume", *arguments).lines == ["6", "7", "8"]
    assert witness.committed(group) == {0: 9}


def test_templates_print_as_kcats_do(broker, topic):
    template = r"%t %p %o %T [%k] %K [%s] %S %R {%h} 100%%\t\x41\n"
    kcat = run("kcat", "-C", "-q", "-b", broker.address, "-t", topic, "-e", "-f", template)
    assert broker.beck("consume", topic, "-e", "-f", template).out == kcat.out


@pytest.mark.parametrize("in_group", [False, True])
def test_new_partitions_and_new_matches_are_followed(broker, witness, in_group):
    prefix = unique_name()
    name = witness.create_topic(name=f"{prefix}-old")
    witness.write(name, [{"value": "first"}])
    arguments = ["--include", f"{prefix}-.*", "--from-beginning", "-X", "metadata.max.age.ms=100"]
    arguments += ["-g", prefix] if in_group else []
    with Background(BECK, "consume", "-b", broker.address, *arguments) as consumer:
        consumer.wait_until(lambda: consumer.lines == ["first"])
        witness.grow_topic(name, 2)
        witness.write(name, [{"value": "grown", "partition": 1}])
        consumer.wait_until(lambda: len(consumer.lines) >= 2)
        witness.write(witness.create_topic(name=f"{prefix}-new"), [{"value": "matched"}])
        consumer.wait_until(lambda: len(consumer.lines) >= 3)
        assert consumer.stop() == 0
        assert consumer.lines == ["first", "grown", "matched"]


def test_transactions(kafka, tools):
    witness = Witness(kafka)
    name = witness.create_topic()
    one, other = (witness.producer(transactional_id=unique_name()) for _ in range(2))

    def begin_with(producer, value):
        producer.begin_transaction()
        producer.produce(name, value)
        producer.flush()

    one.init_transactions()
    other.init_transactions()
    begin_with(one, "aborted")
    begin_with(other, "committed")
    one.abort_transaction()
    other.commit_transaction()
    begin_with(one, "committed after an abort")
    one.commit_transaction()
    begin_with(other, "open")

    for level, count in (("read_committed", 2), ("read_uncommitted", 4)):
        expected = script_output(tools, kafka, *first(count, name), "--isolation-level", level)
        assert kafka.beck("consume", name, "-e", "--isolation-level", level).out == expected
    other.abort_transaction()


def test_an_offset_that_was_deleted_is_reset_or_refused(kafka):
    witness = Witness(kafka)
    name = witness.create_topic()
    witness.write(name, [{"value": str(i)} for i in range(10)])
    for deletion in witness.admin.delete_records([TopicPartition(name, 0, 8)]).values():
        deletion.result()
    arguments = [name, "-p", 0, "--offset", 2, "-e"]
    outcome = kafka.beck("consume", *arguments)
    assert outcome.lines == ["8", "9"]
    assert "offset 2 is out of range" in outcome.stderr
    assert kafka.beck("consume", *arguments, "-X", "auto.offset.reset=none", code=1).out == b""
