"""Waiting for a condition instead of for a fixed time."""

import time

# Only a hung test ever reaches this, so it is generous enough for a busy machine.
PATIENCE_SECONDS = 60


def wait_until(condition, what="the condition", timeout=PATIENCE_SECONDS):
    """Calls `condition` until it returns something true, and returns that."""
    deadline = time.monotonic() + timeout
    pause = 0.005
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {timeout} s for {what}")
        time.sleep(pause)
        pause = min(2 * pause, 0.2)
    return result
