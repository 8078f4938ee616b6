#include "cmd/cli/name_defaults.h"

#include "cmd/cli/confluent_scripts.h"
#include "cmd/cli/scanner.h"

#include <algorithm>

namespace beck::cmd {
namespace {

/// A script's name implies each of these that its subcommand has.
constexpr std::string_view script_switches[] = {"skip-checks",    "yes",        "allow-expired",
                                                "allow-aborted",  "offset-lag", "ask-each",
                                                "all-operations", "plain"};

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
    {Name::beck, "consumer-perf-test", "allow.auto.create.topics", "false"},
    // Without this, consume reads what is left after an offset that retention has deleted.
    {Name::script, "consume", "auto.offset.reset", "latest"},
};

} // namespace

std::vector<std::string> script_names(const Subcommand& subcommand) {
  std::vector<std::string> names;
  if (!subcommand.script.empty()) {
    names.push_back(fmt::format("{}.sh", subcommand.script));
  }
  for (const ConfluentScripts& scripts : confluent_scripts) {
    if (subcommand.name == "consume" || subcommand.name == "produce") {
      names.emplace_back(subcommand.name == "consume" ? scripts.consumer : scripts.producer);
    }
  }
  return names;
}

bool stands_in_for(const Subcommand& subcommand, std::string_view program) {
  return std::ranges::any_of(script_names(subcommand), [&](const std::string& name) {
    return name == program || name == fmt::format("{}.sh", program);
  });
}

void apply_name_defaults(const Subcommand& subcommand, std::string_view script,
                         Arguments& arguments) {
  const bool is_script = !script.empty();
  if (is_script && find_flag(subcommand, "no-decode") != nullptr &&
      !arguments.has_any({"decode", "registry"})) {
    arguments.imply("no-decode");
  }
  if (const auto* twin = find_confluent(&ConfluentScripts::consumer, script);
      twin != nullptr && !arguments.has("formatter")) {
    arguments.imply("formatter", twin->formatter_class);
  }
  if (const auto* twin = find_confluent(&ConfluentScripts::producer, script);
      twin != nullptr && !arguments.has("line-reader")) {
    arguments.imply("line-reader", twin->reader_class);
  }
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
