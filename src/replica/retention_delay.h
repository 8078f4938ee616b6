#pragma once

#include "config/log_config.h"

#include <memory>

namespace beck::replica {

/// Keeps a log's retention and compaction from becoming stricter until a while after the change, so
/// that a mistake can be taken back. It has no clock and no lock.
class RetentionDelay {
public:
  using Config = std::shared_ptr<const config::LogConfig>;

  /// Begins for a log that has been opened, whose settings may have changed while it was closed:
  /// nothing is deleted or compacted before `due_ms`.
  void begin(const Config& wanted, int64_t due_ms);
  /// Takes the topic's settings. True if they must wait, until `due_ms`.
  bool update(const Config& wanted, int64_t due_ms);
  /// The topic's settings, each at the most lenient that it has been since the wait began.
  const Config& in_force(int64_t now_ms);

private:
  Config wanted_;
  Config in_force_;
  int64_t due_ms_ = 0;
};

} // namespace beck::replica
