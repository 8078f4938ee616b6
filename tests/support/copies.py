"""What the tests of copy, backup and restore share."""

import json

from support.pipelines import records

DAY_MS = 24 * 60 * 60 * 1000


def by_partition(found):
    """Records as `consume --json` prints them, without what a copy changes."""
    ordered = sorted(found, key=lambda record: (record["partition"], record["offset"]))
    return [{k: v for k, v in each.items() if k not in ("topic", "offset")} for each in ordered]


def contents(broker, topic):
    return by_partition(records(broker, topic))


def status(outcome):
    return json.loads(outcome.lines[-1])


def topics(broker):
    return set(broker.beck("topics", "list").stdout.split())


def own_settings(broker, topic):
    described = json.loads(broker.beck("topics", "describe", topic, "--json").lines[0])
    return described["configs"]


def set_offsets(broker, group, topic, offset):
    flags = ("--topic", topic, "--to-offset", offset, "--execute")
    broker.beck("consumer-groups", "reset-offsets", group, *flags)


def unread(broker, group, topic):
    """The values that the group would get, by partition. It commits nothing."""
    rows = map(json.loads, broker.beck("consumer-groups", "describe", group, "--json").lines)
    offsets = {row["partition"]: row["offset"] for row in rows if row["topic"] == topic}
    found = [
        each for each in records(broker, topic) if each["offset"] >= offsets[each["partition"]]
    ]
    return [each["value"] for each in by_partition(found)]
