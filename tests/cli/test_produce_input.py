"""The forms that produce's input takes, and what happens to the bad parts of it."""

import array
import codecs
import fcntl
import json
import subprocess
import termios

import pytest

from support.command import run_beck
from support.pipelines import create, records, start, values
from support.waiting import wait_until

LINES = ["k1:café", "k2:", "k3:😀 ਊഊ"]
OBJECTS = [
    {"key": "k1", "value": 'a "}" ] \\', "headers": [{"key": "h", "value": {"base64": "/w=="}}]},
    {"key": None, "value": "😀\n", "headers": []},
    {"key": "k3", "value": None, "headers": []},
]
COMPACT = [json.dumps(each, ensure_ascii=False) for each in OBJECTS]

SAVED = {
    "plain": str.encode,
    "no final newline": lambda text: text.rstrip("\n").encode(),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "UTF-8 mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16LE": lambda text: codecs.BOM_UTF16_LE + text.replace("\n", "\r\n").encode("utf-16-le"),
    "UTF-16BE": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
}
LAYOUTS = {
    "blank lines": "\n \n" + "\n\n".join(COMPACT) + "\n\n",
    "one line": "".join(COMPACT),
    "joined files": "\n\ufeff".join(COMPACT),
    "pretty": "\n".join(json.dumps(each, indent=2) for each in OBJECTS),
    "unindented": "\n".join(json.dumps(each, indent=0) for each in OBJECTS),
    "array": json.dumps(OBJECTS),
    "pretty array": json.dumps(OBJECTS, indent="\t"),
    "several arrays": f"[]\n{json.dumps(OBJECTS[:1])}\n{json.dumps(OBJECTS[1:])}",
}


def contents(broker, topic):
    return [{name: each[name] for name in OBJECTS[0]} for each in records(broker, topic)]


@pytest.mark.parametrize("how", SAVED)
def test_input_as_people_save_it(broker, topic, how):
    broker.beck("produce", topic, "-K:", stdin=SAVED[how]("\n".join(LINES) + "\n"))
    broker.beck("produce", topic, "--json", stdin=SAVED[how](LAYOUTS["pretty array"] + "\n"))
    found = contents(broker, topic)
    assert [f"{each['key']}:{each['value']}" for each in found[:3]] == LINES
    assert found[3:] == OBJECTS


@pytest.mark.parametrize("how", SAVED)
def test_settings_files_as_people_save_them(beck, topic, tmp_path, how):
    path = tmp_path / "saved.properties"
    path.write_bytes(SAVED[how]("parse.key=true\nkey.separator=é\n"))
    beck.beck("produce", topic, "--reader-config", path, stdin="kév")
    path.write_bytes(SAVED[how](f"bootstrap.servers={beck.address}\nauto.offset.reset=none\n"))
    outcome = beck.beck("consume", topic, "-e", "--command-config", path, code=1)
    assert outcome.stderr.endswith("auto.offset.reset is none\n")
    assert "warning" not in outcome.stderr
    assert beck.beck("consume", topic, "-e", "-f", "%k %s").stdout == "k v"


def test_a_blank_line_is_an_empty_record_unless_lines_have_keys(broker, topic):
    broker.beck("produce", topic, stdin="a\n\n")
    broker.beck("produce", topic, "-K:", stdin="\nk:b\r\n  \r\n\t\n:\n\n ")
    broker.beck("produce", topic, "-K", " ", stdin="k c\n \n   \n")
    broker.beck("produce", topic, "-K", "\\t", stdin="\t \n  \n")
    assert values(broker, topic) == ["a", "", "b", "", "c", "", " "]
    keyed = ["--reader-property", "parse.key=true"]
    outcome = broker.beck("produce", topic, *keyed, stdin="\n", code=1)
    assert outcome.stderr.startswith("beck: line 1: it is blank, and has no key separator")


@pytest.mark.parametrize("layout", LAYOUTS)
def test_json_in_any_layout(broker, topic, layout):
    broker.beck("produce", topic, "--json", stdin=LAYOUTS[layout])
    assert contents(broker, topic) == OBJECTS


def unread_bytes(pipe):
    count = array.array("i", [0])
    fcntl.ioctl(pipe, termios.FIONREAD, count)
    return count[0]


