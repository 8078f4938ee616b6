#include "quorum/fetching.h"

#include "quorum/messages.h"

namespace beck::quorum {

using namespace protocol;

namespace {

Error fetch_error(const Address& asked, ErrorCode code) {
  const std::string who = asked.to_string();
  switch (code) {
  case ErrorCode::fenced_leader_epoch:
  case ErrorCode::not_leader_or_follower:
    return failure(
        code, "{} is not the active controller; to elect one, a majority of the voters must run",
        who);
  case ErrorCode::unknown_leader_epoch:
    return failure(code,
                   "{} is behind this node's copy of the metadata log; if every controller is, {}",
                   who, advice_to_start_afresh);
  case ErrorCode::unknown_topic_id:
    return failure(code, "{} is a broker, not a controller", who);
  default:
    return failure(code, "{} answers {}", who, error_name(code));
  }
}

} // namespace

FetchRequest next_fetch(const MemberState& state, int64_t max_wait_ms) {
  const ReplicaKey& self = state.self();
  // A voter that now runs as a mere broker syncs nothing, so its fetches must not count.
  const bool was_voter = !state.options().may_vote && is_voter(state.voters(), self);
  const FetchRequest::Partition wanted{.current_leader_epoch = state.epoch(),
                                       .fetch_offset = state.log().end().offset,
                                       .last_fetched_epoch = state.log().end().epoch,
                                       .replica_directory_id = was_voter ? Uuid() : self.directory,
                                       .high_watermark = state.log().committed()};
  return {.cluster_id = state.options().cluster_id,
          .replica_id = self.id,
          .replica_state = {self.id},
          .max_wait_ms = static_cast<int32_t>(max_wait_ms),
          .max_bytes = state.tuning().fetch_max_bytes,
          .topics = {{topic_name, storage::metadata_topic_id, {wanted}}}};
}

Result<FetchOutcome> read_fetch_response(const MemberState& state, const Address& asked,
                                         const Result<FetchResponse>& response) {
  if (response && response->error_code == ErrorCode::inconsistent_cluster_id) {
    Error other_cluster = failure(
        response->error_code,
        "the controller at {} is not of the cluster {}, for which this node's directories are "
        "formatted",
        asked.to_string(), state.options().cluster_id);
    // A voter cannot tell which of the two is wrong, and the others may need it.
    if (!state.options().may_vote) {
      return other_cluster;
    }
    return FetchOutcome{.error = other_cluster};
  }
  const auto* entry = response ? entry_in(response->responses) : nullptr;
  if (entry == nullptr) {
    return FetchOutcome{.error =
                            response ? fetch_error(asked, response->error_code) : response.error()};
  }
  const auto [leader, epoch] = entry->current_leader;
  if (entry->error_code != ErrorCode::none) {
    return FetchOutcome{.error = fetch_error(asked, entry->error_code),
                        .transition =
                            LeaderAndEpoch{epoch, leader, address_told(*response, leader)}};
  }
  return FetchOutcome{.from_leader = epoch == state.epoch() ? entry : nullptr};
}

} // namespace beck::quorum
