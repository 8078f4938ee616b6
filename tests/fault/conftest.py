"""The fault tests use the interop tests' fixtures."""

from interop.conftest import beck, java, kafka, start_beck, start_kafka, tools

__all__ = ["beck", "java", "kafka", "start_beck", "start_kafka", "tools"]
