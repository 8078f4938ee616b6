#pragma once

#include "record/record_reader.h"

namespace beck::pipeline {

/// Where a dead letter was first read.
struct Origin {
  std::string_view topic;
  std::optional<int32_t> partition;
};

/// By beck's headers or by Spring Kafka's. It takes the headers that tell of the failure out of
/// `headers`, so that the record is again what it was. Nothing if none names a topic.
std::optional<Origin> take_origin(std::vector<record::Header>& headers);

} // namespace beck::pipeline
