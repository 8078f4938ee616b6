"""produce's --key-field, --csv and --rate, and the dumps of other tools in --json."""

import codecs
import json
import subprocess
import time

import pytest

from support.command import run_beck
from support.pipelines import records, start, values
from support.registry import avro_record
from support.waiting import wait_until

CLEAN = 'id,name,note\n007,Zoë,"a, ""b""\nc"\n12345678901234567890,Bo,\n3, Al ,5" nail\n'
ROWS = [
    {"id": "007", "name": "Zoë", "note": 'a, "b"\nc'},
    {"id": "12345678901234567890", "name": "Bo", "note": ""},
    {"id": "3", "name": " Al ", "note": '5" nail'},
]


def separated_by(separator):
    return CLEAN.replace(",", separator).replace(f"a{separator} ", "a, ")


SAVED_TABLES = {
    "clean": CLEAN,
    "semicolons": separated_by(";"),
    "tabs": separated_by("\t"),
    "bars": separated_by("|"),
    "sep line": "sep=^\r\n" + separated_by("^"),
    "UTF-8 mark": "\ufeff" + CLEAN.rstrip("\n"),
    "UTF-16": codecs.BOM_UTF16_LE + separated_by("\t").encode("utf-16-le"),
    "empty rows": "\n,,\n" + CLEAN.replace("note\n", "note\n\n,,\n") + ",,\n\n",
    "title": "Orders\n" + CLEAN,
    "padded title": "Orders,,\nExported:,2027-01-02,\n,,\n" + CLEAN,
    "title with a comma": "Orders, March\n\n" + separated_by(";"),
    "empty columns": CLEAN.replace("note\n", "note,,\n").replace("nail\n", "nail,,\n"),
}


TITLE_OR_HEADER = "line 1: it could be the header, or a title above a header on line "


def pairs(broker, topic):
    return [(each["key"], each["value"]) for each in records(broker, topic)]


@pytest.mark.parametrize("how", SAVED_TABLES)
def test_csv_as_people_save_it(broker, topic, how):
    outcome = broker.beck("produce", topic, "--csv", "--key-field", ".id", stdin=SAVED_TABLES[how])
    found = [(key, json.loads(value)) for key, value in pairs(broker, topic)]
    assert found == [(row["id"], row) for row in ROWS]
    assert ("skipping the title" in outcome.stderr) == ("title" in how)


