"""Apache Kafka and beck take turns on one data directory."""

import pytest

from support.broker import BeckBroker
from support.kafka import KafkaBroker


@pytest.mark.parametrize("formatter", ["beck", "kafka"])
def test_each_opens_what_the_other_left(tmp_path, formatter):
    settings = {"offsets.topic.num.partitions": 2}
    beck = BeckBroker(tmp_path / "data", settings)
    kafka = KafkaBroker(tmp_path / "data", settings)
    turns = [beck, kafka, beck] if formatter == "beck" else [kafka, beck, kafka]
    written = ""
    for turn, broker in enumerate(turns):
        with broker:
            broker.beck(
                "topics", "create", f"t{turn}", "--config", f"retention.bytes={10**9 + turn}"
            )
            lines = "".join(f"{turn}-{i}\n" for i in range(1000))
            broker.beck("produce", "t0", "-z", "lz4", stdin=lines)
            written += lines
            assert broker.beck("consume", "t0", "--from-beginning", "-e").stdout == written
            assert broker.beck("consume", "t0", "-g", "g", "--from-beginning", "-e").stdout == lines
            described = broker.beck("topics", "describe").stdout
            assert all(f"retention.bytes={10**9 + each}" in described for each in range(turn + 1))
            broker.stop()
            assert "error" not in broker.process.stderr.lower()
            broker.process = None
