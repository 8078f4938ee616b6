#include "base/logging.h"
#include "quorum/member.h"
#include "quorum/messages.h"

#include <algorithm>

// Standing, voting, and telling the voters that an epoch has begun or ended.

namespace beck::quorum {

using namespace protocol;

namespace {

/// Between the successors that a resigning leader names.
constexpr int64_t successor_spacing_ms = 100;

/// The last epoch has none after it.
bool is_epoch(LeaderEpoch epoch) {
  return epoch.is_set() && epoch.value < INT32_MAX;
}

} // namespace

/// Whether the sender has other voters than this voter has. It may be of another quorum, so neither
/// is to learn of the other's epoch, or one would give up its log for the other's.
bool Member::is_mistaken(NodeId sender, const ReplicaKey& meant) {
  if (meant.id != options_.self.id || meant.covers(options_.self) || !log_.membership().voters ||
      !is_voter(voters(), options_.self)) {
    return false;
  }
  constexpr int64_t warning_interval_ms = 10'000;
  has_rival_ |= is_only_voter();
  if (world_.steady_ms() >= next_mistake_warning_ms_) {
    next_mistake_warning_ms_ = world_.steady_ms() + warning_interval_ms;
    log_warning(
        "node {} has other voters than this node, whose directory id is {} here and {} there; "
        "unless it is merely out of date, one of the two was formatted with the wrong --standalone "
        "or --initial-controllers, and should be formatted anew with --no-initial-controllers",
        sender, options_.self.directory.to_string(), meant.directory.to_string());
  }
  return true;
}

Status Member::sound_out() {
  enter(Role::prospective, election_deadline_ms());
  granted_ = {options_.self.id};
  refused_.clear();
  return count_votes();
}

Status Member::count_votes() {
  const auto count = [this](const std::set<NodeId>& ids) {
    return static_cast<size_t>(std::ranges::count_if(voters().voters, [&](const Voter& voter) {
      return ids.contains(voter.voter_id) &&
             (voter.voter_id != options_.self.id || key_of(voter).covers(options_.self));
    }));
  };
  const size_t needed = majority_of(voters());
  if (count(granted_) < needed) {
    if (role_ == Role::prospective && voters().voters.size() - count(refused_) < needed) {
      deadline_ms_ = world_.steady_ms();
    }
    return {};
  }
  if (role_ == Role::candidate || is_only_voter()) {
    const LeaderEpoch epoch = role_ == Role::candidate ? state_.epoch : state_.epoch.next();
    BECK_TRY(store({epoch, options_.self.id}));
    return take_office();
  }
  BECK_TRY(store({state_.epoch.next(), NodeId(), options_.self}));
  enter(Role::candidate, election_deadline_ms());
  granted_ = {options_.self.id};
  refused_.clear();
  return {};
}

void Member::ask_for_votes() {
  const bool is_pre_vote = role_ == Role::prospective;
  for (const Voter& voter : voters().voters) {
    const NodeId id = voter.voter_id;
    const auto address = address_of(id);
    // One that has refused a pre-vote may since have found the leader gone.
    const bool has_answered = granted_.contains(id) || (!is_pre_vote && refused_.contains(id));
    if (!address || has_answered || !is_free(*address)) {
      continue;
    }
    const VoteRequest::PartitionData bid{0,
                                         state_.epoch,
                                         options_.self.id,
                                         options_.self.directory,
                                         voter.voter_directory_id,
                                         log_.end().epoch,
                                         log_.end().offset,
                                         is_pre_vote};
    ask(*address, VoteRequest{options_.cluster_id, id, {{topic_name, {bid}}}},
        [this, id, asked = *address](const auto& answer) { return on_vote(id, asked, answer); });
  }
}

Status Member::on_vote(NodeId voter, const Address& asked, const Result<VoteResponse>& answer) {
  if (answer.code() == ErrorCode::unsupported_version && role_ == Role::prospective) {
    granted_.insert(voter); // Before Kafka 4.0 there are no pre-votes.
    return count_votes();
  }
  const auto* verdict = answer ? entry_in(answer->topics) : nullptr;
  if (verdict == nullptr) {
    note_trouble(answer ? failure(answer->error_code, "{} answers {}", asked.to_string(),
                                  error_name(answer->error_code))
                        : answer.error());
    return {};
  }
  const uint64_t turn = turn_;
  BECK_TRY(
      learn(verdict->leader_epoch, verdict->leader_id, address_told(*answer, verdict->leader_id)));
  if (turn != turn_ || verdict->leader_epoch != state_.epoch) {
    return {};
  }
  if (verdict->error_code == ErrorCode::none && verdict->vote_granted) {
    granted_.insert(voter);
    refused_.erase(voter);
  } else if (voter == state_.leader && verdict->error_code == ErrorCode::none) {
    follow(asked);
    return {};
  } else {
    refused_.insert(voter);
  }
  return count_votes();
}

/// Whether the bid, which is of the present epoch, gets the vote.
Result<bool> Member::weigh(const VoteRequest::PartitionData& bid) {
  const bool has_enough = std::pair(bid.last_offset_epoch, bid.last_offset) >=
                          std::pair(log_.end().epoch, log_.end().offset);
  if (bid.pre_vote) {
    return has_enough && !leads() && !leader_lives_;
  }
  const ReplicaKey candidate{bid.replica_id, bid.replica_directory_id};
  if (state_.vote.id.is_set() || state_.leader.is_set()) {
    return !state_.leader.is_set() && state_.vote.covers(candidate);
  }
  if (has_enough) {
    BECK_TRY(store({state_.epoch, NodeId(), candidate}));
    enter(Role::unattached, election_deadline_ms());
  }
  return has_enough;
}

void Member::serve(Exchange<VoteRequest> exchange) {
  const VoteRequest& request = exchange.request;
  const auto* bid = entry_in(request.topics);
  if (const Status ours = check_cluster(request.cluster_id); !ours || bid == nullptr) {
    exchange.done(VoteResponse{ours ? ErrorCode::invalid_request : ours.code()});
    return;
  }
  if (is_mistaken(bid->replica_id, {request.voter_id, bid->voter_directory_id})) {
    exchange.done(VoteResponse{
        .topics = {
            {topic_name, {{0, ErrorCode::invalid_voter_key, NodeId(), bid->replica_epoch}}}}});
    return;
  }
  VoteResponse::PartitionData verdict;
  const auto decide = [&]() -> Status {
    const LeaderEpoch latest = bid->pre_vote ? bid->replica_epoch.next() : bid->replica_epoch;
    if (!is_epoch(bid->replica_epoch) || !bid->replica_id.is_set() || !bid->last_offset.is_set() ||
        !bid->last_offset_epoch.is_set() || bid->last_offset_epoch >= latest) {
      verdict.error_code = ErrorCode::invalid_request;
      return {};
    }
    BECK_TRY(learn(bid->replica_epoch, NodeId(), std::nullopt));
    if (bid->replica_epoch < state_.epoch) {
      verdict.error_code = ErrorCode::fenced_leader_epoch;
    } else if (request.voter_id.is_set() &&
               !ReplicaKey{request.voter_id, bid->voter_directory_id}.covers(options_.self)) {
      verdict.error_code = ErrorCode::invalid_voter_key;
    } else {
      BECK_ASSIGN(verdict.vote_granted, weigh(*bid));
    }
    return {};
  };
  note(decide());
  verdict.leader_id = state_.leader;
  verdict.leader_epoch = state_.epoch;
  VoteResponse response{.topics = {{topic_name, {verdict}}}};
  tell_address(response, state_.leader, leader_address_on(exchange.listener));
  exchange.done(failure_ ? Result<VoteResponse>(*failure_) : std::move(response));
}

/// What the news of an epoch's beginning and of its end have in common.
template <class Request, class Response> Result<Response> Member::hear(const Request& news) {
  const auto* entry = entry_in(news.topics);
  if (const Status ours = check_cluster(news.cluster_id); !ours || entry == nullptr) {
    return Response{ours ? ErrorCode::invalid_request : ours.code()};
  }
  if constexpr (requires { news.voter_id; }) {
    if (is_mistaken(entry->leader_id, {news.voter_id, entry->voter_directory_id})) {
      return Response{
          .topics = {
              {topic_name, {{0, ErrorCode::invalid_voter_key, NodeId(), entry->leader_epoch}}}}};
    }
  }
  ErrorCode code = ErrorCode::none;
  if (entry->leader_epoch < state_.epoch) {
    code = ErrorCode::fenced_leader_epoch;
  } else if (!entry->leader_id.is_set() || !is_epoch(entry->leader_epoch)) {
    code = ErrorCode::invalid_request;
  } else {
    if (role_ == Role::prospective) {
      detach();
    }
    note(learn(entry->leader_epoch, entry->leader_id,
               address_in(news.leader_endpoints, options_.listener_name)));
    if constexpr (requires { news.voter_id; }) {
      const ReplicaKey meant{news.voter_id, entry->voter_directory_id};
      code =
          meant.id.is_set() && !meant.covers(options_.self) ? ErrorCode::invalid_voter_key : code;
    } else if (role_ == Role::follower) {
      expect_election(*entry);
    }
  }
  if (failure_) {
    return *failure_;
  }
  return Response{.topics = {{topic_name, {{0, code, state_.leader, state_.epoch}}}}};
}

void Member::expect_election(const EndQuorumEpochRequest::PartitionData& news) {
  std::vector<NodeId> successors = news.preferred_successors;
  for (const auto& candidate : news.preferred_candidates) {
    successors.push_back(candidate.candidate_id);
  }
  const int64_t place = std::ranges::find(successors, options_.self.id) - successors.begin();
  leader_lives_ = false;
  deadline_ms_ =
      world_.steady_ms() + std::min(place * successor_spacing_ms, tuning_.election_backoff_max_ms);
}

void Member::serve(Exchange<BeginQuorumEpochRequest> exchange) {
  auto response = hear<BeginQuorumEpochRequest, BeginQuorumEpochResponse>(exchange.request);
  if (response && response->error_code == ErrorCode::none) {
    tell_address(*response, state_.leader, leader_address_on(exchange.listener));
  }
  exchange.done(std::move(response));
}

void Member::serve(Exchange<EndQuorumEpochRequest> exchange) {
  auto response = hear<EndQuorumEpochRequest, EndQuorumEpochResponse>(exchange.request);
  if (response && response->error_code == ErrorCode::none) {
    tell_address(*response, state_.leader, leader_address_on(exchange.listener));
  }
  exchange.done(std::move(response));
}

template <class Response> Status Member::on_verdict(const Result<Response>& answer) {
  const auto* verdict = answer ? entry_in(answer->topics) : nullptr;
  return verdict != nullptr ? learn(verdict->leader_epoch, verdict->leader_id,
                                    address_told(*answer, verdict->leader_id))
                            : Status();
}

void Member::announce_reign() {
  const int64_t interval_ms = tuning_.fetch_timeout_ms / 2;
  for (const Voter& voter : voters().voters) {
    const auto address = address_of(voter.voter_id);
    const auto heard_ms = reign().progress.of(key_of(voter)).heard_ms;
    if (!address || voter.voter_id == options_.self.id ||
        (heard_ms && !is_due(*heard_ms + interval_ms)) || !is_free(*address)) {
      continue;
    }
    const BeginQuorumEpochRequest request{
        options_.cluster_id,
        voter.voter_id,
        {{topic_name, {{0, voter.voter_directory_id, options_.self.id, state_.epoch}}}},
        own_entry().endpoints};
    ask(*address, request, [this, asked = *address, interval_ms](const auto& answer) {
      if (answer) {
        lines_[asked] = {.free_at_ms = world_.steady_ms() + interval_ms};
      }
      return on_verdict(answer);
    });
  }
}

void Member::resign() {
  successors_ = reign().progress.successors(voters());
  unnotified_.clear();
  for (const ReplicaKey& successor : successors_) {
    unnotified_.insert(successor.id);
  }
  if (!successors_.empty()) {
    log_info("no longer the active controller");
  }
  enter(Role::resigned, is_leaving_ ? INT64_MAX : election_deadline_ms());
}

void Member::announce_resignation() {
  EndQuorumEpochRequest::PartitionData news{0, options_.self.id, state_.epoch};
  for (const ReplicaKey& successor : successors_) {
    news.preferred_successors.push_back(successor.id);
    news.preferred_candidates.push_back({successor.id, successor.directory});
  }
  for (const NodeId id : unnotified_) {
    const auto address = address_of(id);
    if (!address || !is_free(*address)) {
      continue;
    }
    ask(*address,
        EndQuorumEpochRequest{options_.cluster_id, {{topic_name, {news}}}, own_entry().endpoints},
        [this, id](const auto& answer) {
          if (answer || is_leaving_) {
            unnotified_.erase(id);
          }
          return on_verdict(answer);
        });
  }
}

} // namespace beck::quorum
