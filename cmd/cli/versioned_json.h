#pragma once

#include "base/text_encoding.h"

#include <simdjson.h>

namespace beck::cmd {

/// The object in one of the JSON files that Kafka's tools take, whose "version" is 1 or absent. It
/// lasts as long as `parser`.
inline Result<simdjson::dom::object> parse_versioned_json(simdjson::dom::parser& parser,
                                                          ByteView contents) {
  BECK_ASSIGN(const std::string text, decode_text(contents));
  simdjson::dom::object file;
  if (const auto error = parser.parse(text.data(), text.size()).get(file)) {
    return error == simdjson::DEPTH_ERROR
               ? failure("it is nested more than {} levels deep", parser.max_depth())
               : failure("it is not a JSON object: {}", simdjson::error_message(error));
  }
  int64_t version = 1;
  if (const auto error = file["version"].get(version);
      version != 1 || (error != simdjson::SUCCESS && error != simdjson::NO_SUCH_FIELD)) {
    return failure(R"(its "version" is not 1)");
  }
  return file;
}

} // namespace beck::cmd
