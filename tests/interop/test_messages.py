"""Every declared version of every message agrees, byte for byte, with Kafka's own classes."""

import base64
import json
import random

import pytest

from support.command import BECK, run
from support.schemas import BINARY, FORMATS, Schema, definitions, key_of, versions

SEED = 20261
MIRROR = BECK.with_name("codec-mirror")
# Tagged fields that only beck has. They stay null here, and so leave the bytes as Kafka's.
OWN_FIELDS = {"BrokerHeartbeatRequest": {"logEnds": None}}
BITS = {"int8": 8, "int16": 16, "int32": 32, "int64": 64}


def sample(schema, rng, with_nulls, owner=None):
    """Kafka's JSON for a message with every field set; with `with_nulls`, null where it may be."""

    def value(field, kind):
        if kind.startswith("[]"):
            return [value(field, kind[2:]) for _ in range(rng.randint(2, 3))]
        if kind in BITS:
            return rng.choice([1, -1]) * rng.randrange(2 ** (BITS[kind] - 2), 2 ** (BITS[kind] - 1))
        if kind in BINARY:
            return base64.b64encode(rng.randbytes(rng.choice([1, 200]))).decode()
        if kind not in FORMATS and kind != "string":
            return sample(schema, rng, with_nulls, field)
        return {
            "bool": not schema.default(field) if not with_nulls else rng.random() < 0.5,
            "uint16": rng.randrange(2**15, 2**16),
            "float64": rng.random(),
            "uuid": base64.urlsafe_b64encode(rng.randbytes(16)).decode().rstrip("="),
            "string": "é" * rng.choice([1, 100]) + str(rng.random()),
        }[kind]

    def may_be_null(field):
        return with_nulls and schema.is_nullable(field) and field["type"] != "records"

    return {
        key_of(field): None if may_be_null(field) else value(field, field["type"])
        for field in schema.fields(owner)
    }


@pytest.fixture(scope="module")
def declared():
    rows = [line.split() for line in run(MIRROR).lines]
    return {name: (int(key), range(int(old), int(new) + 1)) for name, key, old, new in rows}


def through_both(tools, cases):
    """For each (name, version, JSON or "-"): Kafka's bytes, and beck's bytes and JSON of them."""
    lines = "".join(f"{name} {version} {text}\n" for name, version, text in cases)
    theirs = tools.run("EncodeMessages", stdin=lines).stdout.split("\n")[:-1]
    lines = "".join(
        f"{name} {version} {'-' if text == '-' else encoded}\n"
        for (name, version, text), encoded in zip(cases, theirs, strict=True)
    )
    ours = [line.split(" ", 1) for line in run(MIRROR, stdin=lines).lines]
    return zip(cases, theirs, ours, strict=True)


def test_keys_and_versions_are_those_that_kafka_serves(declared):
    assert len(declared) > 100
    for name, (key, span) in declared.items():
        definition = definitions()[name]
        request = definitions()[name.replace("Response", "Request")]
        valid = versions(definition["validVersions"])
        served = valid[:-1] if request.get("latestVersionUnstable") else valid
        assert (key, span) == (definition.get("apiKey", -1), served), name


@pytest.mark.parametrize("with_nulls", [False, True])
def test_every_field_is_read_and_written_as_kafka_does(declared, tools, with_nulls):
    rng = random.Random(SEED)
    cases = [
        (name, version, json.dumps(sample(Schema(name, version), rng, with_nulls)))
        for name, (_, span) in declared.items()
        for version in span
    ]
    for (name, version, text), theirs, (encoded, printed) in through_both(tools, cases):
        assert encoded == theirs, f"{name} {version}: {printed}"
        assert json.loads(printed) == json.loads(text) | OWN_FIELDS.get(name, {}), (
            f"{name} {version}"
        )


def test_defaults_are_kafkas(declared, tools):
    cases = [(name, version, "-") for name, (_, span) in declared.items() for version in span]
    for (name, version, _), theirs, (encoded, printed) in through_both(tools, cases):
        assert encoded == theirs, f"{name} {version}: {printed}"
