#include "node/node.h"

#include "base/logging.h"
#include "broker/lifecycle/broker_role.h"
#include "controller/server/api_table.h"
#include "metrics/metrics.h"

#include <sys/resource.h>

namespace beck::broker {
namespace {

/// How long a leader that stops goes on telling the other voters so.
constexpr int64_t max_resignation_ms = 200;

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

/// Gives `config` the ports that they get.
Result<std::vector<BoundListener>> bind_for_clients(config::NodeConfig& config) {
  std::vector<BoundListener> listeners;
  for (config::Listener& listener : config.listeners) {
    BECK_ASSIGN(BoundListener bound, BoundListener::bind(listener, {.fixed = config.settings}));
    // Joining can take long, and a client that is refused goes to another broker at once.
    if (!config.is_lone && listener.address.port != 0) {
      BECK_TRY(bound.set_listening(false));
    }
    listener = bound.config;
    listeners.push_back(std::move(bound));
  }
  return listeners;
}

/// The same. A lone node does without one that it cannot have.
Result<std::vector<BoundListener>> bind_for_controllers(config::NodeConfig& config) {
  std::vector<BoundListener> listeners;
  for (const config::Listener& listener : std::exchange(config.controller_listeners, {})) {
    Result<BoundListener> bound = BoundListener::bind(listener, {.fixed = config.settings});
    if (bound) {
      bound->is_for_nodes = true;
      config.controller_listeners.push_back(bound->config);
      listeners.push_back(*std::move(bound));
    } else if (config.is_lone) {
      log_warning("going on without the listener {}, so that no other node can join: {}",
                  listener.name, bound.error().message);
    } else {
      return bound.error();
    }
  }
  return listeners;
}

/// The same, and unset for a node without metrics.
Result<Descriptor> bind_for_metrics(config::NodeConfig& config) {
  if (!config.metrics_address) {
    return Descriptor();
  }
  auto socket = net::listen_on(*config.metrics_address);
  if (!socket) {
    return failure("cannot serve metrics on {} ({}); choose another address with --metrics",
                   config.metrics_address->to_string(), socket.error().message);
  }
  config.metrics_address->port = net::local_address(*socket).port;
  return socket;
}

/// A lone node may never have another to connect to, so it does not insist.
Result<security::ClientSecurity> way_to(const config::NodeConfig& config,
                                        const std::string& listener,
                                        std::string_view mechanism_setting) {
  if (config.is_closed()) {
    return security::ClientSecurity();
  }
  auto way =
      security::ClientSecurity::of_node({.fixed = config.settings}, listener, mechanism_setting);
  if (way || config.is_lone) {
    return way ? *std::move(way) : security::ClientSecurity{.is_nodes = true};
  }
  return way.error().within(fmt::format("cannot connect to other nodes on {}", listener));
}

} // namespace

/// In an order in which each outlives those after it. Tasks left on a loop may hold partitions, so
/// the directories come before the loops.
struct Node::Parts {
  config::NodeConfig config;
  const DescriptorShares descriptors = claim_descriptors();
  storage::DataDirectories directories;
  Identity identity;
  bool is_stopping = false;

  std::unique_ptr<SharedLimits> limits;
  /// Null unless it serves them. It reads those after it too, and so is stopped first.
  std::unique_ptr<Metrics> metrics;
  MainLoop main;
  std::unique_ptr<BrokerRole> broker;
  std::unique_ptr<controller::QuorumThread> quorum;
  std::unique_ptr<ControllerServices> controller_services;
  std::unique_ptr<Server> controller_server;

  ~Parts() {
    if (metrics) {
      metrics->stop();
    }
    end_threads();
  }

  void end_threads() {
    if (broker) {
      broker->end_threads();
    }
    if (controller_server) {
      controller_server->stop();
    }
    if (quorum) {
      quorum->stop();
    }
  }

  size_t controller_connections() const {
    constexpr size_t share_beside_a_broker = 8;
    const size_t all = config.controller_listeners.empty() ? 0 : descriptors.for_connections;
    return config.is_broker ? all / share_beside_a_broker : all;
  }

  Status join_quorum(std::vector<BoundListener> listeners) {
    storage::DataDirectory& home = directories.for_metadata();
    const std::string context = fmt::format("cannot use the metadata in {}", home.path());
    BECK_ASSIGN(const auto to_controllers, way_to(config, config.controller_listener_name,
                                                  "sasl.mechanism.controller.protocol"));
    quorum = std::make_unique<controller::QuorumThread>(
        main.loop, config, to_controllers, identity.cluster_id, identity.node_id, home,
        broker ? &broker->metadata() : nullptr,
        [this, context](const Error& error) { main.fail(error.within(context)); });
    if (metrics) {
      metrics->show_quorum(*quorum);
    }
    if (const Status opened = quorum->open(); !opened) {
      return opened.error().within(context);
    }
    // Its log is trusted after a clean stop, which this is about to be no longer.
    BECK_TRY(config.is_lone ? directories.mark_in_use() : Status());
    quorum->start();
    if (listeners.empty()) {
      return {};
    }
    controller_services = std::make_unique<ControllerServices>(ControllerServices{
        identity.node_id, identity.cluster_id, config.settings, *quorum, limits->authorizer});
    Frontend frontend{*limits, [this] { return quorum->status().image; },
                      [this](Arrival arrival, ByteView frame) {
                        dispatch(controller_apis(),
                                 ControllerArrival{std::move(arrival), *controller_services},
                                 frame);
                      }};
    controller_server =
        std::make_unique<Server>(main.loop, std::move(listeners), std::move(frontend),
                                 Server::Options{"beck-controller", 1, identity.node_id,
                                                 config.settings, controller_connections()});
    return {};
  }

