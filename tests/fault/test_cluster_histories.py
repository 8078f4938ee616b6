"""Producers and groups of every kind work on three brokers while faults come and go.

BECK_FAULT_SEED picks another schedule, and BECK_FAULT_COUNT sets how many faults there are under
Kafka's controllers, and as many again on nodes that are their own.
A failed test leaves its folder, with the history, the faults and each node's log and data.
"""

import struct

import pytest

from fault.schedule import SESSION_SECONDS, Fault, aimed_at, draw_rounds
from fault.working_cluster import COUNT, SEED, TOLERATED, TOLERATED_WITH_APACHE, working_cluster
from support.cluster import COMBINED
from support.history import summary
from support.links import Links
from support.quorum import quorum_of
from support.traffic import stop_and_verify

# Apache's broker takes seconds to start, so the mixed cluster gets fewer.
MIXED_COUNT = COUNT * 3 // 10


@pytest.mark.parametrize(
    "kinds, controllers, count",
    [
        pytest.param(["beck"] * 3, ["kafka"] * 3, COUNT - MIXED_COUNT, id="beck_brokers"),
        pytest.param(["beck", "kafka", "beck"], ["kafka"] * 3, MIXED_COUNT, id="mixed"),
        pytest.param(["beck"] * 3, COMBINED, COUNT, id="combined"),
    ],
)
def test_nothing_that_a_client_was_told_is_undone(
    tmp_path, java, disk_library, kinds, controllers, count
):
    print(f"seed {SEED}, {count} faults")
    combined = controllers == COMBINED
    links = Links()
    working = working_cluster(tmp_path / "cluster", java, disk_library, kinds, controllers, links)
    with links, working as (cluster, clients, saboteur):
        for number, faults in enumerate(draw_rounds(f"{SEED} {kinds}", count, combined)):
            if combined and number % 2 == 0:
                faults = aimed_at(cluster.active_controller().node_id, faults)
            saboteur.inflict(faults)
            mended = len(clients.events)
            saboteur.await_recovery()
            clients.wait_for_progress(since=mended)
            # Otherwise every leader would end up on the broker that was spared the longest.
            cluster.elect_preferred_leaders()
        findings = clients.finish(TOLERATED_WITH_APACHE if "kafka" in kinds else TOLERATED)
        elections = sum(state.epoch for state in cluster.states().values())
        print(dict(saboteur.done), f"undone: {dict(saboteur.lost)}, {elections} new epochs")
        print(f"the quorum is in epoch {quorum_of(cluster)['leaderEpoch']}")
        assert not findings, summary(findings)

        # The faults did bite.
        assert saboteur.done.total() == count
        assert saboteur.lost.total() > 0 or not saboteur.done["lost tail"]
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
def test_acknowledging_before_replication_is_caught(tmp_path, java, disk_library, planted):
    """To its clients, a broker behind the rewriting proxy is one with that bug."""
    links = Links(without_waiting_for_replicas if planted else lambda request: request)
    folder = tmp_path / "cluster"
    working = working_cluster(folder, java, disk_library, ["beck"] * 3, ["beck"], links)
    with links, working as (cluster, clients, saboteur):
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
