#include "cmd/serve/nodes.h"

#include "base/log_format.h"
#include "base/unsynced_file_system.h"
#include "cmd/serve/announcement.h"
#include "cmd/serve/http_flags.h"
#include "cmd/serve/log_flags.h"
#include "cmd/serve/node_processes.h"
#include "cmd/serve/node_settings.h"
#include "cmd/serve/readiness.h"
#include "cmd/serve/ready_wait.h"
#include "cmd/serve/scratch_directory.h"
#include "cmd/serve/server_mark.h"
#include "cmd/serve/settings.h"
#include "cmd/serve/supervisor.h"
#include "config/cluster_settings.h"

#include <algorithm>
#include <atomic>

namespace beck::cmd {
namespace {

constexpr int32_t max_nodes = 9;
/// How often it looks for a signal while the nodes start.
constexpr int start_glance_ms = 20;
/// How often it looks whether nodes that were started by hand still run.
constexpr int stray_glance_ms = 500;

std::string shell_word(const std::string& text) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || std::string_view("/._-:").find(letter) != std::string::npos;
  };
  return std::ranges::all_of(text, is_plain)
             ? text
             : fmt::format("'{}'", fmt::join(split(text, '\''), R"('\'')"));
}

/// What the nodes are told that is not a setting.
struct NodeFlags {
  std::vector<std::string> for_all;
  /// Each has one for each node, or none.
  std::vector<Address> metrics;
  std::vector<Address> registry;
  std::vector<std::string> registry_urls;
};

/// A cluster from the start of its processes to their end.
class Nodes {
public:
  Nodes(const ClusterDirectory& directory, const std::vector<config::Listener>& listeners,
        NodeFlags flags, const Supervisor& supervisor, Parent kind)
      : directory_(directory), flags_(std::move(flags)), supervisor_(supervisor), processes_(kind) {
    for (const config::Listener& listener : listeners) {
      addresses_.emplace(std::ssize(addresses_) + 1,
                         listener.advertised.value_or(listener.address));
    }
  }

  Status start(const std::vector<WantedTopic>& topics, bool balances) {
    for (const auto& [id, address] : addresses_) {
      BECK_TRY(processes_.start(id, arguments_of(id)));
    }
    while (!processes_.are_ready()) {
      BECK_TRY(attend_start(start_glance_ms));
    }
    BECK_TRY(settle_cluster(
        {addresses(), topics, balances, [this](int span_ms) { return attend_start(span_ms); }}));
    BECK_TRY(attend_start(0));
    processes_.note_serving();
    return {};
  }

  Announcement announcement() const {
    Announcement ready{.directory = directory_.path(), .registry = registry_url_of(NodeId(1))};
    for (const auto& [id, address] : addresses_) {
      ready.address += (ready.address.empty() ? "" : ",") + address.to_string();
      ready.nodes.push_back({id.value, address.to_string(), processes_.process_of(id),
                             directory_.settings_file(id), metrics_of(id), registry_url_of(id)});
    }
    return ready;
  }

  Variables variables() const {
    std::vector<pid_t> processes;
    processes.reserve(addresses_.size());
    for (const auto& [id, address] : addresses_) {
      processes.push_back(processes_.process_of(id));
    }
    Variables variables = variables_for(addresses(), registry_url_of(NodeId(1)));
    variables["BECK_NODES_DIR"] = directory_.path();
    variables["BECK_NODE_PIDS"] = fmt::to_string(fmt::join(processes, " "));
    return variables;
  }

  /// Until request_stop(), or until no node is left.
  Status run() {
    while (!is_stopping_) {
      if (processes_.is_empty() && nodes_in_use().empty()) {
        return failure("all the nodes have ended");
      }
      for (const auto& ending :
           processes_.poll_children(processes_.is_empty() ? stray_glance_ms : -1)) {
        std::vector<std::string> words = arguments_of(ending.node);
        std::ranges::transform(words, words.begin(), shell_word);
        log_notice(LogLevel::warning, fmt::format("node {} {}; to start it again: beck serve {}",
                                                  ending.node, ending.how, fmt::join(words, " ")));
      }
    }
    return {};
  }

  /// Any thread may call this.
  void request_stop() {
    is_stopping_ = true;
    processes_.wake();
  }

  Status stop() {
    Status stopped = processes_.stop_all();
    for (const NodeId id : nodes_in_use()) {
      log_warning("node {} was started by hand, and still runs", id);
    }
    return stopped;
  }

private:
  /// Empty if it serves none.
  std::string metrics_of(NodeId id) const {
    return flags_.metrics.empty() ? "" : flags_.metrics[id.value - 1].to_string();
  }

  std::string registry_url_of(NodeId id) const {
    return flags_.registry.empty() ? "" : flags_.registry_urls[id.value - 1];
  }

