"""Brings a schedule's faults upon a cluster, and mends them."""

import random
import signal
import time
from collections import Counter
from datetime import datetime

from support.directories import batches_in, cut, logs_of
from support.quorum import add_voter, remove_voter, voters_of


def recovery_points(data_dir):
    path = data_dir / "recovery-point-offset-checkpoint"
    rows = map(str.split, path.read_text().splitlines()[2:] if path.exists() else [])
    return {f"{topic}-{partition}": int(offset) for topic, partition, offset in rows}


def lose_unsynced_tails(data_dir, rng):
    """Cuts each partition's last segment anywhere after its recovery point, as a power cut might.
    Returns how many bytes are gone."""
    synced, lost = recovery_points(data_dir), 0
    for folder in sorted(data_dir.glob("*-*/")):
        if folder.name == "__cluster_metadata-0" or not logs_of(folder):
            continue
        segment = logs_of(folder)[-1]
        unsynced = [b for b in batches_in(segment) if b.first >= synced.get(folder.name, 0)]
        if unsynced:
            end = segment.stat().st_size
            size = rng.randrange(unsynced[0].position, end)
            cut(segment, size)
            lost += end - size
    return lost


class Saboteur:
    """Each fault is a generator that breaks something, yields, and mends it. What was done, and
    when, is in the cluster's folder as faults.log."""

    def __init__(self, cluster, links, seed):
        self.cluster, self.links = cluster, links
        self.rng = random.Random(seed)
        self.done = Counter()
        self.bytes_lost = 0
        self.wiped_voters = []

    def note(self, text):
        with (self.cluster.folder / "faults.log").open("a") as log:
            print(datetime.now().time().isoformat("milliseconds"), text, file=log)

    def inflict(self, faults):
        """Returns once all are mended, though brokers may still be starting."""
        if any(fault.broker is None for fault in faults):
            # One that was killed has been starting meanwhile, and a majority has to remain.
            for controller in self.cluster.controllers.values():
                controller.wait_until_ready()
            self.cluster.active_controller()
        steps = {f: getattr(self, f.kind.replace(" ", "_").replace("-", "_"))(f) for f in faults}
        moments = [(f.start, "begin", f) for f in faults] + [(f.end, "end", f) for f in faults]
        began = time.monotonic()
        for due, edge, fault in sorted(moments, key=lambda moment: moment[0]):
            time.sleep(max(0, began + due - time.monotonic()))
            self.note(f"{edge} {fault}")
            next(steps[fault])
        # A third step is for what has to wait until all else is mended.
        for step in steps.values():
            next(step, None)
        self.done.update(fault.kind for fault in faults)

    def await_recovery(self):
        for broker in self.cluster.brokers.values():
            broker.wait_until_ready()
        self.note("every broker is up")
        while self.wiped_voters:
            self.replace_voter(self.wiped_voters.pop())
        self.cluster.wait_for_full_isr()
        self.note("every replica is in sync")

    def replace_voter(self, node):
        former = voters_of(self.cluster)[node.node_id]
        remove_voter(self.cluster, node.node_id)
        add_voter(self.cluster, node)
        assert voters_of(self.cluster)[node.node_id] != former
        self.note(f"node {node.node_id} votes again")

    def kill(self, fault, damage=lambda broker: None):
        broker = self.cluster[fault.broker]
        broker.kill()
        damage(broker)
        yield
        broker.launch()
        yield

    def lost_tail(self, fault):
        def damage(broker):
            self.bytes_lost += lose_unsynced_tails(broker.data_dir, self.rng)

        return self.kill(fault, damage)

    def wiped_disk(self, fault):
        def damage(broker):
            broker.wipe()
            if broker.node_id in self.cluster.controllers:
                broker.format("--no-initial-controllers")
                self.wiped_voters.append(broker)

        return self.kill(fault, damage)

    def stop(self, fault):
        """A controlled shutdown may need a controller or a link that is not yet mended."""
        broker = self.cluster[fault.broker]
        broker.process.process.send_signal(signal.SIGTERM)
        yield
        yield
        broker.expect_clean_exit()
        broker.launch()

    def pause(self, fault):
        self.cluster[fault.broker].pause()
        yield
        self.cluster[fault.broker].resume()
        yield

    def _block(self, fault, outward, inward):
        peers = [peer for peer in fault.peers if peer != "controllers"]
        if "controllers" in fault.peers:
            peers += self.cluster.controllers.keys() - {fault.broker, *peers}
        directions = [(fault.broker, peer) for peer in peers if outward]
        directions += [(peer, fault.broker) for peer in peers if inward]
        self.links.block(directions)
        yield
        self.links.unblock(directions, deliver=fault.gentle)
        yield

    def cut(self, fault):
        return self._block(fault, outward=True, inward=True)

    def one_way(self, fault):
        return self._block(fault, outward=fault.outward, inward=not fault.outward)

    def controller_failover(self, fault):
        """The old controller stays away until another has taken over."""
        old = self.cluster.active_controller()
        if fault.gentle:
            old.pause()
        else:
            old.kill()
        yield
        yield
        self.note(f"controller {self.cluster.active_controller().node_id} follows {old.node_id}")
        if fault.gentle:
            old.resume()
        else:
            old.launch()
