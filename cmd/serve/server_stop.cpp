#include "base/environment.h"
#include "cmd/cli/arguments.h"
#include "cmd/cli/failures.h"
#include "cmd/serve/server_mark.h"
#include "cmd/subcommands.h"

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstring>

namespace beck::cmd {
namespace server_stop {
namespace {

constexpr Flag selection_flags[] = {
    {.name = "node-id",
     .value = "ID",
     .help = "Stop only the nodes that have this node.id. It overrides --process-role."},
    {.name = "process-role",
     .value = "ROLES",
     .help = "Stop only the nodes whose process.roles are exactly these: broker, controller, or "
             "broker,controller.",
     .choices = "broker,controller"},
    {.name = "dry-run", .help = "Name the servers that would be stopped, and stop none."},
};

/// $SIGNAL, as kill(1) takes it.
Result<int> chosen_signal() {
  const std::string given = variable_named("SIGNAL").value_or("TERM");
  const std::string name = to_upper(given);
  for (int number = 1; number < NSIG; ++number) {
    const char* known = ::sigabbrev_np(number);
    if (known != nullptr &&
        (name == known || name == fmt::format("SIG{}", known) || name == std::to_string(number))) {
      return number;
    }
  }
  return usage_error("$SIGNAL is '{}'; unset it, or name a signal such as TERM or KILL", given);
}

Result<std::optional<std::string>> chosen_roles(const Arguments& arguments) {
  const auto text = arguments.value("process-role");
  if (!text) {
    return std::nullopt;
  }
  const std::vector<std::string> roles = split_list(*text);
  const auto brokers = std::ranges::count(roles, "broker");
  const auto controllers = std::ranges::count(roles, "controller");
  if (roles.empty() || brokers + controllers < std::ssize(roles)) {
    return usage_error("--process-role takes broker, controller or broker,controller, not '{}'",
                       *text);
  }
  return role_list(brokers > 0, controllers > 0);
}

std::string description_of(const RunningServer& server) {
  return server.mark.kind == ServerMark::Kind::nodes_parent
             ? fmt::format("'serve --nodes' (process {})", server.process)
             : fmt::format("node {} ({}, process {})", server.mark.node_id, server.mark.roles,
                           server.process);
}

Error none_matches(const std::vector<RunningServer>& servers, std::string_view setting) {
  std::vector<std::string> all;
  std::ranges::transform(servers, std::back_inserter(all), description_of);
  return failure("no server has {}; these are running: {}", setting, fmt::join(all, ", "));
}

Status run(const Arguments& arguments, Output& output) {
  BECK_ASSIGN(const auto id, arguments.number<int32_t>("node-id", 0));
  BECK_ASSIGN(const auto roles, chosen_roles(arguments));
  BECK_ASSIGN(const int number, chosen_signal());
  if (id && roles) {
    output.line("When both node-id and process-role are provided, the value for node-id will take "
                "precedence");
  }
  BECK_ASSIGN(const std::vector<RunningServer> servers, find_servers());
  if (servers.empty()) {
    output.line("No kafka server to stop");
    return silent_exit();
  }
  std::vector<RunningServer> chosen = servers;
  std::erase_if(chosen, [&](const RunningServer& server) {
    if (id) {
      return server.mark.node_id.value != *id;
    }
    return roles ? server.mark.roles != *roles : server.mark.kind == ServerMark::Kind::child_node;
  });
  if (chosen.empty() && (id || roles)) {
    return none_matches(servers, id ? fmt::format("node.id={}", *id) : "process.roles=" + *roles);
  }
  const bool is_dry_run = arguments.has("dry-run");
  Failures failures(output);
  for (const RunningServer& server : chosen) {
    if (!is_dry_run && ::kill(server.process, number) != 0 && errno != ESRCH) {
      const std::string cause = describe_errno(errno);
      failures.add(failure("cannot stop {}: {}; run this as the server's user",
                           description_of(server), cause));
    } else {
      output.notice(fmt::format("{} SIG{} to {}", is_dry_run ? "would send" : "sent",
                                ::sigabbrev_np(number), description_of(server)));
    }
  }
  return failures.status();
}

} // namespace
} // namespace server_stop

Subcommand server_stop_subcommand() {
  return {.name = "server-stop",
          .script = "kafka-server-stop",
          .summary = "Stop the brokers and controllers that beck runs on this machine.",
          .usage = {"[--node-id ID | --process-role ROLES] [--dry-run]"},
          .examples = {{"Stop every server.", "beck server-stop"},
                       {"Stop one node of a local cluster.", "beck server-stop --node-id 2"}},
          .flag_groups = {{"Which servers", server_stop::selection_flags}},
          .run = server_stop::run};
}

} // namespace beck::cmd
