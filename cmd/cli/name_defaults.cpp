#include "cmd/cli/name_defaults.h"

#include "cmd/cli/scanner.h"

namespace beck::cmd {
namespace {

/// A script's name implies each of these that its subcommand has.
constexpr std::string_view script_switches[] = {"skip-checks",   "yes",        "allow-expired",
                                                "allow-aborted", "offset-lag", "ask-each",
                                                "all-operations"};

struct SettingDefault {
  std::string_view subcommand;
  std::string_view name;
  std::string_view value;
};

/// Client settings whose default under beck's name is not Java's.
constexpr SettingDefault safe_settings[] = {
    {"consume", "isolation.level", "read_committed"},
    {"consume", "allow.auto.create.topics", "false"},
    {"share-consume", "allow.auto.create.topics", "false"},
};

} // namespace

void apply_name_defaults(const Subcommand& subcommand, bool is_script, Arguments& arguments) {
  for (const std::string_view flag : script_switches) {
    if (is_script && find_flag(subcommand, flag) != nullptr) {
      arguments.imply(flag);
    }
  }
  for (const SettingDefault& setting : safe_settings) {
    if (!is_script && setting.subcommand == subcommand.name) {
      arguments.default_settings.emplace(setting.name, setting.value);
    }
  }
}

} // namespace beck::cmd