  std::vector<std::string> arguments_of(NodeId id) const {
    std::vector<std::string> words{directory_.settings_file(id)};
    words.insert(words.end(), flags_.for_all.begin(), flags_.for_all.end());
    if (!flags_.metrics.empty()) {
      words.insert(words.end(), {"--metrics", metrics_of(id)});
    }
    if (!flags_.registry.empty()) {
      words.insert(words.end(), {"--registry", flags_.registry[id.value - 1].to_string()});
    }
    return words;
  }

  std::vector<Address> addresses() const {
    std::vector<Address> all;
    all.reserve(addresses_.size());
    for (const auto& [id, address] : addresses_) {
      all.push_back(address);
    }
    return all;
  }

  std::vector<NodeId> nodes_in_use() const {
    std::vector<NodeId> ids;
    for (const auto& [id, address] : addresses_) {
      if (inspect::is_in_use(directory_.data_directory(id))) {
        ids.push_back(id);
      }
    }
    return ids;
  }

  Status attend_start(int limit_ms) {
    if (const auto endings = processes_.poll_children(limit_ms); !endings.empty()) {
      return failure("the cluster cannot start: node {} {}", endings[0].node, endings[0].how);
    }
    return supervisor_.check_not_interrupted();
  }

  const ClusterDirectory& directory_;
  const NodeFlags flags_;
  const Supervisor& supervisor_;
  std::map<NodeId, Address> addresses_;
  NodeProcesses processes_;
  std::atomic<bool> is_stopping_ = false;
};

} // namespace

Status serve_nodes(const Arguments& arguments, Output& output) {
  BECK_ASSIGN(const auto given_count, arguments.number<int32_t>("nodes", 1, max_nodes));
  const int32_t count = given_count.value_or(1);
  BECK_ASSIGN(const auto topics, wanted_topics(arguments));
  BECK_ASSIGN(const auto http, HttpAddresses::from(arguments));
  BECK_ASSIGN(GatheredSettings gathered, gather_settings(arguments));
  Properties& settings = gathered.resolved;
  Readiness readiness;
  if (arguments.has("daemon")) {
    BECK_TRY(readiness.detach());
  }
  Supervisor supervisor;
  ScratchDirectory scratch;
  const bool is_ephemeral = arguments.has("ephemeral");
  if (is_ephemeral) {
    BECK_ASSIGN(settings["log.dirs"], scratch.create());
    settings.erase("metadata.log.dir");
  }
  BECK_ASSIGN(auto shared, shared_config(std::move(settings), count));
  if (http.registry) {
    config::add_registry(*http.registry, shared);
  }
  for (const std::string& warning : shared.warnings) {
    log_warning("{}", warning);
  }
  HeldPorts ports;
  BECK_ASSIGN(const auto listeners, spread_listener(shared.listeners[0], count, ports));
  NodeFlags flags{log_flags(arguments)};
  BECK_ASSIGN(flags.metrics, spread_http_port("--metrics", http.metrics, listeners, ports));
  BECK_ASSIGN(flags.registry, spread_http_port("--registry", http.registry, listeners, ports));
  for (const Address& address : flags.registry) {
    flags.registry_urls.push_back(registry_url(shared, address));
  }
  BECK_ASSIGN(const auto directory,
              ClusterDirectory::open(is_ephemeral ? unsynced_file_system() : local_file_system(),
                                     shared.data_directories[0], count, ports));
  const auto of_nodes = settings_of_nodes(shared, listeners, directory);
  // What is wrong for one is wrong for all, and is said once, before anything is formatted.
  BECK_TRY(config::NodeConfig::from(of_nodes.begin()->second));
  BECK_TRY(directory.prepare(of_nodes, gathered.as_written));
  if (directory.is_new()) {
    announce_new_cluster(directory.path(), arguments);
  }

  const Descriptor mark = mark_as_server({.kind = ServerMark::Kind::nodes_parent});
  Nodes nodes(directory, listeners, std::move(flags), supervisor,
              is_ephemeral ? Parent::ephemeral : Parent::lasting);
  const config::BrokerSettings given{.fixed = shared.settings};
  Status served = nodes.start(topics, given.get(config::key::auto_leader_rebalance_enable));
  if (served) {
    announce(nodes.announcement(), arguments, output);
    readiness.report();
    served = supervisor.begin(arguments.command(), nodes.variables(),
                              [&](int /*cause*/) { nodes.request_stop(); });
  }
  served = served ? nodes.run() : served;
  Status command_outcome = supervisor.end();
  const Status stopped = nodes.stop();
  BECK_TRY(served);
  BECK_TRY(stopped);
  return command_outcome;
}

} // namespace beck::cmd
