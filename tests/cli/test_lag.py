"""Watching a group's lag and waiting for it, on beck."""

import pytest

from support.lag import LagTests


@pytest.fixture
def broker(beck):
    return beck


class TestLag(LagTests):
    pass
