#pragma once

#include "base/exit_status.h"
#include "cmd/cli/output.h"

namespace beck::cmd {

/// For a command that works on several things, and goes on when one of them fails.
class Failures {
public:
  explicit Failures(Output& output) : output_(output) {}

  /// Prints the error.
  void add(const Error& error) {
    output_.notice(error.message);
    has_any_ = true;
  }

  /// Adds a result's error if it has one, and returns whether it succeeded.
  template <class T> bool check(const Result<T>& result) {
    if (!result) {
      add(result.error());
    }
    return static_cast<bool>(result);
  }

  /// What the command returns.
  Status status() const { return has_any_ ? silent_exit() : Status(); }

private:
  Output& output_;
  bool has_any_ = false;
};

} // namespace beck::cmd
