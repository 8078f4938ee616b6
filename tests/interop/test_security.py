"""Logins, ACLs, credentials and quotas, on Kafka and on beck."""

import contextlib
import itertools
import re
import struct

import pytest
from confluent_kafka import Producer

from support import rights
from support.clients import DrivenMember, LibrdkafkaMember
from support.command import run_beck
from support.groups import ShareConsumer, configure_group
from support.names import unique_name
from support.rights import ALL, DENY, DESCRIBE, GROUP, PREFIXED, READ, TOPIC, WRITE, acl
from support.schemas import definitions
from support.secured import MISMATCHES, PASSWORD, WAYS, as_flags
from support.waiting import wait_until
from support.wire import Wire, all_versions, compare, differences, make_batch

FORBIDDEN = {29, 30, 31, 53}
OPEN_TO_ALL = {"ApiVersions", "SaslHandshake", "SaslAuthenticate"}
ANY_ACL = {"resourceTypeFilter": 1, "patternTypeFilter": 1, "operation": 1, "permissionType": 1}
ANY_ACL |= dict.fromkeys(["resourceNameFilter", "principalFilter", "hostFilter"])
USERS = (f"u{number}" for number in itertools.count())


@pytest.fixture
def alike(secured_kafka, secured_beck):
    return lambda scenario: compare(secured_kafka, secured_beck, scenario)


def grant(wire, creations):
    results = wire.ask("CreateAcls", noted=False, creations=creations)["results"]
    assert {each["errorCode"] for each in results} == {0}
    last = {"principalFilter": creations[-1]["principal"]}
    last |= {"resourceNameFilter": creations[-1]["resourceName"]}
    wait_until(lambda: wire.ask("DescribeAcls", noted=False, **ANY_ACL | last)["resources"])


def as_user(wire, user):
    connection = wire.connect(wire.broker.listeners.ports["LOGIN"])
    assert connection.log_in(user, PASSWORD)["errorCode"] == 0
    return connection


@pytest.mark.parametrize("listener, mechanism", WAYS)
def test_every_client_connects_in_every_way(secured, tools, drivers, tmp_path, listener, mechanism):
    java, kcat = (
        f(listener, mechanism) for f in (secured.listeners.client, secured.listeners.kcat)
    )
    topic = unique_name()
    run_beck("produce", topic, *as_flags(java), stdin="beck")
    producer = Producer(kcat)
    producer.produce(topic, b"librdkafka")
    assert producer.flush(30) == 0
    file = tmp_path / "client.properties"
    file.write_text("".join(f"{name}={value}\n" for name, value in java.items()))
    flags = ["--bootstrap-server", java["bootstrap.servers"], "--command-config", file]
    tools.run("kafka-console-producer", *flags, "--topic", topic, stdin="java")

    expected = ["beck", "librdkafka", "java"]
    assert run_beck("consume", topic, "-e", *as_flags(kcat)).lines == expected
    offsets = tools.run("kafka-get-offsets", *flags, "--topic", topic)
    assert offsets.lines == [f"{topic}:0:3"]
    reading = {"group.id": topic, "auto.offset.reset": "earliest", "client.id": "reader"}
    with LibrdkafkaMember(kcat | reading, topic) as member:
        wait_until(lambda: member.lines == expected)
    member = DrivenMember(drivers["franz"], kcat | reading | {"group.id": unique_name()}, topic)
    wait_until(lambda: member.lines == expected)
    member.stop()


@pytest.mark.parametrize("listener, spoken, remedy", MISMATCHES)
def test_a_tool_with_another_protocol_is_told_the_remedy(secured, listener, spoken, remedy):
    flags = as_flags(secured.listeners.client(spoken) if spoken else {})
    address = secured.listeners.address(listener)
    assert remedy in run_beck("topics", "-b", address, *flags, code=1).stderr


def test_before_a_login_nothing_else_is_answered(secured):
    served = {each["apiKey"] for each in secured_apis(secured)} - {17, 18}
    for name, definition in definitions().items():
        if name.endswith("Request") and definition.get("apiKey") in served - {36}:
            with contextlib.closing(Wire(secured)) as wire:
                stranger = wire.connect(secured.listeners.ports["LOGIN"])
                api = name.removesuffix("Request")
                assert stranger.ask("ApiVersions", 0)["errorCode"] == 0
                stranger.send(api, all_versions(api)[0])
                assert stranger.read_frame() is None, api


