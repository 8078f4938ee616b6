#include "broker/node.h"

#include "base/logging.h"
#include "broker/controller_reports.h"
#include "broker/coordinators.h"
#include "broker/fetch_sessions.h"
#include "broker/forwarder.h"
#include "broker/housekeeping.h"
#include "broker/identity.h"
#include "broker/membership.h"
#include "broker/producer_ids.h"
#include "broker/server.h"
#include "controller/embedded_controller.h"
#include "controller/remote_controller.h"
#include "net/loop_thread.h"
#include "replica/directory_moves.h"
#include "replica/fetchers.h"

#include <sys/resource.h>

namespace beck::broker {
namespace {

constexpr size_t disk_threads = 4;
constexpr size_t request_threads = 4;
/// How long a broker that stops waits for the controller to move its leaders.
constexpr int64_t max_hand_over_ms = 30'000;
/// And then for its own view to show that, so that clients are told where to go.
constexpr int64_t max_view_lag_ms = 1'000;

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

} // namespace

/// In an order in which each outlives those after it. Tasks left on a loop may hold partitions, so
/// the directories come before the loops.
struct Node::Parts {
  config::NodeConfig config;
  config::BrokerSettings settings;
  const DescriptorShares descriptors = claim_descriptors();
  storage::DataDirectories directories;
  Identity identity;
  RateLimit leader_rate;
  bool is_stopping = false;
  std::optional<Error> fatal_error;

  net::EventLoop loop;
  std::unique_ptr<replica::Fetchers> fetchers;
  net::LoopThread coordinator_thread{"beck-groups"};
  WorkerPool quorum_worker{"beck-quorum", 1};
  WorkerPool metadata_queue{"beck-metadata", 1};
  WorkerPool disk_workers{"beck-disk", disk_threads};
  WorkerPool shard_loader{"beck-loader", 1};
  WorkerPool request_workers{"beck-requests", request_threads};
  net::Scheduler scheduler{loop};
  const Task on_progress = [this] { housekeeping->note_progress(); };

  std::unique_ptr<replica::LocalReplicas> replicas;
  std::unique_ptr<replica::DirectoryMoves> moves;
  std::unique_ptr<Coordinators> coordinators;
  std::unique_ptr<MetadataFollower> follower;
  std::unique_ptr<Housekeeping> housekeeping;
  std::unique_ptr<controller::Channel> controller;
  std::unique_ptr<Membership> membership;
  std::unique_ptr<ControllerReports> reports;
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
    if (moves) {
      moves->stop();
      fetchers->stop();
    }
    coordinator_thread.join();
    shard_loader.finish();
    disk_workers.finish();
    quorum_worker.finish();
  }

  /// Runs the loop until `is_met()`, and gives false if `limit_ms` have passed first.
  Result<bool> wait_until(const auto& is_met, int64_t limit_ms = INT64_MAX) {
    constexpr int64_t glance_ms = 50;
    const int64_t start_ms = steady_clock_ms();
    net::Timer glance(loop);
    while (!fatal_error && !is_met()) {
      if (steady_clock_ms() - start_ms >= limit_ms) {
        return false;
      }
      glance.start(glance_ms, [] {});
      loop.run_once();
    }
    return fatal_error ? Result<bool>(*fatal_error) : true;
  }

  bool is_shown_fenced() const {
    const auto view = follower->view();
    const auto own = view->image->brokers.find(identity.node_id);
    return own == view->image->brokers.end() || own->second.fenced;
  }

  Status connect_controller() {
    follower = std::make_unique<MetadataFollower>(
        metadata_queue,
        [this](const auto& earlier, auto image) { return make_view(earlier, std::move(image)); },
        [this] { loop.post([this] { note_view(); }); });
    storage::DataDirectory& home = directories.for_metadata();
    if (!config.is_lone()) {
      directories.replace_missing_directories();
      controller = std::make_unique<controller::RemoteController>(
          loop, config, identity.cluster_id, home, *follower,
          [this](const Error& error) { fatal_error = error; });
      return {};
    }
    auto started = controller::EmbeddedController::start(
        {identity.cluster_id, identity.node_id, config.settings,
         [this](const Error& error) { fatal_error = error.within("the metadata log failed"); }},
        home, {loop, quorum_worker}, *follower);
    if (!started) {
      return started.error().within(fmt::format("cannot use the metadata in {}", home.path()));
    }
    controller = *std::move(started);
    return {};
  }

