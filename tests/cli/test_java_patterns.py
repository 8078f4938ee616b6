"""A pattern that RE2 would read otherwise than Java is refused, wherever one is taken."""

import pytest

from support.command import run_beck
from support.secured import Listeners


@pytest.fixture(scope="module")
def node(beck):
    beck.beck("topics", "create", "patterned")
    return beck


@pytest.mark.parametrize("pattern", ["[a-z&&[^x]]+", "[[:alpha:]]+"])
@pytest.mark.parametrize(
    "line",
    [
        "topics --list --topic {}",
        "topics --delete --topic {}",
        "get-offsets --topic {}",
        "get-offsets --topic-partitions {}",
        "consume -e --include {}",
        "produce patterned --reader-property parse.headers=true "
        "--reader-property headers.separator={}",
    ],
)
def test_each_tool_refuses_it(node, line, pattern):
    # A colon there separates a pattern from its partitions.
    pattern = pattern.replace(":", "") if "--topic-partitions" in line else pattern
    refused = node.beck(*line.format(pattern).split(), code=2)
    assert "means something else in Java" in refused.stderr
    assert "patterned" in node.beck("topics").lines


@pytest.mark.parametrize(
    "pattern", ["[a-z&&def]", "[a-c[x-z]]", "[^[a]]", "[]&&a]", r"a\v", r"\0101", "(?U)a+", "a{x"]
)
def test_others_of_that_kind_are_refused(node, pattern):
    assert "Java" in node.beck("topics", "--list", "--topic", pattern, code=2).stderr


@pytest.mark.parametrize(
    "pattern", [r"[\[a-z&]+ned", r"\p{Ll}{6}ned", r"\Q[[&&\E|pat.*ned", "&&|(?i)PATTERNED"]
)
def test_what_both_read_alike_is_taken(node, pattern):
    assert node.beck("topics", "--list", "--topic", pattern).lines == ["patterned"]


def test_a_broker_does_not_name_users_by_such_a_rule(tmp_path):
    rule = {"ssl.principal.mapping.rules": "RULE:^CN=([a-z&&[^x]]+)$/$1/"}
    flags = [
        f"--set={name}={value}" for name, value in (Listeners(tmp_path).settings | rule).items()
    ]
    refused = run_beck("serve", "--ephemeral", *flags, "--", "true", code=None)
    assert refused.code != 0 and "means something else in Java" in refused.stderr
