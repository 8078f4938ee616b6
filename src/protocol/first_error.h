#pragma once

#include "base/error_code.h"

namespace beck::protocol {

/// The error of a response or else, in the lists that most responses have, the first of an entry.
ErrorCode first_error_in(const auto& message) {
  ErrorCode code = ErrorCode::none;
  if constexpr (requires { message.error_code; }) {
    code = message.error_code;
  }
  [[maybe_unused]] const auto search = [&code](const auto& entries) {
    for (auto entry = entries.begin(); entry != entries.end() && code == ErrorCode::none; ++entry) {
      code = first_error_in(*entry);
    }
  };
  if constexpr (requires { message.responses.begin(); }) {
    search(message.responses);
  }
  if constexpr (requires { message.results.begin(); }) {
    search(message.results);
  }
  if constexpr (requires { message.topics.begin(); }) {
    search(message.topics);
  }
  if constexpr (requires { message.groups.begin(); }) {
    search(message.groups);
  }
  if constexpr (requires { message.partitions.begin(); }) {
    search(message.partitions);
  }
  if constexpr (requires { message.partition_responses.begin(); }) {
    search(message.partition_responses);
  }
  return code;
}

} // namespace beck::protocol