def secured_apis(node):
    with contextlib.closing(Wire(node)) as wire:
        return wire.ask("ApiVersions", 0)["apiKeys"]


def test_logins_that_succeed_and_fail(alike):
    def scenario(wire):
        def fresh(listener="LOGIN"):
            return wire.connect(wire.broker.listeners.ports[listener])

        def ends(connection):
            wire.note("closed", connection.read_frame() is None)

        good = fresh()
        good.log_in("alice", PASSWORD, noted=True)
        good.ask("SaslAuthenticate", authBytes=b"again")
        good.ask("SaslHandshake", mechanism="PLAIN")
        for token in ("\0alice\0wrong", "\0none\0x", f"u1\0alice\0{PASSWORD}", "\0alice\0", "x"):
            bad = fresh()
            bad.ask("SaslHandshake", mechanism="PLAIN")
            bad.ask("SaslAuthenticate", authBytes=token)
            ends(bad)
        for token in ("n,,n=none,r=abc", "nonsense"):
            bad = fresh()
            bad.ask("SaslHandshake", mechanism="SCRAM-SHA-256")
            bad.ask("SaslAuthenticate", authBytes=token)
            ends(bad)
        unknown = fresh()
        unknown.ask("SaslHandshake", mechanism="GSSAPI")
        ends(unknown)
        old = fresh()
        old.ask("SaslHandshake", 0, mechanism="PLAIN")
        old.send_frame(f"\0alice\0{PASSWORD}".encode())
        wire.note("bare answer", old.read_frame())
        old.ask("DescribeGroups", groups=[])
        wire.ask("SaslHandshake", mechanism="PLAIN")
        wire.ask("SaslAuthenticate", authBytes=b"")
        large = fresh()
        large.socket.sendall(struct.pack(">i", 600_000))
        ends(large)

    def with_sorted_mechanisms(wire):
        scenario(wire)
        for _, answer in wire.transcript:
            if isinstance(answer, dict) and "mechanisms" in answer:
                answer["mechanisms"].sort()

    alike(with_sorted_mechanisms)


def versions_of(case):
    """Of "Api", "Api<N" or "Api>N"."""
    api, sign, bound = re.fullmatch(r"(\w+)([<>]?)(\d*)", case).groups()
    within = {"": lambda v: True, "<": lambda v: v < int(bound), ">": lambda v: v > int(bound)}
    return api, list(filter(within[sign], all_versions(api)))


def codes_in(value):
    if isinstance(value, dict):
        own = {each for key, each in value.items() if key.lower().endswith("errorcode")}
        return own.union(*(codes_in(v) for k, v in value.items() if k != "topicConfigErrorCode"))
    return set().union(*map(codes_in, value)) if isinstance(value, list) else set()


def outline(value):
    """What does not depend on the clock, the disk, or the broker's own choices."""
    kept = r"(?i).*(errorCode|authorizedOperations|groupId|transactionalId)|name|topic(Name)?"
    if isinstance(value, list):
        return [outline(each) for each in value if isinstance(each, dict)]
    skipped = ("configs", "activeProducers")
    return {
        key: outline(each) if isinstance(each, list) else each
        for key, each in value.items()
        if (isinstance(each, list) and key not in skipped) or re.fullmatch(kept, key)
    }


def prepare(wire):
    """Makes the topic, the group and the transactional id, and has every coordinator loaded."""
    topic_id = wire.create_topic(rights.T)
    wire.produce(rights.T, make_batch([b"v"]), noted=False)
    for key_type, key in enumerate(("g", "x", "g:AAAAAAAAAAAAAAAAAAAAAQ:0")):
        found = {"keyType": key_type, "coordinatorKeys": [key]}
        wait_until(lambda f=found: codes_in(wire.ask("FindCoordinator", **f)) == {0})
    topics = [{"topicId": topic_id, "topicName": rights.T, "partitions": [{}]}]
    for api, fields in (
        ("OffsetCommit", {"groupId": rights.G, "topics": topics}),
        ("InitProducerId", {"transactionalId": rights.X, "transactionTimeoutMs": 60_000}),
        ("AlterShareGroupOffsets", {"groupId": "idle", "topics": topics}),
    ):
        wait_until(lambda a=api, f=fields: codes_in(wire.ask(a, **f)) == {0})
    return topic_id


