#include "config/settings_file.h"

#include "base/file_system.h"
#include "base/text.h"
#include "config/config_providers.h"
#include "config/toml.h"

#include <algorithm>

namespace beck::config {
namespace {

constexpr int64_t max_file_bytes = 16 * mebibyte;

Result<Properties> parse_settings(std::string_view path, ByteView contents) {
  if (path.ends_with(".properties")) {
    return parse_properties(contents);
  }
  auto toml = parse_toml(contents);
  if (toml || path.ends_with(".toml")) {
    return toml;
  }
  // A table's heading shows that TOML was meant, and then its error is the one that helps.
  auto properties = parse_properties(contents);
  const auto is_heading = [](const auto& entry) { return entry.first.starts_with('['); };
  return properties && std::ranges::any_of(*properties, is_heading) ? toml : properties;
}

std::string setting_name_of(std::string_view variable) {
  std::string name;
  while (!variable.empty()) {
    const size_t underscores =
        std::min<size_t>({variable.find_first_not_of('_'), variable.size(), 3});
    name += underscores == 0 ? variable[0] : "._-"[underscores - 1];
    variable.remove_prefix(std::max<size_t>(underscores, 1));
  }
  return to_lower(name);
}

/// Those that configure Kafka's scripts, its JVM or its clients, and not the broker.
bool is_for_others(std::string_view name) {
  constexpr std::string_view whole[] = {"version", "home", "log", "cluster.id",
                                        "bootstrap.servers"};
  return std::ranges::count(whole, name) > 0 || name.ends_with("opts") ||
         name.starts_with("jmx.") || name.find("log4j") != std::string_view::npos;
}

} // namespace

Result<Properties> parse_toml(ByteView contents) {
  BECK_ASSIGN(const TomlValue document, TomlValue::parse(contents));
  BECK_ASSIGN(TomlSettings flat, flatten(document));
  Properties settings;
  for (auto& [name, setting] : flat) {
    settings[name] = std::move(setting.value);
  }
  return settings;
}

Result<Properties> read_settings_text(const std::string& path) {
  BECK_ASSIGN(const Bytes contents, local_file_system().read_file(path, max_file_bytes));
  auto settings = parse_settings(path, contents);
  return settings ? std::move(settings) : settings.error().within(path);
}

Result<Properties> read_settings_file(const std::string& path) {
  BECK_ASSIGN(Properties text, read_settings_text(path));
  auto settings = with_provided_values(std::move(text));
  return settings ? std::move(settings) : settings.error().within(path);
}

Properties settings_in_environment(const char* const* variables) {
  constexpr std::string_view prefix = "KAFKA_";
  Properties settings;
  for (; *variables != nullptr; ++variables) {
    const std::string_view variable = *variables;
    const size_t equals = variable.find('=');
    if (variable.starts_with(prefix) && equals != std::string_view::npos) {
      std::string name = setting_name_of(variable.substr(prefix.size(), equals - prefix.size()));
      if (!is_for_others(name)) {
        settings[std::move(name)] = variable.substr(equals + 1);
      }
    }
  }
  return settings;
}

} // namespace beck::config
