#pragma once

#include "base/ids.h"
#include "base/logging.h"
#include "base/result.h"

namespace beck::replica {

/// Logs why a partition can no longer be used, and gives the error with which it answers from now.
inline Error offline(const TopicPartition& name, const Error& cause) {
  log_error("{} is offline: {}", name, cause.message);
  return failure(ErrorCode::kafka_storage_error, "{} is offline: {}", name, cause.message);
}

} // namespace beck::replica
