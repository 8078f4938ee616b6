#pragma once

#include "client/cluster.h"
#include "client/partition_counts.h"

namespace beck::client {

struct PartitionLeader {
  /// Unset while the partition has no leader.
  NodeId id;
  LeaderEpoch epoch;
};

struct TopicMetadata {
  Uuid id;
  /// A topic with an error has no partitions.
  ErrorCode error = ErrorCode::none;
  bool is_internal = false;
  std::vector<PartitionLeader> partitions;

  /// Takes a broker's answer, but no leader from an older epoch: that broker is behind.
  void update(const protocol::MetadataResponse::Topic& answer);
};

/// Whether asking about a missing topic may have the broker create it.
enum class TopicCreation : uint8_t {
  forbidden,
  allowed,
  allowed_with_hint, ///< after a warning, if the name is close to that of an existing topic
};

constexpr TopicCreation topic_creation(bool is_allowed, bool hints_at_typos) {
  if (!is_allowed) {
    return TopicCreation::forbidden;
  }
  return hints_at_typos ? TopicCreation::allowed_with_hint : TopicCreation::allowed;
}

/// Keeps the leaders of some topics up to date. It asks again when told to, at metadata.max.age.ms,
/// and with back-off for as long as it fails or a named topic is missing.
class MetadataTracker {
public:
  using Topics = std::map<std::string, TopicMetadata, std::less<>>;

  /// `on_update` follows each attempt, failed ones too.
  MetadataTracker(Cluster& cluster, TopicCreation creation, Task on_update);

  void track(std::string_view topic);
  void track_all_topics();

  /// Calls made close together share a request.
  void refresh();
  /// Runs `task` once a request sent after this call has succeeded.
  void refresh_then(Task task);

  /// Only those about which a broker has answered.
  const Topics& topics() const { return topics_; }
  const TopicMetadata* find(std::string_view topic) const;
  PartitionLeader leader_of(const TopicPartition& partition) const;
  PartitionCounts partition_counts() const;
  /// Why a topic that find() has cannot be used. For a missing one it suggests the nearest name.
  Error error_of(std::string_view topic) const;
  /// The outcome of the last attempt.
  const Status& status() const { return status_; }

private:
  void ask();
  void list_names_before(const protocol::MetadataResponse& response);
  std::string suggestion_for(std::string_view topic) const;
  void on_answer(const Result<protocol::MetadataResponse>& response);

  Cluster& cluster_;
  const TopicCreation creation_;
  Task on_update_;
  std::set<std::string, std::less<>> tracked_;
  bool tracks_all_ = false;
  Topics topics_;
  /// All of the cluster's topics, asked for once, when a topic is first found missing.
  std::optional<std::vector<std::string>> all_names_;
  Status status_;
  bool has_answer_ = false;
  bool is_wanted_ = false;
  bool is_asking_ = false;
  std::vector<Task> waiting_;
  std::vector<Task> waiting_for_this_answer_;
  Backoff backoff_;
  int64_t next_ask_ms_ = 0;
  net::Timer timer_;
  Lifetime lifetime_;
};

/// Why a topic cannot be used, for the user.
Error topic_error(std::string_view topic, ErrorCode code);

} // namespace beck::client
