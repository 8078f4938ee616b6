#include "quorum/member_state.h"

#include <algorithm>

namespace beck::quorum {

MemberState::MemberState(MemberOptions options, storage::DataDirectory& directory,
                         StateMachine& state_machine, World& world)
    : options_(std::move(options)), world_(world),
      log_(directory, options_.copy_kind, options_.snapshots, state_machine, world) {}

Status MemberState::open() {
  BECK_TRY(log_.open(options_.self.id));
  const VoterConfiguration& found = log_.configuration();
  if (found.kraft_version > newest_kraft_version) {
    return failure("kraft.version {} is newer than beck reads", found.kraft_version);
  }
  if (options_.may_vote) {
    BECK_ASSIGN(election_, read_quorum_state(log_.file_system(), log_.path()));
  }
  if (election_.epoch < log_.end().epoch) {
    election_ = {log_.end().epoch};
  }
  if (options_.forms_own_quorum) {
    // A directory that was formatted to join a quorum must not found one.
    const bool is_joining = !options_.bootstrap.empty() && log_.end().offset == Offset(0);
    if (options_.static_voters.voters.empty() && !is_joining) {
      options_.static_voters.voters = {{options_.self.id, Uuid(), options_.endpoints}};
    }
    // There is no other disk that this one could be mistaken for.
    if (found.voters && voters().voters.size() == 1 &&
        voters().voters[0].voter_id == options_.self.id) {
      options_.self = key_of(voters().voters[0]);
    }
  }
  // Nobody else can be elected, so nothing in this log can be lost.
  return is_only_voter() ? log_.commit(log_.end().offset) : Status();
}

Status MemberState::store(const QuorumState& election) {
  if (election != election_ && options_.may_vote) {
    const Status written = wait_out_descriptors([&] {
      return write_quorum_state(log_.file_system(), log_.path(), election,
                                log_.configuration().kraft_version, voters());
    });
    // With no other voter to remember a vote for, the log's own epoch is enough.
    BECK_TRY(is_only_voter() ? unless_disk_full(written) : written);
  }
  if (election.leader != election_.leader) {
    leader_address_.reset();
  }
  election_ = election;
  return {};
}

bool MemberState::is_news(const LeaderAndEpoch& told, bool seeks_leader) const {
  return told.epoch > epoch() ||
         (told.epoch == epoch() && leader_to_follow(told).is_set() && seeks_leader);
}

NodeId MemberState::leader_to_follow(const LeaderAndEpoch& told) const {
  return told.leader == options_.self.id && options_.may_vote ? NodeId() : told.leader;
}

std::optional<Address> MemberState::leader_address_on(std::string_view listener) const {
  if (election_.leader == options_.self.id) {
    return address_in(own_entry().endpoints, listener);
  }
  const Voter* leader = find_voter(voters(), election_.leader);
  if (leader_address_ && listener == options_.listener_name) {
    return leader_address_;
  }
  return leader != nullptr ? address_in(leader->endpoints, listener) : std::nullopt;
}

const Voters& MemberState::voters() const {
  const std::optional<Voters>& recorded = log_.configuration().voters;
  return recorded ? *recorded : options_.static_voters;
}

Voter MemberState::own_entry() const {
  const Voter* recorded = find_voter(voters(), options_.self.id);
  return voter_of(options_.self, options_.endpoints.empty() && recorded != nullptr
                                     ? recorded->endpoints
                                     : options_.endpoints);
}

std::optional<Address> MemberState::address_of(NodeId voter) const {
  const Voter* found = find_voter(voters(), voter);
  return found != nullptr ? address_in(found->endpoints, options_.listener_name) : std::nullopt;
}

bool MemberState::is_only_voter() const {
  return options_.may_vote && voters().voters.size() == 1 && is_voter(voters(), options_.self);
}

bool MemberState::may_stand() const {
  // Until its removal is committed, it may be the only one whose log could win.
  const Voters* former = log_.former_voters();
  return options_.may_vote && !is_leaving_ &&
         (is_voter(voters(), options_.self) ||
          (former != nullptr && is_voter(*former, options_.self)));
}

Status MemberState::check_cluster(const std::optional<std::string>& cluster_id) const {
  if (cluster_id && *cluster_id != options_.cluster_id) {
    return failure(ErrorCode::inconsistent_cluster_id, "this is the cluster {}, not {}",
                   options_.cluster_id, *cluster_id);
  }
  return {};
}

ErrorCode MemberState::check_leader_epoch(LeaderEpoch epoch, bool is_leader) const {
  if (epoch != election_.epoch) {
    return epoch < election_.epoch ? ErrorCode::fenced_leader_epoch
                                   : ErrorCode::unknown_leader_epoch;
  }
  return is_leader ? ErrorCode::none : ErrorCode::not_leader_or_follower;
}

bool MemberState::is_due(int64_t at_ms) {
  if (at_ms <= now_ms()) {
    return true;
  }
  next_poll_ms_ = std::min(next_poll_ms_, at_ms);
  return false;
}

int64_t MemberState::election_deadline_ms() {
  const int64_t timeout_ms = tuning().election_timeout_ms;
  return now_ms() + timeout_ms + static_cast<int64_t>(world_.random_bits() % timeout_ms);
}

int64_t MemberState::staggered_deadline_ms() const {
  constexpr int64_t spacing_ms = 40;
  const auto earlier = std::ranges::count_if(voters().voters, [this](const Voter& voter) {
    return voter.voter_id < options_.self.id && voter.voter_id != election_.leader;
  });
  return now_ms() + earlier * spacing_ms;
}

void MemberState::fail_unless(const Status& outcome) {
  if (!outcome && !fatal_error_) {
    fatal_error_ = outcome.error();
  }
}

} // namespace beck::quorum
