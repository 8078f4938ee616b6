"""Tests of export and apply that hold on any broker. `broker` has an authorizer."""

import json
import tomllib

import pytest

from support.command import BECK, run_beck
from support.destruction import Case, aged_topic, check_dry_run_refusal_and_consent, settings
from support.names import unique_name
from support.secured import AUTHORIZER
from support.terminal import OnTerminal

OPEN_AUTHORIZER = AUTHORIZER | {"super.users": "User:ANONYMOUS"}

# As export prints it.
CLUSTER = """\
# The definition of a Kafka cluster, for 'beck apply'.

[brokers]
config."log.retention.ms" = "30d"
config."min.insync.replicas" = 1

[topics.007]
partitions = 1
replication-factor = 1

[topics."1.10"]
partitions = 2
replication-factor = 1
config."cleanup.policy" = "compact,delete"
config."min.cleanable.dirty.ratio" = 0.25
config.preallocate = false

[topics.orders]
partitions = 6
replication-factor = 1
config."max.compaction.lag.ms" = 9223372036854775806
config."retention.bytes" = -1
config."retention.ms" = "7d"
config."segment.bytes" = "64MiB"

[groups."billing \\"é\\"\\\\"]
config."consumer.session.timeout.ms" = "50s"

[[acls]]
principal = "User:CN=ops, O=Example"
cluster = true
operations = ["Alter", "DescribeConfigs"]

[[acls]]
principal = "User:billing"
topic = "orders"
operations = ["Read", "Describe"]

[[acls]]
principal = "User:billing"
transactional-id = "billing-"
pattern = "prefixed"
operations = ["Write"]
host = "10.0.0.7"
permission = "deny"

[[quotas]]
user = "<default>"
client-defaults = true
config.request_percentage = 12.5

[[quotas]]
ip = "10.0.0.7"
config.connection_creation_rate = 20

[[quotas]]
user-defaults = true
config.consumer_byte_rate = "10MiB"
config.producer_byte_rate = 1000000000
"""

# What follows a valid new topic on lines 1 and 2, and words of the error. The topic OLD exists.
REFUSED = {
    "[topics.t]\npartitons = 2": (
        "line 4: unknown key 'partitons' in topic 't'; did you mean 'partitions'?"
    ),
    "[topics.t]\n\nconfig.retention.mss = 1": (
        "line 5: unknown topic setting 'retention.mss'; did you mean 'retention.ms'?"
    ),
    "[topics.OLD]\nconfig.segment.byte = 1": "line 4: unknown topic setting 'segment.byte'",
    "[brokers.config]\nlog.retension.ms = 1": (
        "line 4: unknown broker setting 'log.retension.ms'; did you mean 'log.retention.ms'?"
    ),
    "[groups.g.config]\nconsumer.sesion.timeout.ms = 1": "line 4: unknown group setting",
    "[[quotas]]\nuser = 'u'\nconfig.producer_bytes_rate = 1": (
        "line 5: unknown quota 'producer_bytes_rate'; did you mean 'producer_byte_rate'?"
    ),
    "[[quotas]]\nip = '10.0.0.1'\nconfig.producer_byte_rate = 1": "cannot change the quotas",
    "[topics.OLD]\npartitions = 1": "has 2 partitions, and cannot have fewer",
    "[topics.OLD]\nreplication-factor = 2": "has the replication factor 1, not 2",
    "[topics.OLD]\nconfig.retention.ms = 'soon'": "retention.ms",
    "[topics.t]\nreplication-factor = 2": "cannot create topic 't'",
    "[topics.'a.b']\n[topics.a_b]": "line 4: the name 'a_b' collides with the topic 'a.b'",
    "[topics.__transaction_state]": "the brokers create __transaction_state themselves",
}


def apply(broker, text, *flags, **options):
    return broker.beck("apply", "-", *flags, stdin=text, **options)


