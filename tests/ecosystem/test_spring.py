"""Spring Boot's @KafkaListener, with retry topics and a dead-letter topic that it creates."""

import pytest

from ecosystem.software import compiled, eventually
from ecosystem.topics import (
    committed_offsets,
    create_topics,
    offsets_after,
    read,
    values_by_key,
    write,
)

TRIES = ["tried on jobs", "tried on jobs-retry-200", "tried on jobs-retry-400"]
# By the topic on which a job succeeds.
REPORTS = {
    "jobs": [*TRIES[:1], "done"],
    "jobs-retry-200": [*TRIES[:2], "done"],
    "jobs-retry-400": [*TRIES, "done"],
    "none": [*TRIES, "given up"],
}
JOBS = {f"job-{n}": list(REPORTS)[n % 4] for n in range(24)}


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    return compiled("spring", tmp_path_factory)


@pytest.mark.parametrize("protocol", ["classic", "consumer"])
def test_failed_jobs_are_retried_and_then_set_aside(broker, programs, protocol):
    create_topics(broker, "jobs", "reports")
    write(broker, "jobs", [{"key": key, "value": value} for key, value in JOBS.items()])
    settings = [
        f"--spring.kafka.bootstrap-servers={broker.address}",
        "--spring.kafka.consumer.auto-offset-reset=earliest",
        f"--spring.kafka.consumer.properties.group.protocol={protocol}",
    ]
    expected = {key: REPORTS[value] for key, value in JOBS.items()}

    with programs.start("Jobs", *settings) as application:
        eventually(application, lambda: values_by_key(broker, "reports"), expected)
        for suffix, count in {"": 24, "-retry-200": 18, "-retry-400": 12, "-dlt": 6}.items():
            group, topic = f"workers{suffix}", f"jobs{suffix}"
            messages = read(broker, topic)
            assert len(messages) == count
            eventually(
                application,
                lambda group=group, topic=topic: committed_offsets(broker, group, topic),
                offsets_after(messages),
            )

    dead = read(broker, "jobs-dlt")
    assert {each.key().decode() for each in dead} == {key for key in JOBS if JOBS[key] == "none"}
    for letter in dead:
        assert ("kafka_original-topic", b"jobs") in letter.headers()
        assert dict(letter.headers())["kafka_exception-message"].endswith(b"not on jobs-retry-400")
