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
from support.metrics import Scrape
from support.names import free_ports
from support.process import Background
from support.queues import BRISK_GROUPS
from support.script_names import script_link
from support.secured import AUTHORIZER
from support.terminal import shown_on_terminal
from support.waiting import wait_until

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
        assert len(lines) > 2
        assert [x for x in lines if width_of(x) > columns] == []
        assert all(line.isprintable() for line in lines)


@pytest.mark.parametrize("words", ["topics", "topics describe", "features describe", "groups list"])
def test_a_script_name_prints_on_a_terminal_what_a_pipe_gets(node, words, tmp_path):
    tool, *action = words.split()
    command = [script_link(tmp_path, tool), *action, "-b", node.address]
    expected = node.beck(tool, *action, env={"COLUMNS": "40"}).stdout
    assert without_epochs(shown_on_terminal(command, 40)) == without_epochs(expected)


def without_epochs(text):
    return re.sub(r"Epoch: \d+", "", text)


def test_a_pipe_gets_names_as_they_are(node):
    assert f"\n{LONG}\norders\npayments\n" in node.beck("topics").stdout
    assert HOSTILE in node.beck("consumer-groups", "list").stdout


def test_the_list_of_topics(node):
    size = sum(f.stat().st_size for f in node.data_dir.glob("orders-?/*.log")) / 1024
    words = "topics --topic orders|com.*"
    assert view(node, words, 80).splitlines() == [
        "TOPIC                                              PARTITIONS  RECORDS      SIZE",
        "com.example.payments.settlement.reconciliation.             1        0       0 B",
        "  daily-batches.europe-west.dead-letters",
        f"orders                                                      2     1207  {size:.1f} KiB",
    ]
    assert view(node, words, 160).splitlines()[1] == f"{LONG}           1        0       0 B"
    assert "no topics to list" in view(node, "topics --topic absent", 80)
    assert view(node, "topics --json", 80) == node.beck("topics", "--json").stdout


def test_a_topics_description(node):
    topic_id = json.loads(node.beck("topics", "describe", "orders", "--json").stdout)["id"]
    summary = "Topic: orders   Partitions: 2   Replication factor: 1"
    rest = [
        "Configs: min.insync.replicas=1, retention.ms=86400000",
        "PARTITION  LEADER  REPLICAS  ISR",
        "        0       1         1    1",
        "        1       1         1    1",
    ]
    words = "topics describe orders"
    assert view(node, words, 80).splitlines() == [summary, f"Id: {topic_id}", *rest]
    assert view(node, words, 160).splitlines() == [f"{summary}   Id: {topic_id}", *rest]
    assert view(node, "topics describe --unavailable-partitions", 80) == ""


def test_a_groups_offsets_give_way_step_by_step(node):
    def at(columns):
        shown = view(node, "consumer-groups describe billing", columns)
        return re.sub(r"(?<=billing-.-)[-\w]+…[-\w]+", lambda m: re.sub("[^…]", "x", m[0]), shown)

    member = "x" * 36
    assert at(160).splitlines()[1:] == [
        "GROUP    TOPIC   PARTITION  CURRENT-OFFSET  LOG-END-OFFSET  LAG  "
        "CONSUMER-ID                                     HOST        CLIENT-ID",
        "billing  orders          0            1200            1200    0  "
        f"billing-a-{member}  /127.0.0.1  billing-a",
        "billing  orders          1               7               7    0  "
        f"billing-b-{member}  /127.0.0.1  billing-b",
    ]
    assert at(80).splitlines()[1:] == [
        "GROUP: billing   TOPIC: orders   HOST: /127.0.0.1",
        "PARTITION  CURRENT-  LOG-END-  LAG  CONSUMER-ID                        CLIENT-ID",
        "             OFFSET    OFFSET",
        "        0      1200      1200    0  billing-a-xxxxxxxxxxxx…xxxxxxxxxx  billing-a",
        "        1         7         7    0  billing-b-xxxxxxxxxxxx…xxxxxxxxxx  billing-b",
    ]
    assert at(60).splitlines()[4:] == [
        "        0      1200      1200    0  billing-a",
        "        1         7         7    0  billing-b",
        "Not shown: CONSUMER-ID (widen the window, or add '| cat')",
    ]
    narrow = at(1)
    assert max(map(len, narrow.splitlines())) <= 20
    assert "\nPARTITION: 0\nCURRENT-OFFSET: 1200\nLOG-END-OFFSET: 1200\nLAG: 0\n" in narrow


