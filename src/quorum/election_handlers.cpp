#include "quorum/election_handlers.h"

#include "base/logging.h"
#include "quorum/messages.h"
#include "quorum/roles.h"

namespace beck::quorum {

using namespace protocol;

namespace {

/// The last epoch has none after it.
bool is_valid_epoch(LeaderEpoch epoch) {
  return epoch.is_set() && epoch.value < INT32_MAX;
}

} // namespace

/// Whether the sender has other voters than this voter has. It may be of another quorum, so neither
/// is to learn of the other's epoch, or one would give up its log for the other's.
bool ElectionHandlers::has_other_voters(NodeId sender, const ReplicaKey& addressee) {
  const ReplicaKey& self = state_.self();
  if (addressee.id != self.id || addressee.covers(self) || !state_.log().configuration().voters ||
      !is_voter(state_.voters(), self)) {
    return false;
  }
  constexpr int64_t warning_interval_ms = 10'000;
  has_rival_ |= state_.is_only_voter();
  if (state_.now_ms() >= next_warning_ms_) {
    next_warning_ms_ = state_.now_ms() + warning_interval_ms;
    log_warning(
        "node {} has other voters than this node, whose directory id is {} here and {} there; "
        "unless it is merely out of date, one of the two was formatted with the wrong --standalone "
        "or --initial-controllers, and should be formatted anew with --no-initial-controllers",
        sender, self.directory.to_string(), addressee.directory.to_string());
  }
  return true;
}

/// Whether a candidacy of the present epoch gets the vote.
Result<bool> ElectionHandlers::grant_vote(const VoteRequest::PartitionData& candidacy) {
  const storage::EpochOffset own_end = state_.log().end();
  const bool is_up_to_date = std::pair(candidacy.last_offset_epoch, candidacy.last_offset) >=
                             std::pair(own_end.epoch, own_end.offset);
  if (candidacy.pre_vote) {
    return is_up_to_date && roles_.as<Leader>() == nullptr && !roles_.has_live_leader();
  }
  const ReplicaKey candidate{candidacy.replica_id, candidacy.replica_directory_id};
  if (state_.vote().id.is_set() || state_.leader_id().is_set()) {
    return !state_.leader_id().is_set() && state_.vote().covers(candidate);
  }
  BECK_TRY(is_up_to_date ? roles_.vote_for(candidate) : Status());
  return is_up_to_date;
}

void ElectionHandlers::serve(RaftRequest<VoteRequest> call) {
  const VoteRequest& request = call.request;
  const auto* candidacy = entry_in(request.topics);
  if (const Status ours = state_.check_cluster(request.cluster_id); !ours || candidacy == nullptr) {
    call.done(VoteResponse{ours ? ErrorCode::invalid_request : ours.code()});
    return;
  }
  const LeaderEpoch epoch = candidacy->replica_epoch;
  const ReplicaKey addressee{request.voter_id, candidacy->voter_directory_id};
  if (has_other_voters(candidacy->replica_id, addressee)) {
    call.done(VoteResponse{
        .topics = {{topic_name, {{0, ErrorCode::invalid_voter_key, NodeId(), epoch}}}}});
    return;
  }
  VoteResponse::PartitionData entry;
  const auto decide = [&]() -> Status {
    const LeaderEpoch latest = candidacy->pre_vote ? epoch.next() : epoch;
    if (!is_valid_epoch(epoch) || !candidacy->replica_id.is_set() ||
        !candidacy->last_offset.is_set() || !candidacy->last_offset_epoch.is_set() ||
        candidacy->last_offset_epoch >= latest) {
      entry.error_code = ErrorCode::invalid_request;
      return {};
    }
    BECK_TRY(roles_.learn({epoch}));
    if (epoch < state_.epoch()) {
      entry.error_code = ErrorCode::fenced_leader_epoch;
    } else if (addressee.id.is_set() && !addressee.covers(state_.self())) {
      entry.error_code = ErrorCode::invalid_voter_key;
    } else {
      BECK_ASSIGN(entry.vote_granted, grant_vote(*candidacy));
    }
    return {};
  };
  state_.fail_unless(decide());
  entry.leader_id = state_.leader_id();
  entry.leader_epoch = state_.epoch();
  VoteResponse response{.topics = {{topic_name, {entry}}}};
  tell_address(response, state_.leader_id(), state_.leader_address_on(call.listener));
  const std::optional<Error>& fatal_error = state_.fatal_error();
  call.done(fatal_error ? Result<VoteResponse>(*fatal_error) : std::move(response));
}

template <class Request>
Result<typename Request::Response>
ElectionHandlers::handle_epoch_notice(const RaftRequest<Request>& call) {
  using Response = typename Request::Response;
  constexpr bool is_beginning = std::same_as<Request, BeginQuorumEpochRequest>;
  const Request& request = call.request;
  const auto* notice = entry_in(request.topics);
  if (const Status ours = state_.check_cluster(request.cluster_id); !ours || notice == nullptr) {
    return Response{ours ? ErrorCode::invalid_request : ours.code()};
  }
  if constexpr (is_beginning) {
    if (has_other_voters(notice->leader_id, {request.voter_id, notice->voter_directory_id})) {
      return Response{
          .topics = {
              {topic_name, {{0, ErrorCode::invalid_voter_key, NodeId(), notice->leader_epoch}}}}};
    }
  }
  ErrorCode code = ErrorCode::none;
  if (notice->leader_epoch < state_.epoch()) {
    code = ErrorCode::fenced_leader_epoch;
  } else if (!notice->leader_id.is_set() || !is_valid_epoch(notice->leader_epoch)) {
    code = ErrorCode::invalid_request;
  } else {
    if (roles_.as<Prospective>() != nullptr) {
      roles_.become_unattached();
    }
    state_.fail_unless(
        roles_.learn({notice->leader_epoch, notice->leader_id,
                      address_in(request.leader_endpoints, state_.options().listener_name)}));
    if constexpr (is_beginning) {
      const ReplicaKey addressee{request.voter_id, notice->voter_directory_id};
      if (addressee.id.is_set() && !addressee.covers(state_.self())) {
        code = ErrorCode::invalid_voter_key;
      }
    } else if (auto* follower = roles_.as<Follower>()) {
      follower->on_end_quorum_epoch(*notice);
    }
  }
  if (const std::optional<Error>& fatal_error = state_.fatal_error()) {
    return *fatal_error;
  }
  Response response{.topics = {{topic_name, {{0, code, state_.leader_id(), state_.epoch()}}}}};
  tell_address(response, state_.leader_id(), state_.leader_address_on(call.listener));
  return response;
}

void ElectionHandlers::serve(RaftRequest<BeginQuorumEpochRequest> call) {
  call.done(handle_epoch_notice(call));
}

void ElectionHandlers::serve(RaftRequest<EndQuorumEpochRequest> call) {
  call.done(handle_epoch_notice(call));
}

} // namespace beck::quorum
