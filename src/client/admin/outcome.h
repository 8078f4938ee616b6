#pragma once

#include "base/result.h"

namespace beck::client {

/// Of a response, or of an entry in one, with nothing added to the broker's own words.
Status outcome_of(const auto& answer) {
  if (answer.error_code == ErrorCode::none) {
    return {};
  }
  return Error{answer.error_code, answer.error_message.value_or(error_name(answer.error_code))};
}

} // namespace beck::client
