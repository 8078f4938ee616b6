"""Ten share consumers drain one partition while they and the broker are killed."""

import collections
import contextlib
import random

from support.names import unique_name
from support.pipelines import start
from support.queues import BRISK_GROUPS, Queue
from support.waiting import wait_until

SEED = 5
CONSUMERS = 10
RECORDS = 3000
KILLS = 60
# A kill costs the records in hand a delivery, and none is to run out for that reason alone.
DELIVERY_LIMIT = 10
ACCEPT, REJECT, RELEASE = 0, 65, 1


def test_every_record_ends_accepted_or_archived(start_beck, tmp_path):
    rng = random.Random(SEED)
    broker = start_beck(BRISK_GROUPS | {"group.share.delivery.count.limit": DELIVERY_LIMIT})
    statuses = rng.choices([ACCEPT, REJECT, RELEASE], [96, 2, 2], k=RECORDS)
    queue = Queue(broker, statuses, lock_ms=3000)
    journal = tmp_path / "journal"
    journal.touch()
    script = f'read -r status; echo "$BECK_OFFSET $BECK_TRY" >>{journal}; exit "$status"'

    def tries():
        return [tuple(map(int, line.split())) for line in journal.read_text().split("\n")[:-1]]

    with contextlib.ExitStack() as stack:
        client_ids = {}

        def new_consumer(place):
            client_ids[place] = unique_name("c")
            flags = ["--exec", script, "-j", 2, "-X", f"client.id={client_ids[place]}"]
            return stack.enter_context(start(broker, *queue.command, *flags))

        def have_all_joined():
            return set(client_ids.values()) <= {member["client_id"] for member in queue.members()}

        consumers = [new_consumer(place) for place in range(CONSUMERS)]
        # How long the journal was, and the offset before which all was done, at each restart.
        restarts = []
        for number in range(1, KILLS + 1):
            due = number * RECORDS // (KILLS + 1)
            wait_until(lambda due=due: len(tries()) >= due, f"{due} tries")
            if number % 5 == 0:
                # A consumer that has never reached its broker gives up at once.
                wait_until(have_all_joined)
                done_before, _ = queue.progress()
                broker.kill()
                restarts.append((len(tries()), done_before))
                broker.start()
            else:
                victim = rng.randrange(CONSUMERS)
                assert consumers[victim].running, consumers[victim].stderr
                consumers[victim].kill()
                consumers[victim] = new_consumer(victim)
        wait_until(lambda: queue.progress() == (RECORDS, 0), "the end of the queue")
        assert [consumer.stop() for consumer in consumers] == [0] * CONSUMERS

    counts = collections.defaultdict(list)
    for offset, count in tries():
        counts[offset].append(count)
    assert sorted(counts) == list(range(RECORDS))
    for offset, status in enumerate(statuses):
        # The last delivery may have gone to a consumer that was killed before it could run.
        if status == RELEASE:
            assert DELIVERY_LIMIT - 2 <= max(counts[offset]) <= DELIVERY_LIMIT, offset
    for position, done_before in restarts:
        assert all(offset >= done_before for offset, _ in tries()[position:])
    repeats = sum(len(counts[i]) - 1 for i, status in enumerate(statuses) if status != RELEASE)
    print(f"seed {SEED}: {KILLS} kills, {len(restarts)} of the broker, {repeats} records repeated")
    # Each of a consumer's two commands may have a record in hand, and another not yet acknowledged.
    assert repeats <= 4 * (KILLS + CONSUMERS * len(restarts))

    broker.kill()
    broker.start()
    wait_until(lambda: queue.progress() == (RECORDS, 0), "the state after a last kill")
    queue.add(["last"])
    assert queue.consume("-n", 1).lines == ["last"]
