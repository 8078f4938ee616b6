#include "quorum/member.h"

#include <algorithm>

// The roles, and the ways between them.

namespace beck::quorum {
namespace {

/// Voters that all find at once that there is no leader stand this far apart.
constexpr int64_t turn_spacing_ms = 40;

} // namespace

Member::Member(MemberOptions options, storage::DataDirectory& directory, Replica& replica,
               World& world)
    : options_(std::move(options)), world_(world),
      log_(directory, options_.keeping, options_.snapshots, replica, world) {}

Status Member::open() {
  BECK_TRY(log_.open(options_.self.id));
  const Membership& found = log_.membership();
  if (found.kraft_version > newest_kraft_version) {
    return failure("kraft.version {} is newer than beck reads", found.kraft_version);
  }
  if (options_.keeping != Keeping::cache) {
    BECK_ASSIGN(state_, read_quorum_state(log_.file_system(), log_.path()));
  }
  if (state_.epoch < log_.end().epoch) {
    state_ = {log_.end().epoch};
  }
  if (options_.keeping == Keeping::original) {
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

void Member::start() {
  log_.start_taking_snapshots();
  last_heard_ms_ = world_.steady_ms();
  if (is_only_voter()) {
    note(sound_out());
    return;
  }
  if (options_.keeping != Keeping::cache && state_.leader == options_.self.id) {
    // It may have lost the end of its log, so it must write no more in that epoch.
    note(store({state_.epoch.next()}));
  }
  // Asking whether it would be elected disturbs no leader, so it need not wait to hear from one.
  enter(Role::unattached, turn_to_stand_ms());
  leader_address_ = address_of(state_.leader);
}

Result<int64_t> Member::poll() {
  for (uint64_t turn = turn_ - 1; turn != turn_ && !failure_;) {
    turn = turn_;
    next_poll_ms_ = INT64_MAX;
    note(step());
  }
  return failure_ ? Result<int64_t>(*failure_) : next_poll_ms_;
}

Status Member::step() {
  if (is_due(deadline_ms_)) {
    return on_deadline();
  }
  switch (role_) {
  case Role::unattached:
    look_for_leader();
    break;
  case Role::prospective:
  case Role::candidate:
    ask_for_votes();
    break;
  case Role::leader:
    lead();
    break;
  case Role::resigned:
    announce_resignation();
    break;
  case Role::follower:
    if (leader_address_ && is_free(*leader_address_) && !mend_own_entry(*leader_address_)) {
      partial_snapshot_ ? fetch_snapshot(*leader_address_, *partial_snapshot_)
                        : fetch_from(*leader_address_);
    }
  }
  return {};
}

Status Member::on_deadline() {
  if (role_ == Role::resigned) {
    // In its own epoch it would be told to follow itself.
    BECK_TRY(store({state_.epoch.next()}));
  } else if (role_ != Role::prospective && may_stand()) {
    return sound_out();
  }
  if (role_ == Role::prospective && leader_address_) {
    follow(*leader_address_);
  } else {
    enter(Role::unattached, election_deadline_ms());
  }
  return {};
}

void Member::handle(AnyExchange exchange) {
  std::visit(
      [this](auto& each) {
        if constexpr (requires { serve(std::move(each)); }) {
          failure_ ? each.done(*failure_) : serve(std::move(each));
        } else {
          each.done(Error{ErrorCode::invalid_request});
        }
      },
      exchange);
}

void Member::leave() {
  is_leaving_ = true;
  if (leads()) {
    resign();
  }
}

void Member::note(const Status& outcome) {
  if (!outcome && !failure_) {
    failure_ = outcome.error();
  }
}

bool Member::is_due(int64_t at_ms) {
  if (at_ms <= world_.steady_ms()) {
    return true;
  }
  next_poll_ms_ = std::min(next_poll_ms_, at_ms);
  return false;
}

bool Member::is_free(const Address& address) {
  const Line& line = lines_[address];
  return !line.is_busy && is_due(line.free_at_ms);
}

Status Member::store(const QuorumState& state) {
  if (state != state_ && options_.keeping != Keeping::cache) {
    const Status written = wait_out_descriptors([&] {
      return write_quorum_state(log_.file_system(), log_.path(), state,
                                log_.membership().kraft_version, voters());
    });
    // With no other voter to remember a vote for, the log's own epoch is enough.
    BECK_TRY(is_only_voter() ? unless_disk_full(written) : written);
  }
  if (state.leader != state_.leader) {
    leader_address_.reset();
  }
  state_ = state;
  return {};
}

void Member::enter(Role role, int64_t deadline_ms) {
  role_ = role;
  deadline_ms_ = deadline_ms;
  ++turn_;
  leader_lives_ = false;
  partial_snapshot_.reset();
  next_mending_ms_ = 0;
  end_reign();
  world_.abandon_requests();
  if (role != Role::unattached && role != Role::follower) {
    lines_.clear();
  }
  for (auto& [address, line] : lines_) {
    if (std::exchange(line.is_busy, false)) {
      line.free_at_ms = world_.steady_ms();
    }
  }
}

/// Being asked for votes in ever new epochs must not keep a voter with a better log from standing.
void Member::detach() {
  enter(Role::unattached, std::min(deadline_ms_, election_deadline_ms()));
}

void Member::follow(const Address& leader) {
  leader_address_ = leader;
  enter(Role::follower, world_.steady_ms() + tuning_.fetch_timeout_ms);
}

Status Member::learn(LeaderEpoch epoch, NodeId leader, const std::optional<Address>& told) {
  if (leader == options_.self.id && options_.keeping != Keeping::cache) {
    leader = NodeId(); // It led that epoch before a restart, or on another disk.
  }
  const bool is_new_epoch = epoch > state_.epoch;
  const bool is_looking = role_ == Role::unattached || role_ == Role::candidate ||
                          (role_ == Role::prospective && !state_.leader.is_set());
  if (!is_new_epoch && !(epoch == state_.epoch && leader.is_set() && is_looking)) {
    return {};
  }
  BECK_TRY(store({epoch, leader, is_new_epoch ? ReplicaKey() : state_.vote}));
  // A record of the voters may be out of date, where a setting is what the operator wants.
  const std::optional<Address> known = address_of(leader);
  const auto& address = known && (!told || !log_.membership().voters) ? known : told;
  if (!leader.is_set() || !address) {
    detach();
    return {};
  }
  if (is_new_epoch) {
    lines_.erase(*address);
  }
  follow(*address);
  return {};
}

const Voters& Member::voters() const {
  const std::optional<Voters>& recorded = log_.membership().voters;
  return recorded ? *recorded : options_.static_voters;
}

Member::Leader Member::leader() const {
  if (leads()) {
    return {state_.leader};
  }
  return leader_lives_ ? Leader{state_.leader, leader_address_} : Leader();
}

bool Member::is_only_voter() const {
  return options_.keeping != Keeping::cache && voters().voters.size() == 1 &&
         is_voter(voters(), options_.self);
}

bool Member::may_stand() const {
  // Until its removal is committed, it may be the only one whose log could win.
  const Voters* former = log_.former_voters();
  return options_.keeping != Keeping::cache && !is_leaving_ &&
         (is_voter(voters(), options_.self) ||
          (former != nullptr && is_voter(*former, options_.self)));
}

int64_t Member::election_deadline_ms() {
  const int64_t timeout_ms = tuning_.election_timeout_ms;
  return world_.steady_ms() + timeout_ms + static_cast<int64_t>(world_.random_bits() % timeout_ms);
}

int64_t Member::turn_to_stand_ms() {
  const auto earlier = std::ranges::count_if(voters().voters, [this](const Voter& voter) {
    return voter.voter_id < options_.self.id && voter.voter_id != state_.leader;
  });
  return world_.steady_ms() + earlier * turn_spacing_ms;
}

std::optional<Address> Member::address_of(NodeId voter) const {
  const Voter* found = find_voter(voters(), voter);
  return found != nullptr ? address_in(found->endpoints, options_.listener_name) : std::nullopt;
}

std::optional<Address> Member::leader_address_on(std::string_view listener) const {
  if (state_.leader == options_.self.id) {
    return address_in(own_entry().endpoints, listener);
  }
  const Voter* leader = find_voter(voters(), state_.leader);
  if (leader_address_ && listener == options_.listener_name) {
    return leader_address_;
  }
  return leader != nullptr ? address_in(leader->endpoints, listener) : std::nullopt;
}

Voter Member::own_entry() const {
  const Voter* recorded = find_voter(voters(), options_.self.id);
  return voter_of(options_.self, options_.endpoints.empty() && recorded != nullptr
                                     ? recorded->endpoints
                                     : options_.endpoints);
}

Status Member::check_cluster(const std::optional<std::string>& cluster_id) const {
  if (cluster_id && *cluster_id != options_.cluster_id) {
    return failure(ErrorCode::inconsistent_cluster_id, "this is the cluster {}, not {}",
                   options_.cluster_id, *cluster_id);
  }
  return {};
}

ErrorCode Member::check_leads(LeaderEpoch epoch) const {
  if (epoch != state_.epoch) {
    return epoch < state_.epoch ? ErrorCode::fenced_leader_epoch : ErrorCode::unknown_leader_epoch;
  }
  return leads() ? ErrorCode::none : ErrorCode::not_leader_or_follower;
}

} // namespace beck::quorum