def test_every_api_checks_what_kafka_checks(secured_kafka, secured_beck):
    cases = list(rights.cases(bytes(16)))
    keys = {definitions()[versions_of(api)[0] + "Request"]["apiKey"] for api, _, _ in cases}
    keys |= {definitions()[api + "Request"]["apiKey"] for api in OPEN_TO_ALL}
    assert keys == {each["apiKey"] for each in secured_apis(secured_beck)}

    creations, users, nobody = [], {}, next(USERS)
    for needed in dict.fromkeys(tuple(needed) for _, _, needed in cases):
        users[needed] = {"no rights": nobody, "just enough": (user := next(USERS))}
        creations += [acl(user, *right) for right in needed]
        for index, right in enumerate(needed):
            users[needed][f"denied right {index}"] = (user := next(USERS))
            creations += [acl(user, *each) for each in needed]
            creations += [acl(user, right[0], ALL, right[2] if right[2:] else None)]
            creations += [acl(user, *right, permission=DENY)]

    def answers(node):
        found = {}
        with contextlib.closing(Wire(node)) as wire:
            topic_id = prepare(wire)
            grant(wire, creations)
            for number, (case, fields, needed) in enumerate(rights.cases(topic_id)):
                api, versions = versions_of(case)
                for role, user in users[tuple(needed)].items():
                    connection = as_user(wire, user)
                    for version in versions:
                        connection.ask(api, version, **fields)
                        answer = wire.transcript[-1][1]
                        is_refusal = codes_in(answer) & FORBIDDEN
                        found[f"{number} {api} {version} {role}"] = (
                            answer if is_refusal else outline(answer)
                        )
        return found

    theirs, ours = answers(secured_kafka), answers(secured_beck)
    found = list(differences(theirs, ours))
    assert not found, "\n".join(found)
    unmoved = set()
    for label, answer in ours.items():
        if label.endswith("just enough") and "CreateTopics" not in label:
            assert not codes_in(answer) & FORBIDDEN, label
            for role in ("no rights", "denied right 0"):
                if ours[label.replace("just enough", role)] == answer:
                    unmoved.add((label.split()[1], role))
    # Whoever may describe a topic is told that it is absent before the right to delete is asked.
    # Either of two rights will do for markers, and the user is denied only one.
    unmoved -= {(api, "denied right 0") for api in ("DeleteTopics", "WriteTxnMarkers")}
    assert {api for api, _ in unmoved} <= {"InitProducerId"}, unmoved


def test_patterns_hosts_and_denials_decide_alike(alike):
    users = [next(USERS) for _ in range(6)]
    names = ["pre", "prefix", "prefix-1", "prefix-secret", "other"]

    def scenario(wire):
        grant(
            wire,
            [
                acl(users[0], TOPIC, READ, "prefix", pattern=PREFIXED),
                acl(users[0], TOPIC, ALL, "prefix-s", DENY, PREFIXED),
                acl(users[1], TOPIC, WRITE, "*"),
                acl(users[1], TOPIC, WRITE, "other", DENY),
                acl(users[2], TOPIC, ALL, "pre", host="127.0.0.1"),
                acl(users[2], TOPIC, ALL, "other", host="10.1.2.3"),
                acl(users[3], TOPIC, rights.SET_CONFIGS, "pre"),
                acl(users[3], TOPIC, DESCRIBE, "pre"),
                acl(users[4], TOPIC, WRITE, "prefix-1"),
                acl(users[4], TOPIC, WRITE, "pre", DENY, PREFIXED),
                acl(users[5], TOPIC, ALL, "*", pattern=PREFIXED),
            ],
        )
        asked = {"topics": [{"name": name} for name in names], "allowAutoTopicCreation": False}
        for user in users:
            connection = as_user(wire, user)
            answer = connection.ask(
                "Metadata", noted=False, includeTopicAuthorizedOperations=1, **asked
            )
            wire.note(user, answer["topics"])
            wire.note(
                user,
                connection.ask("InitProducerId", noted=False, transactionalId=None)["errorCode"],
            )
        for pattern, name in itertools.product((1, 2, 3, 4), ("prefix-secret", "prefix", None)):
            found = ANY_ACL | {"patternTypeFilter": pattern, "resourceNameFilter": name}
            for user in users[:2]:
                resources = wire.ask(
                    "DescribeAcls", noted=False, **found | {"principalFilter": f"User:{user}"}
                )
                wire.note("acls", resources["resources"])
        doomed = [ANY_ACL | {"principalFilter": f"User:{user}"} for user in users]
        wire.ask("DeleteAcls", filters=[doomed[0], doomed[0], doomed[2]])
        wire.ask("DeleteAcls", noted=False, filters=doomed)
        unsound = [{"principal": "alice"}, {"resourceName": ""}, {"resourceType": rights.CLUSTER}]
        wire.ask("CreateAcls", creations=[acl("none", TOPIC, READ) | each for each in unsound])

    alike(scenario)


