#pragma once

#include "base/address.h"
#include "protocol/topic_name.h"
#include "quorum/transition.h"
#include "storage/partition_metadata.h"

// The quorum's messages have room for many partitions, and carry one.

namespace beck::quorum {

constexpr const char* topic_name = protocol::metadata_topic.data();

/// The entry for the metadata log in a message's `topics`. Null unless that is all that it has.
template <class Topic> const auto* entry_in(const std::vector<Topic>& topics) {
  const bool is_one = topics.size() == 1 && topics[0].partitions.size() == 1;
  const auto* entry = is_one ? topics[0].partitions.data() : nullptr;
  bool is_ours = is_one;
  if constexpr (requires { topics[0].topic_id; }) {
    is_ours = is_one &&
              (topics[0].topic_id == storage::metadata_topic_id || topics[0].topic == topic_name);
  } else if constexpr (requires { topics[0].name; }) {
    is_ours = is_one && topics[0].name == topic_name;
  } else {
    is_ours = is_one && topics[0].topic_name == topic_name;
  }
  if constexpr (requires { entry->partition_index; }) {
    return is_ours && entry->partition_index == 0 ? entry : nullptr;
  } else if constexpr (requires { entry->partition; }) {
    return is_ours && entry->partition == 0 ? entry : nullptr;
  } else {
    return is_ours && entry->index == 0 ? entry : nullptr;
  }
}

/// Where a response says that a node is.
std::optional<Address> address_told(const auto& response, NodeId node) {
  for (const auto& endpoint : response.node_endpoints) {
    if (endpoint.node_id == node) {
      return Address{endpoint.host, static_cast<uint16_t>(endpoint.port)};
    }
  }
  return std::nullopt;
}

/// For the response to BeginQuorumEpoch or EndQuorumEpoch, which tells only of the leader.
Step follow_leader_in(const auto& response) {
  const auto* entry = response ? entry_in(response->topics) : nullptr;
  return entry != nullptr ? move_to(LeaderAndEpoch{entry->leader_epoch, entry->leader_id,
                                                   address_told(*response, entry->leader_id)})
                          : stay();
}

void tell_address(auto& response, NodeId node, const std::optional<Address>& address) {
  if (address) {
    response.node_endpoints.push_back({node, address->host, address->port});
  }
}

} // namespace beck::quorum