def test_wide_and_hostile_names_keep_their_columns(node):
    assert view(node, "consumer-groups list --state", 80).splitlines() == [
        "GROUP                      STATE",
        "billing                    Stable",
        f"{SPELT_OUT}  Empty",
        "idle                       Empty",
        "odd                        Stable",
        f"{WIDE}              Empty",
    ]
    assert SPELT_OUT in view(node, "consumer-groups list", 80).splitlines()
    assert f"CLIENT-ID: {SPELT_OUT}" in view(node, "consumer-groups describe odd", 80)


def test_text_outside_tables_is_harmless_too(node):
    quota = ["--entity-type", "clients", "--entity-name", "evil\x1b[2J"]
    node.beck("configs", "alter", *quota, "--add-config", "consumer_byte_rate=1024")
    assert r"client-id 'evil\x1b[2J'" in view(node, "configs describe --entity-type clients", 80)


def test_a_watch_fits_the_height_as_well(node):
    node.beck("topics", "create", LONG + "-2", "--partitions", 30)
    reset = ["--group", "tall", "--topic", LONG, "--topic", LONG + "-2", "--to-earliest"]
    node.beck("consumer-groups", "reset-offsets", *reset, "--execute")
    shown = view(node, "consumer-groups describe tall --watch", 80, until=b"total lag")
    node.beck("consumer-groups", "delete", "tall")
    node.beck("topics", "delete", LONG + "-2")
    lines = shown.split("\x1b[H\x1b[J")[1].splitlines()
    assert 18 < len(lines) < 24 and max(map(len, lines)) <= 80
    rows = sum(line.startswith("com.example") for line in lines)
    assert f"and {31 - rows} partitions with less lag" in lines


def test_the_list_leaves_out_sizes_that_the_user_may_not_see(start_beck):
    node = start_beck(AUTHORIZER | {"allow.everyone.if.no.acl.found": "true"})
    node.beck("produce", "orders", stdin="one\ntwo\n")
    node.beck("acls", "add", "--cluster", "--allow-principal", "User:alice", "--operation", "all")
    assert wait_until(lambda: "SIZE" not in (shown := view(node, "topics", 80)) and shown) == (
        "TOPIC   PARTITIONS  RECORDS\n"
        "orders           1        2\n"
        "beck: sizes are not shown; they need the Describe permission on the cluster\n"
    )


def test_the_list_takes_three_requests_for_any_number_of_topics(start_beck):
    address = f"127.0.0.1:{free_ports(1)[0]}"
    node = start_beck(arguments=["--metrics", address])
    node.beck("topics", "create", *(f"topic-{number}" for number in range(40)), "--partitions", 2)
    assert len(view(node, "topics", 80).splitlines()) == 41
    for api, count in ("ListOffsets", 2), ("DescribeLogDirs", 1):
        assert Scrape(address)("beck_request_duration_seconds_count", api=api) == count


def test_the_list_counts_one_copy_and_marks_a_topic_without_a_leader(tmp_path):
    with LocalNodes("--data-dir", tmp_path / "nodes") as cluster:
        cluster.beck("topics", "create", "copied", "--replica-assignment", "1:2:3")
        cluster.beck("topics", "create", "lost", "--replica-assignment", "1,3")
        cluster.beck("produce", "copied", stdin="one\n")
        (size,) = {file.stat().st_size for file in tmp_path.glob("nodes/*/**/copied-0/*.log")}
        cluster.signal_node(3, signal.SIGTERM)
        wait_until(lambda: 3 not in cluster.living)
        cluster.address = cluster.nodes[1]["address"]
        wait_until(lambda: "none" in view(cluster, "topics describe lost", 80))
        assert view(cluster, "topics", 80).splitlines()[:3] == [
            "TOPIC   PARTITIONS  RECORDS  SIZE",
            f"copied           1        1  {size} B",
            "lost             2        -     -",
        ]
        assert "a dash means" in view(cluster, "topics", 80)
        assert view(cluster, "topics describe --unavailable-partitions", 80).splitlines() == [
            "Topic: lost",
            "PARTITION  LEADER  REPLICAS  ISR  ELR  LAST-KNOWN-ELR",
            "        1  none           3    -    3               3",
        ]
