#include "cmd/cli/client_flags.h"

#include <cstdlib>

namespace beck::cmd {
namespace {

constexpr Flag client_flags[] = {
    {.name = "bootstrap-server",
     .letter = 'b',
     .value = "HOST:PORT",
     .help = "The broker to ask first, or several with commas between. The default is "
             "$BECK_BOOTSTRAP_SERVER, then localhost:9092."},
    {.name = "command-config",
     .value = "FILE",
     .help = "A .properties file of client settings, such as those of TLS and SASL. The default "
             "is $BECK_CLIENT_CONFIG."},
    {.name = "command-property",
     .letter = 'X',
     .value = "KEY=VALUE",
     .help = "A client setting, which overrides the file's.",
     .repeats = true},
};

/// An empty one counts as unset.
std::optional<std::string> variable_named(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != 0 ? std::optional<std::string>(value) : std::nullopt;
}

} // namespace

std::vector<Flag> with_client_flags(std::vector<Flag> flags) {
  flags.insert(flags.end(), std::begin(client_flags), std::end(client_flags));
  return flags;
}

std::optional<std::string> default_client_file() {
  return variable_named("BECK_CLIENT_CONFIG");
}

Result<Properties> client_properties(const Arguments& arguments) {
  return client_properties(arguments, arguments.value("command-config"));
}

Result<Properties> client_properties(const Arguments& arguments,
                                     const std::optional<std::string>& file) {
  BECK_ASSIGN(Properties properties, arguments.properties("command-property"));
  if (file) {
    BECK_ASSIGN(Properties from_file, read_properties(*file));
    properties.merge(from_file);
  }
  if (const auto servers = arguments.value("bootstrap-server")) {
    properties["bootstrap.servers"] = *servers;
  }
  if (const auto servers = variable_named("BECK_BOOTSTRAP_SERVER")) {
    properties.emplace("bootstrap.servers", *servers);
  }
  if (const auto path = default_client_file(); path && !file && !arguments.local_cluster) {
    auto from_file = read_properties(*path);
    if (!from_file) {
      return from_file.error().within("$BECK_CLIENT_CONFIG");
    }
    properties.merge(*from_file);
  }
  properties.emplace("bootstrap.servers", "localhost:9092");
  return properties;
}

} // namespace beck::cmd
