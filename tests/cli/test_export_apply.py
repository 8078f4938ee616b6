"""export and apply. support/definitions.py has the tests that also run on Kafka."""

import json
import re

import pytest

from support.broker import BeckBroker
from support.command import ROOT, run_beck
from support.definitions import (
    CLUSTER,
    OPEN_AUTHORIZER,
    DefinitionTests,
    apply,
    assert_nothing_to_change,
    exported,
)
from support.metrics import Scrape
from support.names import refusing_address
from support.registry import RegistryBroker, avro_record

ITEM = avro_record("Item", id="int")
NOTED_ITEM = avro_record("Item", id="int", note=("string", ""))
TEXT_ITEM = avro_record("Item", id="string")
ACL = "[[acls]]\nprincipal = 'User:a'\noperations = ['Read']\n"

MALFORMED = {
    "": "standard input is empty",
    "[topic.a]": "line 1: unknown key 'topic' in the file; did you mean 'topics'?",
    "[topics.shop.orders.v1]\npartitions = 1": (
        'a name with dots goes in quotes: [topics."shop.orders.v1"]'
    ),
    "[topics.a]\n'retention.ms' = 1": 'a setting is written config."retention.ms" = ...',
    "[topics.a]\nconfig.retention.ms = 7d": 'a value with a unit goes in quotes, as in "7d"',
    "[topics.a.confg]": "did you mean 'config'?",
    "[topics.a]\npartitions = 0": "line 2: partitions must be a whole number from 1",
    "[topics.a]\nreplication-factor = 40000": "from 1 to 32767",
    "[topics.'a b']": "line 1: ",
    "[topics.a]\n[topics.a]": "line 2: ",
    "[[topics]]\nname = 'a'": "line 1: topics must be a table",
    "topics.a = 3": "line 1: topic 'a' must be a table",
    "[topics.a]\nconfig = 'a=b'": "line 2: config must be a table",
    "[topics.a]\nkey-separator = ':'": "has key-separator but no records",
    "[acls]\ntopic = 'a'": "double brackets",
    ACL: "line 1: an ACL needs a resource",
    ACL + "topic = 0x10": "line 4: topic must be a string, in quotes",
    ACL + "topic = 'a'\ngroup = 'g'": "line 5: an ACL is for one type of resource",
    ACL + "cluster = false": "line 4: cluster must be true",
    ACL + "topic = 'a'\npermission = 'denied'": "line 5: permission must be one of allow, deny",
    ACL.replace("Read", "Consume") + "topic = 'a'": "line 3: there is no operation 'Consume'",
    ACL.replace("User:", "") + "topic = 'a'": "a principal is TYPE:NAME",
    "[[quotas]]\nuser = ''": "line 2: user is empty",
    "[[quotas]]\nuser = 'a'\nconfig.producer_byte_rate = nan": (
        "line 3: producer_byte_rate must be a number"
    ),
    "[[quotas]]\nip = 'a'\nconfig.x = 1\n" * 2: "line 6: line 3 has set this x already",
    "[registry]\ncompatibility = 'ful'": "line 2: ",
    "[[subjects.s.versions]]\nschema = '\"int\"'": "line 1: a schema needs its type",
}


@pytest.fixture(scope="module")
def broker(tmp_path_factory):
    with BeckBroker(tmp_path_factory.mktemp("beck") / "data", OPEN_AUTHORIZER) as node:
        yield node


class TestDefinitions(DefinitionTests):
    pass


def write_files(folder, files):
    for name, text in files.items():
        (folder / name).write_text(text)
    return folder / "cluster.toml"


def version_of(subject, schema, extra=""):
    return f"[[subjects.{subject}.versions]]\ntype = 'avro'\nschema = '{schema}'\n{extra}\n"


def test_a_cluster_and_its_directory_give_back_what_was_applied(start_beck):
    node = start_beck(OPEN_AUTHORIZER)
    apply(node, CLUSTER)
    node.beck("consume", "orders", "-e", "-g", "g")
    throttle = "leader.replication.throttled.replicas=*"
    node.beck("configs", "alter", "orders", "--add-config", throttle)
    assert node.beck("export").stdout == CLUSTER
    assert_nothing_to_change(apply(node, CLUSTER))
    assert set(exported(node, "--only", "acls,quotas")) == {"acls", "quotas"}
    node.stop()
    assert run_beck("export", "--data-dir", node.data_dir).stdout == CLUSTER


def test_json_has_an_object_for_each_thing_and_each_change(start_beck):
    node = start_beck(OPEN_AUTHORIZER)
    changes = [json.loads(line) for line in apply(node, CLUSTER, "--json").lines]
    assert changes[0] == {
        "kind": "brokers",
        "name": None,
        "change": "alter",
        "fields": {"log.retention.ms": {"from": None, "to": "30d"}},
    }
    things = [json.loads(line) for line in node.beck("export", "--json").lines]
    assert sorted(each["kind"] for each in things) == sorted(each["kind"] for each in changes)
    assert things[1] == {
        "kind": "topic",
        "name": "007",
        "partitions": 1,
        "replication_factor": 1,
        "config": {},
    }
    rates = {"consumer_byte_rate": "10485760", "producer_byte_rate": "1000000000"}
    assert things[-1] == {"kind": "quota", "entity": {"user": None}, "config": rates}


