#pragma once

#include "storage/segment.h"

namespace beck::storage {

/// A read that has been planned under the log's lock, to be run outside it on any thread. Its
/// segment may go meanwhile: see until_current().
class PlannedRead {
public:
  Result<Slice> run(Wait wait) const;

private:
  friend class LogSegments;

  /// With none, the answer is known already.
  std::optional<Segment> segment_;
  Slice known_;
  Offset offset_;
  ReadLimits limits_;
};

/// Calls `on_batch` for each batch in [offset, end), checking its CRC. `plan` is Log::plan_read,
/// under whatever lock the log needs.
Status replay_batches(Offset offset, Offset end,
                      const Callback<Result<PlannedRead>(Offset, const ReadLimits&)>& plan,
                      const Callback<Status(const record::Batch&)>& on_batch);

} // namespace beck::storage
