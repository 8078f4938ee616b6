#include "base/logging.h"
#include "broker/node.h"
#include "cmd/cli/arguments.h"
#include "cmd/cli/output.h"
#include "cmd/subcommands.h"
#include "config/settings_file.h"
#include "net/watchers.h"
#include "protocol/topic_name.h"

#include <csignal>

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

Result<std::string> default_data_directory() {
  const char* data_home = std::getenv("XDG_DATA_HOME");
  if (data_home != nullptr && data_home[0] == '/') {
    return fmt::format("{}/beck", data_home);
  }
  const char* home = std::getenv("HOME");
  if (home == nullptr || home[0] == '\0') {
    return failure("neither XDG_DATA_HOME nor HOME is set; choose a directory with --data-dir");
  }
  return fmt::format("{}/.local/share/beck", home);
}

Status apply_address_flag(const Arguments& arguments, std::string_view flag,
                          const std::string& setting, Properties& settings) {
  const auto text = arguments.value(flag);
  if (!text) {
    return {};
  }
  const auto address = Address::parse(*text);
  return address ? config::override_listener(settings, setting, *address)
                 : usage_error("--{}: {}", flag, address.error().message);
}

/// The file, then --set, then the other flags, each over those before.
Result<Properties> gather_settings(const Arguments& arguments) {
  auto file = arguments.value("config");
  if (!arguments.operands().empty()) {
    if (file) {
      return usage_error("give the settings file once, with or without --config");
    }
    file = arguments.operands()[0];
  }
  Properties settings;
  if (file) {
    BECK_ASSIGN(settings, config::read_settings_file(*file));
  }
  BECK_ASSIGN(Properties overrides, arguments.properties("set"));
  BECK_ASSIGN(Properties script_overrides, arguments.properties("override"));
  overrides.merge(script_overrides);
  for (const auto& [name, value] : overrides) {
    settings[name] = value;
  }
  BECK_TRY(apply_address_flag(arguments, "listen", "listeners", settings));
  // --listen makes the file's advertised address stale, but not one given beside it.
  if (const auto told = overrides.find("advertised.listeners"); told != overrides.end()) {
    settings[told->first] = told->second;
  }
  BECK_TRY(apply_address_flag(arguments, "advertise", "advertised.listeners", settings));
  if (const auto directory = arguments.value("data-dir")) {
    settings["log.dirs"] = *directory;
  } else if (!settings.contains("log.dirs") && !settings.contains("log.dir")) {
    BECK_ASSIGN(settings["log.dirs"], default_data_directory());
  }
  return settings;
}

Status run_serve(const Arguments& arguments, Output& output) {
  BECK_ASSIGN(const auto topics, wanted_topics(arguments));
  BECK_ASSIGN(Properties settings, gather_settings(arguments));
  BECK_ASSIGN(const auto config, config::NodeConfig::from(std::move(settings)));
  for (const std::string& warning : config.warnings) {
    log_warning("{}", warning);
  }
  BECK_ASSIGN(const auto node, broker::Node::start(config, local_file_system()));
  const net::SignalWatcher on_terminate(node->loop(), SIGTERM, [&] { node->request_stop(); });
  const net::SignalWatcher on_interrupt(node->loop(), SIGINT, [&] { node->request_stop(); });
  for (const WantedTopic& topic : topics) {
    if (const Status created = node->create_topic(topic.name, topic.partitions); !created) {
      node->request_stop();
      BECK_TRY(node->run());
      return created.error().within("--topic " + topic.name);
    }
  }

  const std::string address = node->address().to_string();
  if (arguments.has("json")) {
    output.json_line([&](JsonWriter& json) {
      json.key("address").string(address).key("data_dir").string(config.data_directory);
    });
  } else {
    output.line("beck is listening on {} with data in {}", address, config.data_directory);
  }
  // A broker whose announcement nobody reads still serves.
  static_cast<void>(output.flush());
  return node->run();
}

} // namespace

Subcommand serve_subcommand() {
  return {
      .name = "serve",
      .script = "kafka-server-start",
      .summary = "Run a broker.",
      .usage = {"[--listen HOST:PORT] [--data-dir DIR] [--set KEY=VALUE]...", "SETTINGS_FILE"},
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
              {.name = "topic",
               .value = "NAME[:PARTITIONS]",
               .help = "Create this topic, unless it exists, before reporting ready.",
               .repeats = true},
              json_flag,
          },
      .max_operands = 1,
      .run = run_serve,
  };
}

} // namespace beck::cmd
