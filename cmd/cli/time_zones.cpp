#include "cmd/cli/time_zones.h"

#include "base/local_time.h"
#include "base/logging.h"
#include "cmd/cli/scanner.h"

namespace beck::cmd {
namespace {

/// The one flag of Kafka's scripts that takes a date.
constexpr std::string_view kafka_flag = "to-datetime";

} // namespace

Status check_time_zones(const Subcommand& subcommand, const Arguments& arguments) {
  for (const Flag* flag : all_flags(subcommand)) {
    if (flag->value != "TIME" && flag->value != "WHEN") {
      continue;
    }
    for (const std::string& text : arguments.values(flag->name)) {
      const Status clear = check_time_is_unambiguous(text);
      if (!clear && flag->name == kafka_flag) {
        log_warning("--{} is read as UTC, as in Kafka: {}", flag->name, clear.error().message);
      } else if (!clear) {
        return usage_error("--{} {}", flag->name, clear.error().message);
      }
    }
  }
  return {};
}

} // namespace beck::cmd
