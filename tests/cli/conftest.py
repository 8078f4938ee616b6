"""These tests need pytest and the beck executable, and nothing else."""

from support.fixtures import beck, start_beck

__all__ = ["beck", "start_beck"]