@pytest.mark.parametrize(
    ("flags", "text", "rows"),
    [
        ([], "id\n1\n2", [{"id": "1"}, {"id": "2"}]),
        ([], 'a, b\n1, "x, y"\n', [{"a": "1", "b": "x, y"}]),
        ([], "a;b\n1,5;2,5\n3,5;4\n", [{"a": "1,5", "b": "2,5"}, {"a": "3,5", "b": "4"}]),
        ([], "a,b\nx,\ny,\n", [{"a": "x", "b": ""}, {"a": "y", "b": ""}]),
        ([], "a,b\nx;y,z|w\n", [{"a": "x;y", "b": "z|w"}]),
        (["--csv-separator", ";"], "a,b;c\n1,2;3", [{"a,b": "1,2", "c": "3"}]),
        (["--csv-header", 2], 'a "title\nid,2026\nx,5', [{"id": "x", "2026": "5"}]),
        ([], "Stock\nsku,count\nx,5\n", [{"sku": "x", "count": "5"}]),
        ([], "Staff\nname,city\nAnn,Leeds\n", [{"name": "Ann", "city": "Leeds"}]),
        ([], "Staff\n\nuser,role\nann,dev\n", [{"user": "ann", "role": "dev"}]),
        (["--csv-header", 1], "name\nAnn\nDoe, J\n", [{"name": "Ann"}, {"name": "Doe, J"}]),
        ([], "#,name\n1,a\n", [{"#": "1", "name": "a"}]),
        ([], "# id,name\n1,a\n", [{"# id": "1", "name": "a"}]),
        (
            [],
            "user,score\nann,n/a\nbo,5",
            [{"user": "ann", "score": "n/a"}, {"user": "bo", "score": "5"}],
        ),
        ([], "id,name\n--,----\n1,a\n", [{"id": "1", "name": "a"}]),
        ([], "| id | name |\n|---:|------|\n| 1  | a    |\n", [{"id": "1", "name": "a"}]),
        ([], "a,b\n-,-\n", [{"a": "-", "b": "-"}]),
        ([], ",id,name\n0,1,a\n", [{"index": "0", "id": "1", "name": "a"}]),
        ([], ",index\n0,1\n", [{"_index": "0", "index": "1"}]),
        ([], 'a,b\n1,"Main St\nLeeds, UK"\n', [{"a": "1", "b": "Main St\nLeeds, UK"}]),
        (["--csv-quotes", "yes"], 'a\tb\n1\t"x\n2\ty"\n', [{"a": "1", "b": "x\n2\ty"}]),
        (
            ["--csv-quotes", "no"],
            'a\tb\n1\t"x\n2\ty"\n',
            [{"a": "1", "b": '"x'}, {"a": "2", "b": 'y"'}],
        ),
    ],
)
def test_small_tables(broker, topic, flags, text, rows):
    broker.beck("produce", topic, "--csv", *flags, stdin=text)
    assert list(map(json.loads, values(broker, topic))) == rows


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b;c\n1,2;3\n", 'line 1: the separator could be "," or ";"; give it with --csv-sep'),
        ("1,Ada\n2,Bo\n", 'line 1: "1" looks like data, but a header must name the columns'),
        ("Orders, March\na,b,c\n1,2,3\n", "line 1: it has fewer cells than line 2"),
        ("Orders\n\nid\n1\n2\n", "line 1: it could be the header, or a title above a header on"),
        ("a,b,a\n1,2,3\n", 'line 1: the header has "a" twice'),
        ('"a,b\n1,2\n', "line 1: a quotation mark is not closed"),
        ('{"a":1,"b":2}\n{"a":1,"b":2}\n', "line 1: it looks like JSON"),
        (b"caf\xe9,b\n1,2\n", "line 1: it is not UTF-8"),
        ('a,b\n1,"x\n2,y\n', "line 2: in the row from here to line 3, a quotation mark is not"),
        ('a,b\n1,"x\n' + "2,y\n" * 1_000_000, "is a quotation mark not closed?"),
        ("a,b,c\n1,2," + "x" * 5_000_000, "allows; raise the limit with -X max.request.size"),
        ("name\nAnn\nBob\nSmith, John\nDoe, Jane\nRoe, Jim\n", TITLE_OR_HEADER + "4"),
        ("address\nMain Street, Springfield\nHigh Road, Leeds\n", TITLE_OR_HEADER + "2"),
        ("user,role\n\nann,admin,x\nbob,dev,y\n", TITLE_OR_HEADER + "3"),
        ("Account,Main,EUR\n\nid,name,total\n1,a,3\n", TITLE_OR_HEADER + "3"),
        ("Account,Main,EUR\nsku,kind,total\nx,a,3\n", TITLE_OR_HEADER + "2"),
        ("# exported by x, v2\nid,name\n1,a\n", TITLE_OR_HEADER + "2"),
        ("# by x, v2\nuser,role\nann,dev\n", TITLE_OR_HEADER + "2"),
        ('id\tsize\n0\ta\n1\t"big\n2\tsmall\n3\t12"\n4\td\n', "line 3: quotation marks join 3"),
        ('id,note,tag\n1,"say "hi"\nx,y",z\n', "line 2: text follows the quotation mark"),
    ],
    ids=lambda value: value[:20],
)
def test_a_table_that_cannot_be_read_is_not_skipped_through(broker, topic, text, message):
    outcome = broker.beck("produce", topic, "--csv", "--skip-invalid", stdin=text, code=1)
    assert message in outcome.stderr
    assert "skipping" not in outcome.stderr
    assert broker.beck("consume", topic, "-e", code=None).lines == []


def test_each_bad_row_is_named_and_can_be_skipped(broker, topic):
    bad = {
        b"x,1": "it has 2 cells, but the header on line 1 has 4",
        b"x,1,,2,3": "it has 5 cells",
        b"x,1,lost,2": "its cell 3 is not empty, but has no name",
        b'x,"a"b,,2': "text follows the quotation mark that closes cell 2",
        b"x,caf\xe9,,2": "it is not UTF-8",
        b"Order ID,a,,b": "it repeats the header",
        b",1,,2": 'its key, "Order ID", is empty',
    }
    text = b"Order ID,a,,b\n" + b"".join(b"k,1,,2\n" + row + b"\n" for row in bad)
    flags = ["--csv", "--key-field", "Order ID", "--skip-invalid"]
    errors = broker.beck("produce", topic, *flags, stdin=text, code=1).stderr
    for index, cause in enumerate(bad.values()):
        assert f"line {3 + 2 * index}: {cause}" in errors
    assert pairs(broker, topic) == [("k", '{"Order ID":"k","a":"1","b":"2"}')] * len(bad)


