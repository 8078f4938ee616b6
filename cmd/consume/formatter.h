#pragma once

#include "base/callback.h"
#include "client/consumer/fetch_queue.h"
#include "cmd/cli/plugin_properties.h"

namespace beck::cmd {

/// Appends a record's text. After a failure `out` may hold a part of it.
using Formatter = Callback<Status(const client::ConsumedRecord& record, std::string& out)>;

/// Kafka's formatter class of this name; the empty name means DefaultMessageFormatter.
Result<Formatter> make_kafka_formatter(std::string_view class_name, PluginProperties& properties);

/// Text with kcat's % tokens and backslash escapes.
Result<Formatter> make_template_formatter(std::string_view format);

/// One object and a newline, which `produce --json` turns back into the same record.
Status format_as_json(const client::ConsumedRecord& record, std::string& out);

inline void append_number(std::string& out, int64_t value) {
  const fmt::format_int text(value);
  out.append(text.data(), text.size());
}

} // namespace beck::cmd
