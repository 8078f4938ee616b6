"""`topics describe` prints what a broker knows while no controller is active."""

import signal

import pytest

from support.local_nodes import LocalNodes
from support.waiting import wait_until


def incomplete_description(cluster):
    described = cluster.beck("topics", "describe", "orders", code=None, timeout=25)
    return described.code != 0 and described.expect(1)


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGSTOP], ids=["killed", "paused"])
def test_the_table_comes_promptly_and_what_it_lacks_is_named(how, tmp_path):
    with LocalNodes("--data-dir", tmp_path) as cluster:
        cluster.beck("topics", "create", "orders", "--partitions", 3, "--replication-factor", 3)
        try:
            for node in 2, 3:
                cluster.signal_node(node, how)
            described = wait_until(lambda: incomplete_description(cluster), "the leader to resign")
        finally:
            for node in (2, 3) if how == signal.SIGSTOP else ():
                cluster.signal_node(node, signal.SIGCONT)
        assert [line.count("Partition: ") for line in described.lines] == [0, 1, 1, 1]
        assert "reassignments are not shown" in described.stderr
        assert "no active controller answered" in described.stderr
