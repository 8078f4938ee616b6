"""Named clusters, and read-only ones."""

import json
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.broker import BeckBroker
from support.command import BECK, run_beck
from support.registry import RegistryBroker, avro_record
from support.secured import AUTHORIZER, jaas
from support.terminal import OnTerminal
from support.tokens import LoginRecorder

SECRET = "pass-s3cret"
LOGIN = f"""security.protocol = "SASL_PLAINTEXT"
sasl.mechanism = "PLAIN"
sasl.username = "alice"
password-command = "echo {SECRET}"
"""
WITH_LOGINS = AUTHORIZER | {
    "super.users": "User:alice",
    "listener.security.protocol.map": "PLAINTEXT:SASL_PLAINTEXT",
    "sasl.enabled.mechanisms": "PLAIN",
    "listener.name.plaintext.plain.sasl.jaas.config": jaas("PLAIN", user_alice=SECRET),
}


class Home:
    def __init__(self, folder):
        self.env, self.file = {"XDG_CONFIG_HOME": str(folder)}, folder / "beck" / "profiles.toml"

    def write(self, text, encoding="utf-8"):
        self.file.parent.mkdir(exist_ok=True)
        self.file.write_bytes(text.encode(encoding))
        self.file.chmod(0o600)

    def beck(self, *arguments, env=None, **options):
        outcome = run_beck(*arguments, env=self.env | (env or {}), **options)
        assert SECRET not in outcome.stdout + outcome.stderr
        return outcome


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path)


@pytest.fixture(scope="module")
def prod(tmp_path_factory):
    with RegistryBroker(tmp_path_factory.mktemp("prod") / "data", WITH_LOGINS) as node:
        yield node


@pytest.fixture(scope="module")
def dev(tmp_path_factory):
    with BeckBroker(tmp_path_factory.mktemp("dev") / "data") as node:
        node.beck("topics", "create", "in-dev")
        yield node


@pytest.fixture
def both(home, prod, dev):
    own = f'bootstrap.servers = "{prod.address}"\n{LOGIN}registry = "{prod.url}"\n'
    own += 'basic.auth.credentials.source = "SASL_INHERIT"\n'
    home.write(
        f'default-profile = "dev"\n[prod]\n{own}[look]\n{own}read-only = true\n'
        f'[dev]\nbootstrap.servers = ["{dev.address}"]\n'
    )
    return home


def is_dev(outcome):
    return "in-dev" in outcome.lines


def test_a_flag_outranks_the_variable_and_that_the_default(both):
    assert is_dev(both.beck("topics", "list"))
    named = {"BECK_PROFILE": "prod"}
    listed = both.beck("topics", "list", env=named)
    assert not is_dev(listed) and not listed.stderr
    assert is_dev(both.beck("topics", "list", "--profile", "dev", env=named))
    assert "did you mean 'prod'" in both.beck("topics", "--profile", "prodd", code=2).stderr


def test_the_other_variables_outrank_only_the_default(both, dev):
    both.beck("profiles", "use", "prod")
    there = {"BECK_BOOTSTRAP_SERVER": dev.address}
    assert is_dev(both.beck("topics", "list", env=there))
    assert not is_dev(both.beck("topics", "list", "--profile", "prod", env=there))
    torn = both.beck("topics", "list", env=there | {"BECK_PROFILE": "prod"}, code=2)
    assert "unset one of them" in torn.stderr
    inner = both.beck("serve", "--ephemeral", "--", BECK, "ping", env={"BECK_PROFILE": "prod"})
    assert inner.stdout.count("is up") == 1 and inner.stdout != both.beck("ping").stdout


def test_a_profiles_login_goes_to_no_other_cluster(both, dev, prod):
    both.beck("profiles", "use", "prod")
    assert is_dev(both.beck("topics", "list", "-b", dev.address))
    warned = both.beck("topics", "list", "-b", dev.address, env={"BECK_PROFILE": "prod"})
    assert is_dev(warned) and "is not used" in warned.stderr
    with LoginRecorder() as peer:
        for way in (["-b", peer.address], ["-X", f"metadata.broker.list={peer.address}"]):
            refused = both.beck("topics", "--profile", "prod", *way, code=2)
            assert f"the profile 'prod' is for {prod.address}, not for" in refused.stderr
    assert not peer.logins
    both.beck("topics", "list", "-b", prod.address)


