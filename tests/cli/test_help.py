"""The layout and the content of help, and the examples that it shares with the man pages."""

import re
import subprocess

import pytest

from support.command import BECK, ROOT, run_beck
from support.help_pages import (
    beck_commands,
    entries_in,
    example_lines,
    flag_entries,
    help_page,
    sections,
    subcommands,
)
from support.terminal import shown_on_terminal, without_columns

OLD_SPELLINGS = "Kafka's old and deprecated spellings"


def widest(text):
    return max(map(len, text.splitlines()))


def on_terminal(words, columns, **variables):
    return shown_on_terminal([BECK, *words], columns, **variables)


def test_the_overview_and_the_next_prompt_fit_80_columns_by_24_lines():
    shown = on_terminal(["--help"], 80)
    assert widest(shown) <= 80
    assert len(shown.splitlines()) < 24


def test_the_overview_names_every_subcommand_once_and_summarises_the_common_ones():
    pages = [re.fullmatch(r"beck-(.*)\.1", page) for page in run_beck("__manual").lines]
    assert sorted(subcommands()) == sorted(page[1] for page in pages if page)
    for name in "serve", "produce", "consume", "topics", "consumer-groups":
        summary = help_page(name).splitlines()[0]
        assert re.search(rf"^  {name} +{re.escape(summary)}$", help_page(), re.MULTILINE)


@pytest.mark.parametrize("columns", [40, 57, 72, 80, 100])
def test_no_line_is_wider_than_the_terminal(columns):
    assert widest(on_terminal([], columns)) <= columns
    for words in [[], *([name] for name in subcommands())]:
        assert widest(on_terminal([*words, "--help"], columns)) <= columns, words
    assert widest(on_terminal(["consume", "--help"], columns)) > columns - 5


def test_lines_stay_readable_on_a_very_wide_terminal():
    assert on_terminal(["consume", "--help"], 300) == help_page("consume", columns=100)


def test_help_in_a_pipe_is_80_columns_wide():
    piped = subprocess.check_output([BECK, "consume", "--help"], env=without_columns(), text=True)
    assert piped == on_terminal(["consume", "--help"], 80)


@pytest.mark.parametrize(
    ("variable", "width"), [("60", 60), ("1", 40), ("", 90), ("0", 90), ("-5", 90), ("wide", 90)]
)
def test_a_valid_columns_variable_overrides_the_terminal(variable, width):
    shown = on_terminal(["consume", "--help"], 90, COLUMNS=variable)
    assert shown == on_terminal(["consume", "--help"], width)


def test_wrapping_loses_nothing_and_keeps_examples_fit_to_paste():
    for name in subcommands():
        narrow, wide = (re.sub(r" \\\n|\s", "", help_page(name, columns=n)) for n in (40, 100))
        assert narrow == wide
        assert example_lines(name, 40) == example_lines(name, 100)


def test_help_starts_with_a_summary_the_usage_and_examples():
    for name in subcommands():
        summary, usage, examples, *_ = help_page(name).split("\n\n")
        assert summary.endswith(".") and "\n" not in summary
        assert usage.startswith(f"Usage: beck {name} ")
        assert examples.startswith("Examples:\n") and f"beck {name}" in examples


def test_no_heading_or_flag_appears_twice():
    for name in subcommands():
        headings = re.findall(r"^\S.*:$", help_page(name), re.MULTILINE)
        flags = [entry.split()[0] for entry in flag_entries(name)]
        assert len(set(headings)) == len(headings) and len(set(flags)) == len(flags), name


def test_old_spellings_come_last():
    assert "--producer.config FILE" in sections("produce")[OLD_SPELLINGS]
    for name in subcommands():
        groups = sections(name)
        assert list(groups)[-1] == (OLD_SPELLINGS if OLD_SPELLINGS in groups else "Help")
        groups.pop(OLD_SPELLINGS, None)
        for entry in entries_in("\n".join(groups.values())):
            assert not re.search("The old name|Deprecated|Kafka's name", entry), (name, entry)


def test_no_entry_leans_on_the_one_before_it():
    for name in subcommands():
        for entry in flag_entries(name):
            assert entry.endswith("."), (name, entry)
            assert not re.search(r"The same|Only those|so many|of those\.", entry), (name, entry)


def check_parses(line):
    commands = beck_commands(line)
    assert len(commands) == len(re.findall(r"\bbeck ", line)), line
    for name, *words in commands:
        # beck parses the whole command line before it acts on --help.
        assert run_beck(name, "--help", *words).stderr == "", line


def test_every_example_parses():
    with pytest.raises(AssertionError, match="unknown flag"):
        check_parses("echo x | beck produce orders --no-such-flag")
    for name in subcommands():
        assert example_lines(name)
        for line in example_lines(name):
            check_parses(line)


def from_roff(text):
    return text.replace("\\-", "-").replace("\\(aq", "'").replace("\\e", "\\")


def test_the_examples_of_the_overview_man_page_parse():
    examples = from_roff((ROOT / "man/beck.1.in").read_text().split(".SH EXAMPLES")[1])
    for line in re.search(r"\.EX\n(.*?)\.EE", examples, re.DOTALL)[1].splitlines():
        check_parses(line)


def test_a_man_page_has_the_groups_and_the_examples_of_help():
    for name in subcommands():
        prose = (ROOT / f"man/beck-{name}.1.in").read_text()
        page = from_roff(run_beck("__manual", f"beck-{name}.1", stdin=prose).stdout)
        assert page.count(".SH EXAMPLES") == 1
        options = page.split(".SH OPTIONS")[1].split("\n.SH ")[0]
        assert re.findall(r'^\.SS "(.*)"$', options, re.MULTILINE) == list(sections(name))[1:]
        examples = re.sub(r" \\\n *", " ", page.split(".SH EXAMPLES")[1])
        blocks = re.findall(r"\.EX\n(.*?)\.EE", examples, re.DOTALL)
        assert "".join(blocks).splitlines() == example_lines(name)
