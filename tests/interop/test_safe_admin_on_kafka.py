"""Questions before destroying, lag in records and wide resets, on Kafka."""

import pytest

from support.destruction import DestructionTests
from support.readable_lag import ReadableLagTests
from support.wide_groups import WideGroupTests


@pytest.fixture
def broker(group_kafka):
    return group_kafka


class TestDestruction(DestructionTests):
    pass


class TestReadableLag(ReadableLagTests):
    pass


class TestWideGroups(WideGroupTests):
    pass
