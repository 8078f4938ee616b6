#include "quorum/resigned.h"

#include "quorum/messages.h"

namespace beck::quorum {

using namespace protocol;

Resigned::Resigned(MemberState& state, Peers& peers, int64_t deadline_ms,
                   std::vector<ReplicaKey> successors)
    : state_(state), peers_(peers), deadline_ms_(deadline_ms), successors_(std::move(successors)) {
  for (const ReplicaKey& successor : successors_) {
    unnotified_.insert(successor.id);
  }
}

Step Resigned::poll() {
  EndQuorumEpochRequest::PartitionData notice{.leader_id = state_.self().id,
                                              .leader_epoch = state_.epoch()};
  for (const ReplicaKey& successor : successors_) {
    notice.preferred_successors.push_back(successor.id);
    notice.preferred_candidates.push_back({successor.id, successor.directory});
  }
  for (const NodeId id : unnotified_) {
    const auto address = state_.address_of(id);
    if (!address || !peers_.is_ready(*address)) {
      continue;
    }
    peers_.send(*address,
                EndQuorumEpochRequest{.cluster_id = state_.options().cluster_id,
                                      .topics = {{topic_name, {notice}}},
                                      .leader_endpoints = state_.own_entry().endpoints},
                [this, id](const auto& response) {
                  if (response || state_.is_leaving()) {
                    unnotified_.erase(id);
                  }
                  return follow_leader_in(response);
                });
  }
  return stay();
}

} // namespace beck::quorum
