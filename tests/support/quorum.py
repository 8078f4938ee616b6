"""Looking at a cluster's metadata quorum, and changing its voters."""

import base64

from support.directories import batches_in, logs_of
from support.waiting import wait_until

REQUEST_TIMED_OUT, NOT_LEADER_OR_FOLLOWER = 7, 6
DUPLICATE_VOTER, VOTER_NOT_FOUND = 126, 127


def id_bytes(text):
    return base64.urlsafe_b64decode(text + "==")


def quorum_of(cluster):
    """What the leader says, once it has committed a record of its own."""

    def described():
        quorum = cluster.active_controller().quorum()
        return quorum["errorCode"] == 0 and quorum["highWatermark"] > 0 and quorum

    return wait_until(described, "a quorum")


def voters_of(cluster):
    """The directory id of each, by node id."""
    return {v["replicaId"]: v["replicaDirectoryId"] for v in quorum_of(cluster)["currentVoters"]}


def change_voters(cluster, api, already, **fields):
    """A request that timed out may have taken effect, and its repeat gets the code `already`."""

    def is_done():
        request = {"clusterId": cluster.cluster_id, "timeoutMs": 5000} | fields
        answer = cluster.active_controller().ask_controller(api, **request)
        assert answer["errorCode"] in (0, already, REQUEST_TIMED_OUT, NOT_LEADER_OR_FOLLOWER), (
            answer
        )
        return answer["errorCode"] in (0, already)

    wait_until(is_done, api)


def add_voter(cluster, node):
    key = {"voterId": node.node_id, "voterDirectoryId": id_bytes(node.directory_id)}
    port = node.advertised_ports["CONTROLLER"]
    listeners = [{"name": "CONTROLLER", "host": "127.0.0.1", "port": port}]
    change_voters(cluster, "AddRaftVoter", DUPLICATE_VOTER, listeners=listeners, **key)
    assert voters_of(cluster)[node.node_id] == key["voterDirectoryId"]


def remove_voter(cluster, node_id):
    key = {"voterId": node_id, "voterDirectoryId": voters_of(cluster)[node_id]}
    change_voters(cluster, "RemoveRaftVoter", VOTER_NOT_FOUND, **key)
    assert node_id not in voters_of(cluster)


def wait_for_voters(cluster):
    """Waits until each has all that is committed by now, and returns that offset."""
    end = quorum_of(cluster)["highWatermark"]
    wait_until(
        lambda: all(voter["logEndOffset"] >= end for voter in quorum_of(cluster)["currentVoters"]),
        "the voters to catch up",
    )
    return end


def metadata_batches(node, end):
    """The bytes of each batch before `end` that its metadata log still has, by first offset."""
    segments = logs_of(node.data_dir / "__cluster_metadata-0")
    return {b.first: b.data for path in segments for b in batches_in(path) if b.last < end}


def make_active(cluster, wanted):
    """Stops each leader in turn, until `wanted(leader)` holds of one. Returns that."""
    for _ in range(30):
        wait_for_voters(cluster)
        leader = cluster.active_controller()
        if wanted(leader):
            return leader
        leader.stop()
        cluster.active_controller()
        leader.start()
    raise TimeoutError("no such controller was elected")