def test_a_topic_is_deleted_by_id_only_with_the_right_and_its_name_is_kept_secret(alike, topic):
    users = [next(USERS) for _ in range(3)]

    def scenario(wire):
        topic_id = wire.create_topic(topic)
        grant(wire, [acl(users[1], TOPIC, DESCRIBE, topic), acl(users[2], TOPIC, ALL, topic)])
        for user in users:
            as_user(wire, user).ask("DeleteTopics", topics=[{"topicId": topic_id}])

    alike(scenario)


def test_a_pattern_and_a_fetch_session_get_only_what_is_allowed_now(secured, group):
    user, shown, hidden = next(USERS), f"{group}-shown", f"{group}-hidden"
    with contextlib.closing(Wire(secured)) as wire:
        ids = {name: wire.create_topic(name) for name in (shown, hidden)}
        grant(wire, [acl(user, GROUP, READ, group), acl(user, TOPIC, READ, shown)])
        member = as_user(wire, user)
        wait_until(lambda: codes_in(member.ask("FindCoordinator", coordinatorKeys=[group])) == {0})
        joining = {"groupId": group, "memberId": "m" * 22, "rebalanceTimeoutMs": 60_000}
        joining |= {"subscribedTopicRegex": f"{group}.*", "topicPartitions": []}

        def assigned():
            assignment = member.ask("ConsumerGroupHeartbeat", **joining)["assignment"]
            return [each["topicId"] for each in (assignment or {}).get("topicPartitions", [])]

        assert wait_until(assigned) == [ids[shown]]
        stranger = next(USERS)
        grant(wire, [acl(stranger, GROUP, DESCRIBE, group)])
        described = as_user(wire, stranger).ask("ConsumerGroupDescribe", groupIds=[group])
        assert (codes_in(described), described["groups"][0]["members"]) == ({29}, [])

        wanted = [{"topicId": ids[shown], "partitions": [{"partitionMaxBytes": 1000}]}]
        session = member.ask("Fetch", sessionEpoch=0, topics=wanted)["sessionId"]
        grant(wire, [acl(user, TOPIC, READ, shown[:-1], DENY, PREFIXED)])
        wire.produce(shown, make_batch([b"later"]))
        (topic,) = member.ask("Fetch", sessionId=session, sessionEpoch=1)["responses"]
        assert (codes_in(topic), topic["partitions"][0]["records"]) == ({29}, b"")


def test_a_share_session_takes_nothing_once_its_right_is_gone(secured, group, topic):
    user = next(USERS)
    with contextlib.closing(Wire(secured)) as wire:
        topic_id = wire.create_topic(topic)
        assert configure_group(wire, group, share_auto_offset_reset="earliest") == 0
        grant(wire, [acl(user, GROUP, READ, group), acl(user, TOPIC, READ, topic)])
        other = ShareConsumer(wire, group, "a", topic, topic_id).join()
        member = as_user(wire, user)
        asked = {"groupId": group, "memberId": "B" * 21 + "A", "maxRecords": 9, "batchSize": 9}
        asked |= {"maxBytes": 9999, "maxWaitMs": 500}
        wanted = [{"topicId": topic_id, "partitions": [{}]}]
        assert codes_in(member.ask("ShareFetch", topics=wanted, **asked)) == {0}
        grant(wire, [acl(user, TOPIC, READ, topic[:-1], DENY, PREFIXED)])
        wire.produce(topic, make_batch([b"later"]))
        assert 29 in codes_in(member.ask("ShareFetch", shareSessionEpoch=1, **asked))
        assert wait_until(other.fetch) == [(0, 0, 1)]