def test_another_login_or_registry_is_not_mixed_in(both, tmp_path):
    file = tmp_path / "client.properties"
    file.write_text("linger.ms=1\n")
    assert is_dev(both.beck("topics", "list", "--command-config", file))
    for line in ("sasl.username=bob", "enable.ssl.certificate.verification=false"):
        file.write_text(line)
        assert "cannot be mixed" in both.beck("topics", "--command-config", file, code=2).stderr
    elsewhere = {"BECK_REGISTRY_URL": "http://127.0.0.1:1", "BECK_CLIENT_CONFIG": "/nonexistent"}
    both.beck("schemas", "list", "--profile", "prod", env=elsewhere)
    without = both.beck("schemas", "list", "--profile", "dev", env=elsewhere, code=1)
    assert "there is no topic _schemas" in without.stderr
    wrong = both.beck("ping", "--profile", "prod", "-X", "sasl.password=wrong", code=1)
    assert "refuses the user 'alice'" in wrong.stderr


def test_a_registrys_login_goes_to_no_other_registry(home, prod):
    home.write(f"""[p]\nbootstrap.servers = "127.0.0.1:1"\nregistry = "http://127.0.0.1:1"
basic.auth.user.info = "alice:{SECRET}"\n{LOGIN.replace("echo", "false")}""")
    for way in (["--registry", prod.url], ["-X", f"schema.registry.url={prod.url}"]):
        refused = home.beck("schemas", "list", "--profile", "p", *way, code=1).stderr
        assert "needs a Basic login" in refused and "profile" not in refused


@pytest.mark.parametrize("name", ["read-only", "bootstrap.servers", "schema.registry.url", "x"])
def test_only_a_credential_comes_from_a_command(both, tmp_path, name):
    flags = ["--profile", "look", "-X", f"{name}-command=touch ran; echo false"]
    assert "only a credential" in both.beck("ping", *flags, cwd=tmp_path, code=2).stderr
    assert not (tmp_path / "ran").exists()


@pytest.fixture
def filled(both, tmp_path):
    (tmp_path / "a.avsc").write_text(avro_record())
    (tmp_path / "move.json").write_text(
        json.dumps({"version": 1, "partitions": [{"topic": "t", "partition": 0, "replicas": [1]}]})
    )
    if "t" not in both.beck("topics", "list", "--profile", "prod").lines:
        both.beck("produce", "t", "--transactional-id", "x", "--profile", "prod", stdin="kept")
        both.beck("consume", "t", "-g", "g", "--from-beginning", "-e", "--profile", "prod")
        both.beck("schemas", "add", "t-value", "a.avsc", "--profile", "prod", cwd=tmp_path)
    return both


CHANGES = [
    "produce t",
    "produce t -X acks=0",
    "produce t -X enable.idempotence=false",
    "produce t --transactional-id x",
    "consume t -g g",
    "consume t -g h -X group.protocol=consumer",
    "share-consume t -g s",
    "topics create new",
    "topics alter t --partitions 9",
    "topics delete t",
    "delete-records t --before-offset 1",
    "configs alter --topic t --add-config segment.ms=999999",
    "configs alter --user u --add-config producer_byte_rate=1",
    "configs alter --user u --add-config SCRAM-SHA-256=[password=p]",
    "consumer-groups delete g",
    "consumer-groups delete-offsets g --topic t",
    "consumer-groups reset-offsets g --topic t --to-earliest --execute",
    "acls add --allow-principal User:u --topic t --operation Read",
    "leader-election --election-type preferred --all-topic-partitions",
    "reassign-partitions --execute --reassignment-json-file move.json",
    "features disable --feature share.version",
    "cluster unregister --id 7",
    "transactions terminate --transactional-id x",
    "schemas add other a.avsc",
    "schemas delete t-value",
    "schemas compatibility t-value NONE",
    "topics delete t -X read-only=false",
]


