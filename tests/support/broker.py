"""A beck broker on loopback, and what it has in common with a Kafka one."""

import re
import signal
from pathlib import Path

from support.command import BECK, run_beck
from support.process import Background

READY_LINE = re.compile(r"beck is listening on 127\.0\.0\.1:(\d+) with data in .*\n")


class Broker:
    """One node. `start` may follow `stop` or `kill`: it keeps its port and its data.

    `with broker:` starts it, and stops it at the end.
    """

    kind = None  # "beck" or "kafka"

    def __init__(self, data_dir, settings, port):
        self.data_dir = Path(data_dir)
        self.settings = dict(settings or {})
        self.port = port
        self.process = None

    @property
    def address(self):
        return f"127.0.0.1:{self.port}"

    def beck(self, subcommand, *arguments, **options):
        """Runs one of beck's tools against this broker. The options are those of command.run."""
        return run_beck(subcommand, "--bootstrap-server", self.address, *arguments, **options)

    def kill(self):
        self.process.kill()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.close()


class BeckBroker(Broker):
    kind = "beck"

    def __init__(self, data_dir, settings=None, port=0, arguments=(), env=None):
        super().__init__(data_dir, settings, port)
        self.arguments = list(arguments)
        self.env = env

    def launch(self):
        """Starts the process without waiting for it."""
        command = [BECK, "serve", "--listen", self.address, "--data-dir", self.data_dir]
        for key, value in self.settings.items():
            command += ["--set", f"{key}={value}"]
        self.process = Background(*command, *self.arguments, env=self.env)

    def start(self):
        self.launch()
        try:
            ready = self.process.wait_until(
                lambda: READY_LINE.match(self.process.stdout), "the broker's ready line"
            )
        except BaseException:
            self.kill()
            raise
        self.port = int(ready[1])
        return self

    def stop(self, how=signal.SIGTERM):
        """Shuts it down, and fails unless that was clean."""
        code = self.process.stop(how)
        assert code == 0, f"the broker exited with {code}\n{self.process.stderr[-4000:]}"

    def kill(self):
        super().kill()
        self.process = None

    def close(self):
        """Stops it unless it was killed. A broker that crashed on its own fails here."""
        if self.process:
            self.stop()
