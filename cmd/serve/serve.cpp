#include "base/log_format.h"
#include "base/unsynced_file_system.h"
#include "cmd/serve/announcement.h"
#include "cmd/serve/cluster_directory.h"
#include "cmd/serve/monitoring_flags.h"
#include "cmd/serve/node_processes.h"
#include "cmd/serve/nodes.h"
#include "cmd/serve/readiness.h"
#include "cmd/serve/scratch_directory.h"
#include "cmd/serve/settings.h"
#include "cmd/serve/supervisor.h"
#include "cmd/serve/wanted_topics.h"
#include "cmd/subcommands.h"
#include "node/node.h"

namespace beck::cmd {
namespace {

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
  BECK_ASSIGN(const auto metrics, metrics_address(arguments));
  BECK_ASSIGN(Properties settings, gather_settings(arguments));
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
  config.metrics_address = metrics;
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
    if (const auto& address = node->metrics_address(); address && parent == Parent::none) {
      ready.metrics = address->to_string();
    }
    node->report_ready();
    announce(ready, arguments, output);
    readiness.report();
    started =
        supervisor.begin(arguments.command(), variables_for({node->address()}), [&](int cause) {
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
      .summary = "Run a broker or a controller, or a small cluster on this machine.",
      .usage = {"[--listen HOST:PORT] [--data-dir DIR] [--set KEY=VALUE]...", "SETTINGS_FILE",
                "--ephemeral [--topic NAME[:PARTITIONS]]... -- COMMAND...",
                "--nodes COUNT [--data-dir DIR | --ephemeral]"},
      .flags =
          {
              {.name = "listen",
               .value = "HOST:PORT",
               .help = "Where to listen; localhost:9092 by default. Port 0 picks a free one, and "
                       "no host means every address."},
              {.name = "advertise",
               .value = "HOST:PORT",
               .help = "The address that clients are told to use. By default each is told the one "
                       "that it reached."},
              {.name = "data-dir",
               .value = "DIR",
               .help = "Where to keep data; $XDG_DATA_HOME/beck by default. It is created and "
                       "formatted if it is new."},
              {.name = "ephemeral",
               .help = "Keep data in a temporary directory, unsynced, and remove it at the end."},
              {.name = "nodes",
               .value = "COUNT",
               .help = "Start a cluster of this many processes, each a broker and a controller, on "
                       "the ports from that of --listen upwards."},
              {.name = "config",
               .value = "FILE",
               .help = "Settings, as TOML or as a server.properties. Flags override them."},
              {.name = "set",
               .value = "KEY=VALUE",
               .help = "One setting, by its name in Kafka.",
               .repeats = true},
              {.name = "override",
               .value = "KEY=VALUE",
               .help = "The same as --set, as Kafka's script spells it.",
               .repeats = true},
              {.name = "settings-from-env",
               .help = "Take KAFKA_NUM_PARTITIONS=3 and the like as settings, as Kafka's container "
                       "image does."},
              {.name = "daemon",
               .help = "Go on in the background once ready, with messages in $LOG_DIR/beck.log if "
                       "that is set."},
              {.name = "topic",
               .value = "NAME[:PARTITIONS]",
               .help = "Create this topic, unless it exists, before reporting ready.",
               .repeats = true},
              {.name = "metrics",
               .value = "HOST:PORT",
               .help =
                   "Serve Prometheus metrics at /metrics, and readiness at /ready. With --nodes, "
                   "on the ports from this one upwards."},
              {.name = "log-level",
               .value = "LEVEL",
               .help = "The least that is logged: info, warning or error. By default info for a "
                       "node of a cluster, and warning for a lone node and for --nodes."},
              {.name = "log-format",
               .value = "FORMAT",
               .help = "text, or json for lines with a time, a level and a message."},
              json_flag,
          },
      .max_operands = 1,
      .takes_command = true,
      .run = run_serve,
  };
}

} // namespace beck::cmd
