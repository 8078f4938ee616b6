"""Which faults befall three brokers and their controllers, and when, all from a seed."""

import itertools
import random
from dataclasses import dataclass, replace

BROKERS = (1, 2, 3)
SESSION_SECONDS = 2
WEIGHTS = {
    "kill": 4,
    "stop": 1,
    "pause": 3,
    "cut": 3,
    "one-way": 3,
    "lost tail": 2,
    "wiped disk": 1,
    "controller failover": 2,
}
LOSSY = {"lost tail", "wiped disk"}
# After these a broker cannot vouch for its log, so the controller treats it as one that lost data.
UNCLEAN = {"kill", *LOSSY}


@dataclass(frozen=True)
class Fault:
    """It lasts from `start` to `end`, in seconds from the start of its round."""

    kind: str
    broker: int | None
    start: float
    end: float
    # Of a link: other brokers, and "controllers". A one-way link carries nothing to them if
    # `outward`, and otherwise nothing from them.
    peers: tuple = ()
    outward: bool = False
    # Whether a link delivers what it held back, and whether a controller is paused, not killed.
    gentle: bool = False


def draw_fault(rng, kind, broker):
    start = rng.uniform(0, 1)
    # Most outlast the broker's session, so that leaders move. A killed one is back after that.
    seconds = (
        rng.uniform(0.1, 1) if rng.random() < 0.25 else SESSION_SECONDS + rng.uniform(0.3, 1.3)
    )
    times = round(start, 2), round(start + seconds, 2)
    if kind == "controller failover":
        return Fault(kind, None, *times, gentle=rng.random() < 0.6)
    if kind not in ("cut", "one-way"):
        return Fault(kind, broker, *times)
    others = [each for each in BROKERS if each != broker]
    everyone = (*others, "controllers")
    peers = rng.choice([(rng.choice(others),), tuple(others), ("controllers",), everyone, everyone])
    return Fault(kind, broker, *times, peers, rng.random() < 0.5, rng.random() < 0.5)


def may_overlap(kinds):
    """Kafka promises nothing if a replica loses data while another is also in doubt."""
    doubtful = [kind for kind in kinds if kind in UNCLEAN]
    one_lossy_at_most = len(doubtful) < 2 or not LOSSY & set(doubtful)
    return one_lossy_at_most and kinds.count("controller failover") < 2


def aimed_at(leader, faults):
    """The same round with the brokers renumbered, so that its first fault strikes `leader`."""
    shift = leader - faults[0].broker
    moved = {each: BROKERS[(index + shift) % len(BROKERS)] for index, each in enumerate(BROKERS)}
    return [
        replace(f, broker=moved[f.broker], peers=tuple(moved.get(peer, peer) for peer in f.peers))
        for f in faults
    ]


def draw_rounds(seed, count, combined=False):
    """Lists of faults that overlap, each on a broker of its own. Every replica catches up between
    two rounds. Kinds are dealt from a deck, so that even a short history has them all.
    `combined` brokers are the controllers too, which then have no faults of their own."""
    weights = WEIGHTS | ({"controller failover": 0} if combined else {})
    rng = random.Random(seed)
    deck = []
    while len(deck) < count:
        deck += rng.sample(list(weights), sum(weights.values()), counts=weights.values())
    del deck[count:]
    rounds = []
    while deck:
        size, kinds = rng.choice([1, 2, 3, 3, 3]), []
        for kind in deck[: 2 * size]:
            if len(kinds) < size and may_overlap([*kinds, kind]):
                kinds.append(kind)
                deck.remove(kind)
        victims = rng.sample(BROKERS, len(kinds))
        rounds.append([draw_fault(rng, *pair) for pair in zip(kinds, victims, strict=True)])
    return rounds


@dataclass(frozen=True)
class Outage:
    """Every node loses power at once, and they start again in this `order`."""

    order: tuple
    # "wiped", or "rolled back" to what the victim's disk held after the outage before.
    damage: str | None = None
    victim: int | None = None
    # Whether a node starts only once those before it are ready, as far as they can be without it.
    is_staggered: bool = True
    # If set, the next outage comes so many seconds into the start, and not after the recovery.
    seconds_to_next: float | None = None


def draw_outages(seed, count):
    """Dealt from a deck of 54: each order of return with each damage to each disk, and three times
    with none. The first has none, so that there is a disk to roll back to."""
    orders = list(itertools.permutations(BROKERS))
    deck = [Outage(order, is_staggered=each) for order in orders for each in (True, False, False)]
    deck += itertools.starmap(Outage, itertools.product(orders, ("wiped", "rolled back"), BROKERS))
    rng = random.Random(seed)
    outages = [Outage(BROKERS, is_staggered=False)]
    while len(outages) < count:
        outages += rng.sample(deck, len(deck))
    return with_interruptions(rng, outages[:count], max_seconds=2)


def draw_lone_outages(seed, count):
    outages = [Outage(BROKERS[:1], is_staggered=False)] * count
    return with_interruptions(random.Random(seed), outages, max_seconds=0.2)


def with_interruptions(rng, outages, max_seconds):
    """Some come amid the recovery from the one before, but none that damages a disk."""

    def may_be_interrupted(outage, following):
        return not outage.is_staggered and following and not following.damage

    return [
        replace(outage, seconds_to_next=round(rng.uniform(0, max_seconds), 3))
        if may_be_interrupted(outage, following) and rng.random() < 0.4
        else outage
        for outage, following in itertools.pairwise([*outages, None])
    ]
