#include "controller/unclean_recovery.h"

#include "base/logging.h"
#include "controller/partition_changes.h"

#include <algorithm>

namespace beck::controller {
namespace {

using metadata::has;
using metadata::PartitionState;
using LogEnd = BrokerHeartbeats::LogEnd;
using Nodes = std::vector<NodeId>;

bool is_empty(const LogEnd& log) {
  return log.end_offset <= Offset(0);
}

/// A partition's replicas, by what the controller has heard of their logs.
struct Replicas {
  Nodes reported;
  /// Those of them that are not empty.
  Nodes holding;
  /// Their brokers run, and never report.
  Nodes unknown;
  /// Their brokers are down, or have yet to load them.
  Nodes absent;

  Replicas(const BrokerHeartbeats& sessions, const metadata::Topic& topic, int32_t index) {
    for (const NodeId id : topic.partitions[index].replicas) {
      const LogEnd* log = sessions.log_end(id, topic, index);
      if (log == nullptr) {
        (sessions.cannot_report(id) ? unknown : absent).push_back(id);
        continue;
      }
      reported.push_back(id);
      if (!is_empty(*log)) {
        holding.push_back(id);
      }
    }
  }
};

struct Choice {
  /// Unset if the partition has to wait.
  NodeId leader;
  /// Why that one, or what it waits for.
  std::string reason;
};

std::string brokers(const Nodes& ids) {
  return fmt::format("broker{} {}", ids.size() == 1 ? "" : "s", fmt::join(ids, ", "));
}

Choice choose(const DecisionContext& situation, const metadata::Topic& topic, int32_t index,
              size_t min_in_sync, int64_t waited_ms) {
  const BrokerHeartbeats& sessions = situation.sessions;
  const Replicas replicas(sessions, topic, index);
  const NodeId last = last_known_leader(topic.partitions[index]);
  const NodeId best = most_complete(sessions, topic, index, replicas.reported);
  // The last leader had every committed record, and still has unless its disk has lost some.
  const bool has_last_leader = has(replicas.holding, last);

  if (replicas.absent.empty() && replicas.unknown.empty()) {
    return {best, "every replica has reported"};
  }
  if (replicas.absent.empty()) {
    const std::string unknown = brokers(replicas.unknown) + " cannot report";
    if (has_last_leader) {
      return {best, "the last leader has reported, and " + unknown};
    }
    if (!replicas.reported.empty() && replicas.holding.empty() &&
        (has(replicas.reported, last) || replicas.unknown.size() == 1)) {
      return {replicas.unknown[0], "the other replicas are empty, and " + unknown};
    }
    return {NodeId(), "an unclean election, since the last leader has no records and " + unknown};
  }

  const std::string absent = brokers(replicas.absent);
  if (!has_last_leader) {
    return {NodeId(), fmt::format("{}, which may hold the most", absent)};
  }
  // Two replicas stayed eligible until they came back, so one that is an older copy does no harm. A
  // broker that runs has begun a session by then.
  if (replicas.holding.size() > 1 && min_in_sync > 1 &&
      situation.image.feature_level(metadata::eligible_leaders_feature) > 0 &&
      waited_ms >= situation.settings.get(config::key::broker_session_timeout_ms) &&
      std::ranges::none_of(replicas.absent, [&](NodeId id) { return sessions.is_live(id); })) {
    return {best, fmt::format("the last leader and another replica have reported, and there is no "
                              "heartbeat from {}",
                              absent)};
  }
  const int64_t timeout_ms = situation.settings.get(config::key::unclean_recovery_timeout_ms);
  if (waited_ms >= timeout_ms) {
    return {best, fmt::format("the last leader has reported, and {} not within {} ms "
                              "(unclean.recovery.timeout.ms)",
                              absent, timeout_ms)};
  }
  return {NodeId(),
          fmt::format("{}, for up to {} ms (unclean.recovery.timeout.ms)", absent, timeout_ms)};
}

std::string describe_logs(const BrokerHeartbeats& sessions, const metadata::Topic& topic,
                          int32_t index) {
  std::vector<std::string> logs;
  for (const NodeId id : topic.partitions[index].replicas) {
    if (const LogEnd* log = sessions.log_end(id, topic, index)) {
      logs.push_back(is_empty(*log) ? fmt::format("broker {} is empty", id)
                                    : fmt::format("broker {} ends at offset {} in epoch {}", id,
                                                  log->end_offset, log->last_epoch));
    }
  }
  return fmt::format("{}", fmt::join(logs, ", "));
}

/// One line for all that wait for the same, as a broker's partitions do.
void log_waits(const std::map<std::string, std::vector<TopicPartition>>& by_reason) {
  for (const auto& [reason, names] : by_reason) {
    log_warning("no replica of {}{} is known to be complete; waiting for {}; 'beck leader-election "
                "--election-type unclean' does not wait, and can lose records",
                names[0],
                names.size() > 1 ? fmt::format(" and {} more partitions", names.size() - 1) : "",
                reason);
  }
}

} // namespace

NodeId most_complete(const BrokerHeartbeats& sessions, const metadata::Topic& topic, int32_t index,
                     const Nodes& candidates) {
  // A log from which retention has taken every batch has no epoch, but all before its end was
  // committed, so a log that ends earlier is behind it.
  Offset committed(0);
  for (const NodeId id : candidates) {
    const LogEnd* log = sessions.log_end(id, topic, index);
    if (log != nullptr && !log->last_epoch.is_set()) {
      committed = std::max(committed, log->end_offset);
    }
  }
  const NodeId last = last_known_leader(topic.partitions[index]);
  // A log counts for each epoch that was led from a part of it, since it has all that that had.
  const auto latest_epoch = [&](const LogEnd& log) {
    LeaderEpoch latest = log.last_epoch;
    for (const NodeId id : candidates) {
      const LogEnd* part = sessions.log_end(id, topic, index);
      if (part != nullptr && part->last_epoch == log.last_epoch &&
          part->end_offset <= log.end_offset) {
        latest = std::max(latest, part->led_epoch);
      }
    }
    return latest;
  };
  const auto completeness = [&](NodeId id) {
    enum class Rank : uint8_t { empty, unreported, behind, holding };
    const LogEnd* log = sessions.log_end(id, topic, index);
    if (log == nullptr || is_empty(*log)) {
      return std::tuple(log == nullptr ? Rank::unreported : Rank::empty, LeaderEpoch(), Offset(),
                        log != nullptr && id == last);
    }
    return std::tuple(log->end_offset < committed ? Rank::behind : Rank::holding,
                      latest_epoch(*log), log->end_offset, id == last);
  };
  return candidates.empty() ? NodeId() : std::ranges::max(candidates, {}, completeness);
}

Records UncleanRecoveries::elect(const DecisionContext& situation, int64_t now_ms) {
  Records records;
  PartitionChanges changes(situation, records);
  std::map<std::string, std::vector<TopicPartition>> new_waits;
  const auto earlier = std::exchange(recoveries_, {});
  for (const metadata::Topic* topic : situation.image.all_topics()) {
    for (int32_t index = 0; index < std::ssize(topic->partitions); ++index) {
      const PartitionState& state = topic->partitions[index];
      if (!needs_recovery(state)) {
        continue;
      }
      const std::tuple key(topic->id, index, state.leader_epoch);
      Recovery& recovery = recoveries_[key] =
          earlier.contains(key) ? earlier.at(key) : Recovery{now_ms};
      auto [leader, reason] =
          choose(situation, *topic, index, changes.min_in_sync(*topic), now_ms - recovery.began_ms);
      if (leader.is_set() && !can_lead(situation.image, state, leader)) {
        reason = fmt::format("broker {}, which has the most, to be ready", leader);
        leader = NodeId();
      }
      const bool is_news = std::exchange(recovery.logged, reason) != reason;
      if (leader.is_set()) {
        changes.revise(*topic, index, {.recovered = leader});
      }
      if (is_news && leader.is_set()) {
        log_info("electing broker {} to lead {}-{}, as the most complete replica: {} ({})", leader,
                 topic->name, index, reason, describe_logs(situation.sessions, *topic, index));
      } else if (is_news) {
        new_waits[reason].push_back({topic->name, index});
      }
    }
  }
  log_waits(new_waits);
  return records;
}

} // namespace beck::controller
