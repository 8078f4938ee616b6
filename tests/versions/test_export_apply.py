"""export and apply on releases that lack some of what a file can hold."""

from support.definitions import apply, assert_nothing_to_change, exported


def test_topics_are_created_grown_and_exported(cluster, topic):
    for partitions in 1, 2:
        text = f"[topics.{topic}]\npartitions = {partitions}\nreplication-factor = 2\n"
        text += "config.retention.ms = '3d'"
        assert apply(cluster, text).stdout
        assert_nothing_to_change(apply(cluster, text))
    expected = {"partitions": 2, "replication-factor": 2, "config": {"retention.ms": "3d"}}
    assert exported(cluster)["topics"][topic] == expected
    assert "left out the groups: " in cluster.beck("export").stderr


def test_group_settings_are_refused_before_anything_changes(cluster, topic):
    text = f"[topics.{topic}]\n[groups.g.config]\nconsumer.session.timeout.ms = '50s'"
    assert "needs Kafka 4.0 or later" in apply(cluster, text, code=1).stderr
    assert topic not in cluster.beck("topics", "list").lines
