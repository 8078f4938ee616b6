"""Workers of a distributed Kafka Connect cluster, and their REST API."""

import http.client
import json
import shutil

from ecosystem.software import SLOW_SECONDS, eventually, jars, start_with_settings
from support.names import free_ports
from support.waiting import PATIENCE_SECONDS

JSON_CONVERTER = "org.apache.kafka.connect.json.JsonConverter"


class Worker:
    """Workers on one broker form one cluster. Leaving a `with` block kills it."""

    def __init__(self, broker, folder):
        (port,) = free_ports(1)
        self.address = f"127.0.0.1:{port}"
        plugins = folder / f"plugins-{port}"
        shutil.copytree(jars("debezium"), plugins / "debezium")
        settings = {
            "bootstrap.servers": broker.address,
            "group.id": "connect",
            "listeners": f"http://{self.address}",
            "plugin.path": plugins,
            "plugin.discovery": "service_load",
            "exactly.once.source.support": "enabled",
            "offset.flush.interval.ms": 1000,
            # A dead worker's tasks move as soon as its session ends.
            "scheduled.rebalance.max.delay.ms": 0,
        }
        for part in "key", "value":
            settings[f"{part}.converter"] = JSON_CONVERTER
            settings[f"{part}.converter.schemas.enable"] = "false"
        for store in "config", "offset", "status":
            settings[f"{store}.storage.topic"] = f"connect-{store}"
            settings[f"{store}.storage.replication.factor"] = 1
        self.process = start_with_settings(
            "org.apache.kafka.connect.cli.ConnectDistributed",
            folder / f"worker-{port}.properties",
            settings,
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()

    def request(self, method, path, body=None):
        """The answer, or None while the worker starts or the cluster rebalances."""
        connection = http.client.HTTPConnection(self.address, timeout=2 * PATIENCE_SECONDS)
        try:
            headers = {"Content-Type": "application/json"}
            connection.request(method, path, body and json.dumps(body), headers)
            response = connection.getresponse()
            text = response.read()
        except ConnectionError:
            return None
        finally:
            connection.close()
        assert response.status != 400, text
        return json.loads(text) if response.status < 300 else None

    def wait_until_ready(self):
        self.process.wait_until(lambda: self.request("GET", "/health"), "its start", SLOW_SECONDS)

    def add_connector(self, name, settings):
        path = f"/connectors/{name}/config"
        self.process.wait_until(lambda: self.request("PUT", path, settings), path, SLOW_SECONDS)
        eventually(self.process, lambda: [task["state"] for task in self.tasks(name)], ["RUNNING"])

    def tasks(self, connector):
        tasks = (self.request("GET", f"/connectors/{connector}/status") or {}).get("tasks", [])
        for task in tasks:
            assert task["state"] != "FAILED", task["trace"]
        return tasks
