"""franz-go's own tests, those of pkg/kgo, built from the Go module."""

import re

import pytest

from ecosystem.software import SLOW_SECONDS
from support.cluster import Cluster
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
SETTINGS = {"group.share.delivery.count.limit": 10}


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    program = tmp_path_factory.mktemp("franz") / "kgo.test"
    run("go", "test", "-c", "-vet=off", "-o", program, PACKAGE, cwd=MODULE, timeout=SLOW_SECONDS)
    return program


def expect_to_pass(suite, servers, replicas, tmp_path):
    names = set(run(suite, "-test.list=^(Test|Fuzz)").lines)
    assert len(names) == 156
    # One of them reads the package's source.
    folder = run("go", "list", "-f", "{{.Dir}}", PACKAGE, cwd=MODULE).stdout.strip()

    env = {"KGO_SEEDS": servers, "KGO_TEST_RF": str(replicas), "KGO_TEST_RECORDS": "50000"}
    flags = ["-test.v", f"-test.timeout={2 * SLOW_SECONDS}s"]
    outcome = run(suite, *flags, env=env, cwd=folder, code=None, timeout=3 * SLOW_SECONDS)
    (tmp_path / "clients.log").write_bytes(outcome.err)
    print(outcome.stdout, f"The clients' log is {tmp_path}/clients.log")

    # Subtests are among these, as TEST/SUBTEST.
    results = re.findall(r"^ *--- (\w+): (\S+)", outcome.stdout, re.MULTILINE)
    not_passed = {name: verdict for verdict, name in results if verdict != "PASS"}
    assert not_passed == dict.fromkeys(SKIPPED, "SKIP")
    assert {name.split("/")[0] for _, name in results} == names
    outcome.expect(0)


def test_the_whole_package_passes(start_broker, suite, tmp_path):
    expect_to_pass(suite, start_broker(SETTINGS).address, 1, tmp_path)


def test_the_whole_package_passes_on_three_brokers(kind, suite, tmp_path):
    # The tests take every core, which Kafka's own timeouts allow for.
    settings = SETTINGS | {"replica.lag.time.max.ms": None}
    patient = {"broker.session.timeout.ms": None}
    with Cluster(tmp_path, [kind] * 3, settings, controller_settings=patient) as cluster:
        expect_to_pass(suite, cluster.address, 3, tmp_path)
        cluster.wait_for_full_isr()
