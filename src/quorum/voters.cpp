#include "quorum/voters.h"

#include <algorithm>

namespace beck::quorum {

Voter voter_of(const ReplicaKey& key, Endpoints endpoints) {
  return {key.id, key.directory, std::move(endpoints), {0, newest_kraft_version}};
}

const Voter* find_voter(const Voters& voters, NodeId id) {
  const auto found = std::ranges::find(voters.voters, id, &Voter::voter_id);
  return found != voters.voters.end() ? &*found : nullptr;
}

bool is_voter(const Voters& voters, const ReplicaKey& replica) {
  const Voter* voter = find_voter(voters, replica.id);
  return voter != nullptr && key_of(*voter).covers(replica);
}

size_t majority_of(const Voters& voters) {
  return voters.voters.size() / 2 + 1;
}

Voters with_voter(Voters voters, Voter voter) {
  std::erase_if(voters.voters, [&](const Voter& each) { return each.voter_id == voter.voter_id; });
  voters.voters.push_back(std::move(voter));
  std::ranges::sort(voters.voters, {}, &Voter::voter_id);
  return voters;
}

bool are_alike(const Voter& left, const Voter& right) {
  const auto levels = [](const Voter& voter) {
    return std::pair(voter.kraft_version_feature.min_supported_version,
                     voter.kraft_version_feature.max_supported_version);
  };
  return key_of(left) == key_of(right) && levels(left) == levels(right) &&
         left.endpoints.size() == right.endpoints.size() &&
         std::ranges::all_of(left.endpoints, [&](const Voters::Endpoint& each) {
           return address_in(right.endpoints, each.name) == Address{each.host, each.port};
         });
}

std::optional<Address> address_in(const Endpoints& endpoints, std::string_view listener) {
  const auto found = std::ranges::find(endpoints, listener, &Voters::Endpoint::name);
  return found != endpoints.end() ? std::optional(Address{found->host, found->port}) : std::nullopt;
}

} // namespace beck::quorum
