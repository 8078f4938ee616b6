"""A cluster with clients at work on it, and a saboteur."""

import contextlib
import os
import shutil

from fault.saboteur import Saboteur
from fault.schedule import SESSION_SECONDS
from support import traffic
from support.cluster import COMBINED, Cluster
from support.traffic import APACHE_ERRORS, RETRIES, Traffic

SEED = int(os.environ.get("BECK_FAULT_SEED", 1))
COUNT = int(os.environ.get("BECK_FAULT_COUNT", 200))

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

# A member that cannot reach its coordinator for long enough is put out of its group.
TOLERATED = RETRIES | {
    "classic": RETRIES["classic"] | {"CommitFailedException"},
    "consumer": {"CommitFailedException", "UnknownMemberIdException"},
}
# Apache's transaction coordinator refuses a commit by its old state until it hears of its
# successor.
TOLERATED_WITH_APACHE = TOLERATED | {
    "share": APACHE_ERRORS["share"],
    "transactional": {"ProducerFencedException", "InvalidTxnStateException"},
}


@contextlib.contextmanager
def working_cluster(folder, java, disk_library, kinds, controllers, links=None, settings=None):
    """`settings` are for brokers and controllers alike. The folder stays if the test fails."""
    print(f"The logs are in {folder}")
    options = {"controllers": controllers, "controller_settings": CONTROLLERS | (settings or {})}
    options["dynamic"] = controllers == COMBINED
    options |= {"route": links.route} if links else {}
    cluster = Cluster(folder, kinds, BROKERS | (settings or {}), **options)
    saboteur = Saboteur(cluster, links, SEED, disk_library)
    with cluster, Traffic(cluster, java) as clients:
        clients.wait_for_progress()
        yield cluster, clients, saboteur
    shutil.rmtree(folder)
