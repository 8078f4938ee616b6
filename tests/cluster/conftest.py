"""Clusters, whose options are in tests/support/cluster.py.

A test that names no controllers runs under beck's and under Kafka's; `-k under_beck` picks one.
"""

import contextlib

import pytest

from interop.conftest import franz, group, java, tools
from support.cluster import Cluster

__all__ = ["franz", "group", "java", "tools"]


@contextlib.contextmanager
def cluster_starter(tmp_path_factory, controller_kind):
    with contextlib.ExitStack() as stack:

        def start(*arguments, **options):
            folder = tmp_path_factory.mktemp("cluster")
            options = {"controllers": [controller_kind]} | options
            return stack.enter_context(Cluster(folder, *arguments, **options))

        yield start


@pytest.fixture(scope="module", params=["beck", "kafka"], ids="under_{}".format)
def controller_kind(request):
    return request.param


@pytest.fixture
def start_cluster(tmp_path_factory, controller_kind):
    """For this test alone: `start_cluster(["beck", "kafka", "beck"], settings, dynamic=True)`."""
    with cluster_starter(tmp_path_factory, controller_kind) as start:
        yield start


@pytest.fixture(scope="module")
def start_shared_cluster(tmp_path_factory, controller_kind):
    """The same for a module's fixtures, which saves a controller's start for each test."""
    with cluster_starter(tmp_path_factory, controller_kind) as start:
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
