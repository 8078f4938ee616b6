"""A near miss of a setting for security, addresses or directories is refused, not ignored."""

import pytest

from support.command import run_beck

JAAS = "sasl.jaas.config"
OWN = "listener.name.plaintext"


def serve(tmp_path, *flags, code, env=None):
    env = {"XDG_DATA_HOME": str(tmp_path / "home")} | (env or {})
    return run_beck("serve", *flags, "--", "true", code=code, env=env)


@pytest.mark.parametrize(
    "given, meant",
    [
        ("authorizer.class.nam", "authorizer.class.name"),
        ("authoriser.classname", "authorizer.class.name"),
        ("authorizer.class", "authorizer.class.name"),
        ("authorizer.name", "authorizer.class.name"),
        ("authorizer", "authorizer.class.name"),
        ("Authorizer_Class_Name", "authorizer.class.name"),
        ("log.dirz", "log.dirs"),
        ("logs.dirs", "log.dirs"),
        ("log.directory", "log.dir"),
        ("data-dir", "log.dirs"),
        ("metadata.dir", "metadata.log.dir"),
        ("listner", "listeners"),
        ("listeners.advertised", "advertised.listeners"),
        ("controller.quorum.voter", "controller.quorum.voters"),
        ("super.user", "super.users"),
        ("ssl.client.authentication", "ssl.client.auth"),
        ("create.topic.policy.class", "create.topic.policy.class.name"),
        (f"{OWN}.ssl.client.aut", f"{OWN}.ssl.client.auth"),
        (f"{OWN}.plian.{JAAS}", f"{OWN}.plain.{JAAS}"),
        (f"{OWN}.scram.sha.256.{JAAS}", f"{OWN}.scram-sha-256.{JAAS}"),
        (f"{OWN}.plain.ssl.client.auth", f"{OWN}.ssl.client.auth"),
        (f"{OWN}.authorizer.class.name", "authorizer.class.name"),
        ("listener.name.PLAINTEXT.ssl.client.auth", f"{OWN}.ssl.client.auth"),
        ("listener.name.plaintxt.ssl.client.auth", f"{OWN}.ssl.client.auth"),
        ("listeners.name.plaintext.ssl.client.auth", f"{OWN}.ssl.client.auth"),
        ("listener.plaintext.ssl.client.auth", f"{OWN}.ssl.client.auth"),
    ],
)
def test_the_start_stops_and_names_the_setting_that_was_meant(tmp_path, given, meant):
    refused = serve(tmp_path, "--set", f"{given}=secret", code=1)
    assert given in refused.stderr and refused.stderr.endswith(f"did you mean '{meant}'?\n")
    assert "secret" not in refused.stderr and not any(tmp_path.iterdir())


@pytest.mark.parametrize("listener", ["clients", "ssl"])
def test_a_prefix_that_names_no_listener_stops_the_start(tmp_path, listener):
    stock_map = "listener.security.protocol.map=PLAINTEXT:PLAINTEXT,SSL:SSL"
    setting = f"listener.name.{listener}.ssl.client.auth=required"
    refused = serve(tmp_path, "--set", stock_map, "--set", setting, code=1)
    assert "is for no listener" in refused.stderr and "plaintext" in refused.stderr


@pytest.mark.parametrize(
    "file, text, flags, env",
    [
        ("a.properties", "authorizer.class.nam=x", [], {}),
        ("a.properties", "authorizer.class.nam=x", ["--nodes", "3"], {}),
        ("a.toml", '[authorizer]\nclass.nam = "x"', [], {}),
        ("a.toml", '[log]\nroll.ms = 9\nauthorizer.class.name = "x"', [], {}),
        ("a.toml", "", ["--override", "authorizer.class.nam=x"], {}),
        ("a.toml", "", ["--settings-from-env"], {"KAFKA_AUTHORIZER_CLASS_NAM": "x"}),
        ("a.toml", "", ["--settings-from-env"], {"KAFKA_CFG_AUTHORIZER_CLASS_NAME": "x"}),
    ],
)
def test_every_source_of_settings_is_checked(tmp_path, file, text, flags, env):
    (tmp_path / file).write_text(text)
    refused = serve(tmp_path, tmp_path / file, *flags, code=1, env=env)
    assert "did you mean 'authorizer.class.name'?" in refused.stderr


def test_storage_format_writes_nothing(tmp_path):
    file = tmp_path / "node.properties"
    file.write_text(
        f"node.id=1\nprocess.roles=broker\ncontroller.listener.names=C\nlog.dirs={tmp_path}/data\n"
        f"metadata.log.dirs={tmp_path}/metadata"
    )
    refused = run_beck("storage", "format", "-c", file, "-t", "cluster", code=1)
    assert "did you mean 'metadata.log.dir'?" in refused.stderr
    assert list(tmp_path.iterdir()) == [file]


def test_other_unknown_settings_only_earn_a_warning(tmp_path):
    """tests/interop tries every setting that Kafka has."""
    names = """
        num.partition log.retention.hour log.dir.failure.timeout.m log.message.format.version port
        host.name advertised.host.name control.plane.listener.name inter.broker.protocol.version
        zookeeper.ssl.keystore.location security.protocol sasl.mechanism sasl.mechanisms
        sasl.username sasl.password ssl.ca.location ssl.key.location bootstrap.servers
        confluent.http.server.listeners confluent.metrics.reporter.ssl.truststore.location
        confluent.authorizer.access.rule.providers opa.authorizer.url kafka.rest.listeners
        cruise.control.metrics.reporter.sasl.jaas.config prometheus.metrics.reporter.listener
        rsm.config.storage.root producer.ssl.keystore.location strimzi.authorization.client.id
        listener.name.plaintext.oauthbearer.sasl.login.callback.handler.class service.host
        listener.name.plaintext.aws_msk_iam.sasl.jaas.config conf.dir lib.dir brokers
    """.split()
    started = serve(tmp_path, *(f"--set={name}=x" for name in names), code=0)
    assert "did you mean 'num.partitions'?" in started.stderr


def test_a_file_may_have_settings_for_the_listener_of_another_node(tmp_path):
    protocols = "listener.security.protocol.map=PLAINTEXT:PLAINTEXT,OUTSIDE:SSL"
    setting = "listener.name.outside.ssl.client.auth=required"
    started = serve(tmp_path, "--set", protocols, "--set", setting, code=0)
    assert "ssl.client.auth: the listeners are PLAINTEXT" in started.stderr


@pytest.mark.parametrize("entity", [["--broker", "1"], ["--broker-defaults"]])
@pytest.mark.parametrize(
    "change, complaint",
    [
        ("listener.name.clients.ssl.client.auth=required", "is for no listener"),
        ("listener.name.clients.max.connections=5", "is for no listener"),
        ("listener.name.PLAINTEXT.max.connections=5", f"did you mean '{OWN}.max.connections'?"),
        ("ssl.client.aut=required", "did you mean 'ssl.client.auth'?"),
    ],
)
def test_a_dynamic_setting_is_refused_too(beck, entity, change, complaint):
    refused = beck.beck("configs", "alter", *entity, "--add-config", change, code=1)
    assert complaint in refused.stderr
    assert change.partition("=")[0] not in beck.beck("configs", "describe", *entity).stdout
