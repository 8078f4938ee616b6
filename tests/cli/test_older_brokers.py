"""The client against a broker that offers only the versions of Kafka 0.11."""

from support.command import run_beck
from support.front import API_VERSIONS, front

# By API key: Produce, Fetch, ListOffsets, Metadata, the seven of groups, and InitProducerId.
NEWEST = {0: 3, 1: 5, 2: 2, 3: 4, 8: 3, 9: 3, 10: 1, 11: 2, 12: 1, 13: 1, 14: 1, 22: 0}


def test_the_highest_common_versions_are_used(start_beck):
    seen = set()

    def answer(client):
        if client.key == API_VERSIONS:
            return client.reply_with_versions(NEWEST)
        seen.add((client.key, client.version))
        return client.ask(broker)

    with front(answer) as address:
        broker = start_beck(arguments=["--advertise", address])
        run_beck("produce", "t", "-b", address, stdin="1\n2\n3\n")
        member = ["consume", "t", "-b", address, "-g", "g", "-e"]
        assert run_beck(*member, "-n", 1).lines == ["1"]
        assert run_beck(*member).lines == ["2", "3"]
        static = run_beck(*member, "-X", "group.instance.id=i", code=1)
        assert "versions 0 to 2 of JoinGroupRequest" in static.stderr
    # A short run may end before its first heartbeat.
    assert seen | {(12, 1)} == set(NEWEST.items())
