"""Kafka's own message definitions, read from its jars, and a codec that follows them.

A message is a dict whose keys are the fields' names with a small first letter.
"""

import json
import re
import struct
import zipfile
from functools import cache

from support.kafka import KAFKA_HOME

FORMATS = {
    "bool": ">?",
    "int8": ">b",
    "int16": ">h",
    "uint16": ">H",
    "int32": ">i",
    "int64": ">q",
    "float64": ">d",
    "uuid": "16s",
}
BINARY = ("bytes", "records")


@cache
def definitions():
    found = {}
    for jar in sorted(KAFKA_HOME.glob("libs/kafka-*.jar")):
        with zipfile.ZipFile(jar) as archive:
            for name in archive.namelist():
                if re.fullmatch(r"common/\w+/\w+\.json", name) and "streams" not in jar.name:
                    text = re.sub(r'(?m)(^\s*//.*|//[^"\n]*)$', "", archive.read(name).decode())
                    definition = json.loads(text)
                    found[definition["name"]] = definition
    return found


def versions(text):
    """The range that "3+", "1-4", "2" or "none" stands for."""
    if text == "none":
        return range(0)
    first, _, last = text.replace("+", "-32767").partition("-")
    return range(int(first), int(last or first) + 1)


def key_of(field):
    return field["name"][0].lower() + field["name"][1:]


def unsigned_varint(number):
    low, rest = number & 0x7F, number >> 7
    return bytes([low | 0x80]) + unsigned_varint(rest) if rest else bytes([low])


def read_unsigned_varint(stream):
    (byte,) = stream.read(1)
    return byte if byte < 0x80 else byte & 0x7F | read_unsigned_varint(stream) << 7


class Schema:
    """One version of one message."""

    def __init__(self, name, version):
        self.definition = definitions()[name]
        self.version = version
        self.flexible = version in versions(self.definition["flexibleVersions"])
        self.common = {each["name"]: each for each in self.definition.get("commonStructs", [])}

    def fields(self, owner=None):
        """Those of the message, or of a field that holds structs, in this version."""
        owner = owner or self.definition
        fields = self.common.get(owner["type"].removeprefix("[]"), owner)["fields"]
        spans = [field.get("versions", field.get("taggedVersions", "0+")) for field in fields]
        return [f for f, span in zip(fields, spans, strict=True) if self.version in versions(span)]

    def is_nullable(self, field):
        return self.version in versions(field.get("nullableVersions", "none"))

    def default(self, field):
        kind, given = field["type"], str(field.get("default", "")).lower()
        if given == "null" and self.is_nullable(field):
            return None
        if kind in FORMATS and kind not in ("bool", "uuid"):
            return int(given or "0", 0)
        empty = {"bool": given == "true", "uuid": bytes(16), "string": ""}
        return empty.get(kind, b"" if kind in BINARY else [] if kind.startswith("[]") else {})

    def encode(self, message, owner=None):
        """Keys that this version lacks are ignored. Tagged fields are never sent."""
        parts = [
            self._encode(message.get(key_of(field), self.default(field)), field, field["type"])
            for field in self.fields(owner)
            if "tag" not in field
        ]
        return b"".join(parts) + (b"\0" if self.flexible else b"")

    def decode(self, stream, owner=None):
        fields = self.fields(owner)
        message = {key_of(f): self._decode(stream, f, f["type"]) for f in fields if "tag" not in f}
        for _ in range(read_unsigned_varint(stream) if self.flexible else 0):
            tag = read_unsigned_varint(stream)
            read_unsigned_varint(stream)
            (field,) = (f for f in fields if int(f.get("tag", -1)) == tag)
            message[key_of(field)] = self._decode(stream, field, field["type"])
        return message

    def _encode(self, value, field, kind):
        if kind in FORMATS:
            return struct.pack(FORMATS[kind], value)
        if kind.startswith("[]"):
            body = b"".join(self._encode(item, field, kind[2:]) for item in value or [])
        elif kind == "string" or kind in BINARY:
            body = value = value.encode() if isinstance(value, str) else value
        elif value is None:
            return b"\xff"
        else:
            marker = b"\1" if self.is_nullable(field) and kind == field["type"] else b""
            return marker + self.encode(value, field)
        length = -1 if value is None else len(value)
        if self.flexible:
            return unsigned_varint(length + 1) + (body or b"")
        return struct.pack(">h" if kind == "string" else ">i", length) + (body or b"")

    def _decode(self, stream, field, kind):
        def fixed(form):
            return struct.unpack(form, stream.read(struct.calcsize(form)))[0]

        if kind in FORMATS:
            return fixed(FORMATS[kind])
        if not (kind.startswith("[]") or kind == "string" or kind in BINARY):
            is_null = self.is_nullable(field) and kind == field["type"] and fixed(">b") < 0
            return None if is_null else self.decode(stream, field)
        if self.flexible:
            length = read_unsigned_varint(stream) - 1
        else:
            length = fixed(">h" if kind == "string" else ">i")
        if length < 0:
            return None
        if kind.startswith("[]"):
            return [self._decode(stream, field, kind[2:]) for _ in range(length)]
        return stream.read(length).decode() if kind == "string" else stream.read(length)
