#pragma once

#include "cmd/cli/arguments.h"
#include "cmd/cli/output.h"
#include "cmd/cluster/partition_files.h"

namespace beck::cmd {

/// One run of `reassign-partitions`. The actions that change something are in
/// reassignment_changes.cpp.
struct Reassigner {
  client::Admin& admin;
  const Arguments& arguments;
  Output& output;

  Status generate(const std::set<std::string>& topics, const std::set<NodeId>& brokers) const;
  Status list() const;
  Status verify(const ReassignmentFile& file) const;

  Status execute(const ReassignmentFile& file) const;
  Status cancel(const ReassignmentFile& file) const;
  /// Unless --preserve-throttles says not to.
  Status clear_throttles(const ReassignmentFile& file) const;

  /// Where the partitions of `file` are now. Those that do not exist are left out.
  Result<client::Assignment> current_replicas(const ReassignmentFile& file) const;
  /// Adds the directories of the replicas whose brokers are live.
  Result<ReassignmentFile> with_directories(client::Assignment replicas) const;
  Result<std::map<client::ReplicaName, client::ReplicaDirectories>>
  locate(const client::DirectoryMoves& moves) const;

  /// Prints `text` as it is or, with --json, an object of this type.
  void report(std::string_view text, std::string_view type,
              const Callback<void(JsonWriter&)>& write_fields) const;
  /// Prints `text`, except with --json.
  void say(std::string_view text) const;
};

inline JsonWriter& write_partition(JsonWriter& json, const TopicPartition& name) {
  return json.key("topic").string(name.topic).key("partition").number(name.partition);
}

} // namespace beck::cmd
