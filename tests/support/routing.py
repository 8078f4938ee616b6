"""Raw requests that find their own way in a cluster, as a client's do."""

import struct

from support.names import unique_name
from support.waiting import wait_until

GROUP, TRANSACTION, SHARE = 0, 1, 2
# Those of a leader or a coordinator that is elsewhere, or is not ready.
PASSING_ERRORS = {5, 6, 7, 14, 15, 16, 19, 20, 51, 78}
INTERNAL_TOPICS = {
    "__consumer_offsets": {"cleanup.policy": "compact"},
    "__transaction_state": {"cleanup.policy": "compact"},
    "__share_group_state": {"retention.ms": -1},
}
# Partition N is led by broker N + 1, and then by the next.
ROTATED = [[1, 2, 3], [2, 3, 1], [3, 1, 2]]


def error_codes(answer):
    """All that are not 0, at any depth."""
    if isinstance(answer, list):
        return {code for each in answer for code in error_codes(each)}
    if not isinstance(answer, dict):
        return set()
    own = {code for name, code in answer.items() if name.lower().endswith("errorcode") and code}
    return own | error_codes(list(answer.values()))


def place_coordinators(cluster):
    """Gives each of three brokers one shard of each coordinator."""
    for name, config in INTERNAL_TOPICS.items():
        cluster.create_topic(ROTATED, name=name, config=config)
    return cluster


def coordinator_of(cluster, key, key_type=GROUP):
    """Waits until the live brokers agree that it is one of them."""

    def named_by(broker):
        answer = broker.ask("FindCoordinator", keyType=key_type, coordinatorKeys=[key])
        return answer["coordinators"][0]["nodeId"]

    def agreed():
        named = {named_by(broker) for broker in cluster.live}
        return next((broker for broker in cluster.live if named == {broker.node_id}), None)

    return wait_until(agreed, f"a coordinator of {key}")


def name_coordinated_by(node_id, suffixes=None):
    """A new id for a group or a transaction, in a cluster with place_coordinators().

    `suffixes` has further coordinators, by what follows the id in their keys.
    """

    def shard_of(key):
        code = 0
        for character in key:
            code = (31 * code + ord(character)) % 2**32
        (signed,) = struct.unpack(">i", struct.pack(">I", code))
        return abs(signed) % len(ROTATED)

    wanted = {"": node_id} | (suffixes or {})
    names = iter(lambda: unique_name("c"), None)
    return next(n for n in names if all(shard_of(n + s) + 1 == node for s, node in wanted.items()))


class Router:
    """Stands in for a Wire. It asks the right broker, and again after a passing error."""

    def __init__(self, cluster):
        self.cluster = cluster

    def note(self, label, value):
        """Nothing is compared."""

    def _broker_for(self, api, fields):
        if api == "Fetch":
            (topic,) = fields["topics"]
            return self.cluster.leader(topic["topic"], topic["partitions"][0]["partition"])
        if "groups" in fields:
            return coordinator_of(self.cluster, fields["groups"][0]["groupId"])
        if "groupId" in fields and api != "AddOffsetsToTxn":
            return coordinator_of(self.cluster, fields["groupId"])
        names = fields.get("transactionalIds", [])
        name = fields.get("transactionalId", fields.get("v3AndBelowTransactionalId"))
        if name or names:
            return coordinator_of(self.cluster, name or names[0], TRANSACTION)
        return self.cluster.live[0]

    @staticmethod
    def _settled(what, ask):
        def attempt():
            answer = ask()
            return None if error_codes(answer) & PASSING_ERRORS else answer

        return wait_until(attempt, f"an answer to {what}")

    def ask(self, api, version=None, noted=True, **fields):
        return self._settled(api, lambda: self._broker_for(api, fields).ask(api, version, **fields))

    def produce(self, topic, records, partition=0, version=12, noted=True, **fields):
        def send():
            with self.cluster.leader(topic, partition).wire() as wire:
                return wire.produce(topic, records, partition, version, False, **fields)

        return self._settled("Produce", send)
