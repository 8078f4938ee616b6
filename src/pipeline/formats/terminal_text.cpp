#include "base/text.h"
#include "pipeline/formats/formatter.h"

namespace beck::pipeline {
namespace {

/// The size of the UTF-8 character at the front, or 0 if there is none.
size_t character_size(std::string_view text) {
  const size_t size = std::max(std::countl_one(static_cast<uint8_t>(text[0])), 1);
  return size <= text.size() && is_utf8(text.substr(0, size)) ? size : 0;
}

/// C0, DEL and C1.
bool is_control(std::string_view character) {
  const auto last = static_cast<uint8_t>(character.back());
  return character.size() == 1 ? last < 0x20 || last == 0x7f
                               : character[0] == '\xc2' && last < 0xa0;
}

} // namespace

void escape_for_terminal(std::string& out, size_t from, Escapes escapes) {
  constexpr std::string_view named = "\t\n\r";
  constexpr std::string_view letters = "tnr";
  const std::string raw = out.substr(from);
  out.resize(from);
  for (std::string_view rest = raw; !rest.empty();) {
    const size_t size = character_size(rest);
    const std::string_view character = rest.substr(0, std::max<size_t>(size, 1));
    rest.remove_prefix(character.size());
    const auto code = static_cast<uint8_t>(character.back());
    if (size > 0 && !is_control(character)) {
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

} // namespace beck::pipeline
