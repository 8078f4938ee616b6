"""beck copy where records change on the way: filters, dead letters and schema ids."""

import base64
import json
import signal
import struct
from pathlib import Path

import pytest

from support.copies import contents, status
from support.pipelines import MANY, create, records, start, values, write
from support.registry import RegistryBroker, as_json_input, avro_record, framed
from support.waiting import wait_until


def put(broker, topic, *lines):
    broker.beck("produce", topic, "-K:", stdin="".join(f"{line}\n" for line in lines))


def test_cat_as_a_filter_keeps_every_byte(broker, topic):
    create(broker, topic, 2)
    headers = [{"key": "h", "value": None}]
    binary = {"partition": 1, "key": {"base64": "AP8="}, "value": None, "headers": headers}
    write(broker, topic, [binary, {"partition": 0, "value": '{"a": 1.0}\n'}])
    broker.beck("copy", topic, f"{topic}-out", "--exec", "cat")
    assert contents(broker, f"{topic}-out") == contents(broker, topic)


def test_a_filter_drops_changes_and_adds_records(broker, topic):
    put(broker, topic, "a:1", "b:2", "c:3")
    program = 'select(.key != "b") | (.value |= {n: tonumber}), {key: "seen", value: .key}'
    outcome = broker.beck("copy", topic, f"{topic}-out", "--exec", f"jq '{program}'", "--json")
    assert (status(outcome)["read"], status(outcome)["written"]) == (3, 4)
    assert values(broker, f"{topic}-out") == ['{"n":1}', "a", '{"n":3}', "c"]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("cat; exit 3", "status 3"),
        ("cat; kill -9 $$", "status 137"),
        ("no-such-command", "status 127"),
        ("cat; echo garbage", "line 3 of its output"),
        ("head -c 20", "without reading all"),
        ("true", "without reading all"),
        ("jq -c '.topic = \"elsewhere\"'", "topic 'elsewhere'"),
        ("jq -c '.partition = 9'", "no partition 9"),
        ("jq -c '.timestamp = 1000'", "older than the retention"),
    ],
)
def test_a_filter_that_fails_commits_nothing_and_a_mended_one_goes_on(
    broker, topic, command, message
):
    copy = ("copy", topic, f"{topic}-out", "--exec")
    put(broker, topic, "a:1")
    broker.beck(*copy, "cat")
    put(broker, topic, "b:2", "c:3")
    if command.startswith("head"):
        put(broker, topic, *(f"k:{line}" for line in MANY[:1000]))
    failed = broker.beck(*copy, command, code=1).stderr
    assert message in failed
    assert f"from offset 1 of {topic}-0 on" in failed
    assert values(broker, f"{topic}-out") == ["1"]
    broker.beck(*copy, "cat")
    assert values(broker, f"{topic}-out") == values(broker, topic)


def test_a_filter_runs_again_for_each_few_megabytes_and_earlier_runs_stay(broker, topic, tmp_path):
    for part in range(3):
        put(broker, topic, *(f"{part}:{line}" for line in MANY))
    once = f"cat; mkdir {tmp_path}/ran"
    broker.beck("copy", topic, f"{topic}-out", "--exec", once, code=1)
    assert 0 < len(values(broker, f"{topic}-out")) < 3 * len(MANY)
    broker.beck("copy", topic, f"{topic}-out", "--exec", "cat")
    assert contents(broker, f"{topic}-out") == contents(broker, topic)


def test_a_following_filter_passes_each_record_on_without_waiting_for_more(broker, topic):
    put(broker, topic, "a:1")
    with start(broker, "copy", topic, f"{topic}-out", "--exec", "cat", "--follow") as copier:
        copier.wait_until(lambda: "lag 0" in copier.stdout)
        put(broker, topic, "b:2")
        wait_until(lambda: values(broker, f"{topic}-out") == ["1", "2"])
        assert copier.stop() == 0


def test_a_second_signal_ends_a_filter_that_hangs(broker, topic):
    put(broker, topic, "a:1")
    with start(
        broker, "copy", topic, f"{topic}-out", "--exec", "echo $$ >&2; exec sleep 600"
    ) as copier:
        process = Path("/proc", copier.wait_until(lambda: copier.stderr).strip())
        copier.process.terminate()
        copier.wait_until(lambda: "a second signal" in copier.stderr)
        assert copier.stop(signal.SIGINT) == 130
    wait_until(lambda: not (process / "exe").exists(), "the filter's end")


def test_a_following_filter_may_take_longer_than_a_transaction(broker, topic):
    put(broker, topic, "a:1")
    slow = ("--exec", "sleep 3; cat", "--to-property", "transaction.timeout.ms=2000")
    with start(broker, "copy", topic, f"{topic}-out", *slow, "--follow") as copier:
        copier.wait_until(lambda: "lag 0" in copier.stdout)
    assert values(broker, f"{topic}-out") == ["1"]