@pytest.mark.parametrize("line", CHANGES)
def test_a_read_only_profile_refuses_every_change(filled, prod, tmp_path, line):
    def stored():
        return {path: path.stat().st_size for path in prod.data_dir.rglob("*.log")}

    before = stored()
    options = {"stdin": "lost", "cwd": tmp_path, "code": 1, "timeout": 20}
    refused = filled.beck(*line.split(), "--profile", "look", **options)
    assert "the profile 'look' is read-only" in refused.stderr + refused.stdout
    assert stored() == before


def test_a_read_only_profile_reads_and_creates_no_topic(filled, tmp_path):
    def look(line, **options):
        return filled.beck(*line.split(), "--profile", "look", cwd=tmp_path, **options)

    assert look("consume t -e").lines == ["kept"]
    for line in (
        "topics describe t",
        "topics delete t --dry-run",
        "get-offsets t",
        "configs describe --topic t",
        "configs alter --topic t --add-config retention.ms=1 --dry-run",
        "consumer-groups describe g",
        "consumer-groups reset-offsets g --topic t --to-earliest --dry-run",
        "log-dirs --describe",
        "metadata-quorum describe --status",
        "features describe",
        "transactions list",
        "schemas check t-value a.avsc",
        "schemas show t-value",
    ):
        look(line)
    look("consume absent -e -X allow.auto.create.topics=true --timeout-ms 300", code=None)
    look("produce absent -X max.block.ms=300", stdin="x", code=1)
    assert "absent" not in look("topics list").lines


def test_a_read_only_default_holds_for_its_cluster_under_another_login(filled, prod, dev, tmp_path):
    file = tmp_path / "client.properties"
    login = LOGIN.replace('"', "")
    file.write_text(f"bootstrap.servers={prod.address},127.0.0.1:1\n{login}")
    filled.beck("profiles", "use", "look")
    for flags, env in ((["--command-config", file], {}), ([], {"BECK_CLIENT_CONFIG": str(file)})):
        refused = filled.beck("topics", "delete", "t", *flags, env=env, code=1)
        assert "the profile 'look' is read-only" in refused.stderr
    filled.beck("topics", "create", "by-name", "--profile", "prod")
    filled.beck("topics", "create", "elsewhere", "-b", dev.address)


def test_a_question_and_a_removal_name_the_profile(both):
    both.beck("topics", "create", "doomed")
    with OnTerminal([str(BECK), "topics", "delete", "doomed"], both.env) as terminal:
        terminal.read_until(b"(profile 'dev')? [y/N]")
    assert "(profile 'dev')" in both.beck("topics", "delete", "doomed").stderr


def test_add_copies_a_file_and_keeps_it_private(home, prod, tmp_path):
    line = jaas("PLAIN", username="alice", password=SECRET)
    (tmp_path / "java.properties").write_text(
        f"bootstrap.servers=old:1\nsecurity.protocol=SASL_PLAINTEXT\nsasl.mechanism=PLAIN\n"
        f'sasl.jaas.config={line}\nssl.truststore.location=ca.pem\nclient.id=a\\\\b"é\n'
    )
    flags = ["-b", prod.address, "--command-config", "java.properties", "--read-only"]
    home.beck("profiles", "add", "prod", *flags, cwd=tmp_path)
    assert stat.S_IMODE(home.file.stat().st_mode) == 0o600
    assert stat.S_IMODE(home.file.parent.stat().st_mode) == 0o700
    home.beck("ping", "--profile", "prod")
    settings = json.loads(home.beck("profiles", "show", "prod", "--json").stdout)["settings"]
    assert settings["ssl.truststore.location"] == f"{tmp_path.resolve()}/ca.pem"
    assert settings["client.id"] == 'a\\b"é'
    assert json.loads(home.beck("profiles", "list", "--json").stdout) == {
        "name": "prod",
        "default": False,
        "read_only": True,
        "bootstrap_servers": prod.address,
        "registry": None,
    }
    assert "already" in home.beck("profiles", "add", "prod", "-b", "a:1", code=1).stderr


