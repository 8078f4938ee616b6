"""The tests in tests/cli of the consumer protocol and of share groups, against Apache Kafka."""

import pytest

from cli import test_consumer_protocol, test_share_consume, test_share_groups, test_share_worker
from cli.test_share_worker import member
from support.pipelines import group, topic

__all__ = ["group", "member", "topic"]

# pytest collects whatever tests this module holds.
globals().update(
    (name, test)
    for module in (test_consumer_protocol, test_share_consume, test_share_groups, test_share_worker)
    for name, test in vars(module).items()
    if name.startswith("test_") and name != "test_wrong_usage"
)


@pytest.fixture
def group_broker(group_kafka):
    return group_kafka
