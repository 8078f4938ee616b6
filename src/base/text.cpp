#include "base/text.h"

#include <cstdint>
#include <cstring>

namespace beck {
namespace {

constexpr uint32_t not_a_code_point = UINT32_MAX;

/// Removes one code point from the front of non-empty text, or one byte if there is none.
uint32_t take_code_point(std::string_view& text) {
  const auto first = static_cast<uint8_t>(text[0]);
  text.remove_prefix(1);
  if (first < 0x80) {
    return first;
  }
  const size_t trailing = 1 + size_t{first >= 0xe0} + size_t{first >= 0xf0};
  if (first < 0xc2 || first > 0xf4 || text.size() < trailing) {
    return not_a_code_point;
  }
  uint32_t point = first & (0x3f >> trailing);
  for (size_t i = 0; i < trailing; ++i) {
    if ((text[i] & 0xc0) != 0x80) {
      return not_a_code_point;
    }
    point = (point << 6) | (text[i] & 0x3f);
  }
  constexpr uint32_t smallest[] = {0, 0x80, 0x800, 0x10000};
  if (point < smallest[trailing] || point > 0x10ffff || (point >= 0xd800 && point <= 0xdfff)) {
    return not_a_code_point;
  }
  text.remove_prefix(trailing);
  return point;
}

std::string shift_letters(std::string_view text, char from, char to) {
  std::string shifted(text);
  for (char& letter : shifted) {
    if (letter >= from && letter < from + 26) {
      letter = static_cast<char>(letter - from + to);
    }
  }
  return shifted;
}

} // namespace

std::string_view trim(std::string_view text) {
  while (!text.empty() && static_cast<uint8_t>(text.front()) <= ' ') {
    text.remove_prefix(1);
  }
  while (!text.empty() && static_cast<uint8_t>(text.back()) <= ' ') {
    text.remove_suffix(1);
  }
  return text;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  while (true) {
    const size_t end = text.find(separator);
    pieces.push_back(text.substr(0, end));
    if (end == std::string_view::npos) {
      return pieces;
    }
    text.remove_prefix(end + 1);
  }
}

std::vector<std::string> split_list(std::string_view text) {
  std::vector<std::string> items;
  if (!trim(text).empty()) {
    for (const std::string_view piece : split(text, ',')) {
      items.emplace_back(trim(piece));
    }
  }
  return items;
}

std::string to_lower(std::string_view text) {
  return shift_letters(text, 'A', 'a');
}

std::string to_upper(std::string_view text) {
  return shift_letters(text, 'a', 'A');
}

bool is_utf8(std::string_view text) {
  while (!text.empty()) {
    if (uint64_t word = 0; text.size() >= sizeof word) {
      std::memcpy(&word, text.data(), sizeof word);
      if ((word & 0x8080'8080'8080'8080) == 0) {
        text.remove_prefix(sizeof word);
        continue;
      }
    }
    if (static_cast<uint8_t>(text[0]) < 0x80) {
      text.remove_prefix(1);
    } else if (take_code_point(text) == not_a_code_point) {
      return false;
    }
  }
  return true;
}

int32_t java_hash_code(std::string_view text) {
  uint32_t hash = 0;
  while (!text.empty()) {
    const uint32_t point = take_code_point(text);
    if (point == not_a_code_point) {
      hash = hash * 31 + 0xfffd;
    } else if (point < 0x10000) {
      hash = hash * 31 + point;
    } else {
      hash = hash * 31 + 0xd800 + ((point - 0x10000) >> 10);
      hash = hash * 31 + 0xdc00 + (point & 0x3ff);
    }
  }
  return static_cast<int32_t>(hash);
}

} // namespace beck
