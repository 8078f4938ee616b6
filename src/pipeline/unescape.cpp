#include "pipeline/unescape.h"

#include <charconv>
#include <cstdint>

namespace beck::pipeline {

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

} // namespace beck::pipeline
