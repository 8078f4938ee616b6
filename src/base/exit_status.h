#pragma once

#include "base/result.h"

// A subcommand that fails exits with 1. To choose another status it returns one of these errors.

namespace beck {

constexpr int exit_failure = 1;
constexpr int exit_usage = 2;

/// The command line is wrong, and nothing was done.
template <class... Args> Error usage_error(fmt::format_string<Args...> format, Args&&... args) {
  return {.message = fmt::format(format, std::forward<Args>(args)...),
          .cause = ExitStatus(exit_usage)};
}

/// Ends with this status, from 1 to 255, and no further message.
inline Error silent_exit(int status = exit_failure) {
  return {.cause = ExitStatus(status)};
}

/// As a shell reports a program that this signal ended.
constexpr int signal_exit_status(int number) {
  return 128 + number;
}

inline int exit_status_of(const Error& error) {
  const auto* status = std::get_if<ExitStatus>(&error.cause);
  return status != nullptr ? static_cast<int>(*status) : exit_failure;
}

} // namespace beck
