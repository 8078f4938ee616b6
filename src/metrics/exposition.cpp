#include "metrics/exposition.h"

#include "base/text.h"

#include <fmt/format.h>

namespace beck::metrics {

std::string label(std::string_view name, std::string_view value) {
  // A byte that cannot stand for itself becomes U+FFFD and its number. So do the bytes of a value
  // that has U+FFFD already, which could otherwise be taken for another's.
  constexpr std::string_view mark = "\xef\xbf\xbd";
  const bool is_text = is_utf8(value) && value.find(mark) == std::string_view::npos;
  std::string text = fmt::format("{}=\"", name);
  for (const char character : value) {
    const auto byte = static_cast<uint8_t>(character);
    if (character == '\n') {
      text += "\\n";
    } else if (character == '"' || character == '\\') {
      text += {'\\', character};
    } else if (byte < 0x20 || byte == 0x7f || (byte > 0x7f && !is_text)) {
      text += fmt::format("{}{:02x}", mark, byte);
    } else {
      text += character;
    }
  }
  return text + '"';
}

Family::Family(std::string_view name, std::string_view type, std::string_view help)
    : name_(name), text_(fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name, help, type)) {}

Family& Family::add(int64_t value, std::string_view labels, std::string_view suffix) {
  return add_text(std::to_string(value), labels, suffix);
}

Family& Family::add_seconds(int64_t microseconds, std::string_view labels,
                            std::string_view suffix) {
  return add_text(seconds_text(microseconds), labels, suffix);
}

Family& Family::add_text(std::string_view value, std::string_view labels, std::string_view suffix) {
  text_.append(name_).append(suffix);
  if (!labels.empty()) {
    text_.append("{").append(labels).append("}");
  }
  text_.append(" ").append(value).append("\n");
  return *this;
}

std::string gauge_text(std::string_view name, std::string_view help, int64_t value) {
  return Family::gauge(name, help).add(value).text();
}

std::string counter_text(std::string_view name, std::string_view help, int64_t value) {
  return Family::counter(name, help).add(value).text();
}

std::string seconds_text(int64_t microseconds) {
  return fmt::format("{}", static_cast<double>(microseconds) / 1e6);
}

} // namespace beck::metrics
