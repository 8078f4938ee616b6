#include "quorum/voter_registration.h"

namespace beck::quorum {

using namespace protocol;

bool VoterRegistration::send_if_due(const Address& leader, bool is_fetching_log) {
  const MemberOptions& options = state_.options();
  const MetadataLog& log = state_.log();
  if (next_request_ms_ == INT64_MAX && log.configuration().voters) {
    next_request_ms_ = 0; // The quorum has become dynamic.
  }
  if (!options.may_vote || state_.is_leaving() || !is_fetching_log ||
      state_.now_ms() < next_request_ms_) {
    return false;
  }
  const Voter own = state_.own_entry();
  const Voter* recorded = find_voter(state_.voters(), own.voter_id);
  const bool votes = is_voter(state_.voters(), options.self);
  const bool joins = !votes && options.tuning.auto_join && log.configuration().voters &&
                     log.committed() == log.end().offset;
  if (own.endpoints.empty() || (votes ? are_alike(*recorded, own) : !joins)) {
    return false;
  }
  next_request_ms_ = state_.now_ms() + options.tuning.fetch_timeout_ms;
  const auto on_response = [this, leader](const auto& response) {
    peers_.note_success(leader);
    // A static quorum's leader keeps the entry in memory, so that it never shows in the log.
    if (response && response->error_code == ErrorCode::none &&
        !state_.log().configuration().voters) {
      next_request_ms_ = INT64_MAX;
    }
    return stay();
  };
  if (votes) {
    peers_.send(leader,
                UpdateRaftVoterRequest{.cluster_id = options.cluster_id,
                                       .current_leader_epoch = state_.epoch(),
                                       .voter_id = own.voter_id,
                                       .voter_directory_id = own.voter_directory_id,
                                       .listeners = own.endpoints,
                                       .kraft_version_feature = own.kraft_version_feature},
                on_response);
  } else if (recorded != nullptr) {
    peers_.send(leader,
                RemoveRaftVoterRequest{.cluster_id = options.cluster_id,
                                       .voter_id = own.voter_id,
                                       .voter_directory_id = recorded->voter_directory_id},
                on_response);
  } else {
    // The commit may need this node's next fetch, so it does not wait for that.
    peers_.send(
        leader,
        AddRaftVoterRequest{.cluster_id = options.cluster_id,
                            .timeout_ms = static_cast<int32_t>(options.tuning.request_timeout_ms),
                            .voter_id = own.voter_id,
                            .voter_directory_id = own.voter_directory_id,
                            .listeners = own.endpoints,
                            .ack_when_committed = false},
        on_response);
  }
  return true;
}

} // namespace beck::quorum
