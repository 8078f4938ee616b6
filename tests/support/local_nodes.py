"""A cluster that `beck serve --nodes` runs."""

import json
import os
import signal
from pathlib import Path

from support.command import BECK, run_beck
from support.process import Background


def is_alive(pid):
    """Not one that has ended and waits for a parent to notice."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


class LocalNodes(Background):
    """It is ready once made. `nodes` has what it printed of each, by id."""

    def __init__(self, *flags, count=3, listen="127.0.0.1:0", env=None):
        words = ["serve", "--nodes", count, "--listen", listen, "--json", *flags]
        super().__init__(BECK, *words, env=env)
        try:
            self.wait_until(lambda: self.lines, "the ready line")
        except BaseException:
            self.kill()
            raise
        ready = json.loads(self.stdout)
        self.address, self.folder = ready["address"], Path(ready["data_dir"])
        self.nodes = {node["id"]: node for node in ready["nodes"]}

    def beck(self, subcommand, *arguments, **options):
        return run_beck(subcommand, "--bootstrap-server", self.address, *arguments, **options)

    def signal_node(self, node_id, how=signal.SIGKILL):
        os.kill(self.nodes[node_id]["pid"], how)

    def setting(self, name, node_id=1):
        lines = Path(self.nodes[node_id]["config"]).read_text().splitlines()
        return next(line.partition("=")[2] for line in lines if line.startswith(f"{name}="))

    @property
    def controllers(self):
        return self.setting("controller.quorum.bootstrap.servers")

    @property
    def leader(self):
        """The id of the active controller."""
        status = self.beck("metadata-quorum", "describe", "--status", "--json")
        return json.loads(status.stdout)["leader"]

    @property
    def living(self):
        return [node_id for node_id, node in self.nodes.items() if is_alive(node["pid"])]
