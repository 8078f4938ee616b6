"""Random records and searches, and what a search must find, worked out without beck."""

import json
import operator
import re
from dataclasses import dataclass
from decimal import Decimal

START_MS = 1_700_000_000_000
# Neighbours that a double cannot tell apart.
IDS = [0, 7, -7, 4711, 2**53, 2**53 + 1, 2**63 - 2, 2**63 - 1]
NUMBERS = [*map(str, IDS), "7.0", "0.7e1", "-0", "4711.5", "1e400", "18446744073709551617"]
WORDS = ["new", "paid", "Paid", "", "7", 'say "id":7', "grüß", "a\\b", "null"]
KEYS = ["a", "b", "ab", "7", "é", ""]
PATHS = {
    ".id": ["id"],
    ".state": ["state"],
    ".customer.id": ["customer", "id"],
    ".items[1]": ["items", 1],
    '."odd key"': ["odd key"],
}
PATTERNS = ["paid", "^.?p", "[0-9]{17}", "ü", '"id": ?7', "(?i)PAID"]
ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
MISSING = object()


class Number(Decimal):
    """It keeps its spelling, which a regular expression sees."""

    def __init__(self, text):
        self.text = text


def parsed(text):
    try:
        return json.loads(text, parse_int=Number, parse_float=Number)
    except (TypeError, ValueError):
        return MISSING


def field(value, steps):
    for step in steps:
        is_index = isinstance(step, int) and isinstance(value, list) and step < len(value)
        if not is_index and not (isinstance(value, dict) and step in value):
            return MISSING
        value = value[step]
    return value


def holds(found, sign, operand):
    if found is MISSING:
        return False
    if sign == "~":
        text = found.text if isinstance(found, Number) else found
        return isinstance(text, str) and re.search(operand, text) is not None
    wanted = parsed(operand)
    if type(found) is not type(wanted):
        return sign == "!="
    if sign in ORDERS:
        as_ordered = str.encode if isinstance(found, str) else Decimal
        return ORDERS[sign](as_ordered(found), as_ordered(wanted))
    return (found == wanted) == (sign == "==")


@dataclass
class Search:
    keys: list
    headers: list
    patterns: list
    tests: list

    @property
    def flags(self):
        return [
            *(f"--key={key}" for key in self.keys),
            *(f"--header={'='.join(header)}" for header in self.headers),
            *(f"--grep={pattern}" for pattern in self.patterns),
            *(f"--where={' '.join(test)}" for test in self.tests),
        ]

    def finds(self, record):
        value, document = record["value"], parsed(record["value"])
        headers = [(each["key"], each["value"]) for each in record["headers"]]
        return (
            (not self.keys or record["key"] in self.keys)
            and all(any(each[: len(one)] == one for each in headers) for one in self.headers)
            and all(value is not None and re.search(each, value) for each in self.patterns)
            and all(holds(field(document, PATHS[path]), *rest) for path, *rest in self.tests)
        )


def random_search(rng, looks_at_text=True):
    def some(choices, chance):
        return rng.sample(choices, rng.choice([1, 1, 2])) if rng.random() < chance else []

    def test(path):
        sign = rng.choice(["==", "==", "!=", "~", *ORDERS])
        operands = [*map(json.dumps, WORDS)] if path == ".state" else NUMBERS
        if sign == "~":
            return path, sign, rng.choice(["^p", "7$", "^[0-9]+$"])
        return path, sign, rng.choice(operands + ([] if sign in ORDERS else ["null", "true"]))

    search = Search(
        some(KEYS, 0.3),
        some([("h",), ("h", "1"), ("h", "x=y"), ("g", "")], 0.2),
        some(PATTERNS, 0.2 * looks_at_text),
        [test(path) for path in some(list(PATHS), 0.8)],
    )
    return search if search.flags else random_search(rng, looks_at_text)


def random_json(rng):
    """Spelt in the many ways that JSON allows, with a field's name in other places too."""

    def word(choices):
        return json.dumps(rng.choice(choices), ensure_ascii=rng.random() < 0.5)

    def scalar():
        return rng.choice([*NUMBERS, word(WORDS), "null", "true", "[7]", '{"id":7}'])

    def members(pairs):
        space = rng.choice(["", "", " ", "\n\t"])
        kept = rng.sample(pairs, rng.randint(len(pairs) // 2, len(pairs)))
        return "{" + ",".join(f"{space}{name}{space}:{space}{text}" for name, text in kept) + "}"

    return members(
        [
            (rng.choice(['"id"'] * 9 + ['"\\u0069d"']), scalar()),
            ('"state"', word(WORDS)),
            ('"customer"', members([('"id"', scalar()), ('"state"', word(WORDS))])),
            ('"items"', f"[{','.join(scalar() for _ in range(rng.randrange(4)))}]"),
            ('"odd key"', scalar()),
        ]
    )


def random_value(rng):
    text = random_json(rng)
    return rng.choice([text] * 12 + [None, "", "paid 7", text[:-1], f"[{text}]", "7"])


def typed_value(rng):
    """One that fits the schemas of the tests."""
    customer, items = {"id": rng.choice(IDS)}, rng.sample(IDS, rng.randrange(4))
    value = {"id": rng.choice(IDS), "state": rng.choice(WORDS), "customer": customer}
    return json.dumps(value | {"items": items})


def random_records(rng, count, partitions, make_value=random_value):
    """A key is in any partition. The timestamps rise, and tell the records apart."""
    headers = [("h", "1"), ("h", "x=y"), ("h", None), ("g", "")]
    return [
        {
            "partition": rng.randrange(partitions),
            "timestamp": START_MS + index,
            "key": rng.choice([*KEYS, None]),
            "value": make_value(rng),
            "headers": [
                {"key": key, "value": value} for key, value in rng.sample(headers, rng.randrange(3))
            ],
        }
        for index in range(count)
    ]