def test_a_misspelt_key_column_is_named(broker, topic):
    outcome = broker.beck("produce", topic, "--csv", "--key-field", "nmae", stdin=CLEAN, code=1)
    assert "line 1: the header has no column" in outcome.stderr
    assert "no column \"nmae\" for the key; did you mean 'name'?" in outcome.stderr


def test_stray_quotes_far_down_stop_the_load(broker, topic):
    text = "a\tb\n" + "0\tx\n" * 30 + '1\t"big\n2\t12"\n'
    outcome = broker.beck("produce", topic, "--csv", "--skip-invalid", stdin=text, code=1)
    assert "line 32: quotation marks join 2 lines" in outcome.stderr
    assert len(values(broker, topic)) == 30


def test_a_row_is_sent_while_the_input_is_still_open(broker, topic):
    with start(broker, "produce", topic, "--csv", stdin=subprocess.PIPE) as producer:
        producer.process.stdin.write(b"a,b,c\n1,2,3\n")
        producer.process.stdin.flush()
        wait_until(lambda: broker.beck("consume", topic, "-e", code=None).lines)
        producer.process.stdin.close()
        assert producer.wait() == 0
    assert values(broker, topic) == ['{"a":"1","b":"2","c":"3"}']


ROW_SCHEMAS = {
    "row.avsc": avro_record(
        "Row",
        id="long",
        code="string",
        total="double",
        paid="boolean",
        tags={"type": "array", "items": "int"},
        points=(["null", "int"], None),
    ),
    "row.proto": 'syntax = "proto3"; message Row { int64 id = 1; string code = 2; double total = 3;'
    " bool paid = 4; repeated int32 tags = 5; optional int32 points = 6; }",
    "row.json": json.dumps(
        {
            "$ref": "#/definitions/row",
            "definitions": {
                "row": {
                    "properties": {
                        "id": {"type": "integer"},
                        "total": {"anyOf": [{"type": "number"}, {"type": "null"}]},
                        "paid": {"type": "boolean"},
                        "tags": {"type": "array"},
                        "points": {"type": "integer"},
                    }
                }
            },
        }
    ),
}


@pytest.mark.parametrize("name", ROW_SCHEMAS)
def test_a_schema_gives_cells_their_types(registry_broker, tmp_path, name):
    (tmp_path / name).write_text(ROW_SCHEMAS[name])
    (tmp_path / "key.avsc").write_text('"long"')
    flags = ["produce", "t", "--csv", "--value-schema", tmp_path / name, "--key-field", "id"]
    flags += ["--key-schema", tmp_path / "key.avsc"]
    header = "id;code;total;paid;tags;points\n"
    text = header + "09007199254740993;007;1,5;TRUE;[1,2];\n"
    registry_broker.with_registry(*flags, "--csv-decimal", ",", stdin=text)
    [line] = registry_broker.beck("consume", "t", "-e", "--decode", "--json").lines
    found = json.loads(line)
    assert found["key"] == 2**53 + 1
    row = {"id": 2**53 + 1, "code": "007", "total": 1.5, "paid": True, "tags": [1, 2]}
    assert {"points": None} | found["value"] == row | {"points": None}
    for cells, cause in [
        ("1;a;1,5;t;[];", ".total: the ',' in 1,5 could mark decimals or thousands"),
        ("1;a;1.500;t;[];", ".total: the '.' in 1.500 could mark decimals or thousands"),
        ("1.23E+15;a;1;t;[];", ".id: 1.23E+15 is probably a whole number that a spreadsheet"),
        ("1;a;1;maybe;[];", ".paid: "),
        ('1;a;1;t;[],"points":5;', ".tags: it is not JSON"),
    ]:
        assert (
            f"line 2: {cause}"
            in registry_broker.with_registry(*flags, stdin=header + cells, code=1).stderr
        )


@pytest.mark.parametrize(
    ("flags", "cells", "expected"),
    [
        ([], ["12.345", "7"], [12.345, 7]),
        ([], ["1.500", "0.250"], [1.5, 0.25]),
        (["--csv-decimal", "."], ["1.500"], [1.5]),
        ([], ["1.500"], "line 2: .n: the '.' in 1.500 could mark decimals or thousands"),
        ([], ["12.345", "1.500"], "line 2: .n: the '.' in 12.345 could mark"),
        (["--csv-decimal", ","], ["1.500"], "is not the decimal mark, which --csv-decimal gives"),
    ],
)
def test_a_point_among_tabs(registry_broker, tmp_path, flags, cells, expected):
    (tmp_path / "v.avsc").write_text(avro_record("Row", s="string", n="double"))
    words = ["produce", "t", "--csv", "--value-schema", tmp_path / "v.avsc", *flags]
    text = "s\tn\n" + "".join(f"x\t{cell}\n" for cell in cells)
    if isinstance(expected, str):
        assert expected in registry_broker.with_registry(*words, stdin=text, code=1).stderr
    else:
        registry_broker.with_registry(*words, stdin=text)
        lines = registry_broker.beck("consume", "t", "-e", "--decode").lines
        assert [json.loads(line)["n"] for line in lines] == expected


