#include "controller/quorum_thread.h"

#include "base/clock.h"

#include <algorithm>

namespace beck::controller {
namespace {

using namespace protocol;
using quorum::CopyKind;

constexpr int32_t first_reconnect_backoff_ms = 5;
constexpr int32_t max_reconnect_backoff_ms = 100;
constexpr int64_t registration_retry_ms = 1000;
constexpr Version pre_votes_since = 2;

quorum::QuorumConfig tuning_of(const config::BrokerSettings& settings) {
  const auto number = [&](config::NumberKey key) {
    return std::max(static_cast<int32_t>(settings.get(key)), 1);
  };
  return {number(config::key::controller_quorum_election_timeout_ms),
          number(config::key::controller_quorum_election_backoff_max_ms),
          number(config::key::controller_quorum_fetch_timeout_ms),
          number(config::key::controller_quorum_request_timeout_ms),
          number(config::key::controller_quorum_retry_backoff_ms),
          number(config::key::controller_quorum_fetch_max_bytes),
          number(config::key::controller_quorum_fetch_snapshot_max_bytes),
          settings.get(config::key::controller_quorum_auto_join_enable)};
}

ControllerOptions options_of(const config::NodeConfig& config, const std::string& cluster_id,
                             const quorum::ReplicaKey& self) {
  const config::BrokerSettings settings{.fixed = config.settings};
  quorum::MemberOptions member{
      .cluster_id = cluster_id,
      .self = self,
      .copy_kind = config.is_controller ? CopyKind::replica : CopyKind::cache,
      .listener_name = config.controller_listener_name,
      .bootstrap = config.bootstrap_servers,
      .tuning = tuning_of(settings),
      .snapshots = {settings.get(config::key::metadata_log_max_record_bytes_between_snapshots),
                    settings.get(config::key::metadata_log_max_snapshot_interval_ms)}};
  const config::NodePolicy policy = config.policy();
  member.copy_kind = policy.has_only_metadata_log ? CopyKind::only_copy : member.copy_kind;
  member.may_vote = member.copy_kind != CopyKind::cache;
  member.forms_own_quorum = policy.forms_own_quorum;
  member.buffers_when_disk_is_full = policy.has_only_metadata_log;
  member.searches_for_rivals = member.may_vote && !policy.forms_own_quorum;
  for (const config::Listener& listener : config.controller_listeners) {
    if (listener.advertised) {
      member.endpoints.push_back(
          {listener.name, listener.advertised->host, listener.advertised->port});
    }
  }
  if (!quorum::address_in(member.endpoints, member.listener_name)) {
    member.endpoints.clear();
  }
  for (const auto& [id, address] : config.voters) {
    member.static_voters.voters.push_back(
        {id, Uuid(), {{member.listener_name, address.host, address.port}}});
  }
  const bool may_vote = member.may_vote;
  return {.member = std::move(member),
          .settings = config.settings,
          .accepts_other_nodes = policy.can_have_other_nodes,
          .refuses_cluster_directory = policy.forms_own_quorum,
          .checks_cluster_features = !policy.forms_own_quorum,
          .checks_broker_features = policy.can_have_other_nodes,
          .may_fence_own_broker = policy.may_fence_own_broker,
          .runs_periodic_elections = policy.can_have_other_nodes,
          .registers_as_controller = may_vote && policy.can_have_other_nodes};
}

template <class Request> rpc::SendOptions send_options_for(const Request& request) {
  if constexpr (std::same_as<Request, FetchRequest>) {
    return {.extra_wait_ms = request.max_wait_ms};
  } else if constexpr (std::same_as<Request, VoteRequest>) {
    // An older version would ask for the vote itself.
    return {.oldest = request.topics[0].partitions[0].pre_vote ? pre_votes_since : Version{0}};
  } else {
    return {};
  }
}

} // namespace

QuorumThread::QuorumThread(net::EventLoop& main_loop, const config::NodeConfig& config,
                           const security::ClientSecurity& security, const std::string& cluster_id,
                           NodeId node_id, storage::DataDirectory& directory,
                           MetadataListener* broker, Callback<void(const Error&)> on_failure)
    : main_loop_(main_loop), broker_(broker), on_failure_(std::move(on_failure)),
      options_(options_of(config, cluster_id, {node_id, directory.id()})),
      requests_(main_loop, node_id, {.fixed = config.settings}, security,
                [this](AnyControllerRequest call) { serve(std::move(call)); }),
      connection_settings_{.client_id = fmt::format("raft-client-{}", node_id),
                           .request_timeout_ms =
                               static_cast<int32_t>(options_.member.tuning.request_timeout_ms),
                           .connection_setup_timeout_ms =
                               static_cast<int32_t>(options_.member.tuning.request_timeout_ms),
                           .reconnect_backoff_ms = first_reconnect_backoff_ms,
                           .reconnect_backoff_max_ms = max_reconnect_backoff_ms,
                           .security = security},
      node_(options_, directory, *this, *this) {}

void QuorumThread::start() {
  run([this] {
    timer_.emplace(thread_.loop());
    node_.start();
  });
}

void QuorumThread::leave(Task done) {
  run([this, done = std::move(done)]() mutable {
    on_left_ = std::move(done);
    node_.member().leave();
  });
}

void QuorumThread::stop() {
  thread_.loop().post([this] {
    has_ended_ = true;
    connections_.clear();
    timer_.reset();
  });
  thread_.join();
  snapshot_writer_.finish();
}

void QuorumThread::send(AnyControllerRequest call) {
  main_loop_.post([this, call = std::move(call)]() mutable { requests_.send(std::move(call)); });
}

QuorumThread::ControllerStatus QuorumThread::status() const {
  const std::lock_guard lock(mutex_);
  return status_;
}

void QuorumThread::serve(AnyControllerRequest call) {
  run([this, call = std::move(call)]() mutable { node_.handle(std::move(call)); });
}

void QuorumThread::serve(quorum::AnyRaftRequest call) {
  run([this, call = std::move(call)]() mutable { node_.handle(std::move(call)); });
}

void QuorumThread::run(Task task) {
  thread_.loop().post([this, task = std::move(task)] {
    if (!has_ended_) {
      task();
      poll();
    }
  });
}

void QuorumThread::poll() {
  if (has_ended_ || !timer_) {
    return;
  }
  const Result<int64_t> due_ms = node_.poll();
  if (!due_ms) {
    has_ended_ = true;
    main_loop_.post([this, error = due_ms.error()] { on_failure_(error); });
    return;
  }
  *due_ms == INT64_MAX
      ? timer_->cancel()
      : timer_->start(std::max<int64_t>(*due_ms - steady_ms(), 1), [this] { poll(); });

  if (const LeaderEpoch epoch = node_.member().epoch(); std::exchange(epoch_, epoch) != epoch) {
    const std::lock_guard lock(mutex_);
    status_.epoch = epoch;
  }
  const quorum::Member::KnownLeader leader = node_.member().leader();
  if (std::exchange(leader_, leader) != leader) {
    const std::lock_guard lock(mutex_);
    status_.leader = leader.id;
    if (leader.id.is_set()) {
      main_loop_.post([this, leader] { requests_.on_leader(leader.address); });
    }
  }
  register_controller();
  if (on_left_ && node_.member().has_left()) {
    main_loop_.post(std::exchange(on_left_, {}));
  }
}

/// Tools find the controllers by this, and upgrades wait for it (KIP-919).
void QuorumThread::register_controller() {
  const metadata::ClusterImage* image = node_.image().get();
  if (!options_.registers_as_controller || is_registering_ || !leader_.id.is_set() ||
      image == nullptr || steady_ms() < next_registration_ms_ ||
      image->feature_level(metadata::metadata_version_feature) <
          metadata::metadata_version::controller_registrations) {
    return;
  }
  const auto known = image->controllers.find(options_.member.self.id);
  if (known != image->controllers.end() && known->second.incarnation_id == incarnation_) {
    return;
  }
  ControllerRegistrationRequest request{options_.member.self.id, incarnation_};
  for (const auto& [name, host, port] : node_.member().own_entry().endpoints) {
    const auto protocol = config::protocol_of({.fixed = options_.settings}, name);
    request.listeners.push_back(
        {name, host, port, static_cast<int16_t>(protocol ? *protocol : config::Protocol())});
  }
  for (const metadata::Feature& feature : metadata::features) {
    request.features.push_back({std::string(feature.name), feature.oldest, feature.newest});
  }
  is_registering_ = true;
  send(ControllerRequest<ControllerRegistrationRequest>{std::move(request), [this](const auto&) {
                                                          run([this] {
                                                            is_registering_ = false;
                                                            next_registration_ms_ =
                                                                steady_ms() + registration_retry_ms;
                                                          });
                                                        }});
}

int64_t QuorumThread::steady_ms() const {
  return steady_clock_ms();
}

int64_t QuorumThread::wall_ms() const {
  return wall_clock_ms();
}

void QuorumThread::send(const Address& address, quorum::AnyRaftRequest call) {
  rpc::BrokerConnection& connection =
      connections_.try_emplace(address, thread_.loop(), address, connection_settings_)
          .first->second;
  std::visit(
      [&](auto& each) {
        const rpc::SendOptions options = send_options_for(each.request);
        connection.send(
            std::move(each.request),
            [this, done = std::move(each.done)](auto answer) {
              if (!has_ended_) {
                done(std::move(answer));
                poll();
              }
            },
            options);
      },
      call);
}

void QuorumThread::abandon_requests() {
  for (auto& [address, connection] : connections_) {
    if (connection.unanswered() > 0) {
      connection.abandon();
    }
  }
}

void QuorumThread::run_in_background(Task work, Task then) {
  snapshot_writer_.post([this, work = std::move(work), then = std::move(then)]() mutable {
    work();
    run(std::move(then));
  });
}

void QuorumThread::on_commit(Offset end, std::shared_ptr<const metadata::ClusterImage> image) {
  std::unique_lock lock(mutex_);
  status_.image = image;
  status_.kraft_version = node_.member().log().committed_configuration().kraft_version;
  lock.unlock();
  if (broker_ != nullptr) {
    broker_->on_commit(end, std::move(image));
  }
  main_loop_.post([this, end] { requests_.on_commit(end); });
}

} // namespace beck::controller