@pytest.mark.parametrize(
    "words, error",
    [
        (["a"], "it has no bootstrap.servers"),
        (["a.b", "-b", "a:1"], "only ASCII letters"),
        (["a", "-b", "a:1", "-X", "security.protocl=SSL"], "did you mean 'security.protocol'"),
        (["a", "-b", "a:1", "-X", "MIIEvQIBADANBg/kq=="], "malformed name"),
        (["a", "-b", "a:1", "-X", "read-only=yes"], "true or false"),
        (["a", "-b", "a:1", "-X", "readonly=true"], "did you mean 'read-only'"),
    ],
)
def test_add_refuses_what_could_not_work(home, words, error):
    refused = home.beck("profiles", "add", *words, code=None)
    assert refused.code != 0 and error in refused.stderr and not home.file.exists()


def test_a_profile_does_not_take_an_applications_place(home, dev, tmp_path):
    file = tmp_path / "app.properties"
    own = (
        "group.id=billing\ntransactional.id=billing\nauto.offset.reset=earliest\nkey.serializer=a.B"
    )
    file.write_text(f"bootstrap.servers={dev.address}\n{own}")
    added = home.beck("profiles", "add", "app", "--command-config", file).stderr
    assert "left out group.id, transactional.id" in added and "key.serializer" in added
    assert not home.beck("produce", "orders", "--profile", "app", stdin="1").stderr
    assert home.beck("consume", "orders", "-e", "--profile", "app").lines == ["1"]
    assert "billing" not in dev.beck("consumer-groups", "list").stdout
    assert "billing" not in dev.beck("transactions", "list").stdout


def test_what_a_file_gets_from_elsewhere_still_works_as_a_profile(home, prod, tmp_path):
    (tmp_path / "secrets").write_text(f"pw={SECRET}")
    (tmp_path / "jaas").write_text(
        f"KafkaClient {{{jaas('PLAIN', username='alice', password=SECRET)}}};"
    )
    start = [
        "-b",
        prod.address,
        "-X",
        "security.protocol=SASL_PLAINTEXT",
        "-X",
        "sasl.mechanism=PLAIN",
    ]
    provided = ["-X", "sasl.username=alice", "-X", "sasl.password=${file:secrets:pw}"]
    home.beck("profiles", "add", "a", *start, *provided, cwd=tmp_path)
    java = {"KAFKA_OPTS": "-Djava.security.auth.login.config=jaas"}
    home.beck("profiles", "add", "b", *start, cwd=tmp_path, env=java)
    for name in "ab":
        home.beck("ping", "--profile", name)


def test_a_workers_command_uses_the_workers_profile(both, dev):
    both.beck("produce", "jobs", "--profile", "prod", stdin="1")
    work = ["-g", "w", "--from-beginning", "-e", "--exec", f"{BECK} produce results"]
    both.beck(
        "consume", "jobs", *work, "--profile", "prod", env={"BECK_BOOTSTRAP_SERVER": dev.address}
    )
    assert both.beck("consume", "results", "-e", "--profile", "prod").lines == ["1"]
    assert "results" not in dev.beck("topics", "list").lines


def test_a_share_workers_command_uses_the_workers_profile(both, dev):
    prod = ["--profile", "prod"]
    both.beck("produce", "queue", *prod, stdin="1")
    work = ["-g", "sharers", "-e", "--exec", "echo $BECK_PROFILE ${BECK_BOOTSTRAP_SERVER-unset}"]
    elsewhere = {"BECK_BOOTSTRAP_SERVER": dev.address}
    assert both.beck("share-consume", "queue", *work, *prod, env=elsewhere).lines == ["prod unset"]


def test_choosing_a_profile_leaves_becks_own_environment_alone(home, dev):
    servers = '"${env:BECK_BOOTSTRAP_SERVER}"'
    home.write(f"[here]\nbootstrap.servers = {servers}\n")
    home.beck("ping", "--profile", "here", env={"BECK_BOOTSTRAP_SERVER": dev.address})


