"""A flag of kcat's that beck lacks is refused, with beck's way to say it."""

import re

import pytest

from support.command import run_beck
from support.help_pages import flag_entries, help_page

# What `kcat -h` lists in version 1.7.1, and -r and -M, which depend on how kcat was built.
KCAT_LETTERS = "CPLQGtpbDKcmFXdqvEVhzkHlTZoefJsOurM"
OFFSETS = ["beginning", "end", "stored", "-5", "42", "s@1700000000000", "e@1700000000000"]


def refusal(*words):
    """With --help, nothing runs even if the flag is accepted."""
    refused = run_beck(*words, "--help", code=2)
    assert refused.stdout == "" and refused.stderr.count("\n") == 1
    return refused.stderr.strip()


def check_advice_exists(message, name):
    """Each flag in the advice is one of the quoted command's, or else of the subcommand `name`."""

    def check_flags(text, owner):
        known = {entry.split()[0] for entry in flag_entries(owner)}
        assert set(re.findall(r"--[a-z.-]+", text)) <= known, message

    assert "; for kcat's -" in message
    advice = message.split(", ", 1)[1]
    for owner, rest in re.findall(r"'beck ([a-z-]+)([^']*)'", advice):
        check_flags(rest, owner)
        for action in re.findall(r"^ ([a-z][a-z-]+)", rest):
            check_flags(f"--{action}", owner)
    check_flags(re.sub(r"'beck [^']*'", "", advice), name)


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("consume -t orders", "-t, use --topic TOPIC, or give the topic as an argument"),
        ("consume t -o beginning", "-o beginning, use --from-beginning"),
        ("consume t -obeginning", "-o beginning, use --from-beginning"),
        ("consume t -o end", "-o end, use --tail 0"),
        ("consume t -o stored", "-o stored, use --group GROUP"),
        ("consume t -o -5", "-o -5, use --tail 5"),
        ("consume t -o-5", "-o -5, use --tail 5"),
        ("consume t -o 42", "-o 42, use --offset 42"),
        ("consume t -o s@1700000000000", "-o s@1700000000000, use --since 1700000000000"),
        ("consume t -o e@1700000000000", "-o e@1700000000000, use --until 1700000000000"),
        ("consume t -o", "-o, use --from-beginning, --tail COUNT"),
        ("consume t -J", "-J, use --json"),
        ("consume t -eJ", "-J, use --json"),
        ("consume t -c 10", "-c 10, use --max-messages 10"),
        ("consume t -c1", "-c 1, use --max-messages 1"),
        ("consume t -F kcat.conf", "-F, use --command-config FILE"),
        ("consume -G billing t", "-G, use --group GROUP"),
        ("consume -C -t t", "-C, leave it out"),
        ("consume t -s i", "-s, use --decode for Avro, or --key-format FORMAT"),
        ("consume t -r http://localhost:8081", "-r, use --registry URL"),
        ("share-consume t -c 3", "-c 3, use --max-messages 3"),
        ("share-consume t -o beginning", "-o beginning, use --from-beginning"),
        ("share-consume t -o 7", "-o, move the group's start with 'beck share-groups"),
        ("produce -t orders", "-t, use --topic TOPIC"),
        ("produce t -D ;", "-D, use --delimiter TEXT"),
        ("produce t -k key", "-k, start each line with the key, and use --key-separator TEXT"),
        ("produce t -l lines.txt", "-l, redirect the file to standard input"),
        ("produce t -q", "-q, use --no-progress"),
    ],
)
def test_the_advice_on_a_flag(line, advice):
    message = refusal(*line.split())
    assert message.startswith("beck: unknown flag '-")
    assert f"'; for kcat's {advice}" in message


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("-C -t orders", "-C, use 'beck consume TOPIC'"),
        ("-b host -t orders -P", "-P, use 'beck produce TOPIC'"),
        ("-L -b host", "-L, use 'beck topics describe' and 'beck cluster list-endpoints'"),
        ("-Q -t orders:0:1", "-Q, use 'beck get-offsets TOPIC --time TIME'"),
        ("-G billing orders", "-G, use 'beck consume TOPIC --group GROUP'"),
        ("-b host -t orders", "-t, use 'beck consume TOPIC' or 'beck produce TOPIC'"),
        ("-M 3", "-M, use 'beck serve --ephemeral --nodes COUNT'"),
        ("-V", "-V, use --version"),
    ],
)
def test_the_advice_on_a_mode_without_a_subcommand(line, advice):
    message = refusal(*line.split())
    assert message == f"beck: '{line.split()[0]}' is not a subcommand; for kcat's {advice}"
    check_advice_exists(message, "consume")


@pytest.mark.parametrize("name", ["consume", "share-consume", "produce"])
def test_every_flag_of_kcat_is_known_or_gets_advice_whose_flags_exist(name):
    own = re.findall(r"^  -(.), --", help_page(name), re.MULTILINE)
    for letter in set(KCAT_LETTERS) - set(own):
        for value in ["x", "7", *(OFFSETS if letter == "o" else [])]:
            check_advice_exists(refusal(name, f"-{letter}", value), name)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("consume -topc t", "unknown flag '-topc'; did you mean '--topic'?"),
        ("consume t -Y", "unknown flag '-Y'; see 'beck consume --help'"),
        ("topics -J", "unknown flag '-J'; see 'beck topics --help'"),
        ("cnsume -C", "'cnsume' is not a subcommand; did you mean 'consume'?"),
    ],
)
def test_other_mistakes_get_no_advice_about_kcat(line, message):
    assert refusal(*line.split()) == f"beck: {message}"
