"""Producers and groups of every kind work on while all nodes lose power at once, again and again.

BECK_FAULT_SEED picks another schedule, and BECK_FAULT_COUNT sets how many outages there are in all.
A failed test leaves its folder, with the history, the outages and each node's log and data.
"""

import itertools
import time

import pytest

from fault.schedule import BROKERS, Outage, draw_lone_outages, draw_outages
from fault.working_cluster import COUNT, SEED, TOLERATED, working_cluster
from support.cluster import COMBINED
from support.history import summary
from support.quorum import wait_for_voters
from support.traffic import IDEMPOTENT_WRITERS, SIGNS_OF_LIFE, WRITERS, stop_and_verify

LONE_COUNT = COUNT * 2 // 5
# Each start waits for the last run's session to end, and for an election.
QUICK = {
    "broker.session.timeout.ms": 800,
    "broker.heartbeat.interval.ms": 100,
    "controller.quorum.fetch.timeout.ms": 600,
    "controller.quorum.election.timeout.ms": 200,
    "controller.quorum.election.backoff.max.ms": 200,
    "replica.fetch.wait.max.ms": 100,
}
# So often, the groups too must get work done before the next outage, which takes them longer.
GROUPS_INTERVAL = 5


@pytest.fixture
def working(tmp_path, java, disk_library):
    def start(nodes, settings=None):
        kinds, settings = ["beck"] * nodes, QUICK | (settings or {})
        folder = tmp_path / "cluster"
        return working_cluster(folder, java, disk_library, kinds, COMBINED, settings=settings)

    return start


def endure(cluster, clients, saboteur, outages):
    for number, (outage, following) in enumerate(itertools.pairwise([*outages, None]), 1):
        saboteur.cut_all_power(outage, following)
        if outage.seconds_to_next is not None:
            time.sleep(outage.seconds_to_next)
            continue
        saboteur.await_recovery()
        if following and following.damage:
            # The quorum outlasts a voter's lost disk only if the others have what it committed.
            wait_for_voters(cluster)
        clients.wait_for_progress(signs=WRITERS if number % GROUPS_INTERVAL else SIGNS_OF_LIFE)


@pytest.mark.parametrize(
    "nodes, outages",
    [
        pytest.param(1, draw_lone_outages(SEED, LONE_COUNT), id="lone"),
        pytest.param(len(BROKERS), draw_outages(SEED, COUNT - LONE_COUNT), id="cluster"),
    ],
)
def test_nothing_that_a_client_was_told_is_undone(working, nodes, outages):
    print(f"seed {SEED}, {len(outages)} outages")
    with working(nodes) as (cluster, clients, saboteur):
        endure(cluster, clients, saboteur, outages)
        findings = clients.finish(TOLERATED)
        print(dict(saboteur.done), f"undone: {dict(saboteur.lost)}")
        assert not findings, summary(findings)
        assert saboteur.lost.total() > 0
        stop_and_verify(cluster)


@pytest.mark.parametrize("nodes", [1, 3], ids=["lone", "cluster"])
def test_acknowledging_before_the_sync_is_caught(working, nodes):
    with working(nodes, {"acks.all.fsync": "false"}) as (_, clients, saboteur):
        for _ in range(10):
            clients.wait_for_progress(signs=IDEMPOTENT_WRITERS)
            saboteur.cut_all_power(Outage(BROKERS[:nodes], is_staggered=False))
            saboteur.await_recovery()
            if findings := clients.lost_records():
                break
        assert findings
        print(summary(findings))
