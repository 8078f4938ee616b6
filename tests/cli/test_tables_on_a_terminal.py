"""Tables fit a terminal under beck's name, and stay Kafka's everywhere else."""

import contextlib
import json
import re
import signal
import unicodedata

import pytest

from support.broker import BeckBroker
from support.command import BECK
from support.local_nodes import LocalNodes
from support.process import Background
from support.queues import BRISK_GROUPS
from support.script_names import script_link
from support.secured import AUTHORIZER
from support.terminal import shown_on_terminal

LONG = "com.example.payments.settlement.reconciliation.daily-batches.europe-west.dead-letters"
HOSTILE = "evil\x1b[2J\n\u202e\x9b"
SPELT_OUT = r"evil\x1b[2J\n\u202e\u009b"
WIDE = "注文グループe\u0301"

VIEWS = [
    "topics",
    "topics describe",
    "consumer-groups list --state --type",
    "consumer-groups describe --all-groups",
    "consumer-groups describe --all-groups --verbose",
    "consumer-groups describe --all-groups --members --verbose",
    "consumer-groups describe --all-groups --state --verbose",
    "consumer-groups reset-offsets --group idle --all-topics --to-earliest --dry-run",
    "share-groups describe queue --verbose",
    "share-groups describe queue --members --verbose",
    "share-groups describe queue --state --verbose",
    "groups list",
    "transactions list",
    "transactions describe loader",
    "transactions describe-producers --topic payments --partition 0",
    "metadata-quorum describe --status",
    "metadata-quorum describe --replication",
    "features describe",
    "cluster list-endpoints",
]


def width_of(line):
    wide = sum(unicodedata.east_asian_width(letter) in "WF" for letter in line)
    return len(line) + wide - sum(bool(unicodedata.combining(letter)) for letter in line)


def view(node, words, columns, **options):
    """With x for each character of a member's random id."""
    shown = shown_on_terminal([BECK, *words.split(), "-b", node.address], columns, **options)
    return re.sub(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", "x" * 36, shown)


@pytest.fixture(scope="module")
def node(tmp_path_factory):
    """The group billing has two members with a partition each, and odd has a hostile one."""
    with contextlib.ExitStack() as stack:
        data = tmp_path_factory.mktemp("tables") / "data"
        settings = BRISK_GROUPS | {"offsets.topic.num.partitions": 1}
        node = stack.enter_context(BeckBroker(data, settings))
        node.beck("topics", "create", "orders", "--partitions", 2, "--config", "retention.ms=1d")
        node.beck("topics", "create", "payments", LONG)
        for partition, count in enumerate([1200, 7]):
            node.beck("produce", "orders", "-p", partition, stdin="order\n" * count)
        node.beck("produce", "payments", "-X", "transactional.id=loader", stdin="paid\n")
        for group, topic in ("idle", "orders"), ("idle", LONG), (WIDE, "orders"), (HOSTILE, LONG):
            reset = ["--group", group, "--topic", topic, "--to-earliest", "--execute"]
            node.beck("consumer-groups", "reset-offsets", *reset)

        def join(tool, topic, group, client):
            words = [tool, topic, "-b", node.address, "--group", group, "-X", f"client.id={client}"]
            words += ["-X", "heartbeat.interval.ms=100"] if tool == "consume" else []
            return stack.enter_context(Background(BECK, *words))

        def owners(tool, group):
            members = node.beck(tool, "describe", group, "--members", "--json", code=None).lines
            return [len(json.loads(line)["assignment"]) for line in members]

        reset = ["--group", "billing", "--topic", "orders", "--to-latest", "--execute"]
        node.beck("consumer-groups", "reset-offsets", *reset)
        join("consume", "orders", "billing", "billing-a")
        join("consume", "orders", "billing", "billing-b")
        join("consume", "payments", "odd", HOSTILE)
        last = join("share-consume", "orders", "queue", "worker")
        last.wait_until(lambda: owners("consumer-groups", "billing") == [1, 1])
        last.wait_until(lambda: owners("consumer-groups", "odd") == [1])
        last.wait_until(lambda: owners("share-groups", "queue") == [2])
        yield node


@pytest.mark.parametrize("words", VIEWS)
def test_every_view_fits_and_gives_the_terminal_no_orders(node, words):
    for columns in 50, 80, 160:
        lines = [x for x in view(node, words, columns).split("\n") if not x.startswith("beck: ")]
        if columns > 50 and __import__("os").environ.get("LOOK"):
            print(f"=== {words} {columns}", *lines, sep="\n")
        assert len(lines) > 2
        assert [x for x in lines if width_of(x) > columns] == []
        assert all(line.isprintable() for line in lines)
