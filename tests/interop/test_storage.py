"""`beck storage` beside kafka-storage.sh, and Kafka on what it formats."""

import re
import shutil

import pytest

from support.command import run_beck
from support.kafka import KafkaBroker

CLUSTER = "MkU3OEVBNTcwNTJENDM2Qg"
VOTERS = "1@localhost:9093:JEXY6aqzQY-32P5TStzaFg,2@[0:0:0:0:0:0:0:1]:9094:MvDxzVmcRsaTz33bUuRU6A"
DYNAMIC = "controller.quorum.bootstrap.servers=localhost:9093\n"
STATIC = "controller.quorum.voters=1@localhost:9093\n"
CONTROLLER = "process.roles=controller\nlisteners=CONTROLLER://:9093\n"
BROKER = "process.roles=broker\nlisteners=PLAINTEXT://localhost:9092\n"
CREDENTIALS = [
    "--add-scram=SCRAM-SHA-256=[name=alice,password=é=[x],salt=c2FsdA==]",
    '--add-scram=SCRAM-SHA-512=[name="b",salt="/+8",iterations=8192,password="x",]',
    "--add-scram=SCRAM-SHA-256=[name=c,salt=YQ==,saltedpassword=" + "B" * 42 + "A=]",
]


def without_keys(text):
    return re.sub(r"(salt|storedKey|serverKey)=\[[^]]*]", r"\1=[hidden]", text)


def without_random_ids(text):
    known = re.findall(r"[\w-]{22}", f"{VOTERS} {CLUSTER}")
    return re.sub(r"(?<=[=\"])[\w-]{22}(?![\w.])", lambda m: m[0] if m[0] in known else "ID", text)


def written(folder):
    """What each file says, without times and random ids."""
    files = {}
    for path in folder.rglob("*.*"):
        if path.suffix == ".checkpoint":
            dump = run_beck("dump-log", path, "--cluster-metadata-decoder").lines
            lines = [line.split("headerKeys: ")[1] for line in dump if "headerKeys" in line]
        else:
            lines = sorted(line for line in path.read_text().splitlines() if line[0] != "#")
        files[path] = [without_random_ids(re.sub(r"Timestamp\W+\d+", "", line)) for line in lines]
    return files


@pytest.mark.parametrize(
    ("settings", "flags"),
    [
        (CONTROLLER + DYNAMIC + "node.id=1", ["--standalone"]),
        (CONTROLLER + DYNAMIC + "node.id=1", ["-I", VOTERS, "-f", "share.version=0"]),
        (CONTROLLER + DYNAMIC + "node.id=3", ["--initial-controllers", VOTERS, "-r", "4.0.1"]),
        (CONTROLLER + DYNAMIC + "node.id=3", ["--no-initial-controllers"]),
        (CONTROLLER + STATIC + "node.id=1", ["--feature", "metadata.version=14"]),
        (BROKER + STATIC + "node.id=5", ["--release-version", "3.9-IV0"]),
        (CONTROLLER + STATIC + "node.id=1", CREDENTIALS),
    ],
    ids=["standalone", "voter", "not_a_voter", "joining", "static", "broker", "scram"],
)
def test_format_and_info(tools, tmp_path, settings, flags):
    home, config = tmp_path / "home", tmp_path / "node.properties"
    places = f"log.dirs={home}/b,{home}/a\ncontroller.listener.names=CONTROLLER"
    config.write_text(f"{settings}\n{places}")
    info = ["info", "--config", config]
    formatting = ["format", "--config", config, "--cluster-id", CLUSTER, *flags]
    results = []
    for tool in (
        lambda *words, **options: tools.run("kafka-storage", *words, **options),
        lambda *words, **options: run_beck("storage", *words, **options),
    ):
        shutil.rmtree(home, ignore_errors=True)
        (home / "a").mkdir(parents=True)
        printed = [tool(*info, code=1).stdout, sorted(map(without_keys, tool(*formatting).lines))]
        printed += [tool(*formatting, code=1).stdout, tool(*formatting, "-g").stdout]
        results.append((printed, written(home)))
        assert run_beck("storage", *info).stdout == tools.run("kafka-storage", *info).stdout
    assert results[1] == results[0]


def test_releases_and_dependencies(tools):
    def same(subcommand, *words):
        expected = tools.run(f"kafka-{subcommand}", *words).stdout
        assert run_beck(subcommand, *words).stdout == expected
        return expected

    levels = [f"metadata.version={level}" for level in range(7, 32)]
    levels += ["eligible.leader.replicas.version=1", "transaction.version=2", "kraft.version=0"]
    needs = same("storage", "feature-dependencies", *(f"--feature={each}" for each in levels))
    for release in [*re.findall(r"\((4.*|3\.[89].*)\) has", needs), "3.7", "4.1.2"]:
        same("storage", "version-mapping", "--release-version", release)
    same("features", "version-mapping")
    same("features", "feature-dependencies", "--feature", levels[-3])


def test_kafka_starts_on_what_beck_formats(tmp_path):
    """As a broker and as the controller of a dynamic quorum."""
    node = KafkaBroker(tmp_path / "data")
    node.settings = {
        "controller.quorum.voters": "",
        "controller.quorum.bootstrap.servers": node.controller_address,
    }
    settings = node._all_settings().items()
    node.properties.write_text("".join(f"{key}={value}\n" for key, value in settings))
    run_beck("storage", "format", "-c", node.properties, "-t", CLUSTER, "-s", "-r", "4.1")
    with node:
        assert CLUSTER in node.beck("cluster", "cluster-id").stdout
        levels = re.findall(r"(\S+version) .*Level: (\S+)", node.beck("features").stdout)
        assert {("metadata.version", "4.1-IV1"), ("kraft.version", "1")} < set(levels)
