#include "inspect/offline/stored_groups.h"

#include "protocol/codec.h"
#include "protocol/records/streams_group_records.h"

namespace beck::inspect {

using namespace protocol;

Status StoredGroups::apply(ByteView key, std::optional<ByteView> value) {
  ByteReader in(key);
  if (in.read<int16_t>() != StreamsGroupMetadataKey::schema.key) {
    return shard_.apply(key, value);
  }
  BECK_ASSIGN(const auto group, decode<StreamsGroupMetadataKey>(in.rest(), 0));
  streams_groups_.erase(group.group_id);
  if (value) {
    streams_groups_.insert(group.group_id);
  }
  return {};
}

std::vector<ListGroupsResponse::ListedGroup> StoredGroups::list() const {
  // A streams group's offsets make it look like a classic group to the shard.
  auto groups = shard_.list({});
  std::erase_if(groups, [&](const auto& each) { return streams_groups_.contains(each.group_id); });
  for (const std::string& id : streams_groups_) {
    groups.push_back({id, "streams", "Unknown", "streams"});
  }
  return groups;
}

Result<ConsumerGroupDescribeResponse::DescribedGroup>
StoredGroups::describe(const std::string& id, coordinator::Surroundings& cluster) const {
  if (const auto group = shard_.consumer_group(id)) {
    return (*group)->describe(cluster);
  }
  for (const auto& other : list()) {
    if (other.group_id == id && other.group_type != "classic") {
      return failure("'{}' is not a consumer group but a {} group", id, other.group_type);
    }
  }
  return Error{ErrorCode::group_id_not_found};
}

} // namespace beck::inspect