  void make_broker() {
    forwarder = std::make_unique<Forwarder>(*controller, metadata_queue);
    membership =
        std::make_unique<Membership>(loop, *controller, *follower, config, identity, directories);
    reports = std::make_unique<ControllerReports>(
        loop, *controller, *membership,
        [this](const auto& directory, const Error& cause) { give_up(directory, cause); });
    const replica::Background background{disk_workers, scheduler, on_progress, reports.get(),
                                         settings.number("replica.lag.time.max.ms")};
    replicas = std::make_unique<replica::LocalReplicas>(identity.node_id, config.settings,
                                                        directories, background);
    fetchers = std::make_unique<replica::Fetchers>(identity.node_id, disk_workers);
    moves = std::make_unique<replica::DirectoryMoves>(metadata_queue, directories, background);
    housekeeping = std::make_unique<Housekeeping>(scheduler, metadata_queue, *follower, *replicas);
    coordinators = std::make_unique<Coordinators>(
        identity.node_id, settings,
        Coordinators::Threads{coordinator_thread.loop(), shard_loader, request_workers},
        [this] { return producer_ids->take(); });
  }

  /// On the metadata queue.
  MetadataFollower::View make_view(const replica::ClusterView& earlier,
                                   std::shared_ptr<const metadata::ClusterImage> image) {
    if (earlier.image->brokers.empty()) {
      moves->recover(*image);
    }
    auto view = replicas->apply(std::move(image));
    leader_rate.set_rate(view->settings.number("leader.replication.throttled.rate"));
    if (!config.is_lone()) {
      fetchers->follow(*view, membership->epoch());
    }
    moves->follow(*view);
    coordinators->follow(earlier, view);
    return view;
  }

  void note_view() {
    if (const Status member = membership->follow(*follower->view()->image); !member) {
      fatal_error = member.error();
    }
  }

  /// The controller moves the leaders of a failed directory once a heartbeat names it (KIP-858).
  void give_up(const storage::DataDirectory& directory, const Error& cause) {
    const Error error =
        cause.within(fmt::format("the data directory {} has failed", directory.path()));
    if (&directory == &directories.for_metadata() ||
        std::ranges::all_of(directories.for_partitions(), &storage::DataDirectory::has_failed)) {
      fatal_error = error;
      return;
    }
    log_error("{}; its replicas are offline until the broker restarts", error.message);
    metadata_queue.post([this, &directory, error] { replicas->fail_directory(directory, error); });
    membership->beat_now();
  }

  /// Registers, loads the logs while fenced, and only then asks to lead.
  Status join_cluster(std::vector<BoundListener> listeners,
                      const Callback<Status()>& check_wanted) {
    const auto wait_for = [&](const auto& is_met, int64_t limit_ms) {
      return wait_until(
          [&] {
            if (config.is_lone()) {
              fatal_error = fatal_error ? fatal_error : membership->trouble();
            } else if (const Status wanted = check_wanted ? check_wanted() : Status(); !wanted) {
              fatal_error = wanted.error();
            }
            return is_met() || fatal_error;
          },
          config.is_lone() ? INT64_MAX : limit_ms);
    };
    const int64_t limit_ms = settings.number("initial.broker.registration.timeout.ms");
    BECK_ASSIGN(const bool is_registered,
                wait_for([&] { return membership->epoch().is_set(); }, limit_ms));
    if (!is_registered) {
      return failure("cannot join the cluster within {} ms: {}", limit_ms,
                     membership->trouble() ? membership->trouble()->message
                                           : "no controller has answered");
    }
    BECK_TRY(directories.mark_in_use());
    producer_ids = std::make_unique<ProducerIds>(*forwarder, identity.node_id, membership->epoch());
    follower->start_publishing(identity.node_id, membership->epoch());
    BECK_TRY(wait_for([&] { return !follower->view()->image->brokers.empty(); }, INT64_MAX));
    // Other brokers come to fetch as soon as this one leads.
    if (!config.is_lone()) {
      BECK_TRY(serve(std::exchange(listeners, {})));
      // So that producers can start while the controllers are away.
      producer_ids->when_stocked([] {});
    }
    membership->ask_to_serve();
    BECK_TRY(wait_for([&] { return !is_shown_fenced(); }, INT64_MAX));
    return config.is_lone() ? serve(std::exchange(listeners, {})) : Status();
  }

