"""Each test runs on every older release. Kafka's scripts are those of the current release."""

import pytest

from interop.conftest import group, java, start_beck, tools, topic
from support.comparing import ToolPair
from versions.older_kafka import RELEASES, OlderCluster

__all__ = ["group", "java", "start_beck", "tools", "topic"]


@pytest.fixture(scope="session", params=RELEASES)
def cluster(request, tmp_path_factory):
    """Shared by all tests: use unique names on it, and leave both brokers running."""
    with OlderCluster(tmp_path_factory.mktemp("kafka"), request.param) as started:
        yield started


@pytest.fixture
def pair(tools, cluster):
    """`pair("topics")` is that tool of beck's beside Kafka's script."""
    return lambda subcommand: ToolPair(tools, cluster, subcommand)


@pytest.fixture
def lacks(cluster):
    """`lacks("2.4", *command)`: whether the cluster is older, and if so that beck says so."""

    def check(release, *command):
        if cluster.is_at_least(release):
            return False
        refused = cluster.beck(*command, code=1)
        assert refused.stdout == ""
        # There may be a line for each partition.
        for line in refused.stderr.rstrip("\n").split("\n"):
            assert f"needs Kafka {release} or later" in line
        return True

    return check


@pytest.fixture
def create(cluster, topic):
    """Creates `topic`: `create("1:2,2:1", "retention.ms=-1")`."""

    def create_topic(replicas="1", *settings):
        flags = [word for setting in settings for word in ("--config", setting)]
        cluster.beck("topics", "create", topic, "--replica-assignment", replicas, *flags)

    return create_topic
