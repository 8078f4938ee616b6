"""Seeded searches through every source of records, against an evaluation in Python."""

import json
import random
from collections import Counter

import pytest

from support.command import run_beck
from support.names import unique_name
from support.pipelines import create, lag, write
from support.queues import BRISK_GROUPS
from support.registry import RegistryBroker
from support.searches import (
    MISSING,
    field,
    parsed,
    random_records,
    random_search,
    typed_value,
)

# Several times as many as a search parses whatever a first look at them says.
RECORDS = 4000
PARTITIONS = 3
FOREVER = ["--config", "retention.ms=-1"]
TIMES = ["-f", "%T\\n"]
SCHEMAS = {
    "order.avsc": """{"type":"record","name":"Order","fields":[
        {"name":"id","type":"long"},{"name":"state","type":"string"},
        {"name":"customer","type":{"type":"record","name":"C","fields":[{"name":"id","type":"long"}]}},
        {"name":"items","type":{"type":"array","items":"long"}}]}""",
    "order.proto": """syntax = "proto3";
        message Order { optional int64 id = 1; optional string state = 2; C customer = 3;
                        repeated int64 items = 4; }
        message C { optional int64 id = 1; }""",
}


@pytest.fixture(scope="module")
def node(tmp_path_factory):
    with RegistryBroker(tmp_path_factory.mktemp("search") / "data", BRISK_GROUPS) as broker:
        yield broker


@pytest.fixture(scope="module")
def given(node):
    records = random_records(random.Random(1), RECORDS, PARTITIONS)
    create(node, "orders", PARTITIONS, *FOREVER)
    for start, codec in zip(range(0, RECORDS, 1000), ["none", "zstd", "gzip", "lz4"], strict=True):
        lines = "\n".join(map(json.dumps, records[start : start + 1000]))
        node.beck("produce", "orders", "--json", "--keep-partition", "-z", codec, stdin=lines)
    return records


@pytest.fixture(scope="module")
def sources(node, given, tmp_path_factory):
    """Each gives the timestamps of the records that a search finds."""
    backup = tmp_path_factory.mktemp("backup") / "orders"
    node.beck("backup", backup, "orders")

    def in_group(flags):
        group = unique_name("g")
        found = node.beck("consume", "orders", "-e", "-g", group, *TIMES, *flags).lines
        assert lag(node, group) == 0
        return found

    def in_share_group(flags):
        command = ["share-consume", "orders", "-e", "-g", unique_name("s"), *TIMES]
        found = node.beck(*command, *flags).lines
        assert node.beck(*command).lines == []
        return found

    def in_files(folder):
        return lambda flags: (
            run_beck("consume", "orders", "-e", "--data-dir", folder, *TIMES, *flags).lines
        )

    def copied(flags):
        copy = unique_name()
        node.beck("copy", "orders", copy, *flags)
        return node.beck("consume", copy, "-e", *TIMES).lines

    def dumped(flags):
        lines = run_beck("dump-log", *node.data_dir.glob("orders-*"), "--json", *flags).lines
        return [each["timestamp"] for each in map(json.loads, lines) if each["type"] == "record"]

    return {
        "live": lambda flags: node.beck("consume", "orders", "-e", *TIMES, *flags).lines,
        "group": in_group,
        "share group": in_share_group,
        "data directory": in_files(node.data_dir),
        "backup": in_files(backup),
        "copy": copied,
        "dump-log": dumped,
    }


def check(find, records, searches):
    telling = 0
    for search in searches:
        expected = [each["timestamp"] for each in records if search.finds(each)]
        assert sorted(map(int, find(search.flags))) == expected, search.flags
        telling += 0 < len(expected) < len(records)
    assert telling >= len(searches) / 3


@pytest.mark.parametrize(
    ("source", "count"),
    [
        ("live", 120),
        ("group", 6),
        ("share group", 6),
        ("data directory", 20),
        ("backup", 20),
        ("copy", 10),
        ("dump-log", 20),
    ],
)
def test_a_search_finds_what_python_finds(sources, given, source, count):
    rng = random.Random(source)
    check(sources[source], given, [random_search(rng) for _ in range(count)])


@pytest.mark.parametrize("schema", SCHEMAS)
def test_records_with_a_schema_are_searched_as_their_json(node, tmp_path, schema):
    rng, topic = random.Random(schema), unique_name()
    records = random_records(rng, 1500, PARTITIONS, typed_value)
    (tmp_path / schema).write_text(SCHEMAS[schema])
    create(node, topic, PARTITIONS, *FOREVER)
    lines = "\n".join(json.dumps(each | {"value": json.loads(each["value"])}) for each in records)
    node.with_registry("produce", topic, "--json", "--value-schema", tmp_path / schema, stdin=lines)

    def copied(flags):
        copy = unique_name()
        node.with_registry("copy", topic, copy, *flags)
        return node.beck("consume", copy, "-e", *TIMES).lines

    for find in [
        lambda flags: node.with_registry("consume", topic, "-e", *TIMES, *flags).lines,
        lambda flags: (
            run_beck("consume", topic, "-e", "--data-dir", node.data_dir, *TIMES, *flags).lines
        ),
        copied,
    ]:
        check(find, records, [random_search(rng, looks_at_text=False) for _ in range(15)])


def test_sort_latest_and_counts_agree_with_python(node, given):
    rng = random.Random(2)
    last = {each["key"]: each for each in given if each["key"] is not None}
    table = [last[key] for key in sorted(last) if last[key]["value"] is not None]
    for search in (random_search(rng) for _ in range(15)):

        def run(*flags, search=search):
            return node.beck("consume", "orders", *flags, *search.flags).lines

        def times(records, search=search):
            return [str(each["timestamp"]) for each in records if search.finds(each)]

        assert run("-e", "--sort", *TIMES) == times(given)
        assert run("-e", "--sort", "-n", 3, *TIMES) == times(given)[:3]
        assert run("--latest", *TIMES) == times(table)
        assert run("--latest", "--sort", *TIMES) == sorted(times(table))
        assert run("--count") == [str(len(times(given)))]
        states = (field(parsed(each["value"]), ["state"]) for each in given if search.finds(each))
        rows = map(json.loads, run("--count-by", ".state", "--json"))
        assert {row.get("value", MISSING): row["count"] for row in rows} == Counter(states)


def test_latest_of_more_keys_than_fit_in_memory(node):
    rng, topic, padding = random.Random(3), unique_name(), "x" * 2000
    create(node, topic, PARTITIONS, *FOREVER)
    records = [
        {
            "partition": (key := rng.randrange(25_000)) % PARTITIONS,
            "key": str(key),
            "value": None if rng.random() < 0.1 else f"{index}{padding}",
        }
        for index in range(40_000)
    ]
    write(node, topic, records)
    last = {each["key"]: each["value"] for each in records}
    expected = [f"{key}:{value}" for key, value in sorted(last.items()) if value is not None]
    assert node.beck("consume", topic, "--latest", "-K:").lines == expected
