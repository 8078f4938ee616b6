#include "cmd/cli/name_defaults.h"

#include "cmd/cli/scanner.h"

namespace beck::cmd {
namespace {

/// A script's name implies each of these that its subcommand has.
constexpr std::string_view script_switches[] = {"skip-checks",   "yes",        "allow-expired",
                                                "allow-aborted", "offset-lag", "ask-each",
                                                "all-operations"};

enum class Name : uint8_t { beck, script };

struct SettingDefault {
  Name called;
  std::string_view subcommand;
  std::string_view name;
  std::string_view value;
};

/// Client settings whose default depends on the name.
constexpr SettingDefault setting_defaults[] = {
    {Name::beck, "consume", "isolation.level", "read_committed"},
    {Name::beck, "consume", "allow.auto.create.topics", "false"},
    {Name::beck, "share-consume", "allow.auto.create.topics", "false"},
    // Without this, consume reads what is left after an offset that retention has deleted.
    {Name::script, "consume", "auto.offset.reset", "latest"},
};

} // namespace

void apply_name_defaults(const Subcommand& subcommand, bool is_script, Arguments& arguments) {
  for (const std::string_view flag : script_switches) {
    if (is_script && find_flag(subcommand, flag) != nullptr) {
      arguments.imply(flag);
    }
  }
  for (const SettingDefault& setting : setting_defaults) {
    if (is_script == (setting.called == Name::script) && setting.subcommand == subcommand.name) {
      arguments.default_settings.emplace(setting.name, setting.value);
    }
  }
}

} // namespace beck::cmd
