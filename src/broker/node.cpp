#include "broker/node.h"

#include "base/logging.h"
#include "broker/coordinators.h"
#include "broker/fetch_sessions.h"
#include "broker/forwarder.h"
#include "broker/housekeeping.h"
#include "broker/identity.h"
#include "broker/metadata_follower.h"
#include "broker/producer_ids.h"
#include "broker/server.h"
#include "controller/embedded_controller.h"
#include "metadata/features.h"
#include "net/loop_thread.h"

#include <sys/resource.h>

namespace beck::broker {
namespace {

constexpr size_t disk_threads = 4;
constexpr size_t request_threads = 4;

struct DescriptorShares {
  size_t for_logs;
  size_t for_connections;
};

/// Takes all the file descriptors that the system allows, and shares them out. Twice the logs'
/// share is left over for the loops, and for files that are being sent or synced.
DescriptorShares claim_descriptors() {
  constexpr rlim_t most_for_logs = 20'000;
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
  getrlimit(RLIMIT_NOFILE, &limit);
  const size_t for_logs = std::clamp<rlim_t>(limit.rlim_cur / 6, 1, most_for_logs);
  return {for_logs, limit.rlim_cur - 3 * for_logs};
}

protocol::BrokerRegistrationRequest registration_of(const Identity& identity,
                                                    const storage::DataDirectories& directories,
                                                    const std::vector<BoundListener>& listeners,
                                                    const config::BrokerSettings& settings) {
  const std::string rack = settings.text("broker.rack");
  protocol::BrokerRegistrationRequest request{
      .broker_id = identity.node_id,
      .cluster_id = identity.cluster_id,
      .incarnation_id = Uuid::random(),
      .rack = rack.empty() ? std::nullopt : std::optional(rack),
      .previous_broker_epoch = directories.previous_broker_epoch()};
  for (const auto& directory : directories.for_partitions()) {
    request.log_dirs.push_back(directory->id());
  }
  for (const auto& [listener, sockets] : listeners) {
    const Address address = listener.advertised.value_or(listener.address);
    request.listeners.push_back(
        {listener.name, address.host.empty() ? "localhost" : address.host, address.port});
  }
  for (const metadata::Feature& feature : metadata::features) {
    request.features.push_back({std::string(feature.name), feature.oldest, feature.newest});
  }
  return request;
}

} // namespace

/// In an order in which each outlives those after it. Tasks left on a loop may hold partitions, so
/// the directories come before the loops.
struct Node::Parts {
  config::BrokerSettings settings;
  const DescriptorShares descriptors = claim_descriptors();
  storage::DataDirectories directories;
  Identity identity;
  Address address;
  BrokerEpoch broker_epoch;
  bool is_stopping = false;
  std::optional<Error> fatal_error;

  net::EventLoop loop;
  net::LoopThread coordinator_thread{"beck-groups"};
  WorkerPool quorum_worker{"beck-quorum", 1};
  WorkerPool metadata_queue{"beck-metadata", 1};
  WorkerPool disk_workers{"beck-disk", disk_threads};
  WorkerPool shard_loader{"beck-loader", 1};
  WorkerPool request_workers{"beck-requests", request_threads};
  net::Scheduler scheduler{loop};
  const Task on_progress = [this] { housekeeping->note_progress(); };

  std::unique_ptr<replica::LocalReplicas> replicas;
  std::unique_ptr<Coordinators> coordinators;
  std::unique_ptr<MetadataFollower> follower;
  std::unique_ptr<Housekeeping> housekeeping;
  std::unique_ptr<controller::EmbeddedController> controller;
  std::unique_ptr<Forwarder> forwarder;
  std::unique_ptr<ProducerIds> producer_ids;
  std::unique_ptr<FetchSessions> fetch_sessions;
  std::unique_ptr<Services> services;
  std::unique_ptr<Server> server;

  ~Parts() { end_threads(); }

  void end_threads() {
    if (server) {
      server->stop();
    }
    request_workers.finish();
    if (housekeeping) {
      housekeeping->stop();
    }
    metadata_queue.finish();
    coordinator_thread.join();
    shard_loader.finish();
    disk_workers.finish();
    quorum_worker.finish();
  }

  /// Runs the loop until `begin` has had its callback called, from any thread.
  template <class T> Result<T> await(const auto& begin) {
    const auto outcome = std::make_shared<std::optional<Result<T>>>();
    begin([this, outcome](Result<T> result) {
      loop.post([outcome, result = std::move(result)] { *outcome = result; });
    });
    while (!*outcome && !fatal_error) {
      loop.run_once();
    }
    return fatal_error ? *fatal_error : **outcome;
  }

  template <class Request> Result<typename Request::Response> ask(const Request& request) {
    return await<typename Request::Response>(
        [&](auto done) { forwarder->send(request, std::move(done)); });
  }

