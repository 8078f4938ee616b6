#include "quorum/member.h"

#include "quorum/roles.h"

namespace beck::quorum {

Member::Member(MemberOptions options, storage::DataDirectory& directory,
               StateMachine& state_machine, World& world)
    : state_(std::move(options), directory, state_machine, world),
      roles_(std::make_unique<Roles>(state_, world)), elections_(state_, *roles_) {}

Member::~Member() = default;

void Member::start() {
  state_.log().start_taking_snapshots();
  roles_->start();
}

Result<int64_t> Member::poll() {
  roles_->poll();
  const std::optional<Error>& fatal_error = state_.fatal_error();
  return fatal_error ? Result<int64_t>(*fatal_error) : state_.next_poll_ms();
}

void Member::handle(AnyRaftRequest call) {
  auto* const leader = roles_->as<Leader>();
  Replication* const replication = leader != nullptr ? &leader->replication() : nullptr;
  VoterChanges* const voter_changes = leader != nullptr ? &leader->voter_changes() : nullptr;
  const auto route = [&]<class Request>(RaftRequest<Request>& each) {
    if constexpr (std::same_as<Request, protocol::ApiVersionsRequest>) {
      each.done(Error{ErrorCode::invalid_request});
    } else if (const std::optional<Error>& fatal_error = state_.fatal_error()) {
      each.done(*fatal_error);
    } else if constexpr (std::same_as<Request, protocol::FetchRequest> ||
                         std::same_as<Request, protocol::FetchSnapshotRequest>) {
      Replication::serve(state_, replication, std::move(each));
    } else if constexpr (std::same_as<Request, protocol::AddRaftVoterRequest> ||
                         std::same_as<Request, protocol::RemoveRaftVoterRequest> ||
                         std::same_as<Request, protocol::UpdateRaftVoterRequest>) {
      VoterChanges::serve(state_, voter_changes, std::move(each));
    } else {
      elections_.serve(std::move(each));
    }
  };
  std::visit(route, call);
}

void Member::leave() {
  state_.mark_leaving();
  if (leads()) {
    roles_->resign();
  }
}

bool Member::has_left() const {
  const auto* resigned = roles_->as<Resigned>();
  return resigned == nullptr || resigned->has_notified_all();
}

Result<bool> Member::close() {
  const std::optional<Error>& fatal_error = state_.fatal_error();
  return fatal_error ? Result<bool>(*fatal_error) : state_.log().close();
}

Member::KnownLeader Member::leader() const {
  if (leads()) {
    return {state_.leader_id()};
  }
  return roles_->has_live_leader() ? KnownLeader{state_.leader_id(), state_.leader_address()}
                                   : KnownLeader();
}

bool Member::leads() const {
  return roles_->as<Leader>() != nullptr;
}

Leader& Member::as_leader() const {
  auto* const leader = roles_->as<Leader>();
  BECK_INVARIANT(leader != nullptr);
  return *leader;
}

Status Member::append(std::span<const Bytes> values, WhenFull when_full) {
  return as_leader().replication().append(build_batch(values, state_.wall_ms()), when_full);
}

protocol::DescribeQuorumResponse Member::describe() const {
  return as_leader().describe();
}

Status Member::check_upgrade() const {
  return as_leader().voter_changes().check_upgrade();
}

Status Member::upgrade() {
  return as_leader().voter_changes().upgrade();
}

} // namespace beck::quorum
