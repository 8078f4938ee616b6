"""Watching a group's lag, waiting for it and `ping`, on Kafka."""

import pytest

from support.lag import LagTests


@pytest.fixture
def broker(kafka):
    return kafka


class TestLag(LagTests):
    pass


def test_ping(kafka):
    assert kafka.beck("ping").stdout == f"cluster {kafka.cluster_id} is up, with 1 broker\n"
