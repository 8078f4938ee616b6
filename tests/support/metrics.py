"""A node's /metrics and /ready, and the few raw requests that their tests need."""

import http.client
import re
import socket
import struct

from support.waiting import PATIENCE_SECONDS

SAMPLE = re.compile(r"(\w+)(?:\{(.*)\})? (\S+)")
LABEL = re.compile(r'(\w+)="((?:[^"\\]|\\.)*)"')


def connect(address):
    host, _, port = address.rpartition(":")
    return socket.create_connection((host, int(port)), PATIENCE_SECONDS)


def get(address, path, method="GET"):
    """The status and the body."""
    connection = http.client.HTTPConnection(address, timeout=PATIENCE_SECONDS)
    try:
        connection.request(method, path)
        response = connection.getresponse()
        return response.status, response.read().decode()
    finally:
        connection.close()


def readiness(address):
    """None while nothing listens."""
    try:
        return get(address, "/ready")
    except ConnectionError:
        return None


def unescaped(value):
    return re.sub(r"\\(.)", lambda found: found[1].replace("n", "\n"), value)


class Scrape:
    def __init__(self, address):
        status, self.text = get(address, "/metrics")
        assert status == 200
        self.samples = []
        for line in self.text.split("\n")[:-1]:
            if not line.startswith("#"):
                name, labels, value = SAMPLE.fullmatch(line).groups("")
                pairs = {key: unescaped(text) for key, text in LABEL.findall(labels)}
                self.samples.append((name, pairs, float(value)))

    def find(self, name, **labels):
        return [
            (own, value)
            for each, own, value in self.samples
            if each == name and labels.items() <= own.items()
        ]

    def __call__(self, name, **labels):
        """The sum of the samples with these labels, or None if there is none."""
        values = [value for _, value in self.find(name, **labels)]
        return sum(values) if values else None


def string(data):
    return struct.pack(">h", len(data)) + data


def ask(client, key, version, body):
    """The body of the answer, or None if the broker closes the connection."""
    frame = struct.pack(">hhih", key, version, 0, -1) + body
    client.sendall(struct.pack(">i", len(frame)) + frame)
    with client.makefile("rb") as stream:
        size = stream.read(4)
        return stream.read(*struct.unpack(">i", size))[4:] if size else None


def commit(client, group, topic, offset):
    """For partition 0 of a group with no members, whose name may be any bytes."""
    body = string(group) + struct.pack(">ihqi", -1, 0, -1, 1) + string(topic.encode())
    assert ask(client, 8, 2, body + struct.pack(">iiqh", 1, 0, offset, 0))[-2:] == b"\0\0"
