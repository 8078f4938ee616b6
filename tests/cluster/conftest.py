"""Clusters under Apache Kafka's controllers. tests/support/cluster.py has their options."""

import contextlib

import pytest

from interop.conftest import franz, group, java, tools
from support.cluster import Cluster

__all__ = ["franz", "group", "java", "tools"]


@contextlib.contextmanager
def cluster_starter(tmp_path_factory):
    with contextlib.ExitStack() as stack:

        def start(*arguments, **options):
            folder = tmp_path_factory.mktemp("cluster")
            return stack.enter_context(Cluster(folder, *arguments, **options))

        yield start


@pytest.fixture
def start_cluster(tmp_path_factory):
    """For this test alone: `start_cluster(["beck", "kafka", "beck"], settings, dynamic=True)`."""
    with cluster_starter(tmp_path_factory) as start:
        yield start


@pytest.fixture(scope="module")
def start_shared_cluster(tmp_path_factory):
    """The same for a module's fixtures, which saves a controller's start for each test."""
    with cluster_starter(tmp_path_factory) as start:
        yield start


@pytest.fixture(scope="module")
def shared_cluster(start_shared_cluster):
    """Three of beck's brokers. A module that wants others defines this fixture itself."""
    return start_shared_cluster()


@pytest.fixture
def cluster(shared_cluster):
    """The module's cluster, with every node up and in sync whatever the last test left."""
    shared_cluster.restore()
    return shared_cluster
