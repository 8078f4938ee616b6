"""beck's tools under the names of Kafka's scripts."""

import tempfile
from pathlib import Path

from support.command import BECK, run


def script_link(folder, subcommand):
    link = Path(folder) / f"kafka-{subcommand}.sh"
    link.symlink_to(BECK)
    return link


def run_as_script(broker, subcommand, *arguments, **options):
    """As `broker.beck`, through a link with the script's name."""
    with tempfile.TemporaryDirectory() as folder:
        link = script_link(folder, subcommand)
        return run(link, "--bootstrap-server", broker.address, *arguments, **options)
