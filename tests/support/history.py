"""Holds what clients were told against what a cluster has in the end. It does no I/O.

A history is a list of events in the order in which they happened. Each is a tuple:

    acknowledged WRITER TOPIC PARTITION OFFSET VALUE
    committing WRITER TRANSACTION                   before the request; without it, it was aborted
    committed WRITER TRANSACTION
    read GROUP TOPIC PARTITION OFFSET VALUE
    accepted GROUP TOPIC PARTITION OFFSET           a share group's acknowledgement was confirmed
    offset_committed GROUP TOPIC PARTITION OFFSET   a group's commits only rise
    offsets_asked GROUP REQUEST
    offset_fetched GROUP TOPIC PARTITION OFFSET REQUEST
    error CLIENT EXCEPTION

A value is WRITER:NUMBER:TRANSACTION, where the numbers rise and 0 stands for no transaction. Each
transaction commits its own number as an offset, in the group that has its writer's name.
"""

from collections import Counter, defaultdict, namedtuple
from dataclasses import dataclass

Finding = namedtuple("Finding", "kind detail")
Subscription = namedtuple("Subscription", "topics read_committed")


@dataclass
class Remains:
    """`stored` and `visible` map (topic, partition, offset) to a value, as read_uncommitted and
    read_committed give them. `replicas` maps (topic, partition) to each broker's bytes."""

    stored: dict
    visible: dict
    replicas: dict


def parse_event(line):
    return tuple(int(word) if word.lstrip("-").isdigit() else word for word in line.split())


def parse_value(value):
    writer, number, transaction = value.split(":")
    return writer, int(number), int(transaction)


def of_kind(events, kind):
    return [event[1:] for event in events if event[0] == kind]


def lost_records(events, remains):
    for _, *place, value in of_kind(events, "acknowledged"):
        if (found := remains.stored.get(tuple(place))) != value:
            yield Finding("lost", f"{value} was acknowledged at {place}, which has {found}")


def doubled_or_reordered_records(remains):
    for value, count in Counter(remains.stored.values()).items():
        if count > 1:
            yield Finding("doubled", f"{value} is stored {count} times")
    latest = {}
    for place, value in sorted(remains.stored.items()):
        writer, number, _ = parse_value(value)
        if number < (before := latest.get((writer, place[:2]), 0)):
            yield Finding("reordered", f"{value} at {place} follows number {before}")
        latest[writer, place[:2]] = number


def visible_transactions(remains):
    return {parse_value(value)[::2] for value in remains.visible.values()}


def broken_transactions(events, remains):
    """One whose commit got no answer may have gone either way, but only as a whole."""
    tried = set(of_kind(events, "committing"))
    committed = tried & visible_transactions(remains) | set(of_kind(events, "committed"))
    for place, value in remains.stored.items():
        writer, _, transaction = parse_value(value)
        is_visible = remains.visible.get(place) == value
        if is_visible and transaction and (writer, transaction) not in tried:
            yield Finding("aborted but visible", f"{value} at {place}")
        elif not is_visible and (not transaction or (writer, transaction) in committed):
            yield Finding("committed but hidden", f"{value} at {place}")


def undone_reads(events, remains, groups):
    for group, *place, value in of_kind(events, "read"):
        final = remains.visible if groups[group].read_committed else remains.stored
        if (found := final.get(tuple(place))) != value:
            yield Finding("read undone", f"{group} read {value} at {place}, which has {found}")


def skipped_records(events, remains, groups):
    read = {event[:4] for event in of_kind(events, "read")}
    for group, subscription in groups.items():
        for place in remains.visible if subscription.read_committed else remains.stored:
            if place[0] in subscription.topics and (group, *place) not in read:
                yield Finding("skipped", f"{group} never read {place}")


def lost_offsets(events):
    """An answer is held to the commits that were confirmed before its request was sent."""
    confirmed, floors = defaultdict(dict), {}
    for kind, group, *rest in events:
        if kind == "offset_committed":
            *partition, offset = rest
            before = confirmed[group].get(tuple(partition), -1)
            confirmed[group][tuple(partition)] = max(before, offset)
        elif kind == "offsets_asked":
            floors[rest[0]] = dict(confirmed[group])
        elif kind == "offset_fetched":
            *partition, offset, request = rest
            if offset < (floor := floors[request].get(tuple(partition), -1)):
                yield Finding("offset lost", f"{group} got {offset} for {partition} after {floor}")


def offsets_of_aborted_transactions(events, remains):
    writers = {writer for writer, *_ in of_kind(events, "acknowledged")}
    shown = visible_transactions(remains)
    for group, _, _, offset, _ in of_kind(events, "offset_fetched"):
        if group in writers and offset >= 0 and (group, offset) not in shown:
            yield Finding("aborted offset", f"{group} got the offset of transaction {offset}")


def lost_acceptances(events):
    """A deposed leader may hand a record out again, but cannot have it accepted again."""
    for (group, *place), count in Counter(of_kind(events, "accepted")).items():
        if count > 1:
            yield Finding("acceptance lost", f"{group} accepted {place} {count} times")


def differing_replicas(remains):
    for partition, by_broker in remains.replicas.items():
        (first, ours), *others = by_broker.items()
        for other, theirs in others:
            if ours != theirs:
                pairs = enumerate(zip(ours, theirs, strict=False))
                at = next((i for i, (a, b) in pairs if a != b), min(len(ours), len(theirs)))
                where = f"{partition} on brokers {first} and {other}, from byte {at}"
                yield Finding("replicas differ", where)


def unexpected_errors(events, tolerated):
    for (client, exception), count in Counter(of_kind(events, "error")).items():
        if exception not in tolerated.get(client.split("-")[0], ()):
            yield Finding("client error", f"{client} got {exception} {count} times")


def check(events, remains, groups, tolerated):
    """Every finding. `groups` has a Subscription by name, and `tolerated` has the names of
    exceptions by kind of client, which is its name up to any dash."""
    return [
        *lost_records(events, remains),
        *doubled_or_reordered_records(remains),
        *broken_transactions(events, remains),
        *undone_reads(events, remains, groups),
        *skipped_records(events, remains, groups),
        *lost_offsets(events),
        *offsets_of_aborted_transactions(events, remains),
        *lost_acceptances(events),
        *differing_replicas(remains),
        *unexpected_errors(events, tolerated),
    ]


def summary(findings, examples=3):
    details = defaultdict(list)
    for kind, detail in findings:
        details[kind].append(detail)
    return "\n".join(f"{len(d)} {kind}: {'; '.join(d[:examples])}" for kind, d in details.items())
