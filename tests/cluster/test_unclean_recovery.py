"""Who leads when every replica has stopped, and one comes back with less than it had."""

import shutil

import pytest

from support.cluster import Cluster
from support.command import run_beck
from support.directories import batches_in, cut, logs_of
from support.waiting import wait_until

LINES = [f"record {number}" for number in range(6000)]
ELR = "eligible.leader.replicas.version"


def write(cluster, topic, lines):
    cluster.beck("produce", topic, stdin="\n".join(lines))
    wait_until(lambda: len(set(cluster.replica_bytes(topic).values())) == 1, "equal replicas")


def check_is_whole(cluster, topic):
    cluster.wait_for_full_isr(topic)
    assert cluster.end_offset(topic) == len(LINES)
    assert cluster.beck("consume", topic, "-e").lines == LINES
    assert len(set(cluster.replica_bytes(topic).values())) == 1


def kill_all_but_leave_the_lead_to(cluster, topic, last):
    for broker in cluster.live:
        if broker is not last:
            broker.kill()
    cluster.wait_for_isr(topic, {last.node_id})
    for node in cluster.nodes:
        node.kill()


@pytest.mark.parametrize(
    "damage, variant",
    [
        ("wiped", None),
        ("rolled back", None),
        ("wiped", "min.insync.replicas=1"),
        ("wiped", "no eligible leaders"),
        ("rolled back", "no eligible leaders"),
        ("wiped", "two log.dirs"),
    ],
)
def test_a_last_leader_that_lost_records_does_not_erase_the_others(tmp_path, damage, variant):
    settings = {"min.insync.replicas": 1} if variant == "min.insync.replicas=1" else {}
    log_dirs = 2 if variant == "two log.dirs" else 1
    with Cluster(tmp_path, settings=settings, controllers=["beck"], log_dirs=log_dirs) as cluster:
        if variant == "no eligible leaders":
            cluster.beck("features", "disable", "--feature", ELR)
        topic, victim = cluster.create_topic([[1, 2, 3]]), cluster[3]
        write(cluster, topic, LINES[:3000])
        disk = victim.replica_folder(topic).parent
        victim.stop()
        shutil.copytree(disk, tmp_path / "copy")
        cluster.restore()
        write(cluster, topic, LINES[3000:])

        kill_all_but_leave_the_lead_to(cluster, topic, victim)
        shutil.rmtree(disk)
        if damage == "rolled back":
            (tmp_path / "copy").rename(disk)
        controller = cluster.controllers[101]
        cluster.start(controller, cluster[1], cluster[2])
        victim.start()

        check_is_whole(cluster, topic)
        assert f"electing broker 1 to lead {topic}-0" in controller.log


def test_an_empty_replica_waits_for_an_absent_one_and_the_controller_says_so(tmp_path):
    settings = {"unclean.recovery.timeout.ms": 0}
    with Cluster(tmp_path, controllers=["beck"], controller_settings=settings) as cluster:
        topic, controller = cluster.create_topic([[1, 2, 3]]), cluster.controllers[101]
        write(cluster, topic, LINES)
        cluster[1].kill()
        cluster.wait_for_isr(topic, {2, 3})
        kill_all_but_leave_the_lead_to(cluster, topic, cluster[3])
        cluster[2].wipe()
        cluster[3].wipe()
        cluster.start(controller, cluster[2], cluster[3])
        wait_until(lambda: "waiting for broker 1, which may hold the most" in controller.log)
        assert cluster.state(topic).leader == -1
        cluster[1].start()
        check_is_whole(cluster, topic)


def test_records_that_a_leader_committed_without_writing_beat_a_former_leaders_later_ones(tmp_path):
    def write_uncommitted(broker, value):
        wait_until(lambda: cluster.state(topic).leader == broker.node_id)
        cluster.beck("produce", topic, "--request-required-acks", 1, stdin=value)
        broker.stop()

    with Cluster(tmp_path, controllers=["beck"]) as cluster:
        topic = cluster.create_topic([[1, 2, 3]])
        write(cluster, topic, LINES[:-1])
        cluster[3].stop()
        cluster[2].stop()
        write_uncommitted(cluster[1], LINES[-1])
        write_uncommitted(cluster[2].start(), "never committed")
        cluster[1].start()
        cluster[3].start()
        wait_until(lambda: cluster.end_offset(topic) == len(LINES), "the commit")
        for broker in cluster.live:
            broker.kill()
        cluster.restore()
        check_is_whole(cluster, topic)
        assert (cluster[1].data_dir / "led-epochs.beck-saved").exists()
        assert "led-epochs" not in run_beck("disk-usage", cluster[1].data_dir).stdout


def remove_folder(broker, topic):
    shutil.rmtree(broker.replica_folder(topic))


def cut_log(broker, topic):
    (segment,) = logs_of(broker.replica_folder(topic))
    cut(segment, batches_in(segment)[-1].position)


def take_directory_out(broker, topic):
    broker.log_dirs.remove(broker.replica_folder(topic).parent)


@pytest.mark.parametrize("damage", [remove_folder, cut_log, take_directory_out])
def test_a_clean_stop_does_not_vouch_for_files_that_were_changed_after_it(
    start_cluster, tmp_path, damage
):
    cluster = start_cluster(log_dirs=2)
    victim = cluster[2]
    victim.stop()
    victim.wipe()
    victim.settings["metadata.log.dir"] = tmp_path / "metadata"
    victim.format()
    victim.start()
    topic = cluster.create_topic([[1, 2, 3]], config={"min.insync.replicas": 3})
    write(cluster, topic, LINES[:3000])
    write(cluster, topic, LINES[3000:])
    for broker in (victim, cluster[3], cluster[1]):
        broker.stop()
    damage(victim, topic)
    victim.start()
    assert cluster.state(topic).leader == -1
    cluster.start(cluster[1], cluster[3])
    check_is_whole(cluster, topic)
