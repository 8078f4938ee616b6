#include "quorum/roles.h"

#include "base/logging.h"

#include <algorithm>

namespace beck::quorum {

Roles::Roles(MemberState& state, World& world)
    : state_(state),
      peers_(state, world, [this](const Step& step) { state_.fail_unless(apply(step)); }),
      role_(std::in_place_type<Unattached>, state, peers_, INT64_MAX) {}

/// The arguments are copies, since they may come from the role that ends.
template <class Role, class... Arguments> Role& Roles::enter(Arguments... arguments) {
  if (auto* leader = as<Leader>()) {
    leader->end_epoch();
  }
  peers_.abandon_requests();
  if constexpr (!std::same_as<Role, Unattached> && !std::same_as<Role, Follower>) {
    peers_.forget_all_backoff();
  }
  return role_.emplace<Role>(state_, peers_, std::move(arguments)...);
}

void Roles::start() {
  peers_.start();
  if (state_.is_only_voter()) {
    state_.fail_unless(become_prospective());
    return;
  }
  if (state_.options().may_vote && state_.leader_id() == state_.self().id) {
    // It may have lost the end of its log, so it must write no more in that epoch.
    state_.fail_unless(state_.store({state_.epoch().next()}));
  }
  // A pre-vote disturbs no leader, so it need not wait to hear from one.
  enter<Unattached>(state_.staggered_deadline_ms());
  state_.set_leader_address(state_.address_of(state_.leader_id()));
}

void Roles::poll() {
  for (bool has_new_role = true; has_new_role && !state_.fatal_error();) {
    const uint64_t generation = peers_.generation();
    state_.begin_poll();
    state_.fail_unless(state_.is_due(deadline_ms())
                           ? on_deadline()
                           : apply(std::visit([](auto& role) { return role.poll(); }, role_)));
    has_new_role = peers_.generation() != generation;
  }
}

int64_t Roles::deadline_ms() const {
  return std::visit([](const auto& role) { return role.deadline_ms(); }, role_);
}

bool Roles::has_live_leader() const {
  const auto* follower = std::get_if<Follower>(&role_);
  return follower != nullptr && follower->is_leader_alive();
}

Status Roles::on_deadline() {
  const bool is_prospective = as<Prospective>() != nullptr;
  if (as<Resigned>() != nullptr) {
    // In its own epoch it would be told to follow itself.
    BECK_TRY(state_.store({state_.epoch().next()}));
  } else if (!is_prospective && state_.may_stand()) {
    return become_prospective();
  }
  if (const std::optional<Address>& leader = state_.leader_address(); is_prospective && leader) {
    become_follower(*leader);
  } else {
    enter<Unattached>(state_.election_deadline_ms());
  }
  return {};
}

Status Roles::apply(const Step& step) {
  BECK_TRY(step);
  const Transition* transition = &*step;
  if (const auto* told = std::get_if<LeaderAndEpoch>(transition)) {
    return learn(*told);
  }
  if (const auto* found = std::get_if<ToFollower>(transition)) {
    Follower& follower = become_follower(found->leader);
    return found->fetched != nullptr ? follower.on_fetched(*found->fetched) : Status();
  }
  if (std::holds_alternative<ToCandidate>(*transition)) {
    return become_candidate();
  }
  if (const auto* election = std::get_if<ToLeader>(transition)) {
    return become_leader(*election);
  }
  if (std::holds_alternative<ToResigned>(*transition)) {
    resign();
  }
  return {};
}

Status Roles::learn(const LeaderAndEpoch& told) {
  const bool seeks_leader = as<Unattached>() != nullptr || as<Candidate>() != nullptr ||
                            (as<Prospective>() != nullptr && !state_.leader_id().is_set());
  if (!state_.is_news(told, seeks_leader)) {
    return {};
  }
  const NodeId leader = state_.leader_to_follow(told);
  const bool is_new_epoch = told.epoch > state_.epoch();
  BECK_TRY(state_.store({told.epoch, leader, is_new_epoch ? ReplicaKey() : state_.vote()}));
  // A record of the voters may be out of date, where a setting is what the operator wants.
  const std::optional<Address> known = state_.address_of(leader);
  const auto& address =
      known && (!told.address || !state_.log().configuration().voters) ? known : told.address;
  if (!leader.is_set() || !address) {
    become_unattached();
    return {};
  }
  if (is_new_epoch) {
    peers_.forget_backoff(*address);
  }
  become_follower(*address);
  return {};
}

Status Roles::vote_for(const ReplicaKey& candidate) {
  BECK_TRY(state_.store({state_.epoch(), NodeId(), candidate}));
  enter<Unattached>(state_.election_deadline_ms());
  return {};
}

/// Being asked for votes in ever new epochs must not keep a voter with a better log from standing.
void Roles::become_unattached() {
  enter<Unattached>(std::min(deadline_ms(), state_.election_deadline_ms()));
}

Status Roles::become_prospective() {
  return apply(enter<Prospective>(state_.election_deadline_ms()).tally());
}

Status Roles::become_candidate() {
  BECK_TRY(state_.store({state_.epoch().next(), NodeId(), state_.self()}));
  enter<Candidate>(state_.election_deadline_ms());
  return {};
}

Status Roles::become_leader(const ToLeader& election) {
  BECK_TRY(state_.store({election.epoch, state_.self().id}));
  peers_.forget_logged_leader();
  return enter<Leader>().begin_epoch(election.granting_voters);
}

Follower& Roles::become_follower(Address leader) {
  state_.set_leader_address(leader);
  return enter<Follower>(std::move(leader));
}

void Roles::resign() {
  auto successors = std::get<Leader>(role_).replication().progress().successors(state_.voters());
  if (!successors.empty()) {
    log_info("no longer the active controller");
  }
  enter<Resigned>(state_.is_leaving() ? INT64_MAX : state_.election_deadline_ms(),
                  std::move(successors));
}

} // namespace beck::quorum
