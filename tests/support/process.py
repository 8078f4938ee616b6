"""A program that runs in the background while a test goes on."""

import signal
import subprocess
import tempfile
from pathlib import Path

from support.command import environment
from support.waiting import PATIENCE_SECONDS, wait_until


class Background:
    """Its output goes to files, so it never stalls. Leaving a `with` block kills it.

    With `keep_as`, those files are that path with .out and .err added, and they outlive the test.
    """

    def __init__(self, *command, env=None, stdin=subprocess.DEVNULL, keep_as=None):
        self.command = [str(word) for word in command]
        if not keep_as:
            self._folder = tempfile.TemporaryDirectory(prefix="beck-test-")
            keep_as = Path(self._folder.name, "output")
        self._out, self._err = Path(f"{keep_as}.out"), Path(f"{keep_as}.err")
        with self._out.open("wb") as out, self._err.open("wb") as err:
            self.process = subprocess.Popen(
                self.command, stdin=stdin, stdout=out, stderr=err, env=environment(env)
            )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()

    @property
    def pid(self):
        return self.process.pid

    @property
    def running(self):
        return self.process.poll() is None

    @property
    def stdout(self):
        return self._out.read_text(errors="replace")

    @property
    def stderr(self):
        return self._err.read_text(errors="replace")

    @property
    def lines(self):
        """The complete lines of standard output so far."""
        return self.stdout.split("\n")[:-1]

    def wait_until(self, condition, what="the condition", timeout=PATIENCE_SECONDS):
        """As waiting.wait_until, but fails at once, with its errors, if the program ends first."""

        def holds():
            was_running = self.running
            result = condition()
            if not result and not was_running:
                raise AssertionError(
                    f"{self.command[0]} exited with {self.process.returncode} before {what}\n"
                    f"{self.stderr[-4000:]}"
                )
            return result

        return wait_until(holds, what, timeout)

    def wait(self):
        """Waits for the program to end by itself, and returns its exit status."""
        try:
            return self.process.wait(PATIENCE_SECONDS)
        except subprocess.TimeoutExpired:
            self.kill()
            raise

    def stop(self, how=signal.SIGTERM):
        """Sends a signal and returns the exit status."""
        self.process.send_signal(how)
        return self.wait()

    def kill(self):
        self.process.kill()
        self.process.wait()
