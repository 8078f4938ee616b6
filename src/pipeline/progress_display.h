#pragma once

#include "base/callback.h"

#include <cstdint>
#include <optional>
#include <string_view>

namespace beck::pipeline {

/// Where a job shows how far it has come. The job's caller owns it, and its calls come from the
/// job's loop, which must not run again once the job has returned, unless that has called stop().
class ProgressDisplay {
public:
  struct State {
    int64_t records = 0;
    int64_t bytes = 0;
    /// From 0 to 1, if the job has a known end.
    std::optional<double> share_done;
    /// For a job that follows its source: how many offsets it is behind.
    std::optional<int64_t> lag;
  };

  virtual ~ProgressDisplay() = default;

  /// `verb` says what is done to the records, and is a literal.
  virtual void start(std::string_view verb, Callback<State()> measure) = 0;
  /// Makes way for a message. The display comes back by itself.
  virtual void clear() = 0;
  /// For a job whose loop goes on without it.
  virtual void stop() = 0;
};

} // namespace beck::pipeline
