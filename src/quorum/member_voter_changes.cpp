#include "base/logging.h"
#include "protocol/live_majority.h"
#include "quorum/member.h"

#include <algorithm>

// Adding, removing and updating voters, one at a time (KIP-853).

namespace beck::quorum {

using namespace protocol;

namespace {

constexpr std::string_view kraft_version_name = "kraft.version";
/// Kafka's word for "try again".
constexpr ErrorCode not_now = ErrorCode::request_timed_out;

template <class Request> Callback<void(const Status&)> reply_to(Exchange<Request>& exchange) {
  return [done = std::move(exchange.done)](const Status& outcome) {
    done(typename Request::Response{
        0, outcome.code(), outcome ? std::nullopt : std::optional(outcome.error().message)});
  };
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

Status Member::check_voters_may_change(bool needs_records) const {
  if (!leads()) {
    return failure(ErrorCode::not_leader_or_follower, "this is not the active controller");
  }
  if (needs_records && log_.membership().kraft_version == 0) {
    return failure(ErrorCode::unsupported_version,
                   "the voters are static; upgrade the feature kraft.version to 1 first");
  }
  // Two sets of voters that differ by one always share a voter of each majority. That holds only
  // if no other change is under way, a former leader's included.
  if (reign().change || log_.voters_end() > high_watermark()) {
    return failure(not_now, "the last change of voters, or of leader, is not yet committed");
  }
  return {};
}

Status Member::write_voters(const Voters& voters) {
  const ControlRecord records[] = {ControlRecord::of(record::ControlType::kraft_voters, voters)};
  return append_batch(build_batch(records, world_.wall_ms()), WhenFull::fail);
}

void Member::finish_voter_change(const Status& outcome) {
  if (const auto change = std::exchange(reign().change, std::nullopt)) {
    change->done(outcome);
  }
}

/// New voters count as soon as they are written, so that cannot be undone unless a majority of them
/// runs. A recent fetch does not show that: its sender may have been killed since.
void Member::propose_voters(Voters proposed) {
  std::optional<VoterChange>& change = reign().change;
  BECK_INVARIANT(change);
  change->proposed = std::move(proposed);
  change->proposed_ms = world_.steady_ms();
  // Those that run fetch again as soon as they are answered.
  for (WaitingFetch& fetch : reign().fetches) {
    fetch.deadline_ms = change->proposed_ms;
  }
}

void Member::write_proposed_voters(VoterChange& change) {
  BECK_INVARIANT(change.proposed);
  std::vector<NodeId> silent;
  for (const Voter& voter : change.proposed->voters) {
    if (!key_of(voter).covers(options_.self) &&
        reign().progress.of(key_of(voter)).heard_ms < change.proposed_ms) {
      silent.push_back(voter.voter_id);
    }
  }
  if (const size_t count = change.proposed->voters.size();
      !has_live_majority(count, silent.size())) {
    if (is_due(change.deadline_ms)) {
      finish_voter_change(no_live_majority(count, silent));
    }
    return;
  }
  const Voters next = *std::exchange(change.proposed, std::nullopt);
  for (const Voter& voter : next.voters) {
    if (find_voter(voters(), voter.voter_id) == nullptr) {
      log_info("adding node {} to the voters", voter.voter_id);
    }
  }
  for (const Voter& voter : voters().voters) {
    if (find_voter(next, voter.voter_id) == nullptr) {
      log_info("removing node {} from the voters", voter.voter_id);
    }
  }
  const Status written = write_voters(next);
  change.end = log_.end().offset;
  change.deadline_ms = world_.steady_ms() + tuning_.request_timeout_ms;
  if (!written || !change.answers_when_committed) {
    finish_voter_change(written);
  }
}

void Member::watch_voter_change() {
  std::optional<VoterChange>& change = reign().change;
  if (change && change->proposed) {
    write_proposed_voters(*change);
  }
  if (!change || change->proposed) {
    return;
  }
  if (change->end.is_set() && change->end <= log_.committed()) {
    finish_voter_change({});
  } else if (is_due(change->deadline_ms)) {
    finish_voter_change(failure(not_now, "{}",
                                change->end.is_set()
                                    ? "the change is made, but no majority of the new voters has "
                                      "it yet; start those that are down"
                                    : "the new voter does not answer"));
  }
}

void Member::serve(Exchange<AddRaftVoterRequest> exchange) {
  const AddRaftVoterRequest& request = exchange.request;
  const Status checked = [&]() -> Status {
    BECK_TRY(check_cluster(request.cluster_id));
    BECK_TRY(check_names_voter(request));
    BECK_TRY(check_has_listener(request.listeners, options_.listener_name));
    BECK_TRY(check_voters_may_change(true));
    if (const Voter* voter = find_voter(voters(), request.voter_id)) {
      return failure(
          ErrorCode::duplicate_voter,
          "node {} is a voter, with the directory id {}; to replace it, remove that first",
          voter->voter_id, voter->voter_directory_id.to_string());
    }
    return {};
  }();
  const auto address = address_in(request.listeners, options_.listener_name);
  if (!checked || !address) {
    reply_to(exchange)(checked);
    return;
  }
  const uint64_t number = ++voter_changes_;
  reign().change = {.number = number,
                    .deadline_ms = world_.steady_ms() + tuning_.request_timeout_ms,
                    .done = reply_to(exchange),
                    .answers_when_committed = request.ack_when_committed};
  ask(*address, ApiVersionsRequest{"beck", BECK_VERSION},
      [this, request, number](const auto& versions) {
        const std::optional<VoterChange>& change = reign().change;
        if (!change || change->number != number) {
          return Status();
        }
        const Result<Voter> voter = admit(request, versions);
        if (!voter) {
          finish_voter_change(voter.error());
          return Status();
        }
        propose_voters(with_voter(voters(), *voter));
        // A node that joins by itself fetches nothing until it has the answer.
        if (!request.ack_when_committed) {
          reign().progress.note_contact(key_of(*voter), world_.steady_ms());
        }
        return Status();
      });
}

Result<Voter> Member::admit(const AddRaftVoterRequest& request,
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
  if (!supports(voter, log_.membership().kraft_version)) {
    return failure(ErrorCode::invalid_request, "node {} lacks the quorum's level of {}",
                   voter.voter_id, kraft_version_name);
  }
  // One that is far behind would hold up every commit that needs it.
  const auto caught_up_ms = reign().progress.of(key_of(voter)).caught_up_ms;
  if (caught_up_ms < world_.steady_ms() - 2 * tuning_.fetch_timeout_ms) {
    return failure(not_now, "node {} with the directory id {} has not caught up with the log",
                   voter.voter_id, voter.voter_directory_id.to_string());
  }
  return voter;
}

void Member::serve(Exchange<RemoveRaftVoterRequest> exchange) {
  const RemoveRaftVoterRequest& request = exchange.request;
  const Result<Voters> proposed = [&]() -> Result<Voters> {
    BECK_TRY(check_cluster(request.cluster_id));
    BECK_TRY(check_names_voter(request));
    BECK_TRY(check_voters_may_change(true));
    Voters rest = voters();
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
    reply_to(exchange)(proposed.error());
    return;
  }
  reign().change = {.number = ++voter_changes_,
                    .deadline_ms = world_.steady_ms() + tuning_.request_timeout_ms,
                    .done = reply_to(exchange)};
  propose_voters(*proposed);
}

Status Member::update_voter(const UpdateRaftVoterRequest& request) {
  BECK_TRY(check_cluster(request.cluster_id));
  if (const ErrorCode code = check_leads(request.current_leader_epoch); code != ErrorCode::none) {
    return Error{code};
  }
  BECK_TRY(check_names_voter(request));
  BECK_TRY(check_has_listener(request.listeners, options_.listener_name));
  Voter voter{request.voter_id, request.voter_directory_id, request.listeners,
              request.kraft_version_feature};
  if (!supports(voter, log_.membership().kraft_version)) {
    return Error{ErrorCode::invalid_request};
  }
  if (!is_voter(voters(), key_of(voter))) {
    return Error{ErrorCode::voter_not_found};
  }
  reign().progress.note_contact(key_of(voter), world_.steady_ms());
  if (!log_.membership().voters) {
    reign().introductions = with_voter(reign().introductions, std::move(voter));
    return {};
  }
  BECK_TRY(check_voters_may_change(false));
  return are_alike(*find_voter(voters(), voter.voter_id), voter)
             ? Status()
             : write_voters(with_voter(voters(), std::move(voter)));
}

void Member::serve(Exchange<UpdateRaftVoterRequest> exchange) {
  const ErrorCode code = update_voter(exchange.request).code();
  const Address leader = leader_address_on(exchange.listener).value_or(Address());
  exchange.done(
      UpdateRaftVoterResponse{0, code, {state_.leader, state_.epoch, leader.host, leader.port}});
}

Status Member::check_upgrade() const {
  if (!address_in(own_entry().endpoints, options_.listener_name)) {
    return failure("this node has no listener for controllers");
  }
  const Voters told = with_voter(reign().introductions, own_entry());
  for (const Voter& voter : voters().voters) {
    const Voter* introduced = find_voter(told, voter.voter_id);
    if (introduced == nullptr || !supports(*introduced, newest_kraft_version)) {
      return failure("voter {} is not running, or does not support that level", voter.voter_id);
    }
  }
  return {};
}

Status Member::upgrade() {
  const Membership next{newest_kraft_version, with_voter(reign().introductions, own_entry())};
  return append_batch(build_batch(next.records(), world_.wall_ms()), WhenFull::fail);
}

/// A follower sees to it that the voters have it as it is. Returns whether it has sent a request.
bool Member::mend_own_entry(const Address& leader) {
  if (next_mending_ms_ == INT64_MAX && log_.membership().voters) {
    next_mending_ms_ = 0; // The quorum has become dynamic.
  }
  if (options_.keeping == Keeping::cache || is_leaving_ || !leader_lives_ || partial_snapshot_ ||
      world_.steady_ms() < next_mending_ms_) {
    return false;
  }
  const Voter own = own_entry();
  const Voter* recorded = find_voter(voters(), own.voter_id);
  const bool votes = is_voter(voters(), options_.self);
  const bool joins = !votes && tuning_.joins_by_itself && log_.membership().voters &&
                     log_.committed() == log_.end().offset;
  if (own.endpoints.empty() || (votes ? are_alike(*recorded, own) : !joins)) {
    return false;
  }
  next_mending_ms_ = world_.steady_ms() + tuning_.fetch_timeout_ms;
  const auto go_on = [this, leader](const auto& answer) {
    lines_[leader] = {};
    // A static quorum's leader keeps it in memory, so that it never shows.
    if (answer && answer->error_code == ErrorCode::none && !log_.membership().voters) {
      next_mending_ms_ = INT64_MAX;
    }
    return Status();
  };
  if (votes) {
    ask(leader,
        UpdateRaftVoterRequest{options_.cluster_id, state_.epoch, own.voter_id,
                               own.voter_directory_id, own.endpoints, own.kraft_version_feature},
        go_on);
  } else if (recorded != nullptr) {
    ask(leader,
        RemoveRaftVoterRequest{options_.cluster_id, own.voter_id, recorded->voter_directory_id},
        go_on);
  } else {
    // The commit may need this node's next fetch, so it does not wait for that.
    ask(leader,
        AddRaftVoterRequest{options_.cluster_id, static_cast<int32_t>(tuning_.request_timeout_ms),
                            own.voter_id, own.voter_directory_id, own.endpoints, false},
        go_on);
  }
  return true;
}

} // namespace beck::quorum
