"""The recipe for a full disk, with no broker running."""

import errno
import json

import pytest

from support.broker import BeckBroker
from support.command import run, run_beck
from support.directories import offline, verify


@pytest.fixture
def disk(tmp_path):
    run("mount", "-t", "tmpfs", "-o", "size=4m", "small", tmp_path)
    yield tmp_path
    run("umount", "--lazy", tmp_path)


@pytest.mark.parametrize("offset", [900, 1000])
def test_space_is_freed_with_none_to_spare(disk, offset):
    with BeckBroker(disk / "data") as broker:
        broker.beck("topics", "create", "t", "--config=internal.segment.bytes=300000")
        broker.beck("produce", "t", "-X", "batch.size=20000", stdin=("x" * 1000 + "\n") * 1000)
    with open(disk / "ballast", "ab", buffering=0) as file, pytest.raises(OSError) as raised:
        while True:
            file.write(bytes(4096))
    assert raised.value.errno == errno.ENOSPC

    usage = run_beck("disk-usage", broker.data_dir, "--topic=t", "--json")
    assert json.loads(usage.stdout)["bytes"] > 1_000_000
    offline(broker.data_dir, "delete-records", "t", "--before-offset", offset)
    assert verify(broker.data_dir).findings == []
    with broker:
        broker.beck("produce", "t", stdin=("y" * 1000 + "\n") * 500)
        assert len(broker.beck("consume", "t", "-e").lines) == 1500 - offset
