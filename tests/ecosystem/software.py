"""The Java software under test. Each folder here has a pom.xml that names it, or a program."""

import shutil

from support.command import ROOT, run
from support.java import JavaPrograms
from support.kafka import CACHE, LIGHT_JVM, script
from support.process import Background

HERE = ROOT / "tests" / "ecosystem"

# For a download, a JVM's start, or a recovery that waits out several timeouts on a busy machine.
SLOW_SECONDS = 600


def jars(name):
    """The folder with the jars of NAME/pom.xml, which are fetched when that file has changed."""
    pom = HERE / name / "pom.xml"
    folder = CACHE / "beck" / "ecosystem" / name
    fetched = folder / "pom.xml"
    if not fetched.exists() or fetched.read_bytes() != pom.read_bytes():
        shutil.rmtree(folder, ignore_errors=True)
        goal = ["dependency:copy-dependencies", "-DincludeScope=runtime"]
        run(
            "mvn", "-q", "-B", "-f", pom, *goal, f"-DoutputDirectory={folder}", timeout=SLOW_SECONDS
        )
        shutil.copy(pom, fetched)
    return folder


def compiled(name, tmp_path_factory):
    """The programs in the folder NAME, with the jars of its pom.xml or else with Kafka's."""
    libs = [jars(name)] if (HERE / name / "pom.xml").exists() else []
    return JavaPrograms(tmp_path_factory.mktemp("classes"), HERE / name, *libs)


def start_with_settings(main_class, file, settings, *arguments, classpath=""):
    """Starts one of Kafka's servers, whose first argument is a file of properties."""
    file.write_text("".join(f"{key}={value}\n" for key, value in settings.items()))
    env = LIGHT_JVM | {"CLASSPATH": classpath}
    return Background(script("kafka-run-class"), main_class, file, *arguments, env=env)


def eventually(program, observe, expected):
    """Waits until `observe()` gives `expected`. Otherwise it shows the difference and the log."""
    try:
        program.wait_until(lambda: observe() == expected, "the expected result", SLOW_SECONDS / 2)
    except TimeoutError:
        assert observe() == expected, program.stderr[-8000:]
