#pragma once

#include "client/admin/group_offsets.h"
#include "cmd/cli/destruction.h"

// What the tools for groups destroy, in words.

namespace beck::cmd::groups {

client::Offsets offsets_in(const client::CommittedOffsets& committed);

// Each gives one loss, or none if it has no offsets. The words have the first few old offsets, from
// which a mistake can be put right.
Losses losses_of_offsets(const std::string& group, const client::Offsets& deleted);
Losses losses_of_reset(const std::string& group, const client::Offsets& before,
                       const client::Offsets& after);

/// A streams group's internal topics, to be deleted with the group or after a reset.
struct InternalTopics {
  /// Those that exist, by name.
  std::map<std::string, Loss> losses;

  static Result<InternalTopics> find(client::Admin& admin, const std::set<std::string>& names);

  void add_to(Losses& all) const;
  /// Reports each. One that has gone meanwhile is no error.
  Status delete_all(client::Admin& admin, const Destruction& destruction) const;
};

} // namespace beck::cmd::groups
