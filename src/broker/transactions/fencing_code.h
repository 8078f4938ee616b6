#pragma once

#include "base/error_code.h"

namespace beck::broker {

/// PRODUCER_FENCED is newer than the APIs that use it (KIP-588).
constexpr ErrorCode with_fencing_known(bool is_known, ErrorCode code) {
  return code == ErrorCode::producer_fenced && !is_known ? ErrorCode::invalid_producer_epoch : code;
}

} // namespace beck::broker
