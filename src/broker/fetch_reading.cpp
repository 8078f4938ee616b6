#include "broker/fetch_reading.h"

#include "base/logging.h"

#include <cerrno>

namespace beck::broker {
namespace {

using PartitionData = protocol::FetchResponse::PartitionData;
using Verdict = FetchReading::Verdict;

/// Up to this size, copying batches into the response beats two more system calls for sendfile.
constexpr int64_t max_copied_range_bytes = 16 * kibibyte;
constexpr int64_t max_copied_bytes = mebibyte;

void refuse(PartitionData& result, const Error& error) {
  if (error.code == ErrorCode::corrupt_message || error.system_code != 0) {
    log_warning("{}", error.message);
  }
  result = {.partition_index = result.partition_index,
            .error_code = error.code,
            .high_watermark = Offset()};
}

/// Fills in one result, and returns how many bytes count towards the fetch's minimum.
Result<int64_t> read_partition(replica::Partition& partition, const FetchOrder& order,
                               const FetchTarget& target, const storage::ReadLimits& limits,
                               Wait wait, PartitionData& result) {
  BECK_ASSIGN(const auto plan, partition.plan_fetch(target.position, limits));
  if (order.is_from_follower) {
    return Error{target.position.current_epoch.is_set() ? ErrorCode::unknown_leader_epoch
                                                        : ErrorCode::not_leader_or_follower};
  }
  BECK_ASSIGN(storage::Slice slice, plan.read.run(wait));
  result.high_watermark = result.last_stable_offset = plan.high_watermark;
  result.log_start_offset = plan.log_start_offset;
  result.diverging_epoch = {plan.divergence.epoch, plan.divergence.offset};
  result.records.range = std::move(slice.range);
  if (!order.is_read_committed) {
    result.aborted_transactions.reset();
  }
  // Waiting would bring no more from a partition that has more already, or whose reader is lost.
  return slice.has_more || plan.divergence.offset.is_set() ? order.min_bytes
                                                           : result.records.size();
}

/// Sees to it that sending the batches will not wait for the disk.
Status make_ready(protocol::Records& records, int64_t& copy_budget, Wait wait,
                  std::forward_list<Buffer>& copies) {
  const FileRange& range = records.range;
  if (range.length <= std::min(max_copied_range_bytes, copy_budget)) {
    Buffer& copy = copies.emplace_front();
    BECK_TRY(range.read_into(copy.spare(range.length).first(range.length), wait));
    copy.commit(range.length);
    copy_budget -= range.length;
    records = {copy.view(), {}};
  } else if (wait == Wait::for_disk) {
    range.file->prefetch(range.position, range.length);
  } else if (!range.file->is_cached(range.position, range.length)) {
    return Error{.system_code = EAGAIN};
  }
  return {};
}

Verdict make_all_ready(FetchReading& reading, Wait wait) {
  int64_t copy_budget = max_copied_bytes;
  for (PartitionData& result : reading.results) {
    if (result.records.size() == 0) {
      continue;
    }
    if (const Status ready = make_ready(result.records, copy_budget, wait, reading.copies);
        !ready) {
      if (would_wait(ready.error())) {
        return Verdict::needs_disk;
      }
      refuse(result, ready.error());
    }
  }
  return Verdict::answer;
}

} // namespace

FetchReading read_for_fetch(const replica::ClusterView& view, const FetchOrder& order, bool is_due,
                            Wait wait) {
  FetchReading reading;
  reading.results.reserve(order.scope.targets.size());
  const int64_t max_bytes = std::min(order.max_bytes, view.fetch_max_bytes);
  int64_t taken_bytes = 0;
  int64_t available_bytes = 0;
  bool must_answer = is_due;
  for (const FetchTarget& target : order.scope.targets) {
    PartitionData& result = reading.results.emplace_back(PartitionData{target.partition});
    const auto hosted = order.uses_topic_ids ? view.find(target.topic_id, target.partition)
                                             : view.find(target.topic, target.partition);
    if (!hosted) {
      // As in Kafka, a missing topic does not cut the wait short.
      refuse(result, hosted.error());
      continue;
    }
    const storage::ReadLimits limits{
        .max_bytes =
            std::max<int64_t>(std::min<int64_t>(target.max_bytes, max_bytes - taken_bytes), 0),
        .at_least_one = taken_bytes == 0};
    const auto counted = read_partition(*hosted->partition, order, target, limits, wait, result);
    if (counted) {
      available_bytes += *counted;
      taken_bytes += result.records.size();
      reading.seen.emplace_back(hosted->partition->shared_from_this(), result.high_watermark);
    } else if (would_wait(counted.error())) {
      return {Verdict::needs_disk};
    } else {
      refuse(result, counted.error());
      result.aborted_transactions.reset();
      must_answer = true;
    }
  }
  must_answer |= reading.seen.empty() || available_bytes >= std::min(order.min_bytes, max_bytes);
  reading.verdict = must_answer ? make_all_ready(reading, wait) : Verdict::wait;
  return reading;
}

} // namespace beck::broker