def test_a_name_keeps_a_second_filters_progress_apart(broker, topic):
    put(broker, topic, "a:1")
    for flags in (), (), ("--name", "second"):
        broker.beck("copy", topic, f"{topic}-out", "--exec", "cat", *flags)
    assert values(broker, f"{topic}-out") == ["1", "1"]


def test_a_workers_dead_letters_go_back_once_as_they_were(broker, topic, group):
    create(broker, topic, 3)
    given = {"partition": 2, "key": "k", "value": "v", "headers": [{"key": "h", "value": "1"}]}
    write(broker, topic, [given])
    dead = f"{topic}-dead"
    broker.beck(
        "consume", topic, "-g", group, "-e", "--exec", "echo no >&2; false", "--dead-letter", dead
    )
    for _ in range(2):
        broker.beck("copy", dead, "--to-origin")
    first, again = contents(broker, topic)
    assert again | {"timestamp": first["timestamp"]} == first
    broker.beck("copy", dead, f"{dead}-copy")
    assert (
        "may have been sent back"
        in broker.beck("copy", f"{dead}-copy", "--to-origin", code=1).stderr
    )


def spring_letter(value, *origins):
    headers = [("kafka_dlt-exception-message", b"no"), ("own", b"1")]
    for topic, partition in origins:
        headers += [("kafka_dlt-original-topic", topic.encode())]
        headers += [("kafka_dlt-original-partition", struct.pack(">i", partition))]
    return as_json_input(value, headers=headers)


def test_springs_dead_letters_go_to_their_first_origin_and_others_stop_the_copy(broker, topic):
    create(broker, topic, 2)
    dead = f"{topic}.DLT"
    letters = spring_letter(b"a", (topic, 1), ("retry", 0)) + spring_letter(b"b")
    letters += spring_letter(b"c", (f"{topic}-gone", 0)) + spring_letter(b"d", (topic, 7))
    broker.beck("produce", dead, "--json", stdin=letters)

    assert f"offset 1 of {dead}-0" in broker.beck("copy", dead, "--to-origin", code=1).stderr
    assert values(broker, topic) == []
    skipped = broker.beck("copy", dead, "--to-origin", "--skip-invalid", "--json", code=1)

    assert status(skipped)["skipped"] == 2
    assert f"topic '{topic}-gone' does not exist" in skipped.stderr
    found = {each["value"]: each for each in records(broker, topic)}
    assert set(found) == {"a", "d"}
    assert (found["a"]["partition"], found["a"]["headers"]) == (1, [{"key": "own", "value": "1"}])


V1, V2 = avro_record(n="int"), avro_record(n="int", s=("string", ""))


@pytest.fixture
def old(registry_broker):
    return registry_broker


@pytest.fixture
def new(tmp_path):
    """Its ids 1 and 2 are taken."""
    with RegistryBroker(tmp_path / "new") as node:
        for name in "AB":
            node.registry.register(name, avro_record(name, other="string"))
        yield node


def between(old, new, *words, **options):
    return old.beck(
        "copy", *words, "--to", new.address, "--to-registry", new.registry.url, **options
    )


def decoded(broker, topic):
    return broker.beck("consume", topic, "-e", "--decode").lines


def versions(broker, subject):
    numbers = broker.registry.get(f"/subjects/{subject}/versions")
    return [broker.registry.get(f"/subjects/{subject}/versions/{n}")["schema"] for n in numbers]


@pytest.mark.parametrize("flags", [(), ("--exec", "cat")])
def test_ids_are_rewritten_in_keys_values_and_headers(old, new, flags):
    first, second = (old.registry.register("t-value", each) for each in (V1, V2))
    key = old.registry.register("t-key", '"string"')
    lines = as_json_input(framed(first, b"\2"), None, key=framed(key, b"\2k"))
    lines += as_json_input(*[framed(second, b"\4\2s")] * 20_000)
    lines += as_json_input(b"\6", headers=[("__value_schema_id", framed(first, b""))])
    old.beck("produce", "t", "--json", "-z", "lz4", stdin=lines)

    between(old, new, "t", "renamed", *flags)

    assert decoded(new, "renamed") == decoded(old, "t")
    assert new.beck("consume", "renamed", "-e", "-n", 1, "--decode", "-f", "%k").stdout == '"k"'
    assert versions(new, "renamed-value") == versions(old, "t-value")


