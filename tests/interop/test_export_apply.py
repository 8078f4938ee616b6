"""export and apply on Kafka."""

import pytest

from support.command import run_beck
from support.definitions import (
    CLUSTER,
    OPEN_AUTHORIZER,
    DefinitionTests,
    apply,
    assert_nothing_to_change,
    exported,
)
from support.kafka import KafkaBroker
from support.names import unique_name
from support.waiting import wait_until


@pytest.fixture(scope="module")
def broker(tmp_path_factory):
    with KafkaBroker(tmp_path_factory.mktemp("kafka") / "data", OPEN_AUTHORIZER) as node:
        yield node


class TestDefinitions(DefinitionTests):
    pass


def test_kafka_and_its_directory_give_back_what_was_applied(start_kafka):
    kafka = start_kafka(OPEN_AUTHORIZER)
    apply(kafka, CLUSTER)
    assert kafka.beck("export").stdout == CLUSTER
    assert_nothing_to_change(apply(kafka, CLUSTER))
    kafka.stop()
    assert run_beck("export", "--data-dir", kafka.data_dir).stdout == CLUSTER


def test_more_settings_than_one_request_may_carry_are_applied(start_kafka):
    kafka = start_kafka()
    names = [
        "consumer.session.timeout.ms",
        "share.session.timeout.ms",
        "streams.session.timeout.ms",
    ]
    body = "".join(f"config.{name} = '50s'\n" for name in names)
    text = "".join(f"[groups.g{number}]\n{body}" for number in range(3400))
    apply(kafka, text)
    # Kafka's list of the groups with settings fills a moment after it describes the settings.
    wait_until(lambda: len(exported(kafka).get("groups", [])) == 3400, "all the groups")
    assert_nothing_to_change(apply(kafka, text))


def test_every_broker_shows_a_change_at_once(kafka_cluster):
    name, nodes = unique_name(), list(kafka_cluster.brokers.values())
    for step, node in enumerate(nodes, 1):
        text = f"[topics.{name}]\nreplication-factor = 3\n"
        text += f"partitions = {step}\nconfig.flush.ms = {step}"
        assert apply(node, text).stdout
        for other in nodes:
            assert_nothing_to_change(apply(other, text))