  Status start_controller(const config::NodeConfig& config) {
    replicas = std::make_unique<replica::LocalReplicas>(
        identity.node_id, config.settings, directories,
        replica::Background{disk_workers, scheduler, on_progress},
        [this](auto assignments) { report_directories(std::move(assignments)); });
    coordinators = std::make_unique<Coordinators>(
        identity.node_id, settings,
        Coordinators::Threads{coordinator_thread.loop(), shard_loader, request_workers},
        [this] { return producer_ids->take(); });
    follower = std::make_unique<MetadataFollower>(
        metadata_queue, *replicas,
        [this](const auto& earlier, const auto& view) { coordinators->follow(earlier, view); });
    housekeeping = std::make_unique<Housekeeping>(scheduler, metadata_queue, *follower, *replicas);
    auto started = controller::EmbeddedController::start(
        {identity.cluster_id, identity.node_id, config.settings,
         [this](const Error& error) { fatal_error = error.within("the metadata log failed"); }},
        directories.for_metadata(), {loop, quorum_worker}, *follower);
    if (!started) {
      return started.error().within(
          fmt::format("cannot use the metadata in {}", directories.for_metadata().path()));
    }
    controller = *std::move(started);
    forwarder = std::make_unique<Forwarder>(*controller, metadata_queue);
    return directories.mark_in_use();
  }

  /// A report that fails is made again at the next start.
  void report_directories(
      std::vector<protocol::AssignReplicasToDirsRequest::Directory> assignments) const {
    forwarder->send(protocol::AssignReplicasToDirsRequest{identity.node_id, broker_epoch,
                                                          std::move(assignments)},
                    [](const auto&) {});
  }

  /// Registers, loads the logs while fenced, and only then asks to lead.
  Status join_cluster(const std::vector<BoundListener>& listeners) {

    BECK_ASSIGN(const auto registered,
                ask(registration_of(identity, directories, listeners, settings)));
    if (registered.error_code != ErrorCode::none) {
      return failure("the controller refused this broker with {}",
                     error_name(registered.error_code));
    }
    broker_epoch = registered.broker_epoch;
    producer_ids = std::make_unique<ProducerIds>(*forwarder, identity.node_id, broker_epoch);
    BECK_TRY(await<void>([&](auto done) { follower->start_publishing([done] { done({}); }); }));
    BECK_ASSIGN(const auto beat, ask(heartbeat()));
    return beat.is_fenced ? failure("the controller keeps this broker fenced") : Status();
  }

  protocol::BrokerHeartbeatRequest heartbeat() const {
    return {.broker_id = identity.node_id,
            .broker_epoch = broker_epoch,
            .current_metadata_offset = follower->view()->image->end_offset - 1,
            .want_shut_down = is_stopping};
  }

  void serve(std::vector<BoundListener> listeners) {
    fetch_sessions = std::make_unique<FetchSessions>(
        settings.number("max.incremental.fetch.session.cache.slots"));
    services = std::make_unique<Services>(Services{
        identity.node_id, identity.cluster_id, controller->kraft_version(), *follower, *forwarder,
        coordinators->groups, coordinators->share_states, coordinators->share_delivery,
        coordinators->transactions, coordinators->share_persister, coordinators->enroller,
        coordinators->log_ends, coordinators->auto_creation, *producer_ids, *fetch_sessions,
        *housekeeping, directories, request_workers});
    server = std::make_unique<Server>(loop, std::move(listeners), *services, settings,
                                      descriptors.for_connections);
    housekeeping->start();
  }

  Status shut_down() {
    server->stop();
    // Being fenced spares whoever starts here next, Kafka too, from waiting out this broker's
    // session.
    if (const auto farewell = ask(heartbeat()); !farewell && !fatal_error) {
      log_warning("{}", farewell.error().message);
    }
    end_threads();
    const Result<bool> metadata_closed = fatal_error ? *fatal_error : controller->close();
    BECK_ASSIGN(const bool is_clean, replicas->close());
    BECK_TRY(metadata_closed);
    return is_clean && *metadata_closed ? unless_disk_full(directories.mark_clean(broker_epoch))
                                        : Status();
  }
};

Node::Node(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}

Node::~Node() = default;

Result<std::unique_ptr<Node>> Node::start(const config::NodeConfig& config,
                                          FileSystem& file_system) {

  auto parts = std::make_unique<Parts>();
  parts->settings.fixed = config.settings;
  BECK_ASSIGN(parts->directories, storage::DataDirectories::lock(
                                      file_system, config.data_directories,
                                      config.metadata_directory, parts->descriptors.for_logs));
  std::vector<BoundListener> listeners;
  for (const config::Listener& listener : config.listeners) {
    BECK_ASSIGN(listeners.emplace_back(), BoundListener::bind(listener));
  }
  parts->address = listeners.front().config.address;
  BECK_ASSIGN(parts->identity, adopt_or_format(config, parts->directories));
  BECK_TRY(parts->start_controller(config));
  BECK_TRY(parts->join_cluster(listeners));
  parts->serve(std::move(listeners));
  return std::unique_ptr<Node>(new Node(std::move(parts)));
}

const Address& Node::address() const {
  return parts_->address;
}

Status Node::create_topic(const std::string& name, std::optional<int32_t> partitions) {
  const protocol::CreateTopicsRequest request{{{name, partitions.value_or(-1), -1}}};
  BECK_ASSIGN(const auto response, parts_->ask(request));
  const auto& outcome = response.topics.front();
  if (outcome.error_code == ErrorCode::none ||
      outcome.error_code == ErrorCode::topic_already_exists) {
    return {};
  }
  return Error{outcome.error_code, outcome.error_message.value_or("")};
}

Status Node::run() {
  while (!parts_->is_stopping && !parts_->fatal_error) {
    parts_->loop.run_once();
  }
  return parts_->shut_down();
}

void Node::request_stop() {
  parts_->loop.post([this] { parts_->is_stopping = true; });
}

} // namespace beck::broker
