"""`beck ping` and /ready, where a broker still answers but its cluster has failed it."""

import signal

import pytest

from support.command import run_beck
from support.local_nodes import LocalNodes, is_alive
from support.metrics import readiness
from support.waiting import wait_until


@pytest.fixture
def cluster(tmp_path):
    with LocalNodes("--data-dir", tmp_path / "nodes", "--metrics", "127.0.0.1:0") as nodes:
        yield nodes


def ping(address, *flags, code):
    return run_beck("ping", "-b", address, *flags, code=code)


def kill(cluster, node_id):
    cluster.signal_node(node_id)
    wait_until(lambda: not is_alive(cluster.nodes[node_id]["pid"]))


@pytest.mark.parametrize("survivor", ["leader", "follower"])
def test_a_node_without_a_quorum_is_not_up(cluster, survivor):
    leader = cluster.leader
    first, second = sorted({1, 2, 3} - {leader})
    left, lost = (leader, second) if survivor == "leader" else (second, leader)
    node = cluster.nodes[left]
    kill(cluster, first)
    ping(node["address"], "--wait", "30s", code=0)
    ping(f"{cluster.nodes[first]['address']},{node['address']}", code=0)
    kill(cluster, lost)
    refused = ping(cluster.address, code=1)
    assert refused.stdout == "" and "has no quorum of controllers" in refused.stderr
    wait_until(lambda: readiness(node["metrics"]) == (503, "no quorum leader\n"))


def test_an_unregistered_broker_is_not_up(cluster):
    leader = cluster.leader
    victim = max({1, 2, 3} - {leader})
    node, other = cluster.nodes[victim], cluster.nodes[leader]["address"]
    cluster.signal_node(victim, signal.SIGSTOP)
    wait_until(lambda: "with 2 brokers" in ping(other, code=None).stdout)
    run_beck("cluster", "unregister", "--id", victim, "-b", other)
    cluster.signal_node(victim, signal.SIGCONT)
    wait_until(lambda: readiness(node["metrics"]) == (503, "unregistered\n"))
    # Under another name than the advertised one, a broker must be asked which it is.
    for host in "127.0.0.1", "localhost":
        refused = ping(node["address"].replace("127.0.0.1", host), code=1)
        assert "is fenced or unregistered" in refused.stderr
        assert "with 2 brokers" in ping(other.replace("127.0.0.1", host), code=0).stdout
