"""franz-go's own integration tests, those of pkg/kgo, built from the Go module."""

import re
from pathlib import Path

import pytest

from ecosystem.software import SLOW_SECONDS
from support.command import ROOT, run

MODULE = ROOT / "tests" / "interop" / "franz"  # Its go.mod pins the version.
PACKAGE = "github.com/twmb/franz-go/pkg/kgo"

# The tests that need what beck lacks. Each skips itself unless it is given such a listener.
LEFT_OUT = {
    "TestSCRAMAuth": "SASL: a SCRAM listener",
    "TestSCRAMAuthBadCredentials": "SASL: a SCRAM listener",
    "TestOAuthAuth": "SASL: an OAUTHBEARER listener",
}
# This one skips itself on Kafka too: it wants a broker that does not advertise Produce 2.
SKIPPED = {*LEFT_OUT, "TestIssueProduceBrokerTooOldFailsRecords"}


def integration_tests():
    """The tests that reach a broker's address, by any chain of calls. The rest are unit tests."""
    folder = Path(run("go", "list", "-f", "{{.Dir}}", PACKAGE, cwd=MODULE).stdout.strip())
    source = "".join(file.read_text() for file in folder.glob("*_test.go"))
    functions = re.findall(r"^func (\w+)(\(.*?)^\}", source, re.MULTILINE | re.DOTALL)
    uses = {
        name: set(re.findall(r"(?<![.\w])\w+(?=\()|\w+Seeds", body)) for name, body in functions
    }
    reaching = {"getSeedBrokers", "scramSeeds", "oauthSeeds"}
    while more := {name for name in uses.keys() - reaching if uses[name] & reaching}:
        reaching |= more
    return {name for name in reaching if name.startswith("Test")}


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    program = tmp_path_factory.mktemp("franz") / "kgo.test"
    run("go", "test", "-c", "-vet=off", "-o", program, PACKAGE, cwd=MODULE, timeout=SLOW_SECONDS)
    return program


def test_the_integration_tests_pass(start_broker, suite, tmp_path):
    broker = start_broker({"group.share.delivery.count.limit": 10})
    names = integration_tests()
    assert len(names) == 35 + len(SKIPPED)

    env = {"KGO_SEEDS": broker.address, "KGO_TEST_RF": "1", "KGO_TEST_RECORDS": "50000"}
    flags = ["-test.v", f"-test.run=^({'|'.join(names)})$", f"-test.timeout={2 * SLOW_SECONDS}s"]
    outcome = run(suite, *flags, env=env, code=None, timeout=3 * SLOW_SECONDS)
    (tmp_path / "clients.log").write_bytes(outcome.err)
    print(outcome.stdout, f"The clients' log is {tmp_path}/clients.log")

    # Subtests are among these, as TEST/SUBTEST.
    results = re.findall(r"^ *--- (\w+): (\S+)", outcome.stdout, re.MULTILINE)
    not_passed = {name: verdict for verdict, name in results if verdict != "PASS"}
    assert not_passed == dict.fromkeys(SKIPPED, "SKIP")
    assert {name.split("/")[0] for _, name in results} == names
    outcome.expect(0)
