#include "client/settings_reader.h"

#include "base/text.h"
#include "client/setting_names.h"
#include "client/unknown_settings.h"

#include <algorithm>
#include <fmt/format.h>

namespace beck::client {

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
  std::vector<std::string_view> unread;
  for (const auto& [name, value] : properties_) {
    if (!read_.contains(name)) {
      unread.push_back(name);
    }
  }
  warn_of_unread_settings(unread);
  return {};
}

} // namespace beck::client
