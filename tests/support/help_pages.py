"""Reading what `beck --help` and `beck NAME --help` print."""

import re
import shlex

from support.command import run_beck

FLAG_ENTRY = r"^  (?:-., |    )(?=--)"


def help_page(*words, columns=80):
    return run_beck(*words, "--help", env={"COLUMNS": str(columns)}).stdout


def subcommands():
    """The names in the overview: those with a summary, and those in a list."""
    names = []
    for line in help_page().splitlines():
        if summarised := re.match(r"  ([a-z-]+)  ", line):
            names.append(summarised[1])
        elif line.startswith("  "):
            names += re.findall(r"[a-z-]+", line.removeprefix("  Also:"))
    return names


def sections(name, columns=80):
    """The text under each heading of a subcommand's help, in order."""
    blocks = (block.partition("\n") for block in help_page(name, columns=columns).split("\n\n"))
    return {heading[:-1]: text for heading, _, text in blocks if heading.endswith(":")}


def entries_in(section):
    """Each flag with its value and description, on one line."""
    entries = re.split(FLAG_ENTRY, section, flags=re.MULTILINE)[1:]
    return [" ".join(entry.split()) for entry in entries]


def flag_entries(name):
    groups = (text for heading, text in sections(name).items() if heading != "Examples")
    return [entry for text in groups for entry in entries_in(text)]


def example_lines(name, columns=80):
    """The shell commands of the examples, with their continuation lines joined."""
    joined = re.sub(r" \\\n *", " ", sections(name, columns)["Examples"])
    return [line.strip() for line in joined.splitlines() if line.startswith("    ")]


def beck_commands(line):
    """The arguments of each call of beck in a line of shell."""
    lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    commands = [[]]
    for word in lexer:
        if re.fullmatch(r"[();<>|&]+", word):
            commands.append([])
        else:
            commands[-1].append(word)
    return [command[1:] for command in commands if command[:1] == ["beck"]]
