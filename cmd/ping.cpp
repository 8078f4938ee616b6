#include "base/clock.h"
#include "cmd/cli/admin_connection.h"
#include "cmd/cli/client_flags.h"
#include "cmd/cli/output.h"
#include "cmd/cli/quantities.h"
#include "cmd/subcommands.h"

#include <thread>

namespace beck::cmd {
namespace {

constexpr int64_t pause_ms = 20;
/// One attempt gets this long at least, however little of --wait is left.
constexpr int64_t min_attempt_ms = 500;
constexpr int64_t max_attempt_ms = 4500;

Result<protocol::MetadataResponse> attempt(const Arguments& arguments, Properties overrides) {
  BECK_ASSIGN(const auto admin, connect_admin(arguments, std::move(overrides)));
  return admin->send(client::Route::any(), protocol::MetadataRequest());
}

Status run(const Arguments& arguments, Output& output) {
  BECK_ASSIGN(const auto wait_ms, duration_flag(arguments, "wait"));
  const int64_t deadline_ms = steady_clock_ms() + wait_ms.value_or(0);
  const auto try_once = [&] {
    const std::string limit =
        std::to_string(std::clamp(wait_ms ? deadline_ms - steady_clock_ms() : max_attempt_ms,
                                  min_attempt_ms, max_attempt_ms));
    return attempt(arguments,
                   {{"socket.connection.setup.timeout.ms", limit}, {"request.timeout.ms", limit}});
  };
  auto cluster = try_once();
  while (!cluster && exit_status_of(cluster.error()) != exit_usage &&
         steady_clock_ms() < deadline_ms) {
    std::this_thread::sleep_for(std::chrono::milliseconds(pause_ms));
    cluster = try_once();
  }
  BECK_TRY(cluster);

  const std::string id = cluster->cluster_id.value_or("");
  const auto brokers = std::ssize(cluster->brokers);
  if (arguments.has("json")) {
    output.json_line([&](JsonWriter& json) {
      json.key("cluster_id").string(id).key("brokers").number(brokers);
    });
  } else {
    output.line("cluster {} is up, with {} broker{}", id, brokers, brokers == 1 ? "" : "s");
  }
  return {};
}

} // namespace

Subcommand ping_subcommand() {
  return {.name = "ping",
          .summary = "Check that a broker answers, at its advertised address too.",
          .usage = {"[--wait TIME]"},
          .flags = with_client_flags(
              {{.name = "wait", .value = "TIME", .help = "Keep trying for this long, such as 30s."},
               json_flag}),
          .run = run};
}

} // namespace beck::cmd