  Status shut_down() {
    if (metrics) {
      metrics->set_stage(Metrics::Stage::stopping);
    }
    if (broker) {
      broker->leave();
      if (metrics) {
        metrics->hide_broker();
      }
      broker->end_threads();
    }
    const auto has_left = std::make_shared<bool>(false);
    quorum->leave([has_left] { *has_left = true; });
    static_cast<void>(main.wait_until([&] { return *has_left; }, max_resignation_ms));
    end_threads();

    const Result<bool> metadata_closed = main.fatal_error ? *main.fatal_error : quorum->close();
    BECK_ASSIGN(const bool is_clean, broker ? broker->close() : Result<bool>(false));
    BECK_TRY(metadata_closed);
    return is_clean && *metadata_closed ? unless_disk_full(directories.mark_clean(broker->epoch()))
                                        : Status();
  }
};

Node::Node(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}

Node::~Node() = default;

Result<std::unique_ptr<Node>> Node::start(const config::NodeConfig& config, FileSystem& file_system,
                                          const Callback<Status()>& check_wanted,
                                          const Task& on_formatted) {
  auto parts = std::make_unique<Parts>();
  parts->config = config;
  const config::BrokerSettings settings{.fixed = config.settings};
  parts->limits = std::make_unique<SharedLimits>(settings);
  BECK_ASSIGN(parts->directories, storage::DataDirectories::lock(
                                      file_system, config.data_directories,
                                      config.metadata_directory, parts->descriptors.for_logs));
  BECK_ASSIGN(auto for_clients, bind_for_clients(parts->config));
  BECK_ASSIGN(auto for_controllers, bind_for_controllers(parts->config));
  BECK_ASSIGN(Descriptor for_metrics, bind_for_metrics(parts->config));
  BECK_ASSIGN(parts->identity, adopt_or_format(parts->config, parts->directories));
  if (parts->identity.is_new && on_formatted) {
    on_formatted();
  }
  if (for_metrics) {
    parts->limits->request_metrics = std::make_unique<RequestMetrics>();
    parts->metrics = std::make_unique<Metrics>(std::move(for_metrics), parts->config,
                                               parts->identity, *parts->limits, parts->directories);
  }
  if (config.is_broker) {
    if (!config.is_lone) {
      parts->directories.replace_missing_directories();
    }
    BECK_ASSIGN(auto to_brokers, way_to(parts->config, config::inter_broker_listener(settings),
                                        "sasl.mechanism.inter.broker.protocol"));
    parts->broker = std::make_unique<BrokerRole>(
        parts->main, parts->config, parts->identity, parts->directories, *parts->limits,
        std::move(to_brokers),
        parts->descriptors.for_connections - parts->controller_connections());
  }
  BECK_TRY(parts->join_quorum(std::move(for_controllers)));
  if (parts->broker) {
    BECK_TRY(parts->broker->join(*parts->quorum, std::move(for_clients), check_wanted));
    if (parts->metrics) {
      parts->metrics->show_broker(parts->broker->metadata(), parts->broker->coordinators());
    }
  }
  return std::unique_ptr<Node>(new Node(std::move(parts)));
}

const Address& Node::address() const {
  const config::NodeConfig& config = parts_->config;
  return (config.is_broker ? config.listeners : config.controller_listeners).front().address;
}

const std::optional<Address>& Node::metrics_address() const {
  return parts_->config.metrics_address;
}

Status Node::create_topic(const std::string& name, std::optional<int32_t> partitions) {
  if (!parts_->broker) {
    return failure(
        "this node is no broker; create topics with 'beck topics' once there are brokers");
  }
  const auto answer = std::make_shared<std::optional<Result<protocol::CreateTopicsResponse>>>();
  parts_->broker->forwarder().send(
      protocol::CreateTopicsRequest{{{name, partitions.value_or(-1), -1}}},
      [&loop = parts_->main.loop, answer](const auto& response) {
        loop.post([answer, response] { answer->emplace(response); });
      });
  BECK_TRY(parts_->main.wait_until([&] { return answer->has_value(); }));
  BECK_ASSIGN(const auto response, answer->value_or(Error()));
  const auto& outcome = response.topics.front();
  if (outcome.error_code == ErrorCode::none ||
      outcome.error_code == ErrorCode::topic_already_exists) {
    return {};
  }
  return Error{outcome.error_code, outcome.error_message.value_or("")};
}

void Node::report_ready() {
  if (parts_->metrics) {
    parts_->metrics->set_stage(Metrics::Stage::serving);
  }
}

Status Node::run() {
  while (!parts_->is_stopping && !parts_->main.fatal_error) {
    parts_->main.loop.run_once();
  }
  return parts_->shut_down();
}

void Node::request_stop() {
  parts_->main.loop.post([this] { parts_->is_stopping = true; });
}

void Node::request_stop_without_handover() {
  parts_->main.loop.post([this] {
    parts_->is_stopping = true;
    if (parts_->broker) {
      parts_->broker->waive_handover();
    }
  });
}

} // namespace beck::broker