def test_a_quoted_empty_cell_is_not_null(registry_broker, tmp_path):
    (tmp_path / "v.avsc").write_text(avro_record("Row", id="string", s=(["null", "string"], None)))
    words = ["produce", "t", "--csv", "--value-schema", tmp_path / "v.avsc"]
    registry_broker.with_registry(*words, stdin='id,s\n1,""\n2,\n"3",\n')
    lines = registry_broker.beck("consume", "t", "-e", "--decode").lines
    assert [json.loads(line)["s"] for line in lines] == ["", None, None]


KEYED = {
    '{"c": {"id": "é\\u0041"},  "n": 1.50}': "éA",
    '{"c":{"id":12345678901234567890}}': "12345678901234567890",
    '{"c":{"id":{"a": [1]}}}': '{"a":[1]}',
}
EXPORTS = {
    "lines": "\n".join(KEYED) + "\n",
    "Windows": "\ufeff" + "\r\n\r\n".join(KEYED),
    "array": f"[{','.join(KEYED)}]",
    "indented array": "[\n  " + ",\n  ".join(KEYED) + "\n]\n",
}


@pytest.mark.parametrize("how", EXPORTS)
def test_a_key_field_leaves_each_value_as_it_is(broker, topic, how):
    broker.beck("produce", topic, "--key-field", "c.id", stdin=EXPORTS[how])
    assert pairs(broker, topic) == [(key, value) for value, key in KEYED.items()]


def test_values_that_are_arrays_or_have_no_key(broker, topic):
    broker.beck("produce", topic, "--key-field", ".[1]", stdin='[1, "a"]\n\n[2, "b"]\n')
    broker.beck("produce", topic, "--key-field", "id", "-Z", stdin='{"id":null}\n{\n}')
    expected = [("a", '[1, "a"]'), ("b", '[2, "b"]'), (None, '{"id":null}'), (None, "{\n}")]
    assert pairs(broker, topic) == expected


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"usr":1}', "it has no field .user for the key; did you mean '.usr'?"),
        ('{"user":null}', "its key, .user, is null"),
        ('{"data":[{"user":1}]}', "jq -c '.\"data\"[]'"),
        ('{"user":1, }', "it has a comma before '}'"),
        ('{"user":"// NaN","x":-Infinity}', "JSON has no Infinity"),
        ("{'user':1}", "double quotes"),
        ("// note", "JSON has no comments"),
        ('{"user" 1}', "it is not JSON"),
        ("5", "it is the number 5"),
    ],
)
def test_a_value_without_its_key_is_a_bad_line(broker, topic, line, cause):
    text = f'{{"user":1}}\n{line}\n'
    outcome = broker.beck("produce", topic, "--key-field", ".user", stdin=text, code=1)
    assert outcome.stderr.startswith("beck: line 2: ")
    assert cause in outcome.stderr
    assert pairs(broker, topic) == [("1", '{"user":1}')]


def test_a_key_field_that_no_value_has_is_reported(broker, topic):
    words = ["produce", topic, "--key-field", "ID", "-Z"]
    warning = "no value has the field ID, so every key is null"
    assert warning in broker.beck(*words, stdin='{"id":1}\n{"id":2}\n').stderr
    assert warning not in broker.beck(*words, stdin='{"id":1}\n{"ID":null}\n').stderr


def test_a_key_field_with_schemas(registry_broker, tmp_path):
    (tmp_path / "v.avsc").write_text(avro_record("User", who="string"))
    (tmp_path / "k.avsc").write_text('"string"')
    flags = ["--value-schema", tmp_path / "v.avsc", "--key-schema", tmp_path / "k.avsc"]
    registry_broker.with_registry(
        "produce", "t", "--key-field", "who", *flags, stdin='[{"who": "a"}]'
    )
    printed = registry_broker.beck("consume", "t", "-e", "--decode", "-K", "=").lines
    assert printed == ['"a"={"who":"a"}']


def header_list(*given):
    return [{"key": key, "value": value} for key, value in given]


