#include "controller/active_controller.h"

#include "base/logging.h"
#include "controller/activation.h"
#include "controller/permissions.h"

#include <algorithm>

namespace beck::controller {
namespace {

using namespace protocol;
using quorum::WhenFull;

/// How often in a session's timeout the sessions are looked at.
constexpr int64_t checks_per_session = 8;

template <class Request> constexpr Version refuses_mutations_since = 6;
template <> constexpr Version refuses_mutations_since<CreatePartitionsRequest> = 3;
template <> constexpr Version refuses_mutations_since<DeleteTopicsRequest> = 5;

int64_t number_in(const ControllerOptions& options, config::NumberKey key) {
  return config::BrokerSettings{.fixed = options.settings}.get(key);
}

NodeId unfenceable_broker(const ControllerOptions& options) {
  return options.may_fence_own_broker ? NodeId() : options.member.self.id;
}

bool raises_kraft_version(const UpdateFeaturesRequest& request) {
  const auto last = std::find_if(
      request.feature_updates.rbegin(), request.feature_updates.rend(),
      [](const auto& update) { return update.feature == metadata::kraft_version_feature; });
  return !request.validate_only && last != request.feature_updates.rend() &&
         last->max_version_level > 0;
}

} // namespace

Error not_controller() {
  return failure(ErrorCode::not_controller, "this is not the active controller");
}

ActiveController::ActiveController(const ControllerOptions& options, quorum::Member& member,
                                   quorum::World& world, metadata::ImageBuilder& committed)
    : options_(options), member_(member), world_(world), committed_(committed),
      authorizer_({.fixed = options.settings}),
      mutations_(security::burst_ms_in({.fixed = options.settings},
                                       config::key::controller_quota_window_num,
                                       config::key::controller_quota_window_size_seconds)),
      epoch_(member.epoch()),
      session_timeout_ms_(number_in(options, config::key::broker_session_timeout_ms)),
      election_interval_ms_(
          1000 * std::min<int64_t>(
                     number_in(options, config::key::leader_imbalance_check_interval_seconds),
                     INT32_MAX)) {}

ActiveController::~ActiveController() {
  if (answer_) {
    answer_(not_controller());
  }
  for (AnyControllerRequest& call : waiting_) {
    std::visit([](auto& each) { each.done(not_controller()); }, call);
  }
}

void ActiveController::take(AnyControllerRequest call) {
  if (const auto* heartbeat = std::get_if<ControllerRequest<BrokerHeartbeatRequest>>(&call)) {
    note_heartbeat(heartbeat->request);
  }
  waiting_.push_back(std::move(call));
}

void ActiveController::note_heartbeat(const BrokerHeartbeatRequest& heartbeat) {
  if (sessions_.note_heartbeat(committed_.current(), heartbeat, world_.steady_ms())) {
    next_recovery_ms_ = 0;
  }
}

Result<int64_t> ActiveController::poll() {
  const quorum::MetadataLog& log = member_.log();
  while (log.committed() == log.end().offset && !failure_) {
    if (answer_) {
      std::exchange(answer_, {})(Status());
    }
    const Offset end = log.end().offset;
    BECK_TRY(is_active_ ? run_periodic_tasks() : become_active());
    if (log.end().offset != end) {
      continue;
    }
    if (waiting_.empty()) {
      // A node with no other broker has nothing to wake for.
      return sessions_.has_any_besides(unfenceable_broker(options_))
                 ? last_session_check_ms_ +
                       std::max<int64_t>(session_timeout_ms_ / checks_per_session, 1)
                 : INT64_MAX;
    }
    AnyControllerRequest next = std::move(waiting_.front());
    waiting_.pop_front();
    std::visit([this](auto& each) { handle(std::move(each)); }, next);
  }
  return failure_ ? Result<int64_t>(*failure_) : INT64_MAX;
}

Status ActiveController::become_active() {
  is_active_ = true;
  last_session_check_ms_ = world_.steady_ms();
  next_balancing_ms_ = last_session_check_ms_ + election_interval_ms_;
  sessions_.begin(*committed_.publish(), last_session_check_ms_);
  const quorum::MetadataLog& log = member_.log();
  BECK_ASSIGN(Records records, activate(committed_, {.fixed = options_.settings}, [&] {
                return read_bootstrap(log.file_system(), parent_of(log.path()));
              }));
  return write(std::move(records), WhenFull::keep_in_memory);
}

/// Writes one decision at most, since the next must see what that has done.
Status ActiveController::run_periodic_tasks() {
  const metadata::ClusterImage& image = committed_.current();
  const int64_t now_ms = world_.steady_ms();
  sessions_.follow(image);
  // A controller that was paused, or waited for its quorum, has left heartbeats unanswered.
  if (const int64_t away_ms = now_ms - std::exchange(last_session_check_ms_, now_ms);
      away_ms > 2 * session_timeout_ms_ / checks_per_session) {
    sessions_.extend(away_ms, now_ms);
  }
  Records records;
  while (const auto id =
             sessions_.expire(now_ms - session_timeout_ms_, unfenceable_broker(options_))) {
    if (const metadata::Broker& broker = image.brokers.at(*id); !broker.fenced) {
      log_info("fencing broker {}, which has sent no heartbeat for {} ms", *id,
               session_timeout_ms_);
      const Status written = write(fence(situation(), broker));
      if (!written) {
        sessions_.begin(image, now_ms); // So that it is tried again.
      }
      return unless_disk_full(written);
    }
  }
  if (!options_.runs_periodic_elections) {
    return {};
  }
  if (now_ms >= next_recovery_ms_) {
    records = recoveries_.elect(situation(), now_ms);
    next_recovery_ms_ = recoveries_.is_any_waiting()
                            ? now_ms + session_timeout_ms_ / checks_per_session
                            : INT64_MAX;
  }
  if (records.empty() && std::exchange(may_elect_uncleanly_, false)) {
    records = elect_uncleanly(situation());
  }
  if (records.empty() && now_ms >= next_balancing_ms_) {
    next_balancing_ms_ = now_ms + election_interval_ms_;
    const DecisionContext now = situation();
    records = now.settings.get(config::key::auto_leader_rebalance_enable) ? balance_leaders(now)
                                                                          : Records();
  }
  // On a full disk these can wait.
  return unless_disk_full(write(std::move(records)));
}

DecisionContext ActiveController::situation() const {
  const metadata::ClusterImage& image = committed_.current();
  const NodeId self = options_.member.self.id;
  QuorumStatus quorum{.self = self,
                      .kraft_version = member_.log().configuration().kraft_version,
                      .accepts_other_nodes = options_.accepts_other_nodes,
                      .checks_broker_features = options_.checks_broker_features};
  for (const quorum::Voter& voter : member_.voters().voters) {
    quorum.voters.push_back(voter.voter_id);
  }
  if (quorum.kraft_version == 0) {
    quorum.upgrade = member_.check_upgrade();
  }
  return {image,
          image.settings_of(self, options_.settings),
          options_.member.cluster_id,
          member_.log().end().offset,
          sessions_,
          [&world = world_] { return world.random_id(); },
          std::move(quorum)};
}

template <class Request>
Decision<typename Request::Response>
ActiveController::decide_for(const std::optional<Caller>& caller, const Request& request) {
  DecisionContext now = situation();
  if (!caller) {
    return decide(now, request);
  }
  now.is_remote = true;
  now.access = authorizer_.access_of(caller->principal, now.image.policies);
  if constexpr (is_one_of<Request, CreateTopicsRequest, CreatePartitionsRequest,
                          DeleteTopicsRequest>) {
    const auto quota =
        security::find_quota(now.image.policies->quotas, security::quota_key::mutations,
                             caller->principal->user(), caller->client_id.value_or(""));
    // Older versions cannot be refused, and are only told to wait (KIP-599).
    const bool can_refuse = caller->version >= refuses_mutations_since<Request>;
    int32_t wait_ms = 0;
    now.spend = [&](int64_t partitions) -> Status {
      wait_ms = quota ? mutations_.charge(*quota, 0, world_.steady_ms()) : 0;
      if (wait_ms > 0 && can_refuse) {
        return failure(ErrorCode::throttling_quota_exceeded, "controller_mutation_rate is used up");
      }
      const int32_t debt_ms =
          quota ? mutations_.charge(*quota, static_cast<double>(partitions), world_.steady_ms())
                : 0;
      wait_ms = can_refuse ? 0 : debt_ms;
      return {};
    };
    auto decision = decide(now, request);
    decision.response.throttle_time_ms = wait_ms;
    return decision;
  } else {
    return decide(now, request);
  }
}

template <class Request> void ActiveController::handle(ControllerRequest<Request> call) {
  if constexpr (is_one_of<Request, DescribeQuorumRequest, AddRaftVoterRequest,
                          RemoveRaftVoterRequest>) {
    BECK_INVARIANT(false);
  } else {
    const Request& request = call.request;
    WhenFull when_full = WhenFull::fail;
    if constexpr (is_one_of<Request, BrokerRegistrationRequest, BrokerHeartbeatRequest>) {
      // A full disk must not keep a lone node from starting or stopping.
      const bool is_own = request.broker_id == options_.member.self.id && !call.caller;
      when_full = is_own ? WhenFull::keep_in_memory : WhenFull::fail;
    }
    if constexpr (std::same_as<Request, BrokerHeartbeatRequest>) {
      // Its session may have run out while it waited, or its registration not have been known.
      note_heartbeat(request);
    }
    may_elect_uncleanly_ |= is_one_of<Request, AlterConfigsRequest, IncrementalAlterConfigsRequest>;
    auto decision = decide_for(call.caller, request);
    if (is_one_of<Request, BrokerRegistrationRequest, BrokerHeartbeatRequest,
                  AssignReplicasToDirsRequest, AlterConfigsRequest, IncrementalAlterConfigsRequest,
                  AlterPartitionReassignmentsRequest> &&
        !decision.records.empty()) {
      next_recovery_ms_ = 0;
    }
    Status written;
    if constexpr (std::same_as<Request, UpdateFeaturesRequest>) {
      if (decision.response.error_code == ErrorCode::none && raises_kraft_version(request) &&
          member_.log().configuration().kraft_version == 0) {
        written = member_.upgrade();
      }
    }
    written = written ? write(std::move(decision.records), when_full) : written;
    if (!written) {
      call.done(written.error());
      return;
    }
    answer_ = [done = std::move(call.done),
               response = std::move(decision.response)](const Status& outcome) mutable {
      outcome ? done(std::move(response)) : done(outcome.error());
    };
  }
}

Status ActiveController::write(Records records, WhenFull when_full) {
  const int16_t level = committed_.current().feature_level(metadata::metadata_version_feature);
  BECK_ASSIGN(std::vector<Bytes> values, encode_records(records, level));
  size_t total_bytes = 0;
  for (const Bytes& value : values) {
    total_bytes += value.size();
  }
  // The first records are few, and until they are applied nothing says that transactions exist.
  if (total_bytes <= options_.max_batch_bytes || level == 0) {
    return values.empty() ? Status() : member_.append(values, when_full);
  }

  // A batch is atomic by itself. Several need a transaction around them (KIP-868).
  if (level >= metadata::metadata_version::transactions) {
    records.insert(records.begin(), BeginTransactionRecord());
    records.emplace_back(EndTransactionRecord());
    BECK_ASSIGN(values, encode_records(records, level));
  }
  for (size_t first = 0, end = 0; first < values.size(); first = end) {
    for (size_t bytes = 0; end < values.size() && bytes < options_.max_batch_bytes; ++end) {
      bytes += values[end].size();
    }
    Status written = member_.append(std::span(values).subspan(first, end - first), when_full);
    if (!written) {
      failure_ = first > 0 ? std::optional(written.error()) : std::nullopt;
      return written;
    }
  }
  return {};
}

} // namespace beck::controller
