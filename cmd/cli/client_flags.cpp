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
    {.name = "command-config", .value = "FILE", .help = "A .properties file of client settings."},
    {.name = "command-property",
     .letter = 'X',
     .value = "KEY=VALUE",
     .help = "A client setting, which overrides the file's.",
     .repeats = true},
};

std::string default_bootstrap_server() {
  const char* variable = std::getenv("BECK_BOOTSTRAP_SERVER");
  return variable != nullptr && *variable != 0 ? variable : "localhost:9092";
}

} // namespace

std::vector<Flag> with_client_flags(std::vector<Flag> flags) {
  flags.insert(flags.end(), std::begin(client_flags), std::end(client_flags));
  return flags;
}

Result<Properties> client_properties(const Arguments& arguments) {
  BECK_ASSIGN(Properties properties, arguments.properties("command-property"));
  if (const auto path = arguments.value("command-config")) {
    BECK_ASSIGN(Properties from_file, read_properties(*path));
    properties.merge(from_file);
  }
  if (const auto servers = arguments.value("bootstrap-server")) {
    properties["bootstrap.servers"] = *servers;
  }
  properties.emplace("bootstrap.servers", default_bootstrap_server());
  return properties;
}

} // namespace beck::cmd
