#pragma once

#include "client/admin/backlog.h"
#include "client/admin/readable_offsets.h"

namespace beck::client {

/// Turns lag in offsets into lag in records. No request tells how many offsets hold a marker, an
/// aborted record or nothing, so it reads the backlog as a read_committed consumer would.
///
/// That has a budget: the first count() may fetch 16 MiB, and each later one a further MiB,
/// shortest backlogs first. What has been read is remembered for a minute, after which compaction
/// may have changed it and the first budget is given again.
class LagCounter {
public:
  /// `admin` outlives the counter.
  explicit LagCounter(Admin& admin) : admin_(admin) {}

  /// Fills in what each backlog's offsets hold, as far as it can be read. It stops early once it
  /// has found more than `enough` records in all.
  void count(std::vector<Backlog>& backlog, int64_t enough = INT64_MAX);

private:
  struct Scan {
    ReadableOffsets offsets;
    // These hold for one count().
    Offset stable_end;
    std::optional<Error> failure;
  };

  void renew_budget();
  bool is_pending(const Backlog& backlog);
  Status fetch(NodeId leader, const std::vector<TopicPartition>& partitions, int64_t max_bytes);
  Status take(const Result<protocol::FetchResponse>& response);
  void conclude(Backlog& backlog);

  Admin& admin_;
  std::map<TopicPartition, Scan> scans_;
  int64_t budget_bytes_ = 0;
  int64_t renewal_at_ms_ = 0;
  bool has_advanced_ = false;
  Buffer scratch_;
};

} // namespace beck::client
