#include "replica_logs.h"

#include "protocol/constants.h"

#include <algorithm>

namespace beck::simulation {
namespace {

using metadata::ClusterImage;
using metadata::has;
using metadata::PartitionState;
using metadata::Topic;

void for_each_partition(const ClusterImage& image, const auto& visit) {
  for (const Topic* topic : image.all_topics()) {
    for (int32_t index = 0; index < std::ssize(topic->partitions); ++index) {
      visit(*topic, index, topic->partitions[index]);
    }
  }
}

std::string setting_of(const ClusterImage& image, const Topic& topic, const std::string& name) {
  const Properties& configs = image.configs_of(protocol::resource_type::topic, topic.name);
  return configs.contains(name) ? configs.at(name) : "";
}

size_t common_length(const auto& left, const auto& right) {
  return std::ranges::mismatch(left, right).in1 - left.begin();
}

} // namespace

void ReplicaLogs::write(NodeId broker, const ClusterImage& image) {
  for_each_partition(image, [&](const Topic& topic, int32_t index, const PartitionState& state) {
    if (state.leader != broker) {
      return;
    }
    Partition& partition = partitions_[{topic.id, index}];
    Log& log = partition.logs[broker];
    partition.led[broker] = log.empty() ? LeaderEpoch() : state.leader_epoch;
    log.insert(log.end(), stage_.chance.between(0, 2), state.leader_epoch);
    bool is_replicated = true;
    for (const NodeId id : state.in_sync) {
      if (id != broker && stage_.chance.percent(75)) {
        partition.logs[id] = log;
      }
      is_replicated &= partition.logs[id] == log;
    }
    const size_t needed = std::stoul(setting_of(image, topic, "min.insync.replicas"));
    if (is_replicated && state.in_sync.size() >= std::min(needed, state.replicas.size()) &&
        log.size() > partition.committed.size()) {
      partition.committed = log;
      partition.is_committed_late = log.back() != state.leader_epoch;
    }
  });
}

std::vector<protocol::BrokerHeartbeatRequest::LogEnd>
ReplicaLogs::log_ends(NodeId broker, const ClusterImage& image) {
  std::vector<protocol::BrokerHeartbeatRequest::LogEnd> ends;
  for_each_partition(image, [&](const Topic& topic, int32_t index, const PartitionState& state) {
    if (!state.leader.is_set() && has(state.replicas, broker)) {
      Partition& partition = partitions_[{topic.id, index}];
      const Log& log = partition.logs[broker];
      ends.push_back({.topic_id = topic.id,
                      .partition_index = index,
                      .leader_epoch = state.leader_epoch,
                      .last_epoch = log.empty() ? LeaderEpoch() : log.back(),
                      .led_epoch = log.empty() ? LeaderEpoch() : partition.led[broker],
                      .end_offset = Offset(std::ssize(log))});
    }
  });
  return ends;
}

void ReplicaLogs::apply(NodeId broker, Loss loss) {
  stage_.note(loss == Loss::wiped ? Event::replicas_wiped : Event::replicas_rolled_back);
  for (auto& [key, partition] : partitions_) {
    Log& log = partition.logs[broker];
    log.resize(loss == Loss::wiped ? 0 : stage_.chance.between(0, std::ssize(log)));
    partition.has_lost_led_epoch |= partition.led.erase(broker) > 0;
    if (!log.empty()) {
      partition.rolled_back.insert(broker);
    }
  }
}

void ReplicaLogs::follow(const ClusterImage& before, const ClusterImage& after) {
  for (const auto& [id, broker] : after.brokers) {
    if (const auto loss = losses_.extract(broker.incarnation_id)) {
      apply(id, loss.mapped());
    }
  }
  for_each_partition(after, [&](const Topic& topic, int32_t index, const PartitionState& state) {
    const Topic* earlier = before.find_topic(topic.id);
    if (earlier == nullptr) {
      return;
    }
    const PartitionState& was = earlier->partitions[index];
    Partition& partition = partitions_[{topic.id, index}];
    // A leader proposes only those that have caught up with it.
    for (const NodeId id : state.in_sync) {
      if (!has(was.in_sync, id) && after.is_active(was.leader)) {
        partition.logs[id] = partition.logs[was.leader];
        partition.rolled_back.erase(id);
      }
    }
    std::erase_if(partition.logs, [&](const auto& log) { return !has(state.replicas, log.first); });
    if (state.leader.is_set() && state.leader != was.leader) {
      check_election(before, after, topic, index);
    }
  });
}

void ReplicaLogs::check_election(const ClusterImage& before, const ClusterImage& after,
                                 const Topic& topic, int32_t index) {
  const PartitionState& was = before.find_topic(topic.id)->partitions[index];
  const NodeId leader = topic.partitions[index].leader;
  Partition& partition = partitions_[{topic.id, index}];
  const bool is_asked = (index == 0 && asked_.contains(topic.name)) ||
                        setting_of(after, topic, "unclean.leader.election.enable") == "true";
  if (!is_asked && was.replicas.size() > 1 && !was.leader.is_set() && was.in_sync.empty() &&
      was.eligible_leaders.empty()) {
    stage_.note(Event::unclean_recovery);
  }
  const size_t kept = common_length(partition.committed, partition.logs[leader]);
  for (const auto& [id, log] : partition.logs) {
    // Nothing tells an older copy of a log from the log itself, but a longer one that is reported.
    const bool is_unknowable = (!partition.rolled_back.empty() && !before.is_active(id)) ||
                               (partition.is_committed_late && partition.has_lost_led_epoch);
    stage_.expect(kept == partition.committed.size() || is_asked || is_unknowable ||
                      common_length(partition.committed, log) < partition.committed.size(),
                  "broker {} leads {}-{} with {} of its {} committed records, and {} has them all",
                  leader, topic.name, index, kept, partition.committed.size(), id);
  }
  partition.committed.resize(kept);
}

} // namespace beck::simulation