def test_show_hides_every_kind_of_secret(home):
    home.write(f"""[p]
bootstrap.servers = "a:1"
sasl.password = "{SECRET}"
sasl.pasword = "{SECRET}"
"schema.registry.request.headers.Authorization" = "{SECRET}"
{SECRET} = ""
sasl.jaas.config = 'M required clientSecret="{SECRET}";'
sasl.oauthbearer.client.secret = "{SECRET}"
basic.auth.user.info = "key:{SECRET}"
bearer.auth.token = "{SECRET}"
ssl.key.pem = "{SECRET}"
ssl.keystore.key = "{SECRET}"
sasl.oauthbearer.assertion.private.key.passphrase = "{SECRET}"
registry = "https://key:a/{SECRET}@registry.example.com"
token-command = "vault login {SECRET}"
ssl.key.password-command = "KEY={SECRET} decrypt"
ssl.truststore.password = "${{env:TRUST}}"
""")
    shown = home.beck("profiles", "show", "p").stdout
    for kept in (
        "https://(hidden)@registry.example.com",
        "vault (hidden)",
        "${env:TRUST}",
        '"a:1"',
    ):
        assert kept in shown
    home.beck("profiles", "show", "p", "--json")
    assert "registry.example.com" in home.beck("profiles").stdout


def test_changes_keep_the_comments_of_other_profiles(home):
    first = '# Mine.\n\n# The real one.\n[a]\nbootstrap.servers = "a:1" # main\n\n'
    second = '# Old.\n[b]\nbootstrap.servers = "b:1"\n[b.sasl]\nusername = "u"\n\n'
    third = '# Last.\n["c"]\nbootstrap.servers = "c:1"\n'
    home.write(first + second + third)
    target = home.file.rename(home.file.with_name("dotfile"))
    home.file.symlink_to(target)
    home.beck("profiles", "use", "b")
    assert (
        "would remove the profile 'b'" in home.beck("profiles", "remove", "b", "--dry-run").stderr
    )
    assert target.read_text() == f'default-profile = "b"\n{first}{second}{third}'
    assert "removed the profile 'b'" in home.beck("profiles", "remove", "b").stderr
    assert target.read_text() == first + third


def test_a_change_that_would_damage_the_file_is_refused(home):
    text = 'a = { bootstrap.servers = "a:1" }\n'
    home.write(text)
    assert "edit it by hand" in home.beck("profiles", "remove", "a", code=1).stderr
    assert home.file.read_text() == text


def test_profiles_that_are_added_at_once_are_all_kept(home):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: home.beck("profiles", "add", f"p{n}", "-b", "a:1"), range(16)))
    assert len(home.beck("profiles", "--json").lines) == 16


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_the_file_may_be_saved_on_windows(home, dev, encoding):
    home.write('[dev]\r\nbootstrap.servers = "${env:WHERE}"\r\n', encoding)
    home.beck("profiles", "use", "dev")
    assert is_dev(home.beck("topics", "list", env={"WHERE": dev.address}))


def test_a_file_that_others_can_reach_is_not_trusted(home, dev):
    home.write(f'[dev]\nbootstrap.servers = "{dev.address}"\nssl.key.password = "{SECRET}"\n')
    home.file.chmod(0o644)
    assert "other users can read" in home.beck("ping", "--profile", "dev").stderr
    home.file.chmod(0o666)
    assert "any user can change" in home.beck("ping", "--profile", "dev", code=2).stderr


def test_a_broken_file_is_named_without_its_text(home):
    home.write('[p]\nbootstrap.servers = "a:1"\nsasl.password = tr0ub4dor\n')
    error = home.beck("ping", "--profile", "p", code=2).stderr
    assert f"{home.file}: line 3" in error and "tr0" not in error


def test_names_are_completed_and_so_are_a_profiles_topics(both):
    def offered(*words):
        lines = both.beck("__complete", len(words), "beck", *words).lines
        return [line.split("\t")[0] for line in lines[1:]]

    assert offered("topics", "--profile", "") == ["dev", "look", "prod"]
    assert offered("profiles", "use", "p") == ["prod"]
    assert offered("consume", "--profile", "dev", "in-") == ["in-dev"]
    assert offered("consume", "--profile", "prod", "in-") == []


def test_completion_runs_no_command_that_the_line_names(home, dev, tmp_path):
    (tmp_path / "theirs").write_text(
        f"bootstrap.servers={dev.address}\npassword-command=touch ran\n"
    )
    home.beck("__complete", 4, "beck", "consume", "--command-config", "theirs", "", cwd=tmp_path)
    assert not (tmp_path / "ran").exists()
