#include "base/log_format.h"
#include "base/unsynced_file_system.h"
#include "cmd/serve/announcement.h"
#include "cmd/serve/cluster_directory.h"
#include "cmd/serve/http_flags.h"
#include "cmd/serve/log_flags.h"
#include "cmd/serve/node_processes.h"
#include "cmd/serve/nodes.h"
#include "cmd/serve/readiness.h"
#include "cmd/serve/scratch_directory.h"
#include "cmd/serve/server_mark.h"
#include "cmd/serve/settings.h"
#include "cmd/serve/supervisor.h"
#include "cmd/serve/wanted_topics.h"
#include "cmd/subcommands.h"
#include "config/cluster_settings.h"
#include "node/node.h"

namespace beck::cmd {
namespace {

constexpr Flag network_flags[] = {
    {.name = "listen",
     .value = "HOST:PORT",
     .help = "The address to listen on. The default is localhost:9092. Port 0 picks a free port, "
             "and an empty HOST means every interface."},
    {.name = "advertise",
     .value = "HOST:PORT",
     .help = "The address that clients are told to connect to (advertised.listeners). By default "
             "each client is told the address that it reached."},
    {.name = "registry",
     .value = "HOST:PORT",
     .help = "Serve a Schema Registry, with Confluent's REST API. The default address is "
             "localhost:8081, or a free port "
             "if there is a COMMAND. With --nodes, the nodes use consecutive ports.",
     .takes_if = is_listening_address},
};

constexpr Flag data_flags[] = {
    {.name = "data-dir",
     .value = "DIR",
     .help = "The directory for topics and metadata (log.dirs), which is created and formatted if "
             "it is new. The default is $XDG_DATA_HOME/beck, or ~/.local/share/beck."},
    {.name = "ephemeral",
     .help =
         "Keep data in a temporary directory, without fsync, and delete the directory on exit."},
    {.name = "topic",
     .value = "NAME[:PARTITIONS]",
     .help = "Create this topic, unless it exists, before reporting that the broker is ready.",
     .repeats = true},
};

constexpr Flag process_flags[] = {
    {.name = "nodes",
     .value = "COUNT",
     .help = "Start a local cluster of COUNT processes, each a broker and a controller, on "
             "consecutive ports from the port of --listen. The default is a single node."},
    {.name = "daemon",
     .help = "Move to the background once the broker is ready. If $LOG_DIR is set, the log goes to "
             "$LOG_DIR/beck.log."},
};

constexpr Flag setting_flags[] = {
    {.name = "config",
     .value = "FILE",
     .help = "Read settings from this TOML or server.properties file. Flags override the file. "
             "'man beck-settings' lists the settings."},
    {.name = "set",
     .value = "KEY=VALUE",
     .help = "Set one broker setting by its name in Kafka, such as num.partitions=3.",
     .repeats = true},
    {.name = "settings-from-env",
     .help = "Read settings from environment variables such as KAFKA_NUM_PARTITIONS=3, as Kafka's "
             "container image does."},
};

constexpr Flag monitoring_flags[] = {
    {.name = "metrics",
     .value = "HOST:PORT",
     .help =
         "Serve Prometheus metrics at /metrics, and a readiness check at /ready, over HTTP on this "
         "address. With --nodes, the nodes use consecutive ports. By default neither is served."},
    {.name = "log-level",
     .value = "LEVEL",
     .help = "The lowest level to log: info, warning or error. The default is info for a node of a "
             "cluster, and warning for a single node and with --nodes.",
     .choices = "info,warning,error"},
    {.name = "log-format",
     .value = "FORMAT",
     .help = "The format of log lines: text (the default), or json for objects with a time, a "
             "level and a message.",
     .choices = "text,json"},
    {.name = "json",
     .help = "Print the announcement that the broker is ready as JSON instead of text."},
};

constexpr Flag old_serve_flags[] = {
    {.name = "override",
     .value = "KEY=VALUE",
     .help = "The name of --set in kafka-server-start.sh.",
     .repeats = true},
};

Status create_topics(node::Node& node, const std::vector<WantedTopic>& topics) {
  for (const WantedTopic& topic : topics) {
    if (const Status created = node.create_topic(topic.name, topic.partitions); !created) {
      return created.error().within("--topic " + topic.name);
    }
  }
  return {};
}

Status serve_node(const Arguments& arguments, Output& output) {
  BECK_ASSIGN(const auto topics, wanted_topics(arguments));
  BECK_ASSIGN(const auto http, HttpAddresses::from(arguments));
  BECK_ASSIGN(GatheredSettings gathered, gather_settings(arguments));
  Properties& settings = gathered.resolved;
  const Parent parent = parent_in_environment();
  Readiness readiness;
  if (arguments.has("daemon")) {
    BECK_TRY(readiness.detach());
  }
  Supervisor supervisor;
  ScratchDirectory scratch;
  if (arguments.has("ephemeral")) {
    BECK_ASSIGN(settings["log.dirs"], scratch.create());
    settings.erase("metadata.log.dir");
  }
  BECK_ASSIGN(auto config, config::NodeConfig::from(std::move(settings)));
  config.metrics_address = http.metrics;
  if (http.registry && !config.is_broker) {
    return usage_error("--registry needs a broker, and this node has process.roles=controller");
  }
  if (http.registry) {
    config::add_registry(*http.registry, config);
  }
  for (const std::string& directory : config.data_directories) {
    BECK_TRY(ClusterDirectory::check_is_not_one(directory));
  }
  if (!arguments.has("log-level") && config.policy().logs_cluster_events &&
      parent == Parent::none) {
    set_log_level(LogLevel::info);
  }
  if (parent == Parent::none) { // A parent gives them once for all its nodes.
    for (const std::string& warning : config.warnings) {
      log_warning("{}", warning);
    }
  }
  const Descriptor mark = mark_as_server(
      {.kind = parent == Parent::none ? ServerMark::Kind::node : ServerMark::Kind::child_node,
       .node_id = config.node_id,
       .roles = role_list(config.is_broker, config.is_controller)});
  const bool is_ephemeral = arguments.has("ephemeral") || parent == Parent::ephemeral;
  const std::string directories = fmt::to_string(fmt::join(config.data_directories, ","));
  BECK_ASSIGN(const auto node,
              node::Node::start(
                  config, is_ephemeral ? unsynced_file_system() : local_file_system(),
                  [&] { return supervisor.check_not_interrupted(); },
                  [&] { announce_new_cluster(directories, arguments); }));

  Status started = create_topics(*node, topics);
  if (started) {
    Announcement ready{node->address().to_string(), directories};
    if (const auto& address = node->config().metrics_address; address && parent == Parent::none) {
      ready.metrics = address->to_string();
    }
    if (const auto& address = node->config().registry_address; address && parent == Parent::none) {
      ready.registry = registry_url(node->config(), *address);
    }
    node->report_ready();
    announce(ready, arguments, output);
    readiness.report();
    started = supervisor.begin(
        arguments.command(), variables_for({node->address()}, ready.registry), [&](int cause) {
          cause == SIGQUIT ? node->request_stop_without_handover() : node->request_stop();
        });
  }
  if (!started) {
    node->request_stop();
  }
  const Status served = node->run();
  Status command_outcome = supervisor.end();
  BECK_TRY(started);
  BECK_TRY(served);
  return command_outcome;
}

Status serve(const Arguments& arguments, Output& output) {
  BECK_TRY(apply_log_flags(arguments));
  if (arguments.has("daemon") && !arguments.command().empty()) {
    return usage_error("--daemon cannot be used with a command");
  }
  return (arguments.has("nodes") ? serve_nodes : serve_node)(arguments, output);
}

/// Why it ends is part of its log.
Status run_serve(const Arguments& arguments, Output& output) {
  Status served = serve(arguments, output);
  if (served || served.error().message.empty()) {
    return served;
  }
  log_notice(LogLevel::error, served.error().message);
  return silent_exit(exit_status_of(served.error()));
}

} // namespace

Subcommand serve_subcommand() {
  return {
      .name = "serve",
      .script = "kafka-server-start",
      .summary = "Run a broker, a controller, or a small local cluster.",
      .usage = {"[--listen HOST:PORT] [--data-dir DIR] [--set KEY=VALUE]...", "SETTINGS_FILE",
                "--ephemeral [--topic NAME[:PARTITIONS]]... -- COMMAND...",
                "--nodes COUNT [--data-dir DIR | --ephemeral]"},
      .examples = {{"Run a broker on localhost:9092 that keeps its data in ./data.",
                    "beck serve --data-dir ./data --set num.partitions=3"},
                   {"Run tests against a temporary broker.",
                    "beck serve --ephemeral --topic orders:3 -- make test"},
                   {"Run a broker with a Schema Registry on localhost:8081.",
                    "beck serve --registry"},
                   {"Run a temporary cluster of three nodes.",
                    "beck serve --nodes 3 --ephemeral --topic orders:3"},
                   {"Serve Prometheus metrics, and log as JSON.",
                    "beck serve --metrics 127.0.0.1:9404 --log-format json"}},
      .flag_groups = {{"Network", network_flags},
                      {"Data", data_flags},
                      {"Processes", process_flags},
                      {"Settings", setting_flags},
                      {"Monitoring and output", monitoring_flags},
                      old_spellings_group(old_serve_flags)},
      .max_operands = 1,
      .takes_command = true,
      .run = run_serve,
  };
}

} // namespace beck::cmd
