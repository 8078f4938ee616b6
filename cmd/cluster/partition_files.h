#pragma once

#include "client/admin/replicas.h"

// The JSON files in which Kafka's tools are given topics and partitions. Errors name the file.

namespace beck::cmd {

/// {"topics": [{"topic": "orders"}]}
Result<std::set<std::string>> read_topics_file(const std::string& path);

/// {"partitions": [{"topic": "orders", "partition": 0}]}
Result<std::set<TopicPartition>> read_partitions_file(const std::string& path);

struct ReassignmentFile {
  client::Assignment replicas;
  /// Without the replicas that may be in "any".
  client::DirectoryMoves directories;

  /// The same with "replicas": [1, 2], and perhaps "log_dirs": ["any", "/disk2"].
  static Result<ReassignmentFile> read(const std::string& path);
  /// On one line.
  std::string to_json() const;
};

} // namespace beck::cmd
