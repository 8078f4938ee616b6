#pragma once

#include "base/result.h"

#include <algorithm>
#include <map>
#include <set>

namespace beck::coordinator {

struct TargetEpoch {
  int32_t epoch = 1;
  /// 0 if it is not known.
  int64_t assigned_at_ms = 0;
};

enum class MemberState : uint8_t {
  stable,
  /// It has yet to confirm that it has given `revoking` up.
  unrevoked,
  /// It waits for what others still hold.
  unreleased,
};

/// How far a member has come towards its target, which is a set of partitions or of tasks.
template <class Unit> struct CurrentAssignmentOf {
  using State = MemberState;
  /// With the epoch in which the member got each.
  using Units = std::map<Unit, int32_t>;
  /// What a member says that it has, if it says.
  using Owned = std::optional<std::set<Unit>>;

  int32_t epoch = 0;
  int32_t previous_epoch = -1;
  State state = State::stable;
  Units assigned;
  Units revoking;

  bool operator==(const CurrentAssignmentOf&) const = default;

  /// A member that does not say may own anything.
  bool may_own_revoked(const Owned& owned) const {
    return std::ranges::any_of(
        revoking, [&](const auto& each) { return !owned || owned->contains(each.first); });
  }

  /// One that missed an answer is let through, unless it claims what it should no longer have.
  /// Fails with FENCED_MEMBER_EPOCH.
  Status check_heartbeat(int32_t sent_epoch, const Owned& owned) const {
    const bool has_missed_answer =
        sent_epoch < epoch && sent_epoch == previous_epoch && owned &&
        std::ranges::all_of(*owned, [&](const Unit& each) { return assigned.contains(each); });
    if (sent_epoch != epoch && !has_missed_answer) {
      return failure(ErrorCode::fenced_member_epoch,
                     "the member is at epoch {}, not {}; it must give up all it has and join again",
                     epoch, sent_epoch);
    }
    return {};
  }

  /// An older epoch will do for a commit if the member has had the unit ever since (KIP-1251).
  bool has_had_since(const Unit& unit, int32_t sent_epoch) const {
    const Units& units = assigned.contains(unit) ? assigned : revoking;
    return units.contains(unit) && units.at(unit) <= sent_epoch;
  }
};

template <class Unit> std::set<Unit> to_set(const std::map<Unit, int32_t>& units) {
  std::set<Unit> all;
  for (const auto& [unit, epoch] : units) {
    all.insert(all.end(), unit);
  }
  return all;
}

} // namespace beck::coordinator
