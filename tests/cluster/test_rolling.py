"""A cluster of Apache's brokers becomes beck's one by one, and Apache's again, under load."""

from support import traffic
from support.cluster import Cluster
from support.history import summary
from support.traffic import Traffic, stop_and_verify

DEFAULT_FEATURES = {
    "metadata.version": 30,
    "group.version": 1,
    "share.version": 1,
    "streams.version": 1,
    "transaction.version": 2,
    "eligible.leader.replicas.version": 1,
}


def features_of(broker):
    answer = broker.ask("ApiVersions", clientSoftwareName="test", clientSoftwareVersion="1")
    return {each["name"]: each["maxVersionLevel"] for each in answer["finalizedFeatures"]}


def test_clients_notice_nothing_but_retries(tmp_path, java):
    print(f"The logs are in {tmp_path}")
    # With Kafka's own session, so that a slow start on a busy machine is not taken for a failure.
    cluster = Cluster(
        tmp_path,
        ["kafka"] * 3,
        traffic.SETTINGS,
        controller_settings={"broker.session.timeout.ms": 9000},
    )
    for broker in cluster.brokers.values():
        broker.format()
    with cluster, Traffic(cluster, java) as clients:
        clients.wait_for_progress()
        for kind in ("beck", "kafka"):
            for broker in cluster.brokers.values():
                broker.become(kind)
                assert features_of(broker) == DEFAULT_FEATURES
                cluster.wait_for_full_isr()
                # The newcomer leads and coordinates its share before the next one goes.
                cluster.elect_preferred_leaders()
                clients.wait_for_progress()
        findings = clients.finish(traffic.APACHE_ERRORS)
        assert not findings, summary(findings)
        stop_and_verify(cluster)
