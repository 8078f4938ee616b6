#include "inspect/offline/stored_groups.h"

#include "protocol/codec.h"
#include "protocol/records/share_group_records.h"
#include "protocol/records/streams_group_records.h"

#include <algorithm>

namespace beck::inspect {
namespace {

using namespace protocol;
using Described = ConsumerGroupDescribeResponse;

template <class Value> Status store(std::optional<Value>& target, std::optional<ByteView> value) {
  target.reset();
  if (value) {
    BECK_ASSIGN(target, decode_versioned<Value>(*value));
  }
  return {};
}

template <class Value>
Status store(std::map<std::string, Value>& members, const std::string& id,
             std::optional<ByteView> value) {
  members.erase(id);
  if (value) {
    BECK_ASSIGN(members[id], decode_versioned<Value>(*value));
  }
  return {};
}

void add_partitions(Described::Assignment& assignment, const auto& topics,
                    const metadata::ClusterImage& image) {
  for (const auto& each : topics) {
    if (const metadata::Topic* topic = image.find_topic(each.topic_id)) {
      assignment.topic_partitions.push_back({topic->id, topic->name, each.partitions});
    }
  }
}

} // namespace

Status StoredGroups::apply(ByteView key, std::optional<ByteView> value) {
  // Each of these keys is its type, the group's id, and for a member that member's id.
  ByteReader in(key);
  const auto type = in.read<int16_t>();
  const std::string group(in.read_bytes(in.read<uint16_t>()));
  const std::string member(in.read_bytes(in.read<uint16_t>()));
  switch (type) {
  case ConsumerGroupMetadataKey::schema.key:
    return store(consumer_groups_[group].metadata, value);
  case ConsumerGroupTargetAssignmentMetadataKey::schema.key:
    return store(consumer_groups_[group].target, value);
  case ConsumerGroupMemberMetadataKey::schema.key:
    return store(consumer_groups_[group].members, member, value);
  case ConsumerGroupTargetAssignmentMemberKey::schema.key:
    return store(consumer_groups_[group].targets, member, value);
  case ConsumerGroupCurrentMemberAssignmentKey::schema.key:
    return store(consumer_groups_[group].assignments, member, value);
  case ShareGroupMetadataKey::schema.key:
  case StreamsGroupMetadataKey::schema.key:
    others_.erase(group);
    if (value) {
      others_[group] = type == ShareGroupMetadataKey::schema.key ? "share" : "streams";
    }
    return {};
  default:
    return classic_.apply(key, value);
  }
}

std::string StoredGroups::ConsumerGroup::state() const {
  if (members.empty()) {
    return "Empty";
  }
  if (!target || metadata->epoch > target->assignment_epoch) {
    return "Assigning";
  }
  const bool has_settled = std::ranges::all_of(members, [&](const auto& member) {
    const auto current = assignments.find(member.first);
    return current != assignments.end() && current->second.state == 0 &&
           current->second.member_epoch == target->assignment_epoch;
  });
  return has_settled ? "Stable" : "Reconciling";
}

std::vector<ListGroupsResponse::ListedGroup> StoredGroups::list() const {
  std::map<std::string, ListGroupsResponse::ListedGroup> groups;
  for (const auto& group : classic_.list({})) {
    groups[group.group_id] = group;
  }
  for (const auto& [id, group] : consumer_groups_) {
    if (group.metadata) {
      groups[id] = {id, "consumer", group.state(), "consumer"};
    }
  }
  for (const auto& [id, type] : others_) {
    groups[id] = {id, type, "Unknown", type};
  }
  std::vector<ListGroupsResponse::ListedGroup> listed;
  listed.reserve(groups.size());
  for (auto& [id, group] : groups) {
    listed.push_back(std::move(group));
  }
  return listed;
}

Result<Described::DescribedGroup>
StoredGroups::describe(const std::string& id, const metadata::ClusterImage& image) const {
  const auto found = consumer_groups_.find(id);
  if (const auto other = others_.find(id); other != others_.end()) {
    return failure("'{}' is not a consumer group but a {} group", id, other->second);
  }
  if (found == consumer_groups_.end() || !found->second.metadata) {
    return Error{ErrorCode::group_id_not_found};
  }
  const ConsumerGroup& group = found->second;
  Described::DescribedGroup described{.group_id = id,
                                      .group_state = group.state(),
                                      .group_epoch = group.metadata->epoch,
                                      .assignment_epoch =
                                          group.target ? group.target->assignment_epoch : 0,
                                      .assignor_name = "uniform"};
  std::map<std::string, int> votes;
  for (const auto& [member_id, stored] : group.members) {
    Described::Member& member = described.members.emplace_back(
        Described::Member{.member_id = member_id,
                          .instance_id = stored.instance_id,
                          .client_id = stored.client_id,
                          .client_host = stored.client_host,
                          .member_type = stored.classic_member_metadata ? int8_t{0} : int8_t{1}});
    if (const auto current = group.assignments.find(member_id);
        current != group.assignments.end()) {
      member.member_epoch = current->second.member_epoch;
      add_partitions(member.assignment, current->second.assigned_partitions, image);
      add_partitions(member.assignment, current->second.partitions_pending_revocation, image);
    }
    if (const auto target = group.targets.find(member_id); target != group.targets.end()) {
      add_partitions(member.target_assignment, target->second.topic_partitions, image);
    }
    if (stored.server_assignor &&
        ++votes[*stored.server_assignor] > votes[described.assignor_name]) {
      described.assignor_name = *stored.server_assignor;
    }
  }
  return described;
}

} // namespace beck::inspect