BINARY = {"base64": "AP8="}
DUMPS = {
    "nested": (
        b'{"key":42,"value":{"a": [1.50]},"headers":{"h":["x",null],"n":5,"b":{"base64":"AP8="}}}',
        ("42", '{"a":[1.50]}', header_list(("h", "x"), ("h", None), ("n", "5"), ("b", BINARY))),
    ),
    "kcat": (
        b'{"topic":"t","partition":0,"offset":0,"tstype":"create","ts":1000,"broker":1,'
        b'"headers":["h","x","n",null],"key":"\xc3\xa9","payload":"\\u0000\xff"}',
        ("é", BINARY, header_list(("h", "x"), ("n", None))),
    ),
    "rpk": (
        b'{\n  "topic": "t",\n  "key": "k",\n  "value": "\xef\xbf\xbd\\\\ufffd",\n  "headers": [\n'
        b'    {"key": "h", "value": "x"}\n  ],\n  "timestamp": 1000,\n  "partition": 0,\n'
        b'  "offset": 0\n}',
        ("k", "\ufffd\\ufffd", header_list(("h", "x"))),
    ),
    "rpk with nulls": (
        b'{"topic":"t","timestamp":1000,"partition":0,"offset":0}',
        (None, None, []),
    ),
    "kcl": (
        b'{"topic":"t","partition":0,"offset":0,"timestamp":1000,"leader_epoch":0,"key":null,'
        b'"value_base64":"AP8=","headers":[{"key":"h","value_base64":"AP8="}],"delivery_count":1}',
        (None, BINARY, header_list(("h", BINARY))),
    ),
}


@pytest.mark.parametrize("tool", DUMPS)
def test_json_as_other_tools_print_it(broker, topic, tool):
    text, expected = DUMPS[tool]
    broker.beck("produce", topic, "--json", "--allow-expired", stdin=text)
    [found] = records(broker, topic)
    assert (found["key"], found["value"], found["headers"]) == expected
    assert (found["timestamp"] == 1000) == (tool != "nested")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"payload":null,"payload_error":"bad"}', "kcat could not decode its value"),
        ('{"key":"k","value_size":3}', "--meta-only"),
        ('{"value":"\\ufffd","timestamp":1,"partition":0,"offset":0}', "rpk has replaced"),
        ('{"value":"v","headers":["h"]}', '"headers" must be'),
        ('{"customer":1}', "give --key-field instead of --json"),
        (b'{"value":"caf\xe9"}', "UTF-8"),
    ],
)
def test_a_dump_that_lacks_the_record_is_refused(broker, topic, line, cause):
    assert cause in broker.beck("produce", topic, "--json", stdin=line, code=1).stderr


def test_a_file_beside_the_topic_flag_is_pointed_to_standard_input(beck):
    outcome = run_beck("produce", "--topic", "t", "--csv", "file.csv", "-b", beck.address, code=2)
    assert "write <file.csv" in outcome.stderr


def test_a_rate_spaces_the_records(broker, topic):
    began = time.monotonic()
    broker.beck("produce", topic, "--rate", 50, stdin="x\n" * 51)
    assert time.monotonic() - began >= 1
    stamps = [each["timestamp"] for each in records(broker, topic)]
    assert len(stamps) == 51
    assert stamps[-1] - stamps[0] >= 999


def test_a_signal_ends_the_wait_for_the_rate(broker, topic, tmp_path):
    (tmp_path / "lines").write_text("x\n" * 10_000)
    with (
        (tmp_path / "lines").open() as lines,
        start(broker, "produce", topic, "--rate", 1, stdin=lines) as producer,
    ):
        wait_until(lambda: broker.beck("consume", topic, "-e", code=None).lines)
        assert producer.stop() == 143


@pytest.mark.parametrize(("rows", "warns"), [("a,1\nTOTAL,1\n", True), ("Total,1\nb,2\n", False)])
def test_a_last_row_of_totals_is_pointed_out(broker, topic, rows, warns):
    done = broker.beck("produce", topic, "--csv", stdin=f"name,amount\n{rows}")
    assert ("line 3, the last row, looks like a row of totals" in done.stderr) == warns
    assert broker.beck("consume", topic, "--count").lines == ["2"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--csv", "--json"], "cannot be used with"),
        (["--key-field", "a", "-K:"], "cannot be used with"),
        (["--key-field", ".a["], "is not a path"),
        (["--csv-header", "2"], "--csv"),
        (["--csv", "--csv-separator", "ab"], "one ASCII character"),
        (["--csv", "--key-format", "int64"], "--key-field"),
        (["--csv", "--csv-quotes", "maybe"], "yes"),
        (["--rate", "0"], "--rate"),
    ],
)
def test_wrong_loading_flags(beck, words, cause):
    assert cause in run_beck("produce", "t", *words, "-b", beck.address, code=2).stderr
