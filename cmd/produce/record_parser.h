#pragma once

#include "client/producer/producer.h"
#include "cmd/cli/plugin_properties.h"

namespace beck::cmd {

/// Makes a record of a line of input.
class RecordParser {
public:
  virtual ~RecordParser() = default;

  /// Sets in `record` what the line gives, and appends its headers. The views last while the line
  /// does and until the next call. False if the line holds no record.
  virtual Result<bool> parse(std::string_view line, client::ProducerRecord& record,
                             std::vector<record::Header>& headers) = 0;
};

/// Kafka's LineMessageReader: optionally headers and a key, then the value.
Result<std::unique_ptr<RecordParser>> make_line_parser(PluginProperties& properties);

/// One JSON object, as `consume --json` prints it. A record's own topic counts only if `record` has
/// none, and its partition only with `keeps_partition`.
std::unique_ptr<RecordParser> make_json_parser(bool keeps_partition);

} // namespace beck::cmd
