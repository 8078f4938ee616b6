"""A cluster of both kinds in which every listener has TLS, a login and ACLs."""

import pytest

from support.certificates import Authority, key_store
from support.cluster import Cluster
from support.command import run_beck
from support.secured import AUTHORIZER, PASSWORD, as_flags, jaas, login
from support.waiting import wait_until


def secured(cluster, authority):
    """Controllers are reached with a certificate, brokers with SCRAM, and clients use PLAIN."""
    own = jaas("SCRAM-SHA-512", username="node", password=PASSWORD)
    settings = AUTHORIZER | authority.trust | key_store(authority.issue("/CN=node"))
    settings |= {
        "listener.security.protocol.map": "CLIENT:SASL_SSL,INTERNAL:SASL_SSL,CONTROLLER:SSL",
        "listener.name.controller.ssl.client.auth": "required",
        "listener.name.internal.sasl.enabled.mechanisms": "SCRAM-SHA-512",
        "listener.name.internal.scram-sha-512.sasl.jaas.config": own,
        "sasl.mechanism.inter.broker.protocol": "SCRAM-SHA-512",
        "sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-512",
        "listener.name.client.sasl.enabled.mechanisms": "PLAIN",
        "listener.name.client.plain.sasl.jaas.config": jaas(
            "PLAIN", user_admin=PASSWORD, user_app=PASSWORD
        ),
        "super.users": "User:CN=node;User:node;User:admin",
        "connections.max.reauth.ms": 5000,
    }
    for node in cluster.nodes:
        node.settings |= settings
    for controller in cluster.controllers.values():
        controller.format("--add-scram", f"SCRAM-SHA-512=[name=node,password={PASSWORD}]")


@pytest.mark.parametrize("voters", [["beck", "kafka", "beck"], ["kafka"]], ids=["mixed", "apache"])
def test_a_mixed_cluster_with_every_listener_secured(tmp_path, voters):
    authority = Authority(tmp_path)
    cluster = Cluster(tmp_path, ["beck", "kafka", "beck"], controllers=voters)
    secured(cluster, authority)

    def beck(user, broker, *arguments, **options):
        settings = {"bootstrap.servers": cluster[broker].address, "security.protocol": "SASL_SSL"}
        settings |= authority.trust | login("PLAIN", user)
        return run_beck(*arguments, *as_flags(settings), **options)

    def is_in_sync():
        behind = beck("admin", 1, "topics", "describe", "--under-replicated-partitions", code=None)
        return behind.code == 0 and not behind.stdout

    with cluster.without_waiting():
        wait_until(lambda: len(beck("admin", 2, "cluster", "list-endpoints", code=None).lines) == 4)
        beck("admin", 1, "topics", "create", "orders", "--replica-assignment", "1:2:3,2:3:1")
        for broker in (1, 2):
            assert (
                "AUTHORIZ" in beck("app", broker, "topics", "create", "mine", code=1).stderr.upper()
            )
        rights = ["--allow-principal", "User:app", "--topic", "orders", "--transactional-id", "t"]
        beck("admin", 3, "acls", "--add", *rights, "--producer", "--consumer", "--group", "g")

        lines = [f"{number}" for number in range(200)]
        beck("app", 2, "produce", "orders", "--transactional-id", "t", stdin="\n".join(lines))
        cluster[1].stop()
        read = beck("app", 3, "consume", "orders", "--group", "g", "--from-beginning", "-e").lines
        assert sorted(read, key=int) == lines
        cluster[1].launch()
        wait_until(is_in_sync)
        for node in cluster.nodes:
            assert PASSWORD not in node.log
