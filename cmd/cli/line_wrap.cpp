#include "cmd/cli/line_wrap.h"

#include "base/text.h"

#include <algorithm>
#include <vector>

namespace beck::cmd {
namespace {

/// A flag and its value stay together only if they fit the narrowest help.
constexpr size_t max_flag_with_value = 36;

/// Splits at the spaces that are outside quotes and brackets, and not between a flag and its value.
std::vector<std::string_view> unbreakable_parts(std::string_view text) {
  std::vector<std::string_view> parts;
  size_t start = 0;
  int depth = 0;
  bool is_quoted = false;
  for (size_t i = 0; i <= text.size(); ++i) {
    const char letter = i < text.size() ? text[i] : ' ';
    is_quoted = is_quoted != (letter == '\'' || letter == '"');
    depth += static_cast<int>(letter == '[' || letter == '(') -
             static_cast<int>(letter == ']' || letter == ')');
    if (letter != ' ' || (i < text.size() && (is_quoted || depth > 0))) {
      continue;
    }
    const std::string_view part = text.substr(start, i - start);
    const std::string_view previous = parts.empty() ? "" : parts.back();
    const size_t joined_size = previous.size() + 1 + part.size();
    if (previous.starts_with('-') && previous.find(' ') == previous.npos &&
        part.find_first_of("-[") != 0 && joined_size <= max_flag_with_value) {
      parts.back() = text.substr(i - joined_size, joined_size);
    } else {
      parts.push_back(part);
    }
    start = i + 1;
  }
  return parts;
}

std::string fill_lines(std::string_view lead, const std::vector<std::string_view>& parts,
                       size_t indent, size_t width, std::string_view continuation) {
  const size_t room = width - continuation.size();
  std::string lines;
  std::string line(lead);
  std::string_view space;
  for (std::string_view part : parts) {
    if (line.size() + space.size() + part.size() > room) {
      if (!trim(line).empty()) {
        line.erase(line.find_last_not_of(' ') + 1);
        lines.append(line).append(continuation) += '\n';
      }
      for (; part.size() > room && continuation.empty(); part.remove_prefix(room)) {
        lines.append(part.substr(0, room)) += '\n';
      }
      line.assign(std::min(indent, room - std::min(room, part.size())), ' ');
      space = "";
    }
    line.append(space).append(part);
    space = " ";
  }
  return lines + line + '\n';
}

} // namespace

std::string wrap_prose(std::string_view lead, std::string_view text, size_t indent, size_t width) {
  return fill_lines(lead, split(text, ' '), indent, width, "");
}

std::string wrap_usage(std::string_view lead, std::string_view form, size_t indent, size_t width) {
  return fill_lines(lead, unbreakable_parts(form), indent, width, "");
}

std::string wrap_command(std::string_view lead, std::string_view command, size_t indent,
                         size_t width) {
  return fill_lines(lead, unbreakable_parts(command), indent, width, " \\");
}

} // namespace beck::cmd
