#include "client/settings_reader.h"

#include "base/logging.h"
#include "base/nearest_match.h"
#include "base/text.h"
#include "client/setting_names.h"

#include <algorithm>
#include <fmt/format.h>

namespace beck::client {
namespace {

// clang-format off
/// The starts of names that Java's clients know, and that mean nothing to this one.
constexpr std::string_view ineffective_prefixes[] = {
    "client.dns.lookup", "client.rack", "config.providers", "connections.max.idle.ms",
    "enable.metrics.push", "key.deserializer", "key.serializer",
    "metadata.max.idle.ms", "metadata.recovery.", "metric.reporters",
    "metrics.", "partitioner.adaptive.", "partitioner.availability.", "sasl.",
    "security.providers", "share.", "socket.connection.setup.timeout.max.ms", "ssl.",
    "transaction.", "value.deserializer", "value.serializer"};
// clang-format on

/// What is not may be a line of a key that lacks its backslashes, or a name run into its value.
bool is_like_a_name(std::string_view name) {
  const bool has_dots = name.find('.') != std::string_view::npos;
  return std::ranges::all_of(name, [&](unsigned char letter) {
    return std::islower(letter) != 0 || letter == '.' || letter == '_' || letter == '-' ||
           (has_dots && std::isalnum(letter) != 0);
  });
}

void warn_of_unread(std::string_view name) {
  std::vector<std::string_view> honoured_names;
  for (const SettingName& setting : setting_names()) {
    honoured_names.push_back(setting.name);
  }
  if (std::ranges::count(honoured_names, name) > 0) {
    return;
  }
  if (std::ranges::any_of(ineffective_prefixes,
                          [&](std::string_view prefix) { return name.starts_with(prefix); })) {
    log_warning("client setting {} has no effect in beck", name);
  } else {
    log_warning("client setting {} is unknown{}", name, suggestion(name, honoured_names));
  }
}

} // namespace

std::optional<std::string> SettingsReader::text(std::string_view name) {
  const auto found = properties_.find(name);
  if (found == properties_.end()) {
    return std::nullopt;
  }
  read_.emplace(name);
  return std::string(trim(found->second));
}

void SettingsReader::read(std::string_view name, std::string& target) {
  target = text(name).value_or(target);
}

void SettingsReader::read(std::string_view name, bool& target) {
  if (const auto index = choice(name, {"true", "false"})) {
    target = *index == 0;
  }
}

std::optional<int64_t> SettingsReader::number(std::string_view name, int64_t min, int64_t max) {
  const auto given = text(name);
  if (!given) {
    return std::nullopt;
  }
  const auto value = parse_number<int64_t>(*given);
  if (!value || *value < min || *value > max) {
    refuse(name, fmt::format("it must be a whole number from {} to {}", min, max));
    return std::nullopt;
  }
  return value;
}

std::optional<size_t> SettingsReader::choice(std::string_view name,
                                             std::initializer_list<std::string_view> choices) {
  const auto given = text(name);
  if (!given) {
    return std::nullopt;
  }
  const auto* found = std::ranges::find(choices, to_lower(*given));
  if (found == choices.end()) {
    refuse(name, fmt::format("it must be one of {}", fmt::join(choices, ", ")));
    return std::nullopt;
  }
  return found - choices.begin();
}

security::ClientSecurity SettingsReader::read_security() {
  choice("security.protocol", {"plaintext", "ssl", "sasl_plaintext", "sasl_ssl"});
  auto read = security::ClientSecurity::from(properties_);
  for (const auto& [name, value] : properties_) {
    if (!read && assigns_secret(value) &&
        read.error().message.find(trim(value)) != std::string::npos) {
      refuse(name, "it cannot be used");
    }
  }
  if (!read && status_) {
    status_ = failure(ErrorCode::invalid_config, "client settings: {}", read.error().message);
  }
  return read ? *std::move(read) : security::ClientSecurity();
}

void SettingsReader::refuse(std::string_view name, std::string_view reason) {
  if (status_) {
    const auto given = text(name);
    const bool is_shown = given && !may_hold_secret(name) && !assigns_secret(*given);
    status_ = failure(
        ErrorCode::invalid_config, "client setting {}{}: {}", name, is_shown ? '=' + *given : "",
        given && assigns_secret(*given) ? "another setting has run into its value" : reason);
  }
}

Status SettingsReader::finish() const {
  BECK_TRY(status_);
  size_t malformed = 0;
  for (const auto& [name, value] : properties_) {
    if (!is_like_a_name(name)) {
      ++malformed;
    } else if (!read_.contains(name)) {
      warn_of_unread(name);
    }
  }
  if (malformed > 0) {
    log_warning("client settings with malformed names, which may be parts of a secret, are passed "
                "over: {} in all",
                malformed);
  }
  return {};
}

} // namespace beck::client