@pytest.mark.parametrize("text", MALFORMED)
def test_a_malformed_file_is_refused_with_no_broker(text):
    with refusing_address() as address:
        refused = run_beck("apply", "-", "-b", address, stdin=text, code=1)
    assert MALFORMED[text] in refused.stderr


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_means_the_same(broker, encoding):
    text = f"[topics.{encoding}]\npartitions = 2\n"
    text += f"[groups.'é{encoding}'.config]\nshare.auto.offset.reset = 'earliest'\n"
    assert len(apply(broker, text.replace("\n", "\r\n").encode(encoding)).lines) == 4
    assert_nothing_to_change(apply(broker, text))


def test_acls_without_an_authorizer_are_refused_before_anything_changes(start_beck):
    node = start_beck()
    assert "authorizer.class.name" in apply(node, CLUSTER, code=1).stderr
    assert set(exported(node)) == {"brokers"}


def test_a_part_that_may_not_be_read_fails_the_export(start_beck):
    node = start_beck(OPEN_AUTHORIZER | {"super.users": "", "allow.everyone.if.no.acl.found": True})
    apply(node, "[topics.t]\n" + ACL + "cluster = true")
    refused = node.beck("export", code=1)
    assert (refused.stdout, "--only" in refused.stderr) == ("", True)
    assert list(exported(node, "--only", "topics")["topics"]) == ["t"]


def test_two_thousand_topics_take_a_few_requests(start_beck):
    node = start_beck(arguments=["--metrics", "127.0.0.1:0"])
    metrics = node.process.lines[1].removeprefix("metrics are on ")

    def counted(*words, **options):
        before = Scrape(metrics)("beck_request_duration_seconds_count") or 0
        outcome = node.beck(*words, **options)
        assert Scrape(metrics)("beck_request_duration_seconds_count") - before < 50
        return outcome

    for partitions, retention in (1, "3d"), (2, "2d"):
        body = f"partitions = {partitions}\nconfig.retention.ms = '{retention}'\n"
        text = "".join(f"[topics.t{number}]\n{body}" for number in range(2000))
        assert "made 2000 changes" in counted("apply", "-", stdin=text).stderr
        assert_nothing_to_change(counted("apply", "-", stdin=text))
    assert counted("export").stdout.count('config."retention.ms" = "2d"') == 2000


def test_the_replication_factor_can_be_overridden(broker):
    text = "[topics.replicated]\nreplication-factor = 3"
    apply(broker, text, "--replication-factor", 1)
    assert exported(broker)["topics"]["replicated"]["replication-factor"] == 1


def test_schemas_move_with_their_history_references_and_levels(registry_broker, tmp_path):
    registry = registry_broker.registry
    registry.set_level("item", "NONE")
    for schema in avro_record("Item", gone="long"), TEXT_ITEM, ITEM:
        registry.register("item", schema)
    registry.call("DELETE", "/subjects/item/versions/1")
    registry.call("DELETE", "/config/item")
    reference = {"name": "Item", "subject": "item", "version": 3}
    owner = {"properties": {"owner": "it's ours"}}
    registry.register(
        "a.cart", avro_record("Cart", item="Item"), references=[reference], metadata=owner
    )
    registry.register("p", 'syntax = "proto3"; message P { int32 id = 1; }', schemaType="PROTOBUF")
    odd = json.dumps({"description": "'''\\ \" é\n", "minimum": 1.50})
    registry.register(":.eu:j", odd, schemaType="JSON")
    registry.set_level("p", "FORWARD")
    registry.set_level(":.eu:", "NONE")
    registry.call("PUT", "/config", {"compatibility": "FULL"})
    text = registry_broker.with_registry("export").stdout
    assert registry_broker.beck("export").stdout == text
    assert_nothing_to_change(apply(registry_broker, text, "--registry", registry_broker.url))
    with RegistryBroker(tmp_path / "other") as other:
        assert "    compatibility: not checked" in apply(other, text, "--registry", other.url).lines
        assert other.with_registry("export").stdout == text
        assert_nothing_to_change(apply(other, text))
        cart = other.registry.get("/subjects/a.cart/versions/1")
        assert (cart["references"], cart["metadata"]) == ([reference | {"version": 2}], owner)
        assert (
            other.registry.get("/config/item?defaultToGlobal=true")["compatibilityLevel"] == "FULL"
        )
    registry_broker.stop()
    assert run_beck("export", "--data-dir", registry_broker.data_dir).stdout == text


