#include "broker/fetch_reading.h"

#include "base/logging.h"
#include "base/throttle.h"

#include <algorithm>
#include <cerrno>

namespace beck::broker {
namespace {

using PartitionData = protocol::FetchResponse::PartitionData;
using Verdict = FetchReading::Verdict;

/// Up to this size, copying batches into the response beats two more system calls for sendfile.
constexpr int64_t max_copied_range_bytes = 16 * kibibyte;
constexpr int64_t max_copied_bytes = mebibyte;
/// A range holds its file open until it is sent. Further partitions wait for the next fetch.
constexpr int max_open_files = 64;

void refuse(PartitionData& result, const Error& error) {
  static Throttle throttle;
  if ((error.code == ErrorCode::corrupt_message || error.system_code != 0) && throttle.allows()) {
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
  BECK_ASSIGN(const auto plan, partition.plan_fetch(target.position, limits, order.isolation));
  if (order.is_from_follower) {
    return Error{target.position.current_epoch.is_set() ? ErrorCode::unknown_leader_epoch
                                                        : ErrorCode::not_leader_or_follower};
  }
  BECK_ASSIGN(storage::Slice slice, plan.read.run(wait));
  result.high_watermark = plan.high_watermark;
  result.last_stable_offset = plan.last_stable_offset;
  result.log_start_offset = plan.log_start_offset;
  result.diverging_epoch = {plan.divergence.epoch, plan.divergence.offset};
  result.records.range = std::move(slice.range);
  if (order.isolation == replica::Isolation::uncommitted) {
    result.aborted_transactions.reset();
  } else if (result.records.size() > 0) {
    for (const storage::AbortedTransactionEntry& entry : plan.aborted) {
      result.aborted_transactions->push_back({entry.producer_id, entry.first_offset});
    }
  }
  // Waiting would bring no more from a partition that has more already, or whose reader is lost.
  return slice.has_more || plan.is_cut_short || plan.divergence.offset.is_set()
             ? order.min_bytes
             : result.records.size();
}

/// What one response may still take.
struct Allowance {
  int64_t bytes = 0;
  int64_t copied_bytes = max_copied_bytes;
  int open_files = max_open_files;
};

/// Sees to it that sending the batches will not wait for the disk.
Status make_ready(protocol::Records& records, Allowance& allowance, Wait wait,
                  std::forward_list<Buffer>& copies) {
  const FileRange range = std::exchange(records.range, {});
  if (range.length == 0) {
    return {};
  }
  if (range.length <= std::min(max_copied_range_bytes, allowance.copied_bytes)) {
    Buffer& copy = copies.emplace_front();
    BECK_TRY(range.read_into(copy.spare(range.length).first(range.length), wait));
    copy.commit(range.length);
    records.view = copy.view();
    allowance.copied_bytes -= range.length;
  } else {
    if (wait == Wait::for_disk) {
      range.file->prefetch(range.position, range.length);
    } else if (!range.file->is_cached(range.position, range.length)) {
      return Error{.system_code = EAGAIN};
    }
    records.range = range;
    --allowance.open_files;
  }
  allowance.bytes =
      allowance.open_files > 0 ? std::max<int64_t>(allowance.bytes - range.length, 0) : 0;
  return {};
}

} // namespace

FetchReading read_for_fetch(const replica::ClusterView& view, const FetchOrder& order, bool is_due,
                            Wait wait) {
  FetchReading reading;
  reading.results.reserve(order.scope.targets.size());
  const int64_t max_bytes = std::min(order.max_bytes, view.fetch_max_bytes);
  Allowance allowance{std::max<int64_t>(max_bytes, 0)};
  bool has_records = false;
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
    const storage::ReadLimits limits{.max_bytes =
                                         std::clamp<int64_t>(target.max_bytes, 0, allowance.bytes),
                                     .at_least_one = !has_records};
    const auto counted = storage::until_current(
        [&] { return read_partition(*hosted->partition, order, target, limits, wait, result); });
    const Status ready =
        counted ? make_ready(result.records, allowance, wait, reading.copies) : counted.error();
    if (ready) {
      available_bytes += *counted;
      has_records |= result.records.size() > 0;
      reading.seen.emplace_back(hosted->partition->shared_from_this(), result.high_watermark);
    } else if (would_wait(ready.error())) {
      return {Verdict::needs_disk};
    } else {
      refuse(result, ready.error());
      result.aborted_transactions.reset();
      must_answer = true;
    }
  }
  must_answer |= reading.seen.empty() || available_bytes >= std::min(order.min_bytes, max_bytes);
  reading.verdict = must_answer ? Verdict::answer : Verdict::wait;
  return reading;
}

} // namespace beck::broker
