"""Lag counts records that can be read, and an offset outside the log is shown as that."""

import json

from support.command import run_beck
from support.pipelines import create, values
from support.raw_producer import RawProducer
from support.readable_lag import ReadableLagTests
from support.secured import AUTHORIZER
from support.transactional_produce import abort, commit
from support.waiting import wait_until


class TestReadableLag(ReadableLagTests):
    pass


def start_at_zero(broker, topic, group):
    reset = ["reset-offsets", group, "--topic", topic, "--to-earliest", "--execute"]
    broker.beck("consumer-groups", *reset)


def test_an_offset_past_the_end_has_not_caught_up(broker, topic, group):
    broker.beck("produce", topic, stdin="x\n")
    start_at_zero(broker, topic, group)
    with RawProducer(broker, topic) as raw:
        raw.commit(group, 9)
        raw.answer()
    refused = broker.beck("consumer-groups", "wait", group, code=1)
    assert f"offset 9 of group '{group}' is past the end of {topic}-0, which is 1" in refused.stderr
    describe = ["consumer-groups", "describe", group]
    assert broker.beck(*describe).lines[2].split(None, 3)[3].split() == [
        *("9", "1", "-", "-", "-", "-"),
        *("past", "the", "end"),
    ]
    row = json.loads(broker.beck(*describe, "--json").stdout)
    assert (row["lag"], row["past_end"]) == (None, True)


def test_what_compaction_has_removed_is_no_lag(start_beck, topic, group):
    node = start_beck({"log.cleaner.backoff.ms": 20, "log.initial.task.delay.ms": 0})
    compacted = ["cleanup.policy=compact", "segment.ms=1", "min.cleanable.dirty.ratio=0"]
    create(node, topic, 1, *[f"--config={each}" for each in compacted])
    start_at_zero(node, topic, group)
    node.beck("produce", topic, "-K:", stdin="k:old\n" * 10)
    wait_until(
        lambda: (
            node.beck("produce", topic, "-K:", stdin="j:new\n")
            and values(node, topic).count("old") == 1
        ),
        "compaction",
    )

    def lag():
        return json.loads(node.beck("consumer-groups", "describe", group, "--json").stdout)["lag"]

    wait_until(lambda: lag() == len(values(node, topic)), "the cleaner to rest", timeout=10)


def test_the_files_give_the_same_lag(start_beck, topic, group):
    node = start_beck()
    create(node, topic)
    start_at_zero(node, topic, group)
    abort(node, topic, topic, ["x"])
    commit(node, topic, topic, ["a", "b"])
    wait_until(lambda: node.beck("get-offsets", topic).stdout.endswith(":5\n"), "the marker")
    node.stop()
    offline = run_beck("consumer-groups", "describe", group, "--json", "--data-dir", node.data_dir)
    assert json.loads(offline.stdout)["lag"] == 2
    node.start()


def test_without_the_right_to_read_the_lag_is_an_upper_bound(start_beck, topic, group):
    node = start_beck(AUTHORIZER | {"allow.everyone.if.no.acl.found": "true"})
    node.beck("produce", topic, stdin="x\ny\n")
    start_at_zero(node, topic, group)
    node.beck("acls", "add", topic, "--allow-principal", "User:*", "--operation", "Describe")
    shown = node.beck("consumer-groups", "describe", group, "--json")
    row = json.loads(shown.stdout)
    assert (row["lag"], row["lag_is_upper_bound"]) == (2, True)
    assert "TOPIC_AUTHORIZATION_FAILED" in shown.stderr
