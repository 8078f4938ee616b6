"""Flink, from a Kafka source to an exactly-once Kafka sink, through a task's failure."""

import subprocess

import pytest

from ecosystem.software import compiled, eventually
from ecosystem.topics import (
    committed_offsets,
    create_topics,
    offsets_after,
    read,
    running_counts,
    values_by_key,
    write,
)

PAGES = [f"page-{n % 13}" for n in range(300)]


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    return compiled("flink", tmp_path_factory)


# To abort what a failed task left open, the first probes transactional ids with InitProducerId,
# and the second asks the broker to list them.
@pytest.mark.parametrize("naming", ["INCREMENTING", "POOLING"])
def test_each_click_is_counted_once(broker, programs, naming):
    create_topics(broker, "clicks", "counts")
    clicked = []

    def click(pages):
        write(broker, "clicks", [{"key": page, "value": page} for page in pages])
        clicked.extend(pages)

    def counts(isolation="read_committed"):
        return values_by_key(broker, "counts", isolation)

    with programs.start("CountClicks", broker.address, naming, stdin=subprocess.PIPE) as job:
        click(PAGES)
        eventually(job, counts, running_counts(clicked))

        click([*PAGES, "fatal", *PAGES])
        eventually(job, lambda: counts("read_uncommitted").get("fatal"), ["1"])
        assert "fatal" not in counts()
        job.process.stdin.close()

        click(PAGES)
        eventually(job, counts, running_counts(clicked))
        ends = offsets_after(read(broker, "clicks"))
        eventually(job, lambda: committed_offsets(broker, "flink", "clicks"), ends)

    assert counts() == running_counts(clicked)
    assert counts("read_uncommitted")["fatal"] == ["1", "1"]
