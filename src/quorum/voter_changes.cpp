#include "quorum/voter_changes.h"

#include "base/logging.h"
#include "protocol/live_majority.h"

#include <algorithm>

namespace beck::quorum {

using namespace protocol;

namespace {

constexpr std::string_view kraft_version_name = "kraft.version";
/// Kafka's code for "try again".
constexpr ErrorCode not_now = ErrorCode::request_timed_out;

template <class Request> Callback<void(const Status&)> reply_to(RaftRequest<Request>& call) {
  return [done = std::move(call.done)](const Status& outcome) {
    done(typename Request::Response{
        0, outcome.code(), outcome ? std::nullopt : std::optional(outcome.error().message)});
  };
}

Error not_the_leader() {
  return failure(ErrorCode::not_leader_or_follower, "this is not the active controller");
}

Status check_names_voter(const auto& request) {
  if (!request.voter_id.is_set() || !request.voter_directory_id.is_set()) {
    return failure(ErrorCode::invalid_request, "a voter needs an id and a directory id");
  }
  return {};
}

Status check_has_listener(const Endpoints& endpoints, const std::string& name) {
  if (!address_in(endpoints, name)) {
    return failure(ErrorCode::invalid_request, "a voter needs the listener {}", name);
  }
  return {};
}

bool supports(const Voter& voter, int16_t level) {
  return voter.kraft_version_feature.min_supported_version <= level &&
         voter.kraft_version_feature.max_supported_version >= level;
}

} // namespace

/// Two sets of voters that differ by one always share a voter of each majority. That holds only if
/// no other change is under way, a former leader's included.
Status VoterChanges::check_is_idle() const {
  if (change_ || state_.log().voters_end() > replication_.high_watermark()) {
    return failure(not_now, "the last change of voters, or of leader, is not yet committed");
  }
  return {};
}

Status VoterChanges::check_may_add_or_remove() const {
  if (state_.log().configuration().kraft_version == 0) {
    return failure(ErrorCode::unsupported_version,
                   "the voters are static; upgrade the feature kraft.version to 1 first");
  }
  return check_is_idle();
}

void VoterChanges::begin(Callback<void(const Status&)> done, bool answers_when_committed) {
  change_ = {.number = ++last_number_,
             .deadline_ms = state_.now_ms() + state_.tuning().request_timeout_ms,
             .done = std::move(done),
             .answers_when_committed = answers_when_committed};
}

void VoterChanges::finish(const Status& outcome) {
  if (const auto change = std::exchange(change_, std::nullopt)) {
    change->done(outcome);
  }
}

/// New voters count as soon as they are written, so that cannot be undone unless a majority of them
/// runs. A recent fetch does not show that: its sender may have been killed since.
void VoterChanges::propose(Voters proposed) {
  BECK_INVARIANT(change_);
  change_->proposed = std::move(proposed);
  change_->proposed_ms = state_.now_ms();
  // Those that run fetch again as soon as they are answered.
  replication_.expire_fetches();
}

Status VoterChanges::write(const Voters& voters) {
  const ControlRecord records[] = {ControlRecord::of(record::ControlType::kraft_voters, voters)};
  return replication_.append(build_batch(records, state_.wall_ms()), WhenFull::fail);
}

void VoterChanges::write_if_majority_is_live(Change& change) {
  BECK_INVARIANT(change.proposed);
  std::vector<NodeId> silent;
  for (const Voter& voter : change.proposed->voters) {
    if (!key_of(voter).covers(state_.self()) &&
        replication_.progress().of(key_of(voter)).heard_ms < change.proposed_ms) {
      silent.push_back(voter.voter_id);
    }
  }
  if (const size_t count = change.proposed->voters.size();
      !has_live_majority(count, silent.size())) {
    if (state_.is_due(change.deadline_ms)) {
      finish(no_live_majority(count, silent));
    }
    return;
  }
  const Voters next = *std::exchange(change.proposed, std::nullopt);
  for (const Voter& voter : next.voters) {
    if (find_voter(state_.voters(), voter.voter_id) == nullptr) {
      log_info("adding node {} to the voters", voter.voter_id);
    }
  }
  for (const Voter& voter : state_.voters().voters) {
    if (find_voter(next, voter.voter_id) == nullptr) {
      log_info("removing node {} from the voters", voter.voter_id);
    }
  }
  const Status written = write(next);
  change.end = state_.log().end().offset;
  change.deadline_ms = state_.now_ms() + state_.tuning().request_timeout_ms;
  if (!written || !change.answers_when_committed) {
    finish(written);
  }
}

void VoterChanges::poll() {
  if (change_ && change_->proposed) {
    write_if_majority_is_live(*change_);
  }
  if (!change_ || change_->proposed) {
    return;
  }
  if (change_->end.is_set() && change_->end <= state_.log().committed()) {
    finish({});
  } else if (state_.is_due(change_->deadline_ms)) {
    finish(failure(not_now, "{}",
                   change_->end.is_set()
                       ? "the change is made, but no majority of the new voters has it yet; start "
                         "those that are down"
                       : "the new voter does not answer"));
  }
}

void VoterChanges::serve(const MemberState& state, VoterChanges* changes,
                         RaftRequest<AddRaftVoterRequest> call) {
  const AddRaftVoterRequest& request = call.request;
  const Status checked = [&]() -> Status {
    BECK_TRY(state.check_cluster(request.cluster_id));
    BECK_TRY(check_names_voter(request));
    BECK_TRY(check_has_listener(request.listeners, state.options().listener_name));
    BECK_TRY(changes != nullptr ? changes->check_may_add_or_remove() : not_the_leader());
    if (const Voter* voter = find_voter(state.voters(), request.voter_id)) {
      return failure(
          ErrorCode::duplicate_voter,
          "node {} is a voter, with the directory id {}; to replace it, remove that first",
          voter->voter_id, voter->voter_directory_id.to_string());
    }
    return {};
  }();
  const auto address = address_in(request.listeners, state.options().listener_name);
  if (!checked || !address || changes == nullptr) {
    reply_to(call)(checked);
    return;
  }
  changes->add(*address, std::move(call));
}

void VoterChanges::add(const Address& address, RaftRequest<AddRaftVoterRequest> call) {
  begin(reply_to(call), call.request.ack_when_committed);
  peers_.send(address, ApiVersionsRequest{"beck", BECK_VERSION},
              [this, request = call.request, number = last_number_](const auto& versions) {
                if (!change_ || change_->number != number) {
                  return stay();
                }
                const Result<Voter> voter = check_new_voter(request, versions);
                if (!voter) {
                  finish(voter.error());
                  return stay();
                }
                propose(with_voter(state_.voters(), *voter));
                // A node that joins by itself fetches nothing until it has the answer.
                if (!request.ack_when_committed) {
                  replication_.progress().note_contact(key_of(*voter), state_.now_ms());
                }
                return stay();
              });
}

Result<Voter> VoterChanges::check_new_voter(const AddRaftVoterRequest& request,
                                            const Result<ApiVersionsResponse>& versions) const {
  if (!versions) {
    return failure(not_now, "{}", versions.error().message);
  }
  Voter voter{request.voter_id, request.voter_directory_id, request.listeners};
  for (const auto& feature : versions->supported_features) {
    if (feature.name == kraft_version_name) {
      voter.kraft_version_feature = {feature.min_version, feature.max_version};
    }
  }
  if (!supports(voter, state_.log().configuration().kraft_version)) {
    return failure(ErrorCode::invalid_request, "node {} lacks the quorum's level of {}",
                   voter.voter_id, kraft_version_name);
  }
  // One that is far behind would hold up every commit that needs it.
  const auto caught_up_ms = replication_.progress().of(key_of(voter)).caught_up_ms;
  if (caught_up_ms < state_.now_ms() - 2 * state_.tuning().fetch_timeout_ms) {
    return failure(not_now, "node {} with the directory id {} has not caught up with the log",
                   voter.voter_id, voter.voter_directory_id.to_string());
  }
  return voter;
}

void VoterChanges::serve(const MemberState& state, VoterChanges* changes,
                         RaftRequest<RemoveRaftVoterRequest> call) {
  const RemoveRaftVoterRequest& request = call.request;
  const Result<Voters> proposed = [&]() -> Result<Voters> {
    BECK_TRY(state.check_cluster(request.cluster_id));
    BECK_TRY(check_names_voter(request));
    BECK_TRY(changes != nullptr ? changes->check_may_add_or_remove() : not_the_leader());
    Voters rest = state.voters();
    const ReplicaKey named{request.voter_id, request.voter_directory_id};
    if (std::erase_if(rest.voters, [&](const Voter& each) { return key_of(each) == named; }) == 0) {
      return failure(ErrorCode::voter_not_found, "no voter has the id {} and the directory id {}",
                     named.id, named.directory.to_string());
    }
    if (rest.voters.empty()) {
      return failure(ErrorCode::voter_not_found, "the last voter cannot be removed");
    }
    return rest;
  }();
  if (!proposed) {
    reply_to(call)(proposed.error());
    return;
  }
  BECK_INVARIANT(changes != nullptr);
  changes->begin(reply_to(call), true);
  changes->propose(*proposed);
}

void VoterChanges::serve(const MemberState& state, VoterChanges* changes,
                         RaftRequest<UpdateRaftVoterRequest> call) {
  ErrorCode code = state.check_cluster(call.request.cluster_id).code();
  if (code == ErrorCode::none) {
    code = state.check_leader_epoch(call.request.current_leader_epoch, changes != nullptr);
  }
  if (code == ErrorCode::none && changes != nullptr) {
    code = changes->update(call.request).code();
  }
  const Address leader = state.leader_address_on(call.listener).value_or(Address());
  call.done(UpdateRaftVoterResponse{
      0, code, {state.leader_id(), state.epoch(), leader.host, leader.port}});
}

Status VoterChanges::update(const UpdateRaftVoterRequest& request) {
  BECK_TRY(check_names_voter(request));
  BECK_TRY(check_has_listener(request.listeners, state_.options().listener_name));
  Voter voter{request.voter_id, request.voter_directory_id, request.listeners,
              request.kraft_version_feature};
  if (!supports(voter, state_.log().configuration().kraft_version)) {
    return Error{ErrorCode::invalid_request};
  }
  if (!is_voter(state_.voters(), key_of(voter))) {
    return Error{ErrorCode::voter_not_found};
  }
  replication_.progress().note_contact(key_of(voter), state_.now_ms());
  if (!state_.log().configuration().voters) {
    self_reported_ = with_voter(self_reported_, std::move(voter));
    return {};
  }
  BECK_TRY(check_is_idle());
  return are_alike(*find_voter(state_.voters(), voter.voter_id), voter)
             ? Status()
             : write(with_voter(state_.voters(), std::move(voter)));
}

Status VoterChanges::check_upgrade() const {
  if (!address_in(state_.own_entry().endpoints, state_.options().listener_name)) {
    return failure("this node has no listener for controllers");
  }
  const Voters reported = with_voter(self_reported_, state_.own_entry());
  for (const Voter& voter : state_.voters().voters) {
    const Voter* entry = find_voter(reported, voter.voter_id);
    if (entry == nullptr || !supports(*entry, newest_kraft_version)) {
      return failure("voter {} is not running, or does not support that level", voter.voter_id);
    }
  }
  return {};
}

Status VoterChanges::upgrade() {
  const VoterConfiguration next{newest_kraft_version,
                                with_voter(self_reported_, state_.own_entry())};
  return replication_.append(build_batch(next.records(), state_.wall_ms()), WhenFull::fail);
}

} // namespace beck::quorum
