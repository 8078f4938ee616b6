#include "cmd/serve/server_mark.h"

#include "base/logging.h"
#include "base/text.h"

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <sys/mman.h>

namespace beck::cmd {
namespace {

constexpr std::string_view mark_name = "beck-server";

/// Empty if it cannot be read.
std::string link_target(const std::filesystem::path& link) {
  std::error_code ignored;
  return std::filesystem::read_symlink(link, ignored);
}

/// Those that can be listed: a process may end at any moment, or be another user's.
std::vector<std::filesystem::path> entries_of(const std::filesystem::path& directory) {
  std::vector<std::filesystem::path> paths;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(directory, error); !error && entry != end(entry);
       entry.increment(error)) {
    paths.push_back(entry->path());
  }
  return paths;
}

/// From "/memfd:beck-server KIND ID ROLES (deleted)".
std::optional<ServerMark> parse_mark(std::string_view target) {
  const std::vector<std::string_view> words = split(target, ' ');
  if (words.size() < 4 || words[0] != fmt::format("/memfd:{}", mark_name)) {
    return std::nullopt;
  }
  const auto kind = parse_number<uint8_t>(words[1]);
  const auto id = parse_number<int32_t>(words[2]);
  if (!kind || !id) {
    return std::nullopt;
  }
  return ServerMark{.kind = static_cast<ServerMark::Kind>(*kind),
                    .node_id = NodeId(*id),
                    .roles = std::string(words[3])};
}

} // namespace

std::string role_list(bool is_broker, bool is_controller) {
  if (is_broker && is_controller) {
    return "broker,controller";
  }
  return is_broker ? "broker" : "controller";
}

Descriptor mark_as_server(const ServerMark& mark) {
  const std::string name = fmt::format("{} {} {} {}", mark_name, static_cast<int>(mark.kind),
                                       mark.node_id.value, mark.roles);
  Descriptor file(::memfd_create(name.c_str(), MFD_CLOEXEC));
  if (!file) {
    log_warning("'beck server-stop' will not find this process (memfd_create: {}); stop it with "
                "SIGTERM",
                describe_errno(errno));
  }
  return file;
}

Result<std::vector<RunningServer>> find_servers() {
  // The process ids in another namespace's /proc would mean other processes to kill(2).
  const std::string own_namespace = link_target("/proc/self/ns/pid");
  if (own_namespace.empty() || link_target("/proc/self") != std::to_string(::getpid())) {
    return failure("cannot look for servers, because /proc is not mounted for this PID namespace; "
                   "send SIGTERM to the server instead");
  }
  std::vector<RunningServer> servers;
  for (const std::filesystem::path& directory : entries_of("/proc")) {
    const auto process = parse_number<pid_t>(directory.filename().string());
    if (!process || link_target(directory / "ns/pid") != own_namespace) {
      continue;
    }
    for (const std::filesystem::path& descriptor : entries_of(directory / "fd")) {
      if (const auto mark = parse_mark(link_target(descriptor))) {
        servers.push_back({*process, *mark});
        break;
      }
    }
  }
  std::ranges::sort(servers, {}, &RunningServer::process);
  return servers;
}

} // namespace beck::cmd
