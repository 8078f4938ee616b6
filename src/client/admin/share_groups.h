#pragma once

#include "client/admin/groups.h"
#include "client/share/share_offsets.h"

namespace beck::client {

constexpr std::string_view share_group_states[] = {"Stable", "Dead", "Empty"};

/// Fails with GROUP_ID_NOT_FOUND if there is no such share group.
Result<GroupDescription> describe_share_group(Admin& admin, const std::string& group);

/// For all of the group's partitions.
Result<ShareOffsets> fetch_share_offsets(Admin& admin, const std::string& group);

/// The group must have no members, and is made if it does not exist.
Status alter_share_offsets(Admin& admin, const std::string& group, const Offsets& offsets);

/// What became of each topic, with the broker's own message. It fails as a whole if the group
/// cannot be changed at all.
Result<std::map<std::string, Status>> delete_share_offsets(Admin& admin, const std::string& group,
                                                           const std::set<std::string>& topics);

} // namespace beck::client
