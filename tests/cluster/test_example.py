"""examples/cluster.sh, run as its README says."""

import contextlib
import os

from support.command import BECK, ROOT, run
from support.kafka import KAFKA_HOME
from support.names import reserved_port


def test_the_example_survives_the_loss_of_a_leader(tmp_path):
    with contextlib.ExitStack() as stack:
        ports = [stack.enter_context(reserved_port()) for _ in range(4)]
        env = {
            "PATH": f"{os.path.dirname(BECK)}:{os.environ['PATH']}",
            "PORTS": " ".join(map(str, ports)),
            "KAFKA_HOME": str(KAFKA_HOME),
            "TMPDIR": str(tmp_path),
        }
        assert run(ROOT / "examples/cluster.sh", env=env, timeout=180).lines == [
            "without its leader: 2000 records",
            "all three are in sync again",
            "the replicas are identical",
        ]
    assert not list(tmp_path.iterdir())