def exported(broker, *flags):
    return tomllib.loads(broker.beck("export", *flags).stdout)


def assert_nothing_to_change(outcome):
    assert (outcome.stdout, outcome.stderr) == ("", "beck: nothing to change\n")


class DefinitionTests:
    def test_a_difference_is_shown_and_then_made_once(self, broker):
        old, new = unique_name(), unique_name()
        broker.beck("topics", "create", old, "--partitions", 1, "--config", "segment.ms=1h")
        text = (
            f"[topics.{old}]\npartitions = 3\nconfig = {{ segment.ms = '2h', flush.ms = 5 }}\n"
            f"[topics.{new}]\nconfig.cleanup.policy = ['compact', 'delete']\n"
        )
        blocks = {
            old: f"~ topic {old}\n    partitions: 1 -> 3\n"
            "    flush.ms: (not set) -> 5\n    segment.ms: 1h -> 2h\n",
            new: f"+ topic {new}\n    cleanup.policy: compact,delete\n",
        }
        difference = "".join(blocks[name] for name in sorted(blocks))
        before = exported(broker)
        assert apply(broker, text, "--dry-run").stdout == difference
        assert apply(broker, text, "--check", code=1).stdout == difference
        assert exported(broker) == before
        done = apply(broker, text)
        assert done.stdout == difference
        assert done.stderr.startswith("beck: made 2 changes in cluster ")
        assert exported(broker)["topics"][old] == {
            "partitions": 3,
            "replication-factor": 1,
            "config": {"flush.ms": 5, "segment.ms": "2h"},
        }
        assert_nothing_to_change(apply(broker, text))
        assert_nothing_to_change(apply(broker, text, "--check"))

    def test_what_the_file_omits_stays(self, broker):
        name = unique_name()

        def text(setting, operation, rate):
            return (
                f"[topics.{name}]\nconfig.{setting} = '1h'\n"
                f"[[acls]]\nprincipal = 'User:{name}'\ntopic = 't'\noperations = '{operation}'\n"
                f"[[quotas]]\nuser = '{name}'\nconfig.{rate} = '1KiB'\n"
            )

        apply(broker, text("segment.ms", "read", "producer_byte_rate"))
        apply(broker, text("flush.ms", "WRITE", "consumer_byte_rate"))
        assert_nothing_to_change(apply(broker, "# nothing\n"))
        cluster = exported(broker)
        assert cluster["topics"][name]["config"] == {"flush.ms": "1h", "segment.ms": "1h"}
        acl = {"principal": f"User:{name}", "topic": "t", "operations": ["Read", "Write"]}
        assert acl in cluster["acls"]
        rates = {"consumer_byte_rate": "1KiB", "producer_byte_rate": "1KiB"}
        assert {"user": name, "config": rates} in cluster["quotas"]

    def test_a_value_that_the_broker_respells_is_no_difference(self, broker):
        text = (
            f"[topics.{unique_name()}.config]\npreallocate = 'FALSE'\n"
            "min.cleanable.dirty.ratio = 1\n"
            "cleanup.policy = 'compact, delete,compact'\n"
            "retention.ms = ' +060000 '\nsegment.bytes = 1e9\n"
        )
        apply(broker, text)
        assert_nothing_to_change(apply(broker, text))

    @pytest.mark.parametrize("text", REFUSED)
    def test_a_fault_is_refused_before_anything_changes(self, broker, text):
        old = unique_name()
        broker.beck("topics", "create", old, "--partitions", 2)
        before = exported(broker)
        whole = f"[topics.0-{old}]\npartitions = 1\n" + text.replace("OLD", old)
        refused = apply(broker, whole, code=1)
        assert REFUSED[text] in refused.stderr
        assert refused.stdout == ""
        assert exported(broker) == before

    def test_lower_retention_needs_consent(self, broker, tmp_path):
        topic, path = aged_topic(broker), tmp_path / "cluster.toml"
        path.write_text(f"[topics.{topic}]\nconfig.retention.ms = '1h'\n")
        words = f"topic '{topic}' (retention.ms from 7d to 1h; this now deletes up to 3 records)"
        case = Case(["apply", path], words, lambda: "retention.ms" not in settings(broker, topic))
        check_dry_run_refusal_and_consent(broker, case)

    def test_yes_lowers_retention_with_no_question(self, broker, tmp_path):
        topic, path = aged_topic(broker), tmp_path / "cluster.toml"
        path.write_text(f"[topics.{topic}]\nconfig.retention.bytes = 0\n")
        with OnTerminal([str(BECK), "apply", str(path), "--yes", "-b", broker.address], {}) as tool:
            tool.read_until(b"made 1 change")
            assert tool.wait() == 0
            assert b"this now deletes up to 5 records" in tool.seen
        assert "retention.bytes=0" in settings(broker, topic)

    def test_a_lower_default_spares_a_topic_that_gets_its_own_retention(self, broker):
        spared, hit = aged_topic(broker), aged_topic(broker)
        text = f"brokers.config.log.retention.ms = '1h'\ntopics.{spared}.config.retention.ms = '7d'"
        said = apply(broker, text, "--dry-run").stderr
        assert f"topic '{hit}' (retention.ms from 7d to 1h" in said
        assert spared not in said

    def test_a_secret_is_neither_exported_nor_applied(self, broker):
        name = "listener.name.other.ssl.key.password"
        defaults = ["alter", "--entity-type", "brokers", "--entity-default"]
        broker.beck("configs", *defaults, "--add-config", "plugin.api.key=hunter22")
        broker.beck(
            "configs", "alter", "--user", "u", "--add-config", "SCRAM-SHA-256=[password=hunter22]"
        )
        done = broker.beck("export")
        assert "hunter22" not in done.stdout + done.stderr
        assert "plugin.api.key" not in done.stdout
        assert "left out plugin.api.key of the brokers, which may be a secret" in done.stderr
        assert_nothing_to_change(apply(broker, done.out))
        refused = apply(broker, f"[brokers.config]\n'{name}' = 'hunter22'", code=1)
        assert f"line 2: {name} is a secret" in refused.stderr
        assert "hunter22" not in refused.stderr
        broker.beck("configs", *defaults, "--delete-config", "plugin.api.key")

    def test_a_read_only_client_sees_the_difference_and_changes_nothing(self, broker):
        name = unique_name()
        flags = [f"[topics.{name}]", "-X", "read-only=true"]
        assert apply(broker, *flags, "--check", code=1).lines == [f"+ topic {name}"]
        assert "read-only" in apply(broker, *flags, code=1).stderr
        assert name not in broker.beck("topics", "list").lines

    def test_records_go_only_into_a_topic_that_this_run_creates(self, broker, tmp_path):
        lines, keyed = unique_name(), unique_name()
        (tmp_path / "lines.txt").write_bytes(b"\xef\xbb\xbfa:1\r\n\r\nb:2")
        (tmp_path / "keyed.jsonl").write_text(json.dumps({"key": "k", "value": None}))
        (tmp_path / "cluster.toml").write_text(
            f"[topics.{lines}]\npartitions = 1\nrecords = 'lines.txt'\nkey-separator = ':'\n"
            f"[topics.{keyed}]\nrecords = 'keyed.jsonl'\nrecords-format = 'json'\n"
        )
        assert "    records: 2" in broker.beck("apply", tmp_path / "cluster.toml").lines
        assert_nothing_to_change(
            run_beck("apply", "cluster.toml", "-b", broker.address, cwd=tmp_path)
        )
        assert broker.beck("consume", lines, "-e", "-f", "%k=%s;").stdout == "a=1;b=2;"
        record = json.loads(broker.beck("consume", keyed, "-e", "--json").stdout)
        assert (record["key"], record["value"]) == ("k", None)
