#pragma once

#include "base/address.h"
#include "protocol/records/control_records.h"

// Who may vote. At kraft.version 0 that is a setting, and the voters' directories are unset.

namespace beck::quorum {

constexpr int16_t newest_kraft_version = 1;

using Voters = protocol::VotersRecord;
using Voter = Voters::Voter;
using Endpoints = std::vector<Voters::Endpoint>;

/// A node with one disk. On another disk it is another replica, which has promised nothing.
struct ReplicaKey {
  NodeId id;
  Uuid directory;

  /// Whether this names `replica`, as one without a directory names any disk of its node.
  bool covers(const ReplicaKey& replica) const {
    return id == replica.id && (!directory.is_set() || directory == replica.directory);
  }
  auto operator<=>(const ReplicaKey&) const = default;
};

inline ReplicaKey key_of(const Voter& voter) {
  return {voter.voter_id, voter.voter_directory_id};
}

/// A voter that has every level of kraft.version that beck has.
Voter voter_of(const ReplicaKey& key, Endpoints endpoints);

/// Null if there is none.
const Voter* find_voter(const Voters& voters, NodeId id);
bool is_voter(const Voters& voters, const ReplicaKey& replica);
size_t majority_of(const Voters& voters);
/// With `voter` in place of any of its id.
Voters with_voter(Voters voters, Voter voter);
/// Whether the two say the same, in whatever order.
bool are_alike(const Voter& left, const Voter& right);

std::optional<Address> address_in(const Endpoints& endpoints, std::string_view listener);

} // namespace beck::quorum
