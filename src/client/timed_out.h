#pragma once

#include "base/result.h"

namespace beck::client {

inline Error timed_out(int64_t limit_ms) {
  return failure(ErrorCode::request_timed_out, "no answer within {} ms", limit_ms);
}

} // namespace beck::client
