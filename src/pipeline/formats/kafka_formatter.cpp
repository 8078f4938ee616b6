#include "base/exit_status.h"
#include "base/text_encoding.h"
#include "pipeline/formats/deserializer.h"
#include "pipeline/formats/formatter.h"

namespace beck::pipeline {
namespace {

using client::ConsumedRecord;

constexpr std::string_view formatter_package = "org.apache.kafka.tools.consumer.";

enum class Column : uint8_t { timestamp, partition, offset, delivery, epoch, headers, key, value };
constexpr std::string_view column_properties[] = {
    "print.timestamp", "print.partition", "print.offset", "print.delivery",
    "print.epoch",     "print.headers",   "print.key",    "print.value"};

class DefaultFormatter {
public:
  explicit DefaultFormatter(bool is_terminal) : is_terminal_(is_terminal) {}

  Status configure(PluginProperties& properties);
  Status operator()(const ConsumedRecord& record, std::string& out) const;

private:
  Status append_column(Column column, const ConsumedRecord& record, std::string& out) const;
  Status append_headers(const ConsumedRecord& record, std::string& out) const;

  // Kafka hands the deserializer the null literal in place of a null.
  Status append_bytes(std::string_view what, std::optional<ByteView> bytes,
                      const Deserializer& deserializer, std::string& out) const {
    const size_t start = out.size();
    if (!deserializer) {
      out += bytes.value_or(null_literal_);
    } else if (const Status printed = deserializer(bytes.value_or(null_literal_), out); !printed) {
      return printed.error().within(fmt::format("{}{}", what, bytes ? "" : " (null)"));
    }
    if (is_terminal_ && bytes) {
      escape_for_terminal(out, start);
    }
    return {};
  }

  bool is_terminal_;
  std::vector<Column> columns_;
  std::string column_separator_ = "\t";
  std::string line_separator_ = "\n";
  std::string headers_separator_ = ",";
  std::string null_literal_ = "null";
  Deserializer key_deserializer_;
  Deserializer value_deserializer_;
  Deserializer headers_deserializer_;
};

Status DefaultFormatter::configure(PluginProperties& properties) {
  for (size_t i = 0; i < std::size(column_properties); ++i) {
    const auto column = static_cast<Column>(i);
    bool is_printed = column == Column::value;
    properties.read(column_properties[i], is_printed);
    if (is_printed) {
      columns_.push_back(column);
    }
  }
  properties.read("key.separator", column_separator_);
  properties.read("line.separator", line_separator_);
  properties.read("headers.separator", headers_separator_);
  properties.read("null.literal", null_literal_);
  BECK_ASSIGN(key_deserializer_, make_deserializer(properties, "key.deserializer"));
  BECK_ASSIGN(value_deserializer_, make_deserializer(properties, "value.deserializer"));
  BECK_ASSIGN(headers_deserializer_, make_deserializer(properties, "headers.deserializer"));
  return {};
}

Status DefaultFormatter::operator()(const ConsumedRecord& record, std::string& out) const {
  for (const Column& column : columns_) {
    BECK_TRY(append_column(column, record, out));
    const std::string& separator =
        &column == &columns_.back() ? line_separator_ : column_separator_;
    if (separator.size() == 1) {
      out += separator[0];
    } else {
      out += separator;
    }
  }
  return {};
}

Status DefaultFormatter::append_column(Column column, const ConsumedRecord& record,
                                       std::string& out) const {
  switch (column) {
  case Column::timestamp:
    if (record.has_timestamp) {
      append_number(out += record.has_log_append_time ? "LogAppendTime:" : "CreateTime:",
                    record.timestamp);
    } else {
      out += "NO_TIMESTAMP";
    }
    break;
  case Column::partition:
    append_number(out += "Partition:", record.partition->partition);
    break;
  case Column::offset:
    append_number(out += "Offset:", record.offset.value);
    break;
  case Column::delivery:
    out += "Delivery:";
    out += record.delivery_count > 0 ? std::to_string(record.delivery_count) : "NOT_PRESENT";
    break;
  // Kafka's scripts pass their formatter no leader epoch.
  case Column::epoch:
    out += "Epoch:NOT_PRESENT";
    break;
  case Column::headers:
    return append_headers(record, out);
  case Column::key:
    return append_bytes("its key", record.key, key_deserializer_, out);
  case Column::value:
    return append_bytes("its value", record.value, value_deserializer_, out);
  }
  return {};
}

Status DefaultFormatter::append_headers(const ConsumedRecord& record, std::string& out) const {
  if (record.header_count == 0) {
    out += "NO_HEADERS";
  }
  std::string_view separator;
  for (const record::Header& header : record.headers()) {
    out += std::exchange(separator, headers_separator_);
    const size_t start = out.size();
    append_as_utf8(out, header.key);
    if (is_terminal_) {
      escape_for_terminal(out, start);
    }
    BECK_TRY(append_bytes("a header", header.value, headers_deserializer_, out += ':'));
  }
  return {};
}

} // namespace

Result<Formatter> make_kafka_formatter(std::string_view class_name, PluginProperties& properties,
                                       bool is_terminal) {
  const std::string_view name =
      class_name.starts_with(formatter_package) ? class_name.substr(formatter_package.size()) : "";
  if (name == "NoOpMessageFormatter") {
    return Formatter([](const ConsumedRecord&, std::string&) { return Status(); });
  }
  if (Formatter formatter = make_coordinator_formatter(name, is_terminal)) {
    return formatter;
  }
  // The logging formatter differs only in writing to the JVM's log as well.
  if (!class_name.empty() && name != "DefaultMessageFormatter" &&
      name != "LoggingMessageFormatter") {
    return usage_error("--formatter {}: beck has only the classes that come with Kafka, such as "
                       "DefaultMessageFormatter and OffsetsMessageFormatter, in {}",
                       class_name, formatter_package.substr(0, formatter_package.size() - 1));
  }
  DefaultFormatter formatter(is_terminal);
  BECK_TRY(formatter.configure(properties));
  return Formatter(std::move(formatter));
}

} // namespace beck::pipeline
