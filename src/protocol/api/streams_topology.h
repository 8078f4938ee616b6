#pragma once

#include "protocol/field.h"

// The parts that the requests and the records of streams groups (KIP-1071) have in common.

namespace beck::protocol {

struct KeyValue {
  std::string key;
  std::string value;

  bool operator==(const KeyValue&) const = default;

  static void fields(auto& m, auto& v) {
    v(m.key, Field("Key"));
    v(m.value, Field("Value"));
  }
};

/// Where an application answers interactive queries.
struct UserEndpoint {
  std::string host;
  uint16_t port = 0;

  bool operator==(const UserEndpoint&) const = default;

  static void fields(auto& m, auto& v) {
    v(m.host, Field("Host"));
    v(m.port, Field("Port"));
  }
};

struct TaskIds {
  std::string subtopology_id;
  std::vector<int32_t> partitions;

  static void fields(auto& m, auto& v) {
    v(m.subtopology_id, Field("SubtopologyId"));
    v(m.partitions, Field("Partitions"));
  }
};

struct TaskOffset {
  std::string subtopology_id;
  int32_t partition = 0;
  int64_t offset = 0;

  static void fields(auto& m, auto& v) {
    v(m.subtopology_id, Field("SubtopologyId"));
    v(m.partition, Field("Partition"));
    v(m.offset, Field("Offset"));
  }
};

struct TasksByRole {
  std::vector<TaskIds> active_tasks;
  std::vector<TaskIds> standby_tasks;
  std::vector<TaskIds> warmup_tasks;

  static void fields(auto& m, auto& v) {
    v(m.active_tasks, Field("ActiveTasks"));
    v(m.standby_tasks, Field("StandbyTasks"));
    v(m.warmup_tasks, Field("WarmupTasks"));
  }
};

struct StreamsTopology {
  /// A count or factor of 0 leaves it to the broker.
  struct TopicInfo {
    std::string name;
    int32_t partitions = 0;
    int16_t replication_factor = 0;
    std::vector<KeyValue> topic_configs;

    bool operator==(const TopicInfo&) const = default;

    static void fields(auto& m, auto& v) {
      v(m.name, Field("Name"));
      v(m.partitions, Field("Partitions"));
      v(m.replication_factor, Field("ReplicationFactor"));
      v(m.topic_configs, Field("TopicConfigs"));
    }
  };

  /// Indexes into the subtopology's lists.
  struct CopartitionGroup {
    std::vector<int16_t> source_topics;
    std::vector<int16_t> source_topic_regex;
    std::vector<int16_t> repartition_source_topics;

    bool operator==(const CopartitionGroup&) const = default;

    static void fields(auto& m, auto& v) {
      v(m.source_topics, Field("SourceTopics"));
      v(m.source_topic_regex, Field("SourceTopicRegex"));
      v(m.repartition_source_topics, Field("RepartitionSourceTopics"));
    }
  };

  struct Subtopology {
    std::string subtopology_id;
    std::vector<std::string> source_topics;
    std::vector<std::string> source_topic_regex;
    std::vector<TopicInfo> state_changelog_topics;
    std::vector<std::string> repartition_sink_topics;
    std::vector<TopicInfo> repartition_source_topics;
    std::vector<CopartitionGroup> copartition_groups;

    bool operator==(const Subtopology&) const = default;

    static void fields(auto& m, auto& v) {
      v(m.subtopology_id, Field("SubtopologyId"));
      v(m.source_topics, Field("SourceTopics"));
      v(m.source_topic_regex, Field("SourceTopicRegex"));
      v(m.state_changelog_topics, Field("StateChangelogTopics"));
      v(m.repartition_sink_topics, Field("RepartitionSinkTopics"));
      v(m.repartition_source_topics, Field("RepartitionSourceTopics"));
      v(m.copartition_groups, Field("CopartitionGroups"));
    }
  };

  int32_t epoch = 0;
  std::vector<Subtopology> subtopologies;

  static void fields(auto& m, auto& v) {
    v(m.epoch, Field("Epoch"));
    v(m.subtopologies, Field("Subtopologies"));
  }
};

} // namespace beck::protocol
