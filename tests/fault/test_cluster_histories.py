"""Producers and groups of every kind work on three brokers while faults come and go.

BECK_FAULT_SEED picks another schedule, and BECK_FAULT_COUNT sets how many faults there are under
Kafka's controllers, and as many again on nodes that are their own.
A failed test leaves its folder, with the history, the faults and each node's log and data.
"""

import contextlib
import os
import shutil
import struct

import pytest

from fault.saboteur import Saboteur
from fault.schedule import SESSION_SECONDS, Fault, aimed_at, draw_rounds
from support import traffic
from support.cluster import COMBINED, Cluster
from support.history import summary
from support.links import Links
from support.quorum import quorum_of
from support.traffic import RETRIES, Traffic, stop_and_verify

SEED = int(os.environ.get("BECK_FAULT_SEED", 1))
COUNT = int(os.environ.get("BECK_FAULT_COUNT", 200))
# Apache's broker takes seconds to start, so the mixed cluster gets fewer.
MIXED_COUNT = COUNT * 3 // 10

BROKERS = traffic.SETTINGS | {
    "broker.heartbeat.interval.ms": 400,
    "replica.lag.time.max.ms": 1500,
    "replica.socket.timeout.ms": 2000,
    "request.timeout.ms": 2000,
    "controller.quorum.request.timeout.ms": 1000,
    "replica.high.watermark.checkpoint.interval.ms": 500,
    "log.flush.offset.checkpoint.interval.ms": 3000,
}
CONTROLLERS = {
    "broker.session.timeout.ms": SESSION_SECONDS * 1000,
    "controller.quorum.fetch.timeout.ms": 1500,
    "controller.quorum.election.timeout.ms": 500,
    # So that a broker with a wiped disk starts from a snapshot.
    "metadata.log.max.record.bytes.between.snapshots": 20_000,
}

# A member that cannot reach its coordinator for long enough is put out of its group. A
# transaction coordinator that has not heard of its successor refuses a commit by its old state, as
# Kafka's does.
TOLERATED = RETRIES | {
    "classic": RETRIES["classic"] | {"CommitFailedException"},
    "consumer": {"CommitFailedException", "UnknownMemberIdException"},
    "transactional": {"ProducerFencedException", "InvalidTxnStateException"},
}


@contextlib.contextmanager
def working_cluster(folder, java, kinds, controllers, rewrite=None):
    print(f"The logs are in {folder}")
    options = {"controllers": controllers, "controller_settings": CONTROLLERS}
    options["dynamic"] = controllers == COMBINED
    with (
        Links(rewrite) as links,
        Cluster(folder, kinds, BROKERS, route=links.route, **options) as cluster,
        Traffic(cluster, java) as clients,
    ):
        clients.wait_for_progress()
        yield cluster, clients, Saboteur(cluster, links, SEED)
    shutil.rmtree(folder)


@pytest.mark.parametrize(
    "kinds, controllers, count",
    [
        pytest.param(["beck"] * 3, ["kafka"] * 3, COUNT - MIXED_COUNT, id="beck_brokers"),
        pytest.param(["beck", "kafka", "beck"], ["kafka"] * 3, MIXED_COUNT, id="mixed"),
        pytest.param(["beck"] * 3, COMBINED, COUNT, id="combined"),
    ],
)
def test_nothing_that_a_client_was_told_is_undone(tmp_path, java, kinds, controllers, count):
    print(f"seed {SEED}, {count} faults")
    combined = controllers == COMBINED
    working = working_cluster(tmp_path / "cluster", java, kinds, controllers)
    with working as (cluster, clients, saboteur):
        for number, faults in enumerate(draw_rounds(f"{SEED} {kinds}", count, combined)):
            if combined and number % 2 == 0:
                faults = aimed_at(cluster.active_controller().node_id, faults)
            saboteur.inflict(faults)
            mended = len(clients.events)
            saboteur.await_recovery()
            clients.wait_for_progress(since=mended)
            # Otherwise every leader would end up on the broker that was spared the longest.
            cluster.elect_preferred_leaders()
        findings = clients.finish(TOLERATED)
        elections = sum(state.epoch for state in cluster.states().values())
        print(dict(saboteur.done), f"{saboteur.bytes_lost} bytes cut off, {elections} new epochs")
        print(f"the quorum is in epoch {quorum_of(cluster)['leaderEpoch']}")
        assert not findings, summary(findings)

        # The faults did bite.
        assert saboteur.done.total() == count
        assert saboteur.bytes_lost > 0 or not saboteur.done["lost tail"]
        assert saboteur.links.held.total() > 0 or not saboteur.done["cut"]
        stop_and_verify(cluster)


def without_waiting_for_replicas(request):
    """Turns acks=all into acks=1 in a Produce request of version 9 or later."""
    key, _, _, client_id_bytes = struct.unpack_from(">hhih", request, 4)
    if key != 0:
        return request
    transactional_id = 14 + client_id_bytes + 1
    acks = transactional_id + max(request[transactional_id], 1)
    assert request[acks : acks + 2] == struct.pack(">h", -1)
    return request[:acks] + struct.pack(">h", 1) + request[acks + 2 :]


@pytest.mark.parametrize("planted", [True, False], ids=["planted", "sound"])
def test_acknowledging_before_replication_is_caught(tmp_path, java, planted):
    """To its clients, a broker behind the rewriting proxy is one with that bug."""
    rewrite = without_waiting_for_replicas if planted else lambda request: request
    working = working_cluster(tmp_path / "cluster", java, ["beck"] * 3, ["beck"], rewrite)
    with working as (cluster, clients, saboteur):
        leader = cluster.leader("plain").node_id
        peers = (*(each for each in cluster.brokers if each != leader), "controllers")
        saboteur.inflict([Fault("cut", leader, 0, 2 * SESSION_SECONDS, peers)])
        saboteur.await_recovery()
        findings = clients.finish(TOLERATED)
        print(summary(findings))
        if planted:
            assert "lost" in {finding.kind for finding in findings}
        else:
            assert not findings
