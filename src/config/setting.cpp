#include "config/setting.h"

#include "base/java_printing.h"
#include "base/nearest_match.h"
#include "base/text.h"
#include "config/address_limits.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>

namespace beck::config {
namespace {

const Setting* find_in(std::span<const Setting> table, std::string_view name) {
  const auto found = std::ranges::lower_bound(table, name, {}, &Setting::name);
  return found != table.end() && found->name == name ? &*found : nullptr;
}

std::string suggest(std::string_view name, std::initializer_list<std::span<const Setting>> tables) {
  std::vector<std::string_view> names;
  for (const auto table : tables) {
    for (const Setting& setting : table) {
      names.push_back(setting.name);
    }
  }
  return suggestion(name, names);
}

Error bad_value(const Setting& setting, std::string_view text, std::string_view rule) {
  constexpr size_t max_quoted = 200;
  return failure(ErrorCode::invalid_config, "invalid value '{}' for {}: it must be {}",
                 text.substr(0, max_quoted), setting.name, rule);
}

Result<std::string> parse_integer(const Setting& setting, std::string_view text, int64_t type_max) {
  const int64_t min = std::max(setting.min, -type_max - 1);
  const int64_t max = std::min(setting.max, type_max);
  const auto number = parse_number<int64_t>(text);
  if (!number || *number < min || *number > max) {
    return bad_value(setting, text,
                     min == INT64_MIN ? "a whole number"
                                      : fmt::format("a whole number from {} to {}", min, max));
  }
  // zlib has a level 0, which Kafka does not allow.
  if (setting.name == "compression.gzip.level" && *number == 0) {
    return bad_value(setting, text, "from 1 to 9, or -1");
  }
  return std::to_string(*number);
}

Result<std::string> parse_real(const Setting& setting, std::string_view text) {
  const auto number = parse_number<double>(text);
  if (!number || !std::isfinite(*number)) {
    return bad_value(setting, text, "a number");
  }
  if (setting.max != INT64_MAX &&
      (*number < static_cast<double>(setting.min) || *number > static_cast<double>(setting.max))) {
    return bad_value(setting, text, fmt::format("from {} to {}", setting.min, setting.max));
  }
  return java_real(*number);
}

Status check_choice(const Setting& setting, std::string_view text) {
  const auto choices = split(setting.choices, ',');
  if (setting.choices.empty() || std::ranges::count(choices, text) > 0) {
    return {};
  }
  return bad_value(setting, text, fmt::format("one of {}", fmt::join(choices, ", ")));
}

bool is_replica_list(const std::vector<std::string>& items) {
  return (items.size() == 1 && items[0] == "*") ||
         std::ranges::all_of(items, [](const std::string& item) {
           const auto ids = split(item, ':');
           return item.empty() || (ids.size() == 2 && parse_number<uint32_t>(ids[0]) &&
                                   parse_number<uint32_t>(ids[1]));
         });
}

Result<std::string> parse_list(const Setting& setting, std::string_view text) {
  std::vector<std::string> items;
  for (std::string& item : split_list(text)) {
    BECK_TRY(check_choice(setting, item));
    if (setting.choices.empty() || std::ranges::count(items, item) == 0) {
      items.push_back(std::move(item));
    }
  }
  if (setting.name.ends_with(".throttled.replicas") && !is_replica_list(items)) {
    return bad_value(setting, text, "* or a list of PARTITION:BROKER");
  }
  return fmt::format("{}", fmt::join(items, ","));
}

} // namespace

const Setting* find_topic_setting(std::string_view name) {
  return find_in(topic_settings(), name);
}

const Setting* find_broker_setting(std::string_view name) {
  for (const auto table : broker_setting_tables()) {
    if (const Setting* found = find_in(table, name)) {
      return found;
    }
  }
  return nullptr;
}

const Setting* find_prefixed_setting(std::string_view name) {
  constexpr std::string_view prefix = "listener.name.";
  if (!name.starts_with(prefix)) {
    return find_broker_setting(name);
  }
  name.remove_prefix(prefix.size());
  for (int parts = 0; parts < 2; ++parts) {
    name.remove_prefix(name.find('.') + 1);
    if (const Setting* found = find_broker_setting(name)) {
      const bool is_by_listener = name.starts_with("ssl.") || name.starts_with("sasl.") ||
                                  name.starts_with("max.connection") ||
                                  name == "connections.max.reauth.ms" ||
                                  found->support != Support::honoured;
      return is_by_listener ? found : nullptr;
    }
  }
  return nullptr;
}

std::array<std::span<const Setting>, 3> broker_setting_tables() {
  return {honoured_broker_settings(), security_settings(), other_broker_settings()};
}

std::string suggest_topic_setting(std::string_view name) {
  return suggest(name, {topic_settings()});
}

std::string suggest_broker_setting(std::string_view name) {
  return suggest(name, {honoured_broker_settings(), security_settings(), other_broker_settings()});
}

Result<std::string> parse_value(const Setting& setting, std::string_view text) {
  text = trim(text);
  switch (setting.type) {
  case Type::boolean:
    if (std::string word = to_lower(text); word == "true" || word == "false") {
      return word;
    }
    return bad_value(setting, text, "true or false");
  case Type::int16:
    return parse_integer(setting, text, INT16_MAX);
  case Type::int32:
    return parse_integer(setting, text, INT32_MAX);
  case Type::int64:
    return parse_integer(setting, text, INT64_MAX);
  case Type::real:
    return parse_real(setting, text);
  case Type::list:
    return parse_list(setting, text);
  default:
    BECK_TRY(check_choice(setting, text));
    return std::string(text);
  }
}

Status check_value(const Setting& setting, std::string_view text) {
  BECK_ASSIGN(const std::string value, parse_value(setting, text));
  const std::string_view usual = setting.default_value != nullptr ? setting.default_value : "";
  if (setting.name == "max.connections.per.ip.overrides") {
    BECK_TRY(parse_address_limits(value));
  }
  if (setting.name == "metrics.principal" && !value.starts_with("User:")) {
    return bad_value(setting, text, "User:NAME");
  }
  if (setting.support == Support::refused && value != usual) {
    return failure(ErrorCode::invalid_config, "{} cannot be set: {}", setting.name,
                   setting.summary);
  }
  return {};
}

} // namespace beck::config
