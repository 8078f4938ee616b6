"""The fault tests use the interop tests' fixtures."""

import pytest

from fault.disk import build_library
from interop.conftest import beck, java, kafka, start_beck, start_kafka, tools

__all__ = ["beck", "java", "kafka", "start_beck", "start_kafka", "tools"]


@pytest.fixture(scope="session")
def disk_library(tmp_path_factory):
    return build_library(tmp_path_factory.mktemp("library"))
