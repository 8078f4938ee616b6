#include "base/readable.h"
#include "pipeline/formats/formatter.h"
#include "pipeline/formats/record_decoder.h"

#include <algorithm>

namespace beck::pipeline {
namespace {

/// The parameters of ANSI's Select Graphic Rendition.
namespace colour {
constexpr std::string_view faint = "2";
constexpr std::string_view bold = "1";
constexpr std::string_view red = "31";
constexpr std::string_view green = "32";
constexpr std::string_view yellow = "33";
constexpr std::string_view blue = "34";
constexpr std::string_view magenta = "35";
} // namespace colour

class TerminalFormatter {
public:
  TerminalFormatter(RecordDecoder* decoder, bool shows_topic, bool has_colour)
      : decoder_(decoder), shows_topic_(shows_topic), has_colour_(has_colour) {}

  Status operator()(const client::ConsumedRecord& record, std::string& out);

private:
  void append(std::string& out, std::string_view text, std::string_view style,
              Escapes escapes = Escapes::shell) const;
  void append_padded(std::string& out, std::string_view text, std::string_view style,
                     size_t& width) const;
  void append_coloured_json(std::string& out, const JsonValue& value) const;
  void append_value(std::string& out, const DecodedPart& part);

  RecordDecoder* decoder_;
  bool shows_topic_;
  bool has_colour_;
  /// The columns grow with what has been seen.
  size_t place_width_ = 0;
  size_t key_width_ = 0;
  JsonDocument document_;
};

void TerminalFormatter::append(std::string& out, std::string_view text, std::string_view style,
                               Escapes escapes) const {
  const bool is_styled = has_colour_ && !style.empty();
  out += is_styled ? fmt::format("\x1b[{}m", style) : "";
  const size_t start = out.size();
  escape_for_terminal(out += text, start, escapes);
  out += is_styled ? "\x1b[m" : "";
}

void TerminalFormatter::append_padded(std::string& out, std::string_view text,
                                      std::string_view style, size_t& width) const {
  constexpr size_t widest_column = 24;
  const size_t size = display_width(harmless(text));
  width = std::max(width, size <= widest_column ? size : 0);
  append(out, text, style);
  out.append(std::max(width, size) - size + 2, ' ');
}

void TerminalFormatter::append_coloured_json(std::string& out, const JsonValue& value) const {
  if (value.is_string()) {
    append(out, json_string(value.text), colour::green, Escapes::json);
    return;
  }
  if (!value.is_array() && !value.is_object()) {
    append(out, value.text, value.is_number() ? colour::yellow : colour::magenta);
    return;
  }
  out += value.is_array() ? '[' : '{';
  for (const JsonValue& child : value) {
    out += &child != &*value.begin() ? "," : "";
    if (value.is_object()) {
      append(out, json_string(child.key), colour::blue, Escapes::json);
      out += ':';
    }
    append_coloured_json(out, child);
  }
  out += value.is_array() ? ']' : '}';
}

void TerminalFormatter::append_value(std::string& out, const DecodedPart& part) {
  if (!part.text || part.text->empty()) {
    append(out, part.text ? "<empty>" : "<tombstone>", part.text ? colour::faint : colour::red);
    return;
  }
  const auto json = document_.parse(*part.text);
  if (json && (part.is_json || (*json)->is_array() || (*json)->is_object())) {
    append_coloured_json(out, **json);
  } else if (*part.text == "<empty>" || *part.text == "<tombstone>") {
    out += json_string(*part.text);
  } else {
    append(out, *part.text, "");
  }
}

Status TerminalFormatter::operator()(const client::ConsumedRecord& record, std::string& out) {
  DecodedRecord decoded = DecodedRecord::as_stored(record);
  if (decoder_ != nullptr) {
    BECK_ASSIGN(const DecodedRecord* result, decoder_->decode(record, *record.partition));
    decoded = *result;
  }
  const TopicPartition& name = *record.partition;
  append_padded(out,
                fmt::format("{}:{}",
                            shows_topic_ ? to_string(name) : std::to_string(name.partition),
                            record.offset),
                colour::faint, place_width_);
  append(out, record.timestamp >= 0 ? iso_time(record.timestamp) : "<no time>", colour::faint);
  out += "  ";
  if (decoded.key.text || key_width_ > 0) {
    append_padded(out, decoded.key.text.value_or(""), colour::bold, key_width_);
  }
  append_value(out, decoded.value);
  for (const record::Header& header : record.headers()) {
    out += "  ";
    append(out,
           header.value ? fmt::format("[{}={}]", header.key, *header.value)
                        : fmt::format("[{}]", header.key),
           colour::faint);
  }
  out += '\n';
  return {};
}

} // namespace

Formatter make_terminal_formatter(RecordDecoder* decoder, bool shows_topic, bool has_colour) {
  return TerminalFormatter(decoder, shows_topic, has_colour);
}

} // namespace beck::pipeline
