"""Brings a schedule's faults upon a cluster, and mends them."""

import random
import shutil
import signal
import time
from collections import Counter
from datetime import datetime

from fault.disk import Disk
from support.directories import batches_in, cut, logs_of
from support.nodes import Node
from support.quorum import add_voter, remove_voter, voters_of


def recovery_points(data_dir):
    path = data_dir / "recovery-point-offset-checkpoint"
    rows = map(str.split, path.read_text().splitlines()[2:] if path.exists() else [])
    return {f"{topic}-{partition}": int(offset) for topic, partition, offset in rows}


def lose_unsynced_tails(data_dir, rng):
    """For Apache's broker, whose writes no Disk sees: cuts each partition's last segment anywhere
    after its recovery point. Returns how many it has cut."""
    synced, lost = recovery_points(data_dir), 0
    for folder in sorted(data_dir.glob("*-*/")):
        if folder.name == "__cluster_metadata-0" or not logs_of(folder):
            continue
        segment = logs_of(folder)[-1]
        unsynced = [b for b in batches_in(segment) if b.first >= synced.get(folder.name, 0)]
        if unsynced:
            cut(segment, rng.randrange(unsynced[0].position, segment.stat().st_size))
            lost += 1
    return lost


class Saboteur:
    """Each fault is a generator that breaks something, yields, and mends it. What was done, and
    when, is in the cluster's folder as faults.log. It is made before the cluster starts."""

    def __init__(self, cluster, links, seed, disk_library):
        self.cluster, self.links = cluster, links
        self.disks = {
            node_id: Disk.of(broker, disk_library)
            for node_id, broker in cluster.brokers.items()
            if broker.kind == "beck"
        }
        self.rng = random.Random(seed)
        self.done = Counter()
        self.tails_cut = 0
        self.wiped_voters = []

    @property
    def lost(self):
        """What the power cuts have undone, by kind."""
        return sum((disk.lost for disk in self.disks.values()), Counter(tails=self.tails_cut))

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

    def forget_unsynced(self, broker):
        if broker.kind == "beck":
            self.disks[broker.node_id].cut_power(self.rng.choice([None, self.rng]))
        else:
            self.tails_cut += lose_unsynced_tails(broker.data_dir, self.rng)

    def wipe(self, broker):
        broker.wipe()
        if broker.node_id in self.cluster.controllers:
            broker.format("--no-initial-controllers")
            self.wiped_voters.append(broker)

    def lost_tail(self, fault):
        return self.kill(fault, self.forget_unsynced)

    def wiped_disk(self, fault):
        def damage(broker):
            self.forget_unsynced(broker)
            self.wipe(broker)

        return self.kill(fault, damage)

    def cut_all_power(self, outage, following=None):
        """Returns once all nodes are started again, though some may not be ready. The disk that
        the `following` outage rolls back is copied while it is down."""
        self.note(f"begin {outage}")
        nodes = [self.cluster[node_id] for node_id in outage.order]
        for step in (Node.pause, Node.kill, self.forget_unsynced):
            for node in nodes:
                step(node)
        copy = self.cluster.folder / "copy"
        if outage.damage == "wiped":
            self.wipe(self.cluster[outage.victim])
        elif outage.damage == "rolled back":
            self.cluster[outage.victim].wipe()
            copy.rename(self.cluster[outage.victim].data_dir)
        if following and following.damage == "rolled back":
            shutil.copytree(self.cluster[following.victim].data_dir, copy)
        for count, node in enumerate(nodes, 1):
            node.launch()
            # Nobody can register until a majority of the voters is back.
            voters = [each for each in nodes[:count] if each not in self.wiped_voters]
            for each in (
                nodes[:count] if outage.is_staggered and 2 * len(voters) > len(nodes) else ()
            ):
                each.wait_until_ready()
        self.done[outage.damage or "power cut"] += 1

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
