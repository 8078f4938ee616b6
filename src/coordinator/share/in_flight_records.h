#pragma once

#include "coordinator/share/share_state.h"
#include "protocol/api/share_fetch.h"

#include <span>

namespace beck::coordinator {

/// The offsets of one batch of the log.
struct BatchSpan {
  Offset first;
  Offset last;
};

/// What a member asks of one partition.
struct AcquireRequest {
  std::string member;
  int64_t max_records = 0;
  /// Otherwise it gets the rest of the batch too.
  bool is_exact = false;
};

/// What has become of each record of one partition in one share group, as its leader has it.
///
///     available → acquired → acknowledged, archived, or available again
///
/// It has no clock, file or thread. Locks are not durable; every other change is, once the update
/// that take_update() gives has been committed.
class InFlightRecords {
public:
  using Acquired = protocol::ShareFetchResponse::AcquiredRecords;
  using Config = config::GroupConfig;

  /// The state's start is set.
  explicit InFlightRecords(const ShareState& state);

  Offset start() const { return start_; }
  /// The offsets from which a demand would be met, were the log long enough. Nothing while the
  /// limit on records in flight holds new ones back and no old one is available.
  std::optional<BatchSpan> offer(int64_t max_records, const Config& config) const;
  /// Locks records from the offer's first on. `batches` are what the log has from there: one or
  /// more.
  std::vector<Acquired> acquire(const AcquireRequest& demand, std::span<const BatchSpan> batches,
                                const Config& config, int64_t now_ms);

  /// All of them or, with INVALID_RECORD_STATE or INVALID_REQUEST, none.
  Status acknowledge(const std::string& member,
                     std::span<const protocol::AcknowledgementBatch> batches, const Config& config,
                     int64_t now_ms);
  void release(const std::string& member, const Config& config);
  /// Releases the locks that have run out, and returns when the next does, or INT64_MAX.
  int64_t expire(int64_t now_ms, const Config& config);
  /// Archives the available records of a batch that nobody is to get.
  void discard(BatchSpan batch);
  /// For records that retention has taken.
  void skip_to(Offset start);

  /// The changes since the last call, if any, without the epochs.
  std::optional<ShareUpdate> take_update();

private:
  /// Neighbouring records that have fared alike.
  struct Run {
    Offset last;
    int8_t state = protocol::delivery_state::available;
    int16_t delivery_count = 0;
    std::string member;
    int64_t deadline_ms = 0;
  };
  using Runs = std::map<Offset, Run>;

  /// The run that starts at `offset`, made by cutting one if need be.
  Runs::iterator split_at(Offset offset);
  void extend_to(Offset end);
  int64_t budget_of(int64_t max_records, const Config& config) const;
  void settle(Runs::value_type& run, int8_t state);
  void give_back(Runs::value_type& run, const Config& config);
  Status check_holds(const std::string& member, const protocol::AcknowledgementBatch& batch) const;
  void drop_finished();

  Offset start_;
  /// The runs cover exactly [start_, end_). No later record has been delivered.
  Offset end_;
  Runs runs_;
  Offset stored_start_;
  std::vector<protocol::StateBatch> changes_;
};

/// What can be checked of acknowledgements without the records. Fails with INVALID_REQUEST.
Status check_acknowledgements(std::span<const protocol::AcknowledgementBatch> batches,
                              bool may_renew);

} // namespace beck::coordinator
