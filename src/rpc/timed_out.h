#pragma once

#include "base/result.h"

namespace beck::rpc {

inline Error timed_out(int64_t limit_ms) {
  return failure(ErrorCode::request_timed_out, "no answer within {} ms", limit_ms);
}

} // namespace beck::rpc