def test_bytes_that_may_be_a_number_or_another_subjects_record_need_the_users_word(old, new):
    unrelated = old.registry.register("Event", avro_record(n="long"))
    number, event = struct.pack(">q", unrelated << 24 | 0x808001), framed(unrelated, b"\2")
    old.beck("produce", "t", "--json", stdin=as_json_input(event, key=number))
    (original,) = records(old, "t")

    assert "--foreign-ids key" in between(old, new, "t", code=1).stderr
    between(old, new, "t", "--foreign-ids", "value")
    between(old, new, "t", "plain", "--foreign-ids", "none")

    assert records(new, "t")[0]["key"] == original["key"]
    assert new.beck("consume", "t", "-e", "--decode", "--key-format", "int64").lines == ['{"n":1}']
    assert contents(new, "plain") == contents(old, "t")


def test_a_number_that_fits_no_schema_is_copied_as_it_is(old, new):
    unrelated = old.registry.register("Event", avro_record(text="string"))
    old.beck(
        "produce", "t", "--json", stdin=as_json_input(struct.pack(">q", unrelated << 24 | 0x7F7F7F))
    )
    between(old, new, "t")
    assert contents(new, "t") == contents(old, "t")


def test_keys_with_new_ids_get_a_notice_and_a_filter_can_move_them(old, new, tmp_path):
    schema = tmp_path / "key.avsc"
    schema.write_text('"string"')
    lines = "".join(f'"{key}"|1\n' for key in "abcdefgh")
    create(old, "t", 6)
    old.with_registry("produce", "t", "-K|", "--key-schema", schema, stdin=lines)

    assert "get other schema ids" in between(old, new, "t").stderr
    between(old, new, "t", "moved", "--exec", "jq -c 'del(.partition)'")

    new.with_registry("produce", "moved", "-K|", "--key-schema", schema, stdin=lines)
    assert len({(str(each["key"]), each["partition"]) for each in records(new, "moved")}) == 8


def test_references_deleted_versions_and_an_incompatible_history_are_carried(old, new):
    new.registry.register("inner", avro_record("Inner"))
    old.registry.register("inner", avro_record("Inner", n=("int", 0)))
    references = [{"name": "Inner", "subject": "inner", "version": 1}]
    old.registry.set_level("t-value", "NONE")
    ids = [
        old.registry.register("t-value", avro_record(inner="Inner"), references=references),
        old.registry.register("t-value", '"string"'),
        old.registry.register("t-value", '"int"'),
    ]
    old.registry.set_level("t-value", "FULL")
    old.registry.call("DELETE", "/subjects/t-value/versions/3")
    payloads = (
        framed(each, payload) for each, payload in zip(ids, (b"\2", b"\2s", b"\4"), strict=True)
    )
    old.beck("produce", "t", "--json", stdin=as_json_input(*payloads))

    between(old, new, "t")
    new.registry.set_level("t-value", "NONE")  # As a run that was killed leaves it.
    between(old, new, "t")

    assert decoded(new, "t") == ['{"inner":{"n":1}}', '"s"', "2"]
    assert versions(new, "t-value") == versions(old, "t-value")
    assert new.registry.get("/subjects/t-value/versions?deleted=true") == [1, 2, 3]
    assert new.registry.get("/config/t-value")["compatibilityLevel"] == "FULL"


def test_a_schema_that_is_registered_while_it_follows_is_carried(old, new):
    create(old, "t")
    flags = ("--to", new.address, "--to-registry", new.registry.url, "--follow")
    with start(old, "copy", "t", *flags) as copier:
        copier.wait_until(lambda: "lag 0" in copier.stdout)
        late = old.registry.register("t-value", V1)
        old.beck("produce", "t", "--json", stdin=as_json_input(framed(late, b"\2")))
        copier.wait_until(lambda: values(new, "t"))
    assert decoded(new, "t") == ['{"n":1}']


def test_ids_that_would_mean_another_schema_are_refused_unless_they_are_to_stay(old, new):
    payload = framed(old.registry.register("t-value", V1), b"\xfe\2")
    old.beck("produce", "t", "--json", stdin=as_json_input(payload))
    assert "--no-schemas" in old.beck("copy", "t", "--to", new.address, code=1).stderr
    old.beck("copy", "t", "--to", new.address, "--no-schemas")
    assert values(new, "t") == [{"base64": base64.b64encode(payload).decode()}]


def test_a_destination_without_schemas_gets_a_notice_and_can_take_the_whole_registry(old, tmp_path):
    schema_id = old.registry.register("t-value", V1)
    old.beck("produce", "t", "--json", stdin=as_json_input(framed(schema_id, b"\2")))
    with RegistryBroker(tmp_path / "empty") as empty:
        assert "--to-registry" in old.beck("copy", "t", "--to", empty.address).stderr
        old.beck("copy", "_schemas", "--to", empty.address)
        assert json.loads(empty.registry.get(f"/schemas/ids/{schema_id}")["schema"]) == json.loads(
            V1
        )
