"""What all subcommands share: spellings, help, errors, exit statuses and output."""

import os
import re
import subprocess

import pytest

from support.command import BECK, run, run_beck
from support.help_pages import subcommands
from support.segments import batch, write_segment


@pytest.fixture
def log(tmp_path):
    return write_segment(tmp_path, batch(0, [(b"key", b"value")]))[0]


def test_every_subcommand_has_help_that_fits_the_page():
    assert "dump-log" in subcommands()
    for name in subcommands():
        page = run_beck(name, "--help")
        assert f"Usage: beck {name} " in page.stdout
        assert max(map(len, page.lines)) <= 100
        assert run_beck("help", name).out == page.out


def test_version():
    assert re.fullmatch(r"beck \d+\.\d+\.\d+\n", run_beck("--version").stdout)


def test_no_subcommand_is_wrong_usage():
    bare = run_beck(code=2)
    assert (bare.stdout, bare.stderr) == ("", run_beck("--help").stdout)


@pytest.mark.parametrize("suffix", ["", ".sh"])
def test_a_link_with_a_script_name_runs_its_subcommand(tmp_path, suffix):
    for name in subcommands():
        page = run_beck(name, "--help").stdout
        if script := re.search(r"answers to (kafka-[a-z-]+)\.sh", page):
            link = tmp_path / (script[1] + suffix)
            link.symlink_to(BECK)
            assert run(link, "--help").stdout == page
    assert (tmp_path / f"kafka-dump-log{suffix}").exists()


def test_the_spellings_of_a_flag_agree(log):
    expected = run_beck("dump-log", "--files", log).out
    for words in [f"--files={log}"], ["-files", log], [f"-files={log}"], [log], ["--", log]:
        assert run_beck("dump-log", *words).out == expected


def test_an_optional_value_leaves_other_words_alone(log):
    assert "key: key payload: value" in run_beck("dump-log", "--key-decoder-class", log).stdout


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["dump-lgo"], "'dump-lgo' is not a subcommand; did you mean 'dump-log'?"),
        (["dump-log", "--file", "x"], "unknown flag '--file'; did you mean '--files'?"),
        (["dump-log", "-q"], "unknown flag '-q'; see 'beck dump-log --help'"),
        (["dump-log", "--a\nb"], "unknown flag '--a\\x0ab'; see 'beck dump-log --help'"),
        (["dump-log", "--files"], "--files needs a value, FILE,..."),
        (
            ["dump-log", "--files=", "--json"],
            "name the files to dump, as arguments or with --files",
        ),
        (["dump-log", "--files", "a", "--files", "b"], "--files may be given only once"),
        (["dump-log", "--json=yes"], "--json takes no value"),
        (["dump-log", "--max-bytes", "-1"], "--max-bytes must be at least 0, not -1"),
        (["dump-log", "--max-bytes", "[1,2]"], "--max-bytes takes a whole number, not '[1,2]'"),
        (["dump-log", "--max-bytes", "--"], "--max-bytes takes a whole number, not '--'"),
    ],
)
def test_wrong_usage_is_one_line_and_status_2(words, message):
    refused = run_beck(*words, code=2)
    assert (refused.stdout, refused.stderr) == ("", f"beck: {message}\n")


def dump_into(log, **options):
    done = subprocess.run([BECK, "dump-log", log], stderr=subprocess.PIPE, check=False, **options)
    return done.returncode, done.stderr.decode()


def test_a_closed_pipe_ends_quietly(log):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        assert dump_into(log, stdout=pipe) == (0, "")


def test_a_full_disk_fails(log):
    with open("/dev/full", "wb") as full:
        code, errors = dump_into(log, stdout=full)
    assert (code, errors) == (1, "beck: cannot write to standard output: no space left on device\n")


def test_a_closed_standard_output_fails(log):
    code, errors = dump_into(log, preexec_fn=lambda: os.close(1))
    assert (code, errors) == (1, "beck: cannot write to standard output: bad file descriptor\n")
