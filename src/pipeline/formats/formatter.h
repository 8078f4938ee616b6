#pragma once

#include "base/callback.h"
#include "base/json_writer.h"
#include "base/terminal_text.h"
#include "client/consumer/fetch_queue.h"
#include "pipeline/plugin_properties.h"
#include "schema/wire_format.h"

namespace beck::pipeline {

class RecordDecoder;

/// Appends a record's text. After a failure `out` may hold a part of it.
using Formatter = Callback<Status(const client::ConsumedRecord& record, std::string& out)>;

/// Whether a formatter has failed because of the record, so that the next one may well succeed.
inline bool is_fault_of_record(const Error& error) {
  return error.code != ErrorCode::network_exception;
}

/// Appends a record's whole text, or nothing. The error names the record.
inline Status append_formatted(const Formatter& formatter, const client::ConsumedRecord& record,
                               std::string& out) {
  const size_t size_before = out.size();
  const Status formatted = formatter(record, out);
  if (formatted) [[likely]] {
    return {};
  }
  out.resize(size_before);
  return is_fault_of_record(formatted.error())
             ? formatted.error().within(
                   fmt::format("cannot print offset {} of {}", record.offset, *record.partition))
             : formatted;
}

// With `is_terminal`, what comes from a record is escaped, and the separators are not.

/// Kafka's formatter class of this name; the empty name means DefaultMessageFormatter.
Result<Formatter> make_kafka_formatter(std::string_view class_name, PluginProperties& properties,
                                       bool is_terminal);

/// One of those for the coordinators' topics, by the end of its name. Unset if there is none.
Formatter make_coordinator_formatter(std::string_view name, bool is_terminal);

/// A line for people: the record's place, time, key, value and headers. `decoder` may be null, and
/// otherwise outlives it.
Formatter make_terminal_formatter(RecordDecoder* decoder, bool shows_topic, bool has_colour);

/// Whether a template shows the key, or the value.
bool template_shows(std::string_view format, schema::RecordPart part);

/// Text with kcat's % tokens and backslash escapes.
Result<Formatter> make_template_formatter(std::string_view format, bool is_terminal);

/// One object and a newline, which `produce --json` turns back into the same record.
/// With a `decoder`, which outlives it, what that has made JSON is nested.
Formatter make_json_formatter(bool is_terminal, RecordDecoder* decoder = nullptr,
                              bool shows_producer = false);

/// Gives `formatter` each record as `decoder`, which outlives the result, has decoded it. With an
/// `id_separator`, that and the schema's id follow each part that has one.
Formatter after_decoding(RecordDecoder& decoder, Formatter formatter,
                         std::optional<std::string> id_separator);

/// The list that a record has under "headers".
void write_headers(JsonWriter& json, std::span<const record::Header> headers);

inline void append_number(std::string& out, int64_t value) {
  const fmt::format_int text(value);
  out.append(text.data(), text.size());
}

} // namespace beck::pipeline
