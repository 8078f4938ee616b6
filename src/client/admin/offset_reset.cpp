#include "client/admin/offset_reset.h"

namespace beck::client {
namespace {

using Kind = ResetTarget::Kind;
namespace query = protocol::offset_query;

/// What is known of one partition. An offset that it lacks is unset.
struct KnownOffsets {
  Offset start;
  Offset end;
  Offset committed;
  Offset at_time;
};

Result<Offset> wanted_offset(const TopicPartition& name, const KnownOffsets& at,
                             const ResetTarget& target) {
  switch (target.kind) {
  case Kind::earliest:
    return at.start;
  case Kind::latest:
    return at.end;
  case Kind::current:
    return at.committed.is_set() ? at.committed : at.end;
  case Kind::offset:
    return Offset(target.amount);
  case Kind::shift:
    if (!at.committed.is_set()) {
      return failure("cannot shift the offset of {}, since the group has committed none", name);
    }
    return at.committed + std::min(target.amount, INT64_MAX - at.committed.value);
  case Kind::time:
    return at.at_time.is_set() ? at.at_time : at.end;
  case Kind::listed:
    break;
  }
  return target.listed.at(name);
}

Result<std::map<TopicPartition, KnownOffsets>> survey(Admin& admin, const std::string& group,
                                                      const Partitions& partitions,
                                                      const ResetTarget& target) {
  BECK_ASSIGN(const Topics topics, list_topics(admin, topics_of(partitions)));
  for (const TopicPartition& name : partitions) {
    BECK_TRY(leader_of(name, topics));
  }
  CommittedOffsets committed;
  if (target.kind == Kind::current || target.kind == Kind::shift) {
    BECK_ASSIGN(committed, fetch_group_offsets(admin, group));
  }
  BECK_ASSIGN(Offsets starts, list_all_offsets(admin, partitions, query::earliest));
  BECK_ASSIGN(Offsets ends, list_all_offsets(admin, partitions, query::latest));
  Offsets at_time;
  if (target.kind == Kind::time) {
    BECK_ASSIGN(at_time, list_all_offsets(admin, partitions, target.amount));
  }
  std::map<TopicPartition, KnownOffsets> found;
  for (const TopicPartition& name : partitions) {
    if (!ends[name].is_set()) {
      return failure("cannot reset group '{}': the offsets of {} are unknown", group, name);
    }
    found[name] = {starts[name], ends[name], committed[name].offset, at_time[name]};
  }
  return found;
}

} // namespace

Result<ResetPlan> plan_reset(Admin& admin, const std::string& group, Partitions partitions,
                             const ResetTarget& target) {
  if (target.kind == Kind::listed) {
    partitions.clear();
    for (const auto& [name, offset] : target.listed) {
      partitions.insert(name);
    }
  }
  BECK_ASSIGN(const auto surveyed, survey(admin, group, partitions, target));
  const bool may_miss_the_log =
      target.kind == Kind::offset || target.kind == Kind::shift || target.kind == Kind::listed;
  ResetPlan plan;
  for (const auto& [name, at] : surveyed) {
    BECK_ASSIGN(const Offset wanted, wanted_offset(name, at, target));
    const Offset offset = may_miss_the_log ? std::min(std::max(wanted, at.start), at.end) : wanted;
    if (offset != wanted) {
      plan.remarks.push_back(fmt::format("offset {} is {} of {}; using {}", wanted,
                                         wanted < offset ? "before the start" : "past the end",
                                         name, offset));
    } else if (target.kind == Kind::time && !at.at_time.is_set()) {
      plan.remarks.push_back(fmt::format("{} has no record that late; using its end", name));
    }
    plan.offsets[name] = offset;
  }
  return plan;
}

} // namespace beck::client