def test_a_subject_with_sensitive_metadata_is_left_out(registry_broker):
    metadata = {"properties": {"token": "hunter22"}, "sensitive": ["token"]}
    registry_broker.registry.register("s", ITEM, metadata=metadata)
    done = registry_broker.with_registry("export")
    assert "hunter22" not in done.stdout
    assert "left out the subject 's'" in done.stderr


def test_a_topics_schemas_are_registered_and_encode_its_records(registry_broker, tmp_path):
    node = registry_broker
    files = {
        "cluster.toml": "[topics.t]\nkey-schema = 'k.proto'\nvalue-schema = 'v.avsc'\n"
        "records = 'r.jsonl'\nrecords-format = 'json'",
        "k.proto": 'syntax = "proto3"; import "id.proto"; message K { Id id = 1; }',
        "id.proto": 'syntax = "proto3"; message Id { int32 n = 1; }',
        "v.avsc": ITEM,
        "r.jsonl": '{"key":{"id":{"n":7}},"value":{"id":1}}\n',
    }
    path = write_files(tmp_path, files)
    assert "+ schema id.proto" in node.with_registry("apply", path, "--dry-run").lines
    assert node.registry.get("/subjects") == []
    node.with_registry("apply", path)
    assert_nothing_to_change(node.with_registry("apply", path))
    write_files(tmp_path, {"v.avsc": NOTED_ITEM})
    shown = node.with_registry("apply", path).stdout
    assert shown.startswith("+ schema t-value\n    version: 2\n")
    assert re.search(r'\n    \+ .*"note"', shown)
    read = node.beck("consume", "t", "-e", "--decode", "-f", "%k %s")
    assert read.stdout == '{"id":{"n":7}} {"id":1}'


def referring(subject, target, number=""):
    return version_of(
        subject, '"int"', f"references = [{{name = 'n', subject = '{target}'{number}}}]"
    )


UNUSABLE = {
    "[topics.old]\nvalue-schema = 'text.avsc'": "text.avsc: the schema is incompatible",
    "[topics.t]\nvalue-schema = 'missing.avsc'": "line 4: ",
    "[topics.t]\nvalue-schema = 'item.avsc'\nrecords = 'bad.jsonl'": "bad.jsonl: line 2: ",
    "[topics.t]\nrecords = 'missing.jsonl'": "missing.jsonl: cannot open it",
    "[topics.t]\nrecords = '.'": "line 4: ",
    "[topics.t]\nrecords = 'bad.jsonl'\nconfig.cleanup.policy = 'compact'": "line 1: it has no key",
    version_of("s", "{"): "line 3: the schema is not valid",
    version_of("old-value", TEXT_ITEM) + version_of("old-value", ITEM): "incompatible",
    version_of("old-value", NOTED_ITEM)
    + version_of("old-value", ITEM): "line 3: the subject 'old-value' lacks this version",
    referring("s", "t") + referring("t", "s"): "form a circle",
    referring("s", "nowhere"): "neither in the file nor in the registry",
    referring("s", "t", ", version = 2") + version_of("t", ITEM): "the file lists only 1",
}


@pytest.mark.parametrize("text", UNUSABLE, ids=range(len(UNUSABLE)))
def test_a_bad_schema_or_record_is_refused_before_anything_changes(registry_broker, tmp_path, text):
    node = registry_broker
    node.registry.register("old-value", ITEM)
    before = node.with_registry("export").stdout
    files = {
        "cluster.toml": "[topics.a]\nvalue-schema = 'item.avsc'\n" + text,
        "item.avsc": ITEM,
        "text.avsc": TEXT_ITEM,
        "bad.jsonl": '{"id":1}\n{"id":"two"}\n',
    }
    assert (
        UNUSABLE[text] in node.with_registry("apply", write_files(tmp_path, files), code=1).stderr
    )
    assert node.with_registry("export").stdout == before


def test_schemas_with_no_registry_named_change_nothing(registry_broker):
    registry_broker.registry.register("old", ITEM)
    refused = apply(registry_broker, "[topics.t]\n" + version_of("s", ITEM), code=1)
    assert "--registry URL" in refused.stderr
    assert "topics" not in exported(registry_broker)


def test_the_example_in_the_manual_applies(tmp_path):
    page = (ROOT / "docs" / "export-and-apply.md").read_text()
    files = {
        "cluster.toml": "".join(re.findall(r"```toml\n(.*?)```", page, re.DOTALL)),
        "order.avsc": ITEM,
        "orders.jsonl": '{"id":1}',
        "cart.avsc": avro_record("Cart", total="Money"),
    }
    path = write_files(tmp_path, files)
    with RegistryBroker(tmp_path / "data", OPEN_AUTHORIZER) as node:
        node.with_registry("apply", path, "--replication-factor", 1)
        assert node.beck("consume", "orders", "-e", "--decode").lines == ['{"id":1}']
        assert node.registry.get("/subjects") == ["carts-value", "money", "orders-value"]
