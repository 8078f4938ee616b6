#pragma once

#include "coordinator/cluster_context.h"
#include "coordinator/group/current_assignment.h"
#include "coordinator/state_machine.h"
#include "protocol/api/offset_commit.h"
#include "security/access.h"

namespace beck::coordinator {

/// Who sent a request, as its connection tells.
struct RequestOrigin {
  std::string client_id;
  std::string client_host;
  security::Access access;
};

/// A consumer, share or streams group, in which the broker assigns, in three steps.
///
/// 1. A change of members, subscriptions or topics raises the group's epoch.
/// 2. The next heartbeat has the assignor compute every member's target for that epoch.
/// 3. Each member's own heartbeats bring it to its target, and then to that epoch.
///
/// All of that is durable; only deadlines are not. An operation checks its request first, and then
/// applies each record as it writes it. The group's timer has its id as its key.
class AssignedGroup {
public:
  static constexpr int32_t joining_epoch = 0;
  static constexpr int32_t leaving_epoch = -1;

  explicit AssignedGroup(std::string id) : id_(std::move(id)) {}
  virtual ~AssignedGroup() = default;

  /// Both its type and its protocol type.
  virtual std::string_view kind_name() const = 0;
  virtual std::string_view state_name() const = 0;
  virtual bool is_empty() const = 0;
  virtual std::set<std::string> subscribed_topics() const = 0;

  /// Those that remove the whole group, in the order that Kafka can replay.
  virtual std::vector<Record> tombstones() const = 0;
  /// After recovery: gives every member its full time again.
  virtual void resume(Effects& effects) = 0;
  virtual void on_timer(Effects& effects) = 0;

  virtual ErrorCode validate_offset_commit(const protocol::OffsetCommitRequest& request,
                                           protocol::Version version) const = 0;
  virtual ErrorCode validate_offset_fetch(const std::optional<std::string>& member_id,
                                          int32_t epoch) const = 0;

protected:
  static constexpr protocol::Version commits_with_epoch_since = 9;

  virtual const config::GroupConfig::MemberLimits& limits(const Effects& effects) const = 0;

  /// Fails with GROUP_MAX_SIZE_REACHED.
  Status check_room(const auto& members, const std::string& member_id,
                    const Effects& effects) const {
    const int64_t most = limits(effects).max_members;
    if (std::ssize(members) >= most && !members.contains(member_id)) {
      return failure(ErrorCode::group_max_size_reached,
                     "the group has the {} members that group.{}.max.size allows", most,
                     kind_name());
    }
    return {};
  }

  void set_deadline(int64_t& deadline_ms, int64_t delay_ms, Effects& effects) const {
    deadline_ms = effects.steady_ms + delay_ms;
    effects.wake_by(id_, deadline_ms);
  }

  /// After its holding has changed: a member has only so long to give things up.
  void time_revocation(auto& member, Effects& effects) const {
    member.rebalance_deadline_ms = INT64_MAX;
    if (member.current.state == MemberState::unrevoked) {
      set_deadline(member.rebalance_deadline_ms, member.profile.rebalance_timeout_ms, effects);
    }
  }

  /// The members that have missed a deadline. It also asks for the timer for the others.
  std::vector<std::string> find_late(const auto& members, Effects& effects) const {
    std::vector<std::string> late;
    int64_t next_ms = INT64_MAX;
    for (const auto& [id, member] : members) {
      const int64_t due_ms = std::min(member.session_deadline_ms, member.rebalance_deadline_ms);
      if (due_ms <= effects.steady_ms) {
        late.push_back(id);
      } else {
        next_ms = std::min(next_ms, due_ms);
      }
    }
    if (next_ms != INT64_MAX) {
      effects.wake_by(id_, next_ms);
    }
    return late;
  }

  /// Whether the last assignment, of this many partitions or tasks, is too recent for another.
  bool is_resting(int64_t assigned_count, const Effects& effects) const {
    // Whatever the interval, a burst of joins to a large group shares its assignments.
    constexpr int64_t assigned_per_ms_of_rest = 250;
    const int64_t rest_ms =
        std::max(limits(effects).assignment_interval_ms, assigned_count / assigned_per_ms_of_rest);
    const int64_t age_ms = effects.wall_ms - target_epoch_.assigned_at_ms;
    return target_epoch_.assigned_at_ms != 0 && age_ms >= 0 && age_ms < rest_ms;
  }

  bool is_reconciled(const auto& member) const {
    return member.current.state == MemberState::stable &&
           member.current.epoch == target_epoch_.epoch;
  }

  /// The name of the step that the group is at.
  std::string_view progress(const auto& members, int32_t group_epoch) const {
    if (members.empty()) {
      return "Empty";
    }
    if (group_epoch > target_epoch_.epoch) {
      return "Assigning";
    }
    for (const auto& [id, member] : members) {
      if (!is_reconciled(member)) {
        return "Reconciling";
      }
    }
    return "Stable";
  }

  const std::string id_;
  TargetEpoch target_epoch_;
};

/// Counts a key in or out, and keeps only those that are in.
template <class Key> void tally(std::map<Key, int>& counts, const Key& key, int step) {
  int& count = counts[key];
  count += step;
  if (count == 0) {
    counts.erase(key);
  }
}

} // namespace beck::coordinator
