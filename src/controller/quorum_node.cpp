#include "controller/quorum_node.h"

#include "base/logging.h"
#include "controller/partition_changes.h"
#include "controller/permissions.h"
#include "metadata/image_records.h"
#include "quorum/messages.h"

#include <algorithm>

namespace beck::controller {
namespace {

using namespace protocol;

Status check_feature(std::string_view name, int16_t level) {
  const auto* known = std::ranges::find(metadata::features, name, &metadata::Feature::name);
  if (known == std::end(metadata::features)) {
    return level == 0 ? Status()
                      : failure("the cluster has the feature {} at level {}, which beck lacks",
                                name, level);
  }
  if (level < known->oldest || level > known->newest) {
    return failure("the cluster has {} at level {}, and beck has the levels {} to {}", name, level,
                   known->oldest, known->newest);
  }
  return {};
}

} // namespace

QuorumNode::QuorumNode(ControllerOptions options, storage::DataDirectory& directory,
                       quorum::World& world, MetadataListener& listener)
    : options_(std::move(options)), world_(world), listener_(listener),
      member_(options_.member, directory, *this, world) {}

Status QuorumNode::open() {
  BECK_TRY(member_.open());
  return options_.member.may_vote ? check_is_own_cluster() : Status();
}

Status QuorumNode::check_is_own_cluster() const {
  const NodeId self = options_.member.self.id;
  const quorum::Voters& voters = member_.voters();
  const quorum::VoterConfiguration& recorded = member_.log().configuration();
  const bool is_alone = voters.voters.size() == 1 && voters.voters[0].voter_id == self;
  std::vector<NodeId> former = recorded.last_election_voters;
  if (!recorded.voters) {
    std::ranges::copy(quorum::read_static_voters(member_.log().file_system(), member_.log().path()),
                      std::back_inserter(former));
  }
  const bool had_others = !recorded.voters && !without(former, {self}).empty();
  // The founder of a quorum may still name only itself. A copy of its directory is elsewhere.
  const quorum::Voter* own = quorum::find_voter(voters, self);
  const std::string& listener = options_.member.listener_name;
  const bool has_own_place =
      options_.accepts_other_nodes &&
      (own == nullptr || quorum::address_in(own->endpoints, listener) ==
                             quorum::address_in(member_.own_entry().endpoints, listener));
  if (is_alone ? had_others : options_.refuses_cluster_directory && !has_own_place) {
    return failure("its quorum has other controllers, and this would be a lone node; to join "
                   "them, set process.roles, and name them in controller.quorum.voters or "
                   "controller.quorum.bootstrap.servers");
  }
  if (!options_.refuses_cluster_directory ||
      (options_.accepts_other_nodes && (recorded.voters || !former.empty()))) {
    return {};
  }
  for (const metadata::Topic* topic : builder_.current().all_topics()) {
    for (const metadata::PartitionState& state : topic->partitions) {
      if (state.replicas != std::vector{self}) {
        return failure("the topic {} has replicas on other brokers, and this would be a lone node; "
                       "give it the settings of its cluster, with a listener for controllers",
                       topic->name);
      }
    }
  }
  return {};
}

/// Of two quorums that are meant to be one, one that has no topics ends. So does one that has, but
/// only for an older rival that has had the time to end by that rule. No newcomer can so end a
/// cluster that holds data. Gives the time of the next call.
Result<int64_t> QuorumNode::watch_for_rivals() {
  constexpr int64_t timeouts_for_a_rival_to_end = 5;
  constexpr int64_t error_interval_ms = 10'000;
  const auto is_empty = [this] { return builder_.current().all_topics().empty(); };
  // The other quorum's nodes could find this one as they look for a leader.
  if (member_.has_rival() && is_empty()) {
    return failure("this node has founded a quorum beside its cluster's; empty its directory, and "
                   "format it with --no-initial-controllers");
  }
  const int64_t now_ms = world_.steady_ms();
  const int64_t timeout_ms = options_.member.tuning.fetch_timeout_ms;
  if (pending_exit_) {
    return now_ms >= end_ms_ ? Result<int64_t>(*pending_exit_) : end_ms_;
  }
  const int64_t next_ms = rival_search_.poll();
  for (const quorum::OtherLeaderSearch::OtherLeader& rival : rival_search_.rivals()) {
    const Error error = failure(
        "this node has founded a quorum beside that of node {} at {}, which is in "
        "controller.quorum.bootstrap.servers; only one node of a cluster may be formatted with "
        "--standalone. Keep the one with the data; on the others, move the directories away, and "
        "format new ones with its cluster id and --no-initial-controllers",
        rival.leader, rival.address.to_string());
    if ((rival.is_older && rival.seen_for_ms >= timeouts_for_a_rival_to_end * timeout_ms) ||
        is_empty()) {
      // It goes on leading for a while, so that the rival finds it too.
      pending_exit_ = error;
      return end_ms_ = now_ms + timeout_ms;
    }
    if (now_ms >= next_rival_error_ms_) {
      next_rival_error_ms_ = now_ms + error_interval_ms;
      log_error("{}", error.message);
    }
  }
  return next_ms;
}

void QuorumNode::follow_leadership() {
  const bool should_be_active = member_.leads() && !pending_exit_;
  if (active_ && (!should_be_active || active_->epoch() != member_.epoch())) {
    active_.reset();
  }
  if (!active_ && should_be_active) {
    active_.emplace(options_, member_, world_, builder_);
  }
}

Result<int64_t> QuorumNode::poll() {
  while (true) {
    BECK_ASSIGN(const int64_t member_due_ms, member_.poll());
    BECK_ASSIGN(const int64_t search_due_ms, watch_for_rivals());
    const int64_t due_ms = std::min(member_due_ms, search_due_ms);
    follow_leadership();
    if (!active_) {
      return due_ms;
    }
    const Offset end = member_.log().end().offset;
    BECK_ASSIGN(const int64_t controller_due_ms, active_->poll());
    if (member_.log().end().offset == end) {
      return std::min(due_ms, controller_due_ms);
    }
  }
}

void QuorumNode::handle(AnyControllerRequest call) {
  const auto route = [&]<class Request>(ControllerRequest<Request>& each) {
    const auto needed = needed_on_cluster<Request>();
    const bool is_checked = needed && each.caller && authorizer_.is_enabled();
    if (!active_ || (is_checked && !image_)) {
      each.done(not_controller());
    } else if (const Status allowed =
                   is_checked ? authorizer_.access_of(each.caller->principal, image_->policies)
                                    .check_on_cluster(*needed)
                              : Status();
               !allowed) {
      each.done(allowed.error());
    } else if constexpr (std::same_as<Request, DescribeQuorumRequest>) {
      quorum::entry_in(each.request.topics) != nullptr
          ? each.done(member_.describe())
          : each.done(failure(ErrorCode::unknown_topic_or_partition, "the quorum has only {}-0",
                              metadata_topic));
    } else if constexpr (std::same_as<Request, AddRaftVoterRequest> ||
                         std::same_as<Request, RemoveRaftVoterRequest>) {
      member_.handle(quorum::RaftRequest<Request>{std::move(each.request), std::move(each.done)});
    } else {
      active_->take(std::move(call));
    }
  };
  std::visit(route, call);
}

void QuorumNode::reset() {
  builder_ = {};
  has_unpublished_ = true;
}

Status QuorumNode::apply(Offset offset, ByteView value) {
  has_unpublished_ |= !metadata::is_no_op(value);
  return builder_.apply_encoded(offset, value);
}

Status QuorumNode::publish(Offset end) {
  BECK_TRY(check_feature(metadata::kraft_version_feature,
                         member_.log().committed_configuration().kraft_version));
  if (std::exchange(has_unpublished_, false)) {
    image_ = builder_.publish();
    for (const auto& [name, level] : image_->feature_levels) {
      BECK_TRY(options_.checks_cluster_features ? check_feature(name, level) : Status());
    }
  }
  // An image ends at its last metadata record, and the quorum's own may follow that.
  published_end_ =
      builder_.is_in_transaction() ? std::max(published_end_, image_->end_offset) : end;
  listener_.on_commit(published_end_, image_);
  return {};
}

QuorumNode::Encoder QuorumNode::encoder() {
  if (builder_.is_in_transaction() || image_->feature_levels.empty()) {
    return {};
  }
  return [image = image_, foreign = builder_.foreign_records()] {
    return metadata::encode_image(*image, foreign);
  };
}

} // namespace beck::controller
