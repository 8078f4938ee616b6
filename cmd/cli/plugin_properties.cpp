#include "cmd/cli/plugin_properties.h"

#include "base/logging.h"
#include "base/nearest_match.h"

#include <algorithm>

namespace beck::cmd {

Result<PluginProperties> PluginProperties::load(const Arguments& arguments,
                                                std::string_view file_flag, Properties from_flags,
                                                std::string_view property_flag) {
  PluginProperties loaded;
  BECK_ASSIGN(loaded.properties_, arguments.properties(property_flag));
  loaded.properties_.merge(from_flags);
  if (const auto path = arguments.value(file_flag)) {
    BECK_ASSIGN(Properties from_file, read_properties(*path));
    loaded.properties_.merge(from_file);
  }
  return loaded;
}

std::optional<std::string> PluginProperties::find(std::string_view name) {
  asked_.emplace_back(name);
  const auto found = properties_.find(name);
  return found == properties_.end() ? std::nullopt : std::optional(found->second);
}

void PluginProperties::read(std::string_view name, bool& target) {
  if (const auto text = find(name)) {
    const std::string word = to_lower(trim(*text));
    target = word == "true";
    if (!target && word != "false") {
      log_warning("{}={} counts as false", name, *text);
    }
  }
}

void PluginProperties::warn_of_unread(std::string_view kind) const {
  const std::vector<std::string_view> known(asked_.begin(), asked_.end());
  for (const auto& [name, value] : properties_) {
    if (std::ranges::count(known, name) == 0) {
      log_warning("{} property {} has no effect{}", kind, name, suggestion(name, known));
    }
  }
}

std::string unescape(std::string_view text) {
  constexpr std::string_view letters = "nrt0\\";
  constexpr std::string_view meanings("\n\r\t\0\\", letters.size());
  std::string bytes;
  while (!text.empty()) {
    const size_t letter = text.size() > 1 && text[0] == '\\' ? letters.find(text[1]) : text.npos;
    uint8_t byte = 0;
    if (letter != text.npos) {
      bytes += meanings[letter];
      text.remove_prefix(2);
    } else if (text.size() >= 4 && text.starts_with("\\x") &&
               std::from_chars(&text[2], text.data() + 4, byte, 16).ptr == text.data() + 4) {
      bytes += static_cast<char>(byte);
      text.remove_prefix(4);
    } else {
      bytes += text[0];
      text.remove_prefix(1);
    }
  }
  return bytes;
}

} // namespace beck::cmd