def test_credentials_and_quotas_are_checked_alike(alike):
    def upsertion(name, mechanism=1, iterations=4096):
        secrets = {"salt": b"salt", "saltedPassword": bytes(32)}
        return {"name": name, "mechanism": mechanism, "iterations": iterations} | secrets

    def quota(entity, **values):
        parts = [{"entityType": kind, "entityName": name} for kind, name in entity.items()]
        return {"entity": parts, "ops": [{"key": k, "value": v} for k, v in values.items()]}

    def scenario(wire):
        def in_order(api, key, **fields):
            answer = wire.ask(api, noted=False, **fields)
            entries = [
                {k: v for k, v in e.items() if k != "errorMessage"} for e in answer[key] or []
            ]
            wire.note(api, [answer.get("errorCode"), sorted(map(str, entries))])
            return entries

        changes = [upsertion("s1"), upsertion("s2", 3), upsertion(""), upsertion("s3", 1, 4095)]
        changes += [upsertion("s4", 2, 16385), upsertion("s5"), upsertion("s5", 2)]
        removals = [{"name": "s6", "mechanism": 1}]
        in_order("AlterUserScramCredentials", "results", upsertions=changes, deletions=removals)
        users = [{"name": name} for name in ("s1", "s2", "alice", "alice")]
        wait_until(
            lambda: (
                0
                in codes_in(
                    wire.ask("DescribeUserScramCredentials", noted=False, users=users)["results"]
                )
            )
        )
        in_order("DescribeUserScramCredentials", "results", users=users)
        for entry in (
            quota({"client-id": "q"}, producer_byte_rate=1.5),
            quota({"client-id": "q"}, producer_byte_rate=0),
            quota({"client-id": "q"}, connection_creation_rate=1),
            quota({"client-id": ""}, request_percentage=1),
            quota({"colour": "q"}, request_percentage=1),
            quota({}, request_percentage=1),
            quota({"ip": "10.0.0.1"}, producer_byte_rate=1),
            quota({"client-id": "q"}, request_percentage=0.5),
        ):
            in_order("AlterClientQuotas", "entries", entries=[entry], validateOnly=True)
        for kind, match_type, match in (("colour", 2, None), ("user", 0, None), ("user", 3, None)):
            component = {"entityType": kind, "matchType": match_type, "match": match}
            in_order("DescribeClientQuotas", "entries", components=[component])

    alike(scenario)


def test_a_user_over_a_quota_is_told_to_wait(secured):
    def limited(wire, **values):
        user = next(USERS)
        entity = [{"entityType": "user", "entityName": user}]
        changes = [{"key": key, "value": value} for key, value in values.items()]
        wire.ask("AlterClientQuotas", entries=[{"entity": entity, "ops": changes}])
        grant(wire, [acl(user, TOPIC, ALL, user, pattern=PREFIXED)])
        return user, as_user(wire, user)

    with contextlib.closing(Wire(secured)) as wire:
        user, producer = limited(wire, producer_byte_rate=1000)
        wire.create_topic(user)
        data = [{"name": user, "partitionData": [{"records": make_batch([bytes(30_000)])}]}]
        answer = producer.ask("Produce", 12, acks=1, topicData=data)
        # Thirty seconds' worth, of which ten may come at once.
        assert codes_in(answer) == {0} and 19_000 < answer["throttleTimeMs"] < 21_000

        user, creator = limited(wire, controller_mutation_rate=0.1)
        topics = [{"name": f"{user}-{n}", "numPartitions": 3, "replicationFactor": 1} for n in "ab"]
        answer = creator.ask("CreateTopics", topics=topics)
        assert sorted(each["errorCode"] for each in answer["topics"]) == [0, 89]
        assert 15_000 < answer["throttleTimeMs"] <= 20_000

        _, busy = limited(wire, request_percentage=0.001)
        wait_until(lambda: busy.ask("Metadata", topics=None)["throttleTimeMs"] > 0)
