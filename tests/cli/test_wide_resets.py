"""Resetting and deleting more offsets than a coordinator writes in one batch."""

import pytest

from support.wide_groups import WideGroupTests


@pytest.fixture
def broker(group_broker):
    return group_broker


class TestWideGroups(WideGroupTests):
    pass