  Status serve(std::vector<BoundListener> listeners) {
    for (BoundListener& listener : listeners) {
      BECK_TRY(listener.set_listening(true));
    }
    fetch_sessions = std::make_unique<FetchSessions>(
        settings.number("max.incremental.fetch.session.cache.slots"));
    services = std::make_unique<Services>(Services{identity.node_id,
                                                   identity.cluster_id,
                                                   *follower,
                                                   *forwarder,
                                                   coordinators->groups,
                                                   coordinators->share_states,
                                                   coordinators->share_delivery,
                                                   coordinators->transactions,
                                                   coordinators->share_persister,
                                                   coordinators->enroller,
                                                   coordinators->log_ends,
                                                   coordinators->auto_creation,
                                                   *producer_ids,
                                                   *fetch_sessions,
                                                   *housekeeping,
                                                   directories,
                                                   request_workers,
                                                   scheduler,
                                                   *moves,
                                                   leader_rate});
    server = std::make_unique<Server>(loop, std::move(listeners), *services, settings,
                                      descriptors.for_connections);
    housekeeping->start(config.is_lone());
    return {};
  }

  /// Being fenced also spares whoever starts here next, Kafka too, from waiting out this broker's
  /// session.
  void leave_cluster() {
    if (config.is_lone()) {
      server->stop();
    } else if (!settings.flag("controlled.shutdown.enable")) {
      return;
    }
    membership->ask_to_leave();
    const auto is_over = [&] {
      const auto& trouble = membership->trouble();
      return membership->may_leave() || (trouble && trouble->code != ErrorCode::request_timed_out);
    };
    if (!wait_until(is_over, config.is_lone() ? INT64_MAX : max_hand_over_ms)) {
      return;
    }
    if (membership->may_leave()) {
      log_info("other brokers have taken over, and this one stops");
      static_cast<void>(wait_until([&] { return is_shown_fenced(); }, max_view_lag_ms));
    } else {
      log_warning("stopping without the controller's consent: {}",
                  membership->trouble() ? membership->trouble()->message : "it has not answered");
    }
  }

  Status shut_down() {
    leave_cluster();
    end_threads();
    const Result<bool> metadata_closed = fatal_error ? *fatal_error : controller->close();
    BECK_ASSIGN(const bool is_clean, replicas->close());
    BECK_TRY(metadata_closed);
    return is_clean && *metadata_closed
               ? unless_disk_full(directories.mark_clean(membership->epoch()))
               : Status();
  }
};

Node::Node(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}

Node::~Node() = default;

Result<std::unique_ptr<Node>> Node::start(const config::NodeConfig& config, FileSystem& file_system,
                                          const Callback<Status()>& check_wanted) {
  auto parts = std::make_unique<Parts>();
  parts->config = config;
  parts->settings.fixed = config.settings;
  BECK_ASSIGN(parts->directories, storage::DataDirectories::lock(
                                      file_system, config.data_directories,
                                      config.metadata_directory, parts->descriptors.for_logs));
  std::vector<BoundListener> listeners;
  for (config::Listener& listener : parts->config.listeners) {
    BECK_ASSIGN(listeners.emplace_back(), BoundListener::bind(listener));
    BoundListener& bound = listeners.back();
    // Joining can take long, and a client that is refused goes to another broker at once.
    if (!config.is_lone() && listener.address.port != 0) {
      BECK_TRY(bound.set_listening(false));
    }
    listener = bound.config;
  }
  BECK_ASSIGN(parts->identity, adopt_or_format(config, parts->directories));
  BECK_TRY(parts->connect_controller());
  parts->make_broker();
  BECK_TRY(parts->join_cluster(std::move(listeners), check_wanted));
  return std::unique_ptr<Node>(new Node(std::move(parts)));
}

const Address& Node::address() const {
  return parts_->config.listeners.front().address;
}

Status Node::create_topic(const std::string& name, std::optional<int32_t> partitions) {
  const auto answer = std::make_shared<std::optional<Result<protocol::CreateTopicsResponse>>>();
  parts_->forwarder->send(protocol::CreateTopicsRequest{{{name, partitions.value_or(-1), -1}}},
                          [&loop = parts_->loop, answer](const auto& response) {
                            loop.post([answer, response] { answer->emplace(response); });
                          });
  BECK_TRY(parts_->wait_until([&] { return answer->has_value(); }));
  BECK_ASSIGN(const auto response, answer->value_or(Error()));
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