@pytest.mark.parametrize(
    ("flags", "data", "expected"),
    [
        ([], SAVED["UTF-16LE"]("a😀\nb"), ["a😀", "b"]),
        (["--json"], SAVED["UTF-8 mark"]('[{"value":"\\""},\ufeff{"value":"b"}]'), ['"', "b"]),
        (["--delimiter", "<=>"], b"a<=<=>b<=>", ["a<=", "b"]),
    ],
    ids=["UTF-16", "JSON", "delimiter"],
)
def test_input_that_comes_a_byte_at_a_time(broker, topic, flags, data, expected):
    with start(broker, "produce", topic, *flags, stdin=subprocess.PIPE) as producer:
        pipe = producer.process.stdin
        for byte in data:
            pipe.write(bytes([byte]))
            pipe.flush()
            producer.wait_until(lambda: unread_bytes(pipe) == 0)
        pipe.close()
        assert producer.wait() == 0, producer.stderr
    assert values(broker, topic) == expected


def test_an_array_is_sent_while_it_is_still_open(broker, topic):
    with start(broker, "produce", topic, "--json", stdin=subprocess.PIPE) as producer:
        producer.process.stdin.write(b'[\n{"value":"first"}')
        producer.process.stdin.flush()
        wait_until(lambda: broker.beck("consume", topic, "-e", code=None).lines == ["first"])
        producer.process.stdin.close()
        assert producer.wait() == 1
        assert "line 1: the array that starts here has no ']'" in producer.stderr


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("one\ntwo\n".encode("utf-16-le"), "line 1: the input looks like UTF-16 without"),
        ("one\ntwo\n".encode("utf-16-be"), "line 1: the input looks like UTF-16 without"),
        ("one\n".encode("utf-32"), "line 1: the input is UTF-32"),
    ],
    ids=["UTF-16LE", "UTF-16BE", "UTF-32"],
)
def test_an_encoding_that_cannot_be_read_is_named(broker, topic, data, message):
    assert message in broker.beck("produce", topic, stdin=data, code=1).stderr


@pytest.mark.parametrize(
    ("ending", "cause"), [(b"x", "middle of a character"), (b"\0\xdcx\0", "surrogate")]
)
def test_broken_utf16_comes_after_the_whole_lines(broker, topic, ending, cause):
    outcome = broker.beck("produce", topic, stdin=SAVED["UTF-16LE"]("one\ntw") + ending, code=1)
    assert outcome.stderr.startswith("beck: line 2: ")
    assert cause in outcome.stderr
    assert values(broker, topic) == ["one"]


def test_a_delimiter_keeps_every_other_byte(broker, topic):
    data = b"\xef\xbb\xbfa\r\n\0\0k=b\n\xff\0"
    broker.beck("produce", topic, "--delimiter", r"\0", stdin=data)
    outcome = broker.beck("produce", topic, "--delimiter", "||", "-K=", stdin="k=\n||x", code=1)
    assert outcome.stderr.startswith("beck: record 2: ")
    printed = broker.beck("consume", topic, "-e", "-f", "%k<%s>").out
    assert printed == b"<\xef\xbb\xbfa\r\n><><k=b\n\xff>k<\n>"


def test_a_file_is_one_record(broker, topic, tmp_path):
    data = b"\xff\xfe" + bytes(range(256)) * 3000
    for name, content in (("data", data), ("empty", b"")):
        (tmp_path / name).write_bytes(content)
        broker.beck("produce", topic, "--file", tmp_path / name, stdin="ignored")
    broker.beck("produce", topic, "--file", "-", stdin="a\r\nb\n")
    for path, cause in (
        ("/dev/zero", "max.request.size"),
        (tmp_path / "missing", "no such file"),
        (tmp_path, "is a directory"),
    ):
        error = broker.beck("produce", topic, "--file", path, code=1).stderr
        assert str(path) in error
        assert cause in error
    printed = broker.beck("consume", topic, "-e", "-f", "%S:%s").out
    assert printed == b"768002:" + data + b"0:5:a\r\nb\n"


def skipped_lines(outcome):
    return [int(line.split()[2].rstrip(":")) for line in outcome.stderr.splitlines()[:-1]]


def test_skipping_bad_and_oversized_lines(broker, topic):
    lines = ["k:a", "keyless", "k:" + "x" * 1_100_000, "k:b", "k:" + "x" * 9_000_000, "k:c"]
    flags = ["produce", topic, "-K:", "--skip-invalid"]
    outcome = broker.beck(*flags, stdin="\r\n".join(lines), code=1)
    assert skipped_lines(outcome) == [2, 3, 5]
    assert outcome.stderr.endswith("beck: skipped 3 of 6 records as invalid, and delivered 3\n")
    assert broker.beck(*flags, stdin="k:d").stderr == ""
    assert values(broker, topic) == list("abcd")


