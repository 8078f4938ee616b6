#pragma once

#include "inspect/offline/offline_cluster.h"
#include "inspect/stored_log.h"

#include <deque>

// The inside of an OfflineCluster.

namespace beck::coordinator {
class GroupShard;
class TransactionShard;
} // namespace beck::coordinator

namespace beck::inspect {

/// The directories, and what has been read of them so far.
class DirectoryContents {
public:
  DirectoryContents(Survey taken, OfflineCluster::MissingPartitionPolicy treatment);

  const Survey survey;
  const OfflineCluster::MissingPartitionPolicy absence;
  /// The metadata's, with whatever only the directories show if that is incomplete.
  std::shared_ptr<const metadata::ClusterImage> image;
  std::set<std::string> omissions;
  /// The records of the last answer.
  std::deque<Bytes> fetched;
  /// By their partition of __consumer_offsets.
  std::map<int32_t, std::shared_ptr<const coordinator::GroupShard>> group_shards;
  /// By their partition of __transaction_state.
  std::map<int32_t, std::shared_ptr<const coordinator::TransactionShard>> transaction_shards;

  /// None if there is no such topic, as a coordinator's before its first use.
  std::span<const metadata::PartitionState> partitions_of(std::string_view topic) const;
  /// The broker that answers for a partition.
  NodeId server_of(const metadata::PartitionState& state) const;
  /// Null, and noted as an omission, if no directory has the partition.
  Result<StoredLog*> log_of(const TopicPartition& name);
  const std::map<TopicPartition, StoredLog>& open_logs() const { return logs_; }
  /// Warns, once, if a partition is shown up to an `end` that not all replicas may have reached.
  void check_is_committed(const StoredLog& log, Offset end);

private:
  bool is_readable(const Replica& replica) const;

  std::map<TopicPartition, StoredLog> logs_;
  std::set<TopicPartition> warned_;
};

/// Specialised for each request in offline_cluster.cpp's table, in the *_answers.cpp.
template <class Request>
Result<typename Request::Response> respond(DirectoryContents& contents, const Request& request);

} // namespace beck::inspect
