#include "config/broker_keys.h"

#include <algorithm>

namespace beck::config {
namespace {

using enum Type;

constexpr Setting honoured_table[] = {
    row(key::acks_all_fsync, boolean, "true",
        "Whether acks=all, offset commits and transactions are fsynced before they are answered "
        "or read, and other writes within a second. With false, as in Kafka, a power cut loses "
        "acknowledged records."),
    row(key::add_partitions_to_txn_retry_backoff_max_ms, int32, "100",
        "How long a request waits for the markers of a transaction that is ending.")
        .at_least(0),
    row(key::add_partitions_to_txn_retry_backoff_ms, int32, "20",
        "How often a request that waits for a transaction to end asks the transaction "
        "coordinator on another broker again.")
        .at_least(1),
    row(key::advertised_listeners, list, nullptr,
        "The addresses that clients are told to connect to. If this is not set, each client is "
        "told the address that it reached."),
    row(key::auto_create_topics_enable, boolean, "true",
        "Whether a topic is created automatically when a client asks for one that does not exist."),
    row(key::auto_leader_rebalance_enable, boolean, "true",
        "Whether the controller periodically moves each partition's leadership back to its "
        "preferred (first) replica."),
    row(key::broker_heartbeat_interval_ms, int32, "2000",
        "How often a broker in a cluster tells the controller that it is alive."),
    row(key::broker_id, int32, "-1", "An older name for node.id."),
    row(key::broker_rack, string, nullptr, "The rack that clients are told this broker is in."),
    row(key::broker_session_timeout_ms, int32, "9000",
        "How long the controller waits for a broker's heartbeat before it fences the broker."),
    Setting{"compression.gzip.level", int32, "-1",
            "The default for the topic setting compression.gzip.level."}
        .within(-1, 9)
        .dynamic(),
    Setting{"compression.lz4.level", int32, "9",
            "The default for the topic setting compression.lz4.level."}
        .within(1, 17)
        .dynamic(),
    Setting{"compression.type", string, "producer",
            "The default for the topic setting compression.type."}
        .one_of("uncompressed,zstd,lz4,snappy,gzip,producer")
        .dynamic(),
    Setting{"compression.zstd.level", int32, "3",
            "The default for the topic setting compression.zstd.level."}
        .within(-131072, 22)
        .dynamic(),
    row(key::controlled_shutdown_enable, boolean, "true",
        "Whether a broker in a cluster hands the leadership of its partitions to other brokers "
        "before it stops."),
    row(key::controller_listener_names, list, nullptr,
        "The listeners that belong to controllers. Nodes reach them on the first."),
    row(key::controller_quorum_auto_join_enable, boolean, "false",
        "Whether a controller makes itself a voter of a dynamic quorum."),
    row(key::controller_quorum_bootstrap_servers, list, "",
        "Where to look for the controllers of a dynamic quorum."),
    row(key::controller_quorum_election_backoff_max_ms, int32, "1000",
        "The longest that a KRaft voter waits for other voters to start an election after the "
        "leader has resigned.")
        .at_least(0),
    row(key::controller_quorum_election_timeout_ms, int32, "1000",
        "How long a KRaft election may take. Each timeout is chosen at random, from this value "
        "to twice this value.")
        .at_least(0),
    row(key::controller_quorum_fetch_max_bytes, int32, "1048576",
        "How much of the metadata log is asked for at once.")
        .at_least(1),
    row(key::controller_quorum_fetch_snapshot_max_bytes, int32, "1048576",
        "How much of a snapshot of the metadata is asked for at once.")
        .at_least(1),
    row(key::controller_quorum_fetch_timeout_ms, int32, "2000",
        "How long a KRaft voter keeps following a leader that does not answer. A leader that "
        "has lost its voters resigns after 1.5 times this value.")
        .at_least(0),
    row(key::controller_quorum_request_timeout_ms, int32, "2000",
        "How long a controller may take to answer before another is tried.")
        .at_least(0),
    row(key::controller_quorum_retry_backoff_ms, int32, "20",
        "The first wait before a controller is asked again.")
        .at_least(0),
    row(key::controller_quorum_voters, list, "",
        "The controllers of a static quorum, as ID@HOST:PORT."),
    row(key::default_replication_factor, int32, "1",
        "The replication factor of a topic that is created without one."),
    row(key::delete_topic_enable, boolean, "true", "Whether topics may be deleted."),
    row(key::fetch_max_bytes, int32, "57671680", "The most bytes in the answer to one fetch.")
        .at_least(1024),
    row(key::follower_replication_throttled_rate, int64, "9223372036854775807",
        "The bytes a second that throttled followers may fetch.")
        .at_least(0)
        .dynamic()
        .hidden(),
    Setting{"group.consumer.assignment.interval.ms", int32, "1000",
            "The default for the group setting consumer.assignment.interval.ms."}
        .at_least(0)
        .dynamic(),
    row(key::group_consumer_assignors, list, "uniform,range",
        "The assignors that consumer groups may ask for; the first is the default.")
        .one_of("uniform,range"),
    Setting{"group.consumer.heartbeat.interval.ms", int32, "5000",
            "The default for the group setting consumer.heartbeat.interval.ms."}
        .at_least(1),
    Setting{"group.consumer.max.assignment.interval.ms", int32, "15000",
            "The greatest consumer.assignment.interval.ms that a group may have."}
        .at_least(0),
    Setting{"group.consumer.max.heartbeat.interval.ms", int32, "15000",
            "The greatest consumer.heartbeat.interval.ms that a group may have."}
        .at_least(1),
    Setting{"group.consumer.max.session.timeout.ms", int32, "60000",
            "The greatest consumer.session.timeout.ms that a group may have."}
        .at_least(1),
    Setting{"group.consumer.max.size", int32, "2147483647",
            "The most members in one consumer group. At the default value, beck's limit is 20,000."}
        .at_least(1),
    row(key::group_consumer_migration_policy, string, "bidirectional",
        "In which directions a live group may change between the classic and the consumer "
        "protocol.")
        .one_of(
            "bidirectional,upgrade,downgrade,disabled,BIDIRECTIONAL,UPGRADE,DOWNGRADE,DISABLED"),
    Setting{"group.consumer.min.assignment.interval.ms", int32, "0",
            "The least consumer.assignment.interval.ms that a group may have."}
        .at_least(0),
    Setting{"group.consumer.min.heartbeat.interval.ms", int32, "5000",
            "The least consumer.heartbeat.interval.ms that a group may have."}
        .at_least(1),
    Setting{"group.consumer.min.session.timeout.ms", int32, "45000",
            "The least consumer.session.timeout.ms that a group may have."}
        .at_least(1),
    Setting{"group.consumer.session.timeout.ms", int32, "45000",
            "The default for the group setting consumer.session.timeout.ms."}
        .at_least(1),
    row(key::group_initial_rebalance_delay_ms, int32, "3000",
        "How long a new group waits for more members. On a lone node the default is 0."),
    row(key::group_max_session_timeout_ms, int32, "1800000",
        "The longest session timeout that a group member may ask for."),
    row(key::group_max_size, int32, "2147483647",
        "The most members in one classic group. At the default value, beck's limit is 20,000.")
        .at_least(1),
    row(key::group_min_session_timeout_ms, int32, "6000",
        "The shortest session timeout that a group member may ask for."),
    Setting{"group.share.assignment.interval.ms", int32, "1000",
            "The default for the group setting share.assignment.interval.ms."}
        .at_least(0)
        .dynamic(),
    Setting{"group.share.delivery.count.limit", int32, "5",
            "The default for the group setting share.delivery.count.limit."}
        .within(2, 10),
    Setting{"group.share.heartbeat.interval.ms", int32, "5000",
            "The default for the group setting share.heartbeat.interval.ms."}
        .at_least(1),
    Setting{"group.share.max.assignment.interval.ms", int32, "15000",
            "The greatest share.assignment.interval.ms that a group may have."}
        .at_least(0),
    Setting{"group.share.max.delivery.count.limit", int32, "10",
            "The greatest share.delivery.count.limit that a group may have."}
        .within(5, 25),
    Setting{"group.share.max.heartbeat.interval.ms", int32, "15000",
            "The greatest share.heartbeat.interval.ms that a group may have."}
        .at_least(1),
    Setting{"group.share.max.partition.max.record.locks", int32, "4000",
            "The greatest share.partition.max.record.locks that a group may have."}
        .within(2000, 10000),
    Setting{"group.share.max.record.lock.duration.ms", int32, "60000",
            "The greatest share.record.lock.duration.ms that a group may have."}
        .within(30000, 3600000),
    Setting{"group.share.max.session.timeout.ms", int32, "60000",
            "The greatest share.session.timeout.ms that a group may have."}
        .at_least(1),
    row(key::group_share_max_share_sessions, int32, "2000",
        "The most share consumers that this broker serves at once.")
        .at_least(1),
    Setting{"group.share.max.size", int32, "200", "The most members in one share group."}.within(
        1, 1000),
    Setting{"group.share.min.assignment.interval.ms", int32, "0",
            "The least share.assignment.interval.ms that a group may have."}
        .at_least(0),
    Setting{"group.share.min.delivery.count.limit", int32, "2",
            "The least share.delivery.count.limit that a group may have."}
        .within(2, 5),
    Setting{"group.share.min.heartbeat.interval.ms", int32, "5000",
            "The least share.heartbeat.interval.ms that a group may have."}
        .at_least(1),
    Setting{"group.share.min.partition.max.record.locks", int32, "100",
            "The least share.partition.max.record.locks that a group may have."}
        .within(100, 2000),
    Setting{"group.share.min.record.lock.duration.ms", int32, "15000",
            "The least share.record.lock.duration.ms that a group may have."}
        .within(1000, 30000),
    Setting{"group.share.min.session.timeout.ms", int32, "45000",
            "The least share.session.timeout.ms that a group may have."}
        .at_least(1),
    Setting{"group.share.partition.max.record.locks", int32, "2000",
            "The default for the group setting share.partition.max.record.locks."}
        .within(100, 10000),
    Setting{"group.share.record.lock.duration.ms", int32, "30000",
            "The default for the group setting share.record.lock.duration.ms."}
        .within(1000, 3600000),
    Setting{"group.share.session.timeout.ms", int32, "45000",
            "The default for the group setting share.session.timeout.ms."}
        .at_least(1),
    Setting{"group.streams.assignment.interval.ms", int32, "1000",
            "The default for the group setting streams.assignment.interval.ms."}
        .at_least(0)
        .dynamic(),
    Setting{"group.streams.heartbeat.interval.ms", int32, "5000",
            "The default for the group setting streams.heartbeat.interval.ms."}
        .at_least(1),
    Setting{"group.streams.initial.rebalance.delay.ms", int32, "3000",
            "The default for the group setting streams.initial.rebalance.delay.ms."}
        .at_least(0),
    Setting{"group.streams.max.assignment.interval.ms", int32, "15000",
            "The greatest streams.assignment.interval.ms that a group may have."}
        .at_least(0),
    Setting{"group.streams.max.heartbeat.interval.ms", int32, "15000",
            "The greatest streams.heartbeat.interval.ms that a group may have."}
        .at_least(1),
    Setting{"group.streams.max.session.timeout.ms", int32, "60000",
            "The greatest streams.session.timeout.ms that a group may have."}
        .at_least(1),
    Setting{"group.streams.max.size", int32, "2147483647",
            "The most members in one streams group. At the default value, beck's limit is 20,000."}
        .at_least(1),
    Setting{"group.streams.max.standby.replicas", int32, "2",
            "The greatest streams.num.standby.replicas that a group may have."}
        .at_least(0),
    Setting{"group.streams.min.assignment.interval.ms", int32, "0",
            "The least streams.assignment.interval.ms that a group may have."}
        .at_least(0),
    Setting{"group.streams.min.heartbeat.interval.ms", int32, "5000",
            "The least streams.heartbeat.interval.ms that a group may have."}
        .at_least(1),
    Setting{"group.streams.min.session.timeout.ms", int32, "45000",
            "The least streams.session.timeout.ms that a group may have."}
        .at_least(1),
    Setting{"group.streams.num.standby.replicas", int32, "0",
            "The default for the group setting streams.num.standby.replicas."}
        .at_least(0),
    Setting{"group.streams.session.timeout.ms", int32, "45000",
            "The default for the group setting streams.session.timeout.ms."}
        .at_least(1),
    row(key::initial_broker_registration_timeout_ms, int32, "60000",
        "How long a broker that starts waits to be let into its cluster."),
    row(key::inter_broker_listener_name, string, nullptr,
        "The listener on which brokers reach each other."),
    row(key::leader_imbalance_check_interval_seconds, int64, "300",
        "How often the controller moves leadership back to preferred replicas, if "
        "auto.leader.rebalance.enable is true.")
        .at_least(1),
    row(key::leader_replication_throttled_rate, int64, "9223372036854775807",
        "The bytes a second that throttled leaders may send to followers.")
        .at_least(0)
        .dynamic()
        .hidden(),
    row(key::listener_security_protocol_map, string,
        "SASL_SSL:SASL_SSL,PLAINTEXT:PLAINTEXT,SSL:SSL,SASL_PLAINTEXT:SASL_PLAINTEXT",
        "Each listener's protocol: PLAINTEXT, SSL, SASL_PLAINTEXT or SASL_SSL."),
    row(key::listeners, list, "PLAINTEXT://:9092",
        "Where to listen, as NAME://HOST:PORT. The default is port 9092 on loopback."),
    row(key::log_cleaner_backoff_ms, int64, "15000",
        "How often the broker looks for logs to compact.")
        .at_least(0)
        .dynamic(),
    row(key::log_cleaner_dedupe_buffer_size, int64, "134217728",
        "The most memory for the keys of one pass of compaction, at 32 bytes a key.")
        .dynamic(),
    Setting{"log.cleaner.delete.retention.ms", int64, "86400000",
            "The default for the topic setting delete.retention.ms."}
        .at_least(0)
        .dynamic(),
    row(key::log_cleaner_enable, boolean, "true", "Whether logs are compacted at all."),
    Setting{"log.cleaner.max.compaction.lag.ms", int64, "9223372036854775807",
            "The default for the topic setting max.compaction.lag.ms."}
        .at_least(1)
        .dynamic(),
    Setting{"log.cleaner.min.cleanable.ratio", real, "0.5",
            "The default for the topic setting min.cleanable.dirty.ratio."}
        .within(0, 1)
        .dynamic(),
    Setting{"log.cleaner.min.compaction.lag.ms", int64, "0",
            "The default for the topic setting min.compaction.lag.ms."}
        .at_least(0)
        .dynamic(),
    Setting{"log.cleanup.policy", list, "delete",
            "The default for the topic setting cleanup.policy."}
        .one_of("compact,delete")
        .dynamic(),
    row(key::log_dir, list, "/tmp/kafka-logs",
        "The data directory, if log.dirs is not set. The default is $XDG_DATA_HOME/beck."),
    row(key::log_dirs, list, nullptr,
        "The data directories. A new partition goes to the directory that has the fewest "
        "partitions."),
    Setting{"log.flush.interval.messages", int64, "9223372036854775807",
            "The default for the topic setting flush.messages."}
        .at_least(1)
        .dynamic(),
    Setting{"log.flush.interval.ms", int64, nullptr, "The default for the topic setting flush.ms."}
        .dynamic(),
    row(key::log_flush_offset_checkpoint_interval_ms, int32, "60000",
        "How often recovery points and high watermarks are written down.")
        .at_least(0),
    Setting{"log.flush.scheduler.interval.ms", int64, "9223372036854775807",
            "The default for log.flush.interval.ms."},
    Setting{"log.index.interval.bytes", int32, "4096",
            "The default for the topic setting index.interval.bytes."}
        .at_least(0)
        .dynamic(),
    Setting{"log.index.size.max.bytes", int32, "10485760",
            "The default for the topic setting segment.index.bytes."}
        .at_least(4)
        .dynamic(),
    row(key::log_initial_task_delay_ms, int64, "30000",
        "If set, retention first runs this long after the broker starts, instead of after "
        "log.retention.check.interval.ms.")
        .at_least(0)
        .hidden(),
    Setting{"log.message.timestamp.after.max.ms", int64, "3600000",
            "The default for the topic setting message.timestamp.after.max.ms."}
        .at_least(0)
        .dynamic(),
    Setting{"log.message.timestamp.before.max.ms", int64, "9223372036854775807",
            "The default for the topic setting message.timestamp.before.max.ms."}
        .at_least(0)
        .dynamic(),
    Setting{"log.message.timestamp.type", string, "CreateTime",
            "The default for the topic setting message.timestamp.type."}
        .one_of("CreateTime,LogAppendTime")
        .dynamic(),
    Setting{"log.retention.bytes", int64, "-1",
            "The default for the topic setting retention.bytes."}
        .dynamic(),
    row(key::log_retention_check_interval_ms, int64, "300000", "How often retention is applied.")
        .at_least(1),
    Setting{"log.retention.hours", int32, "168",
            "The default retention time of topics in hours, if neither log.retention.ms nor "
            "log.retention.minutes is set."},
    Setting{"log.retention.minutes", int32, nullptr,
            "The default retention time of topics in minutes, if log.retention.ms is not set."},
    Setting{"log.retention.ms", int64, nullptr, "The default for the topic setting retention.ms."}
        .dynamic(),
    Setting{"log.roll.hours", int32, "168",
            "The default for the topic setting segment.ms, in hours, if log.roll.ms is not set."}
        .at_least(1),
    Setting{"log.roll.jitter.hours", int32, "0",
            "The default for the topic setting segment.jitter.ms, in hours, if log.roll.jitter.ms "
            "is not set."}
        .at_least(0),
    Setting{"log.roll.jitter.ms", int64, nullptr,
            "The default for the topic setting segment.jitter.ms."}
        .at_least(0)
        .dynamic(),
    Setting{"log.roll.ms", int64, nullptr, "The default for the topic setting segment.ms."}
        .at_least(1)
        .dynamic(),
    Setting{"log.segment.bytes", int32, "1073741824",
            "The default for the topic setting segment.bytes."}
        .at_least(1048576)
        .dynamic(),
    row(key::max_incremental_fetch_session_cache_slots, int32, "1000",
        "The most fetch sessions kept.")
        .at_least(0),
    row(key::max_request_partition_size_limit, int32, "2000",
        "The most partitions on a page of DescribeTopicPartitions.")
        .at_least(1),
    Setting{"message.max.bytes", int32, "1048588",
            "The default for the topic setting max.message.bytes."}
        .at_least(0)
        .dynamic(),
    row(key::metadata_log_dir, string, nullptr,
        "Where the metadata log is. The default is the first data directory."),
    row(key::metadata_log_max_record_bytes_between_snapshots, int64, "20971520",
        "How many bytes may be appended to the metadata log before a new snapshot is taken.")
        .at_least(1),
    row(key::metadata_log_max_snapshot_interval_ms, int64, "3600000",
        "How often a snapshot of the metadata is taken if anything has changed. 0 means never.")
        .at_least(0),
    row(key::min_insync_replicas, int32, "1",
        "The default for the topic setting min.insync.replicas.")
        .at_least(1)
        .dynamic(),
    row(key::node_id, int32, nullptr,
        "This node's id. The default is the one in the data directory, or 1.")
        .at_least(0),
    row(key::num_network_threads, int32, "3",
        "The event loops that serve clients. The default is one for each core, up to 8.")
        .at_least(1),
    row(key::num_partitions, int32, "1",
        "The number of partitions of a topic that is created without a partition count.")
        .at_least(1),
    row(key::num_replica_fetchers, int32, "1", "The threads that fetch from each other broker.")
        .at_least(1)
        .dynamic(),
    row(key::offset_metadata_max_bytes, int32, "4096",
        "The longest text that may be committed with an offset."),
    row(key::offsets_commit_timeout_ms, int32, "5000",
        "How long a group's request waits for the replicas of __consumer_offsets.")
        .at_least(1),
    row(key::offsets_retention_check_interval_ms, int64, "600000",
        "How often expired offsets are removed.")
        .at_least(1),
    row(key::offsets_retention_minutes, int32, "10080",
        "How long a group's committed offsets are kept after its last member has left.")
        .at_least(1),
    row(key::offsets_topic_num_partitions, int32, "50",
        "The partitions of __consumer_offsets, when it is created.")
        .at_least(1),
    row(key::offsets_topic_replication_factor, int16, "3",
        "The replication factor of __consumer_offsets. A lone node uses 1.")
        .at_least(1),
    row(key::offsets_topic_segment_bytes, int32, "104857600",
        "The segment size of __consumer_offsets, when it is created.")
        .at_least(1048576),
    row(key::process_roles, list, nullptr,
        "This node's roles: broker, controller, or both, which is the default.")
        .one_of("broker,controller"),
    row(key::producer_id_expiration_check_interval_ms, int32, "600000",
        "How often the broker removes the producer ids that have passed producer.id.expiration.ms.")
        .at_least(1)
        .hidden(),
    row(key::producer_id_expiration_ms, int32, "86400000",
        "How long a partition remembers an idempotent producer that has stopped.")
        .at_least(1)
        .dynamic(),
    row(key::replica_alter_log_dirs_io_max_bytes_per_second, int64, "9223372036854775807",
        "The bytes a second that may be moved between data directories.")
        .at_least(0)
        .dynamic()
        .hidden(),
    row(key::replica_fetch_backoff_ms, int32, "1000",
        "The longest that a follower waits before it fetches again after an error.")
        .at_least(0),
    row(key::replica_fetch_max_bytes, int32, "1048576",
        "The bytes that a follower asks for of each partition.")
        .at_least(0),
    row(key::replica_fetch_min_bytes, int32, "1",
        "The fewest bytes that a follower's fetch waits for, up to replica.fetch.wait.max.ms."),
    row(key::replica_fetch_response_max_bytes, int32, "10485760",
        "The bytes that a follower asks for in one fetch.")
        .at_least(0),
    row(key::replica_fetch_wait_max_ms, int32, "500",
        "How long a leader may hold a fetch of a follower."),
    row(key::replica_high_watermark_checkpoint_interval_ms, int64, "5000",
        "How often a broker in a cluster writes its checkpoints."),
    row(key::replica_lag_time_max_ms, int64, "30000",
        "How long a follower may lag behind its leader before it is removed from the in-sync "
        "replicas (ISR)."),
    row(key::replica_selector_class, string, nullptr,
        "If set, a consumer is sent to a replica in its client.rack.")
        .one_of("org.apache.kafka.common.replica.RackAwareReplicaSelector"),
    row(key::replica_socket_timeout_ms, int32, "30000",
        "How long a follower waits for its leader to answer a fetch."),
    row(key::request_timeout_ms, int32, "30000", "How long another broker may take to answer."),
    row(key::share_coordinator_snapshot_update_records_per_snapshot, int32, "500",
        "How many updates of a partition's share state follow each snapshot of it.")
        .within(0, 500),
    row(key::share_coordinator_state_topic_min_isr, int16, "2",
        "min.insync.replicas for __share_group_state.")
        .at_least(1),
    row(key::share_coordinator_state_topic_num_partitions, int32, "50",
        "The partitions of __share_group_state, when it is created.")
        .at_least(1),
    row(key::share_coordinator_state_topic_prune_interval_ms, int32, "300000",
        "How often old records are removed from __share_group_state.")
        .at_least(1)
        .hidden(),
    row(key::share_coordinator_state_topic_replication_factor, int16, "3",
        "The replicas of __share_group_state; 1 on a lone node.")
        .at_least(1),
    row(key::share_coordinator_state_topic_segment_bytes, int32, "104857600",
        "segment.bytes for __share_group_state.")
        .at_least(1048576),
    row(key::share_coordinator_write_timeout_ms, int32, "5000",
        "How long a request waits for the replicas of __share_group_state.")
        .at_least(1),
    row(key::socket_request_max_bytes, int32, "104857600", "The largest request accepted.")
        .at_least(1),
    row(key::transaction_max_timeout_ms, int32, "900000",
        "The longest transaction.timeout.ms that a producer may ask for.")
        .at_least(1),
    row(key::transaction_partition_verification_enable, boolean, "true",
        "Whether a write is refused if its partition has not been added to its transaction.")
        .dynamic(),
    row(key::transaction_remove_expired_transaction_cleanup_interval_ms, int32, "3600000",
        "How often unused transactional ids are forgotten.")
        .at_least(1),
    row(key::transaction_state_log_min_isr, int32, "2",
        "min.insync.replicas for __transaction_state; 1 on a lone node.")
        .at_least(1),
    row(key::transaction_state_log_num_partitions, int32, "50",
        "The partitions of __transaction_state, when it is created.")
        .at_least(1),
    row(key::transaction_state_log_replication_factor, int16, "3",
        "The replicas of __transaction_state; 1 on a lone node.")
        .at_least(1),
    row(key::transaction_state_log_segment_bytes, int32, "104857600",
        "segment.bytes for __transaction_state.")
        .at_least(1048576),
    row(key::transactional_id_expiration_ms, int32, "604800000",
        "How long a transactional id is kept after its last use.")
        .at_least(1),
    Setting{"unclean.leader.election.enable", boolean, "false",
            "The default for the topic setting unclean.leader.election.enable."}
        .dynamic(),
    row(key::unclean_recovery_timeout_ms, int32, "300000",
        "How long a controller waits for every replica of a partition to report its log, when "
        "none is known to be complete.")
        .at_least(0),
};
static_assert(std::ranges::is_sorted(honoured_table, {}, &Setting::name));

} // namespace

std::span<const Setting> honoured_broker_settings() {
  return honoured_table;
}

} // namespace beck::config
