#include "base/json_writer.h"

#include "base/base64.h"
#include "base/text.h"

#include <array>
#include <cmath>
#include <fmt/format.h>
#include <utility>

namespace beck {
namespace {

/// How a byte is written in a string. Copying a whole one and then stepping on by its size needs no
/// branch, which matters where values are themselves JSON and every few bytes are a quote.
struct Spelling {
  char text[7];
  uint8_t size;
};

constexpr std::array<Spelling, 256> spell_bytes(bool valid_utf8) {
  constexpr std::string_view special = "\"\\\b\f\n\r\t";
  constexpr std::string_view letters = "\"\\bfnrt";
  constexpr std::string_view digits = "0123456789abcdef";
  std::array<Spelling, 256> spellings{};
  for (size_t byte = 0; byte < spellings.size(); ++byte) {
    const auto character = static_cast<char>(byte);
    if (const size_t i = special.find(character); i != std::string_view::npos) {
      spellings[byte] = {{'\\', letters[i]}, 2};
    } else if (byte < 0x20) {
      spellings[byte] = {{'\\', 'u', '0', '0', digits[byte / 16], digits[byte % 16]}, 6};
    } else if (byte >= 0x80 && !valid_utf8) {
      spellings[byte] = {"\\ufffd", 6};
    } else {
      spellings[byte] = {{character}, 1};
    }
  }
  return spellings;
}

void append_quoted(std::string& out, std::string_view text, bool valid_utf8) {
  static constexpr std::array spellings{spell_bytes(false), spell_bytes(true)};
  constexpr size_t piece_bytes = 256;
  const auto& table = spellings[valid_utf8 ? 1 : 0];
  char staged[(piece_bytes + 1) * sizeof(Spelling)];
  char* end = staged;
  *end++ = '"';
  while (true) {
    const std::string_view piece = text.substr(0, piece_bytes);
    for (const char character : piece) {
      const Spelling& spelling = table[static_cast<uint8_t>(character)];
      std::memcpy(end, &spelling, sizeof spelling);
      end += spelling.size;
    }
    text.remove_prefix(piece.size());
    if (text.empty()) {
      break;
    }
    out.append(staged, std::exchange(end, staged) - staged);
  }
  *end++ = '"';
  out.append(staged, end - staged);
}

} // namespace

void append_json_string(std::string& out, std::string_view text) {
  append_quoted(out, text, is_utf8(text));
}

JsonWriter& JsonWriter::key(std::string_view name) {
  string(name);
  out_ += ':';
  needs_comma_ = false;
  return *this;
}

JsonWriter& JsonWriter::string(std::string_view text) {
  begin_value();
  append_json_string(out_, text);
  return *this;
}

JsonWriter& JsonWriter::bytes(ByteView bytes) {
  begin_value();
  if (is_utf8(bytes)) {
    append_quoted(out_, bytes, true);
  } else {
    out_ += R"({"base64":")";
    append_base64(out_, bytes);
    out_ += "\"}";
  }
  return *this;
}

JsonWriter& JsonWriter::number(int64_t value) {
  const fmt::format_int digits(value);
  return literal({digits.data(), digits.size()});
}

JsonWriter& JsonWriter::real(double value) {
  return std::isfinite(value) ? literal(fmt::format("{}", value)) : null();
}

JsonWriter& JsonWriter::open(char bracket) {
  begin_value();
  out_ += bracket;
  needs_comma_ = false;
  return *this;
}

JsonWriter& JsonWriter::close(char bracket) {
  out_ += bracket;
  needs_comma_ = true;
  return *this;
}

JsonWriter& JsonWriter::literal(std::string_view text) {
  begin_value();
  out_ += text;
  return *this;
}

void JsonWriter::begin_value() {
  if (needs_comma_) {
    out_ += ',';
  }
  needs_comma_ = true;
}

} // namespace beck