def test_skipping_bad_json_loses_no_good_record(broker, topic):
    bad = [
        '{"value":"cut',
        '{"value":',
        '{"value":"x","headers":[',
        '{"value":"x"',
        '{"value":"x"]',
        '{"value":"x","value":"y"}',
        '{"value":"x","partition":7}',
        "[INFO] ready",
        '{"value":' + "[" * 100_000,
        '{"value":"' + "x" * 9_000_000 + '"}',
        # Its header must not be taken for a record.
        '{\n  "value": "cut,\n  "headers": [\n    {"key": "h", "value": "v"}\n  ]\n}',
    ]
    text = "".join(f'{each}\n{{"value":"{i}"}}\n' for i, each in enumerate(bad))
    flags = ["--json", "--keep-partition", "--skip-invalid"]
    outcome = broker.beck("produce", topic, *flags, stdin=text, code=1)
    assert skipped_lines(outcome) == list(range(1, 2 * len(bad), 2))
    assert "nested more than 32 levels" in outcome.stderr
    assert values(broker, topic) == [str(i) for i in range(len(bad))]


def test_skipping_elements_of_an_array(broker, topic):
    array = [
        {"value": "a"},
        3,
        "x,]",
        [{"value": "no"}],
        {"value": "x" * 9_000_000},
        {"value": "b"},
    ]
    flags = ["--json", "--skip-invalid"]
    outcome = broker.beck("produce", topic, *flags, stdin=json.dumps(array), code=1)
    assert "skipped 4 of 6" in outcome.stderr
    assert values(broker, topic) == ["a", "b"]


def test_skipping_a_record_that_the_broker_refuses(broker, topic):
    create(broker, topic, 1, "--config", "max.message.bytes=1000")
    outcome = broker.beck("produce", topic, "--skip-invalid", stdin=f"a\n{'x' * 2000}\nb", code=1)
    assert skipped_lines(outcome) == [2]
    assert values(broker, topic) == ["a", "b"]


def test_a_refused_record_takes_no_other_of_its_batch_with_it(broker, topic):
    create(broker, topic, 1, "--config", "cleanup.policy=compact")
    # A compacted topic refuses a record without a key. These fill several batches.
    keyless = {2, 3, 9_000, 19_999}
    text = "".join(f"{'' if i in keyless else i}:{i:050}\n" for i in range(20_000))
    outcome = broker.beck("produce", topic, "-K:", "-Z", "--skip-invalid", stdin=text, code=1)
    assert outcome.stderr.endswith("skipped 4 of 20000 records as invalid, and delivered 19996\n")
    assert values(broker, topic) == [f"{i:050}" for i in range(20_000) if i not in keyless]


def test_the_lines_before_the_first_refused_one_are_delivered(broker, topic):
    create(broker, topic, 3, "--config", "cleanup.policy=compact")
    # Each leader must be ready: a batch that has had to be sent again is given up whole.
    broker.beck("get-offsets", topic)
    given = [{"partition": i, "key": "k", "value": str(i)} for i in range(3)]
    given += [{"partition": i, "value": "keyless"} for i in range(3)]
    text = "".join(json.dumps(each) + "\n" for each in given)
    outcome = broker.beck("produce", topic, "--json", "--keep-partition", stdin=text, code=1)
    assert outcome.stderr.startswith("beck: line 4: ")
    assert sorted(values(broker, topic)) == ["0", "1", "2"]


def test_a_fault_that_all_lines_share_is_not_skipped(broker, topic):
    outcome = broker.beck("produce", topic, "-p", 5, "--skip-invalid", stdin="a\nb\n", code=1)
    assert outcome.stderr == f"beck: line 1: topic '{topic}' has no partition 5; it has 0 to 0\n"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--delimiter", ""], "cannot be empty"),
        (["--delimiter", ",", "--json"], "cannot be used with"),
        (["--file", "f", "-K:"], "cannot be used with"),
    ],
)
def test_wrong_input_flags(beck, words, cause):
    assert cause in run_beck("produce", "t", *words, "-b", beck.address, code=2).stderr
