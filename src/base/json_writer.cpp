#include "base/json_writer.h"

#include "base/base64.h"
#include "base/text.h"

#include <cmath>
#include <fmt/format.h>

namespace beck {
namespace {

void append_escape(std::string& out, uint8_t byte) {
  constexpr std::string_view special = "\"\\\b\f\n\r\t";
  constexpr std::string_view letters = "\"\\bfnrt";
  if (const size_t i = special.find(static_cast<char>(byte)); i != std::string_view::npos) {
    out += '\\';
    out += letters[i];
  } else {
    out += fmt::format("\\u{:04x}", byte < 0x80 ? byte : 0xfffd);
  }
}

void append_quoted(std::string& out, std::string_view text, bool valid_utf8) {
  out += '"';
  size_t plain_from = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<uint8_t>(text[i]);
    if (byte < 0x20 || byte == '"' || byte == '\\' || (byte >= 0x80 && !valid_utf8)) {
      out += text.substr(plain_from, i - plain_from);
      append_escape(out, byte);
      plain_from = i + 1;
    }
  }
  out += text.substr(plain_from);
  out += '"';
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
