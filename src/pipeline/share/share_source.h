#pragma once

#include "client/consumer/record_selector.h"
#include "client/share/share_settings.h"
#include "pipeline/reading.h"
#include "pipeline/share/remaining_records.h"

namespace beck::pipeline {

/// The records that a job takes from a share group.
struct ShareSource {
  client::ShareSettings settings;
  std::vector<std::string> topics;
  StopConditions limits;
  /// Null for all records. Those that it passes over are accepted. It outlives the job.
  client::RecordSelector* selector = nullptr;
  /// If it is set, the job ends when the group has finished these records.
  std::optional<RemainingRecords> remaining;
  /// If it is set, a transactional record ends the job with this error.
  std::optional<Error> transaction_refusal;
  /// The group has been set to read a topic that is yet to come from its start.
  bool has_set_earliest = false;
  /// The group's share.delivery.count.limit and share.partition.max.record.locks.
  int32_t delivery_limit = 5;
  int32_t max_record_locks = 2'000;
};

} // namespace beck::pipeline
