#include "base/logging.h"
#include "base/unsynced_file_system.h"
#include "broker/node.h"
#include "cmd/cli/output.h"
#include "cmd/serve/readiness.h"
#include "cmd/serve/settings.h"
#include "cmd/serve/supervisor.h"
#include "cmd/subcommands.h"
#include "protocol/topic_name.h"

#include <cerrno>

namespace beck::cmd {
namespace {

struct WantedTopic {
  std::string name;
  std::optional<int32_t> partitions;
};

Result<std::vector<WantedTopic>> wanted_topics(const Arguments& arguments) {
  std::vector<WantedTopic> topics;
  for (const std::string& text : arguments.values("topic")) {
    const size_t colon = text.find(':');
    WantedTopic& topic = topics.emplace_back(WantedTopic{text.substr(0, colon)});
    if (const Status named = protocol::check_topic_name(topic.name); !named) {
      return usage_error("--topic: {}", named.error().message);
    }
    if (colon != std::string::npos) {
      topic.partitions = parse_number<int32_t>(text.substr(colon + 1));
      if (topic.partitions.value_or(0) < 1) {
        return usage_error("--topic takes NAME or NAME:PARTITIONS, not '{}'", text);
      }
    }
  }
  return topics;
}

/// The data directory of --ephemeral, which goes with this object.
class ScratchDirectory {
public:
  ScratchDirectory() = default;
  ScratchDirectory(const ScratchDirectory&) = delete;
  ~ScratchDirectory() {
    if (const Status gone = path_.empty() ? Status() : local_file_system().remove_tree(path_);
        !gone) {
      log_warning("{}", gone.error().message);
    }
  }

  Result<std::string> create() {
    const char* chosen = std::getenv("TMPDIR");
    const char* parent = chosen != nullptr && chosen[0] != '\0' ? chosen : "/tmp";
    std::string path = fmt::format("{}/beck-XXXXXX", parent);
    if (mkdtemp(path.data()) == nullptr) {
      return failure("cannot create a directory in {} ({}); set TMPDIR to another", parent,
                     describe_system_code(errno));
    }
    return path_ = path;
  }

private:
  std::string path_;
};

Status create_topics(broker::Node& node, const std::vector<WantedTopic>& topics) {
  for (const WantedTopic& topic : topics) {
    if (const Status created = node.create_topic(topic.name, topic.partitions); !created) {
      return created.error().within("--topic " + topic.name);
    }
  }
  return {};
}

void announce(const Arguments& arguments, const std::string& address, const std::string& directory,
              Output& output) {
  std::string line;
  if (arguments.has("json")) {
    JsonWriter json(line);
    json.begin_object().key("address").string(address).key("data_dir").string(directory);
    if (arguments.has("daemon")) {
      json.key("pid").number(getpid());
    }
    json.end_object();
  } else {
    line = fmt::format("beck is listening on {} with data in {}", address, directory);
  }
  // Standard output is the command's, if there is one. A broker that nobody hears still serves.
  if (arguments.command().empty()) {
    output.line("{}", line);
    static_cast<void>(output.flush());
  } else {
    std::fprintf(stderr, "%s\n", line.c_str());
  }
}

Status run_serve(const Arguments& arguments, Output& output) {
  if (arguments.has("daemon") && !arguments.command().empty()) {
    return usage_error("--daemon cannot be used with a command");
  }
  BECK_ASSIGN(const auto topics, wanted_topics(arguments));
  BECK_ASSIGN(Properties settings, gather_settings(arguments));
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
  BECK_ASSIGN(const auto config, config::NodeConfig::from(std::move(settings)));
  set_log_level(config.is_lone ? LogLevel::warning : LogLevel::info);
  for (const std::string& warning : config.warnings) {
    log_warning("{}", warning);
  }
  BECK_ASSIGN(const auto node,
              broker::Node::start(config,
                                  is_ephemeral ? unsynced_file_system() : local_file_system(),
                                  [&] { return supervisor.check_not_interrupted(); }));

  Status started = create_topics(*node, topics);
  if (started) {
    announce(arguments, node->address().to_string(),
             fmt::format("{}", fmt::join(config.data_directories, ",")), output);
    readiness.report();
    started = supervisor.begin(arguments.command(), node->address(), [&] { node->request_stop(); });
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

} // namespace

Subcommand serve_subcommand() {
  return {
      .name = "serve",
      .script = "kafka-server-start",
      .summary = "Run a broker.",
      .usage = {"[--listen HOST:PORT] [--data-dir DIR] [--set KEY=VALUE]...", "SETTINGS_FILE",
                "--ephemeral [--topic NAME[:PARTITIONS]]... -- COMMAND..."},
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
              json_flag,
          },
      .max_operands = 1,
      .takes_command = true,
      .run = run_serve,
  };
}

} // namespace beck::cmd
