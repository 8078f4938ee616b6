#include "cmd/cli/client_flags.h"

#include "base/environment.h"
#include "cmd/cli/question.h"

namespace beck::cmd {
namespace {

constexpr Flag client_flags[] = {bootstrap_server_flag, profile_flag, command_config_flag,
                                 command_property_flag};

} // namespace

FlagGroup connection_group() {
  return connection_group(client_flags);
}

FlagGroup connection_group(std::span<const Flag> flags) {
  return {"Connection", flags};
}

std::optional<std::string> default_client_file() {
  return variable_named("BECK_CLIENT_CONFIG");
}

Result<Properties> client_properties(const Arguments& arguments, SettingUse use) {
  return client_properties(arguments, arguments.value("command-config"), use);
}

Result<Properties> client_properties(const Arguments& arguments,
                                     const std::optional<std::string>& file, SettingUse use) {
  client::SettingSources sources{.file = file,
                                 .profile = arguments.value("profile"),
                                 .use = arguments.local_cluster ? SettingUse::files : use,
                                 .ask_for_secret = ask_for_secret};
  BECK_ASSIGN(sources.flags, arguments.properties("command-property"));
  for (const auto& [flag, value] : arguments.occurrences()) {
    if (flag == "bootstrap-server" || flag == "bootstrap-controller") {
      sources.address = value;
    } else if (flag == "registry") {
      sources.registry_url = value;
    }
  }
  return client::resolve_settings(sources);
}

Variables profile_variables(const Arguments& arguments) {
  const auto profile = arguments.value("profile");
  return profile ? Variables{{"BECK_PROFILE", profile}, {"BECK_BOOTSTRAP_SERVER", std::nullopt}}
                 : Variables();
}

} // namespace beck::cmd
