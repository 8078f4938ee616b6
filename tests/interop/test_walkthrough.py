"""What a person learning Kafka types, with either set of tools on either broker."""

import contextlib
import re

import pytest

from support.command import BECK, run
from support.kafka import LIGHT_JVM, script
from support.names import unique_name
from support.process import Background
from support.waiting import wait_until

ORDERS = "".join(f"user-{i % 50}:order {i}\n" for i in range(1, 3001))


class Scripts:
    """Kafka's scripts by name: the real ones, or links to beck."""

    def __init__(self, broker, tools, links):
        self.server = ["--bootstrap-server", broker.address]
        self.tools = tools
        self.links = links

    def path(self, name):
        if not self.links:
            return script(name)
        link = self.links / f"{name}.sh"
        if not link.exists():
            link.symlink_to(BECK)
        return link

    def offline(self, name, *arguments, **options):
        if self.links:
            return run(self.path(name), *arguments, **options)
        return self.tools.run(name, *arguments, **options)

    def run(self, name, *arguments, **options):
        return self.offline(name, *self.server, *arguments, **options)

    def start(self, name, *arguments):
        return Background(self.path(name), *self.server, *arguments, env=LIGHT_JVM)


@pytest.fixture(params=["beck on beck", "kafka on beck", "beck on kafka"])
def setting(request, tmp_path):
    tools_of, _, broker_of = request.param.split()
    broker = request.getfixturevalue(broker_of)
    if tools_of == "beck":
        return broker, Scripts(broker, None, tmp_path)
    return broker, Scripts(broker, request.getfixturevalue("tools"), None)


def table(outcome):
    heading, *rows = [line.split() for line in outcome.lines if line] or [[]]
    return [dict(zip(heading, row, strict=False)) for row in rows]


def test_the_walkthrough(setting):
    broker, kafka = setting
    orders, billing = unique_name("orders"), unique_name("billing")
    topic = ["--topic", orders]

    created = kafka.run(
        "kafka-topics", "--create", *topic, "--partitions", 3, "--replication-factor", 1
    )
    assert created.stdout == f"Created topic {orders}.\n"
    keyed = ["--reader-property", "parse.key=true", "--reader-property", "key.separator=:"]
    assert kafka.run("kafka-console-producer", *topic, *keyed, stdin=ORDERS).stdout == ""
    ends = [f"{orders}:0:900", f"{orders}:1:1080", f"{orders}:2:1020"]
    assert kafka.run("kafka-get-offsets", *topic).lines == ends

    folder, first = broker.data_dir / f"{orders}-0", "0" * 20
    assert sorted(path.name for path in folder.iterdir()) == [
        *(f"{first}.{kind}" for kind in ("index", "log", "timeindex")),
        "leader-epoch-checkpoint",
        "partition.metadata",
    ]
    dumped = kafka.offline("kafka-dump-log", "--files", folder / f"{first}.log").stdout
    assert sum(map(int, re.findall(r" count: (\d+)", dumped))) == 900

    sevens = []
    for partition, count in enumerate((900, 1080, 1020)):
        place = ["--partition", partition, "--offset", "earliest", "--max-messages", count]
        read = kafka.run("kafka-console-consumer", *topic, *place, "--property", "print.key=true")
        sevens.append(sum(line.startswith("user-7\t") for line in read.lines))
    assert sevens == [0, 0, 60]

    describe = ["kafka-consumer-groups", "--describe", "--group", billing]
    with contextlib.ExitStack() as members:
        for n in range(1, 5):
            name = ["--consumer-property", f"client.id=consumer-{n}"]
            members.enter_context(
                kafka.start("kafka-console-consumer", *topic, "--group", billing, *name)
            )

        def shares():
            rows = table(kafka.run(*describe, "--members", "--verbose", code=None))
            return sorted(row.get("#PARTITIONS", "") for row in rows)

        def positions():
            columns = ("PARTITION", "CURRENT-OFFSET", "LOG-END-OFFSET", "LAG", "CLIENT-ID")
            return sorted([row[name] for name in columns] for row in table(kafka.run(*describe)))

        wait_until(lambda: shares() == ["0", "1", "1", "1"], "four members")
        caught_up = [
            [str(p), str(end), str(end), "0", f"consumer-{p + 1}"]
            for p, end in enumerate((900, 1080, 1020))
        ]
        wait_until(lambda: positions() == caught_up, "their commits")

    again = ["--group", unique_name("analytics"), "--from-beginning", "--timeout-ms", 3000]
    values = kafka.run("kafka-console-consumer", *topic, *again).lines
    assert sorted(values) == sorted(f"order {i}" for i in range(1, 3001))
    starts = kafka.run("kafka-get-offsets", *topic, "--time", -2).lines
    assert starts == [f"{orders}:{p}:0" for p in range(3)]

    entity = ["--entity-type", "topics", "--entity-name", orders]
    _, *settings = kafka.run("kafka-configs", *entity, "--describe", "--all").lines
    assert len(settings) == 33
    assert {"cleanup.policy=delete", "retention.ms=604800000"} < {
        each.split()[0] for each in settings
    }
