#include "base/terminal_text.h"

#include "base/environment.h"
#include "base/text.h"

#include <bit>
#include <clocale>
#include <cwchar>
#include <fmt/format.h>
#include <sys/ioctl.h>

namespace beck {
namespace {

/// The size of the UTF-8 character at the front, or 0 if there is none.
size_t character_size(std::string_view text) {
  const size_t size = std::max(std::countl_one(static_cast<uint8_t>(text[0])), 1);
  return size <= text.size() && is_utf8(text.substr(0, size)) ? size : 0;
}

/// Takes the first character off valid UTF-8.
char32_t take_character(std::string_view& text) {
  const auto lead = static_cast<uint8_t>(text.front());
  const int ones = std::countl_one(lead);
  char32_t code = lead & (0x7fU >> ones);
  const size_t size = std::min<size_t>(std::max(ones, 1), text.size());
  for (const char byte : text.substr(1, size - 1)) {
    code = code << 6 | (static_cast<uint8_t>(byte) & 0x3fU);
  }
  text.remove_prefix(size);
  return code;
}

/// A character that the C library does not know counts as wide, so that no line overflows.
size_t character_width(char32_t code) {
  if (code < 0x80) {
    return 1;
  }
  static const locale_t utf8 = ::newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const locale_t previous = ::uselocale(utf8);
  const int width = ::wcwidth(static_cast<wchar_t>(code));
  ::uselocale(previous);
  return width < 0 ? 2 : width;
}

/// C0, DEL and C1, Unicode's line separators, and the marks that would turn the rest of a row
/// round.
bool disturbs_line(char32_t code) {
  return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
         (code >= 0x2066 && code <= 0x2069);
}

/// The longest start that is at most `width` wide.
std::string_view start_within(std::string_view text, size_t width) {
  std::string_view rest = text;
  for (size_t used = 0; !rest.empty();) {
    std::string_view after = rest;
    used += character_width(take_character(after));
    if (used > width) {
      break;
    }
    rest = after;
  }
  return text.substr(0, text.size() - rest.size());
}

} // namespace

size_t window_columns(int descriptor) {
  constexpr size_t usual_columns = 80;
  size_t columns = parse_number<size_t>(variable_named("COLUMNS").value_or("")).value_or(0);
  if (winsize size{}; columns == 0 && ::ioctl(descriptor, TIOCGWINSZ, &size) == 0) {
    columns = size.ws_col;
  }
  return columns == 0 ? usual_columns : columns;
}

void escape_for_terminal(std::string& out, size_t from, Escapes escapes) {
  constexpr std::string_view named = "\t\n\r";
  constexpr std::string_view letters = "tnr";
  const std::string raw = out.substr(from);
  out.resize(from);
  for (std::string_view rest = raw; !rest.empty();) {
    const size_t size = character_size(rest);
    const std::string_view character = rest.substr(0, std::max<size_t>(size, 1));
    rest.remove_prefix(character.size());
    std::string_view whole = character;
    const uint32_t code =
        size > 1 ? take_character(whole) : static_cast<uint8_t>(character.front());
    if (size > 0 && !disturbs_line(code)) {
      out += character;
    } else if (const size_t i = named.find(character); i != named.npos) {
      out += {'\\', letters[i]};
    } else if (size > 1 || escapes == Escapes::json) {
      out += fmt::format("\\u{:04x}", code);
    } else {
      out += fmt::format("\\x{:02x}", code);
    }
  }
}

std::string harmless(std::string_view text, std::string_view kept) {
  std::string escaped;
  while (!text.empty()) {
    const size_t end = std::min(text.find_first_of(kept), text.size());
    const size_t from = escaped.size();
    escape_for_terminal(escaped.append(text.substr(0, end)), from);
    escaped += text.substr(end, 1);
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return escaped;
}

size_t display_width(std::string_view text) {
  size_t width = 0;
  while (!text.empty()) {
    width += character_width(take_character(text));
  }
  return width;
}

std::string shortened(std::string_view text, size_t width) {
  const size_t whole = display_width(text);
  if (whole <= width) {
    return std::string(text);
  }
  constexpr std::string_view ellipsis = "…";
  const std::string_view head = start_within(text, width * 2 / 3);
  const size_t room = width - display_width(head) - display_width(ellipsis);
  std::string_view tail = text.substr(start_within(text, whole - room).size());
  while (!tail.empty() && display_width(tail) > room) {
    take_character(tail);
  }
  return fmt::format("{}{}{}", head, ellipsis, tail);
}

std::vector<std::string> wrapped(std::string_view text, size_t width) {
  std::vector<std::string> lines;
  do {
    const std::string_view indent = lines.empty() ? "" : "  ";
    std::string_view line = start_within(text, width - indent.size());
    // Between the items of a list if it can, so that no number is parted.
    for (const std::string_view marks : {" ,;", "-._:/="}) {
      if (const size_t mark = line.find_last_of(marks);
          line.size() < text.size() && mark != line.npos && mark >= line.size() / 3) {
        line = line.substr(0, mark + 1);
        break;
      }
    }
    lines.push_back(fmt::format("{}{}", indent, line));
    text.remove_prefix(line.size());
  } while (!text.empty());
  return lines;
}

} // namespace beck
