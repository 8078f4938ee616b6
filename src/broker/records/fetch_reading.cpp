#include "broker/records/fetch_reading.h"

#include "base/logging.h"
#include "base/warning_limiter.h"
#include "replica/partition.h"

#include <algorithm>
#include <cerrno>

namespace beck::broker {
namespace {

using PartitionData = protocol::FetchResponse::PartitionData;
using ReadOutcome = FetchReading::ReadOutcome;

/// Up to this size, copying batches into the response beats two more system calls for sendfile.
constexpr int64_t max_copied_range_bytes = 16 * kibibyte;
constexpr int64_t max_copied_bytes = mebibyte;
/// A range holds its file open until it is sent. Further partitions wait for the next fetch.
constexpr int max_open_files = 64;

void refuse(PartitionData& result, const Error& error) {
  static WarningLimiter limiter;
  if ((error.code == ErrorCode::corrupt_message || error.is_from_system_call()) &&
      limiter.allows()) {
    log_warning("{}", error.message);
  }
  result = {.partition_index = result.partition_index,
            .error_code = error.code,
            .high_watermark = Offset()};
}

/// What the passes over all of a fetch's partitions have in common.
struct Reader {
  const replica::ClusterView& view;
  const FetchParams& order;
  FetchPass pass;
  /// For a follower.
  Result<replica::FollowerFetch> follower;
};

Result<replica::FollowerFetch> identify_follower(const metadata::ClusterImage& image,
                                                 const FetchParams& order) {
  const auto known = image.brokers.find(order.follower);
  if (known == image.brokers.end()) {
    return replica::FollowerFetch{order.follower, order.follower_epoch};
  }
  // A fetch from before a restart says nothing of what the broker's disk holds now (KIP-903).
  const BrokerEpoch epoch = known->second.broker_epoch;
  if (order.follower_epoch.is_set() && order.follower_epoch < epoch) {
    return Error{ErrorCode::not_leader_or_follower};
  }
  return replica::FollowerFetch{
      order.follower, order.follower_epoch, Offset(),
      image.is_active(order.follower) &&
          (!order.follower_epoch.is_set() || order.follower_epoch == epoch)};
}

/// Unset if the consumer is best served here.
NodeId choose_replica(const Reader& reader, replica::Partition& partition, Offset offset) {
  const auto is_in_rack = [&](NodeId id) {
    const auto broker = reader.view.image->brokers.find(id);
    return broker != reader.view.image->brokers.end() && !broker->second.fenced &&
           broker->second.rack == reader.order.rack;
  };
  if (reader.order.rack.empty() || is_in_rack(partition.leader().first)) {
    return {};
  }
  const std::vector<NodeId> followers = partition.followers_holding(offset);
  const auto near = std::ranges::find_if(followers, is_in_rack);
  return near != followers.end() ? *near : NodeId();
}

Result<replica::PlannedFetch> plan_read(const Reader& reader, replica::Partition& partition,
                                        const FetchTarget& target,
                                        const storage::ReadLimits& limits) {
  const FetchParams& order = reader.order;
  if (!order.follower.is_set()) {
    return partition.plan_fetch(target.position, limits, order.isolation, order.source);
  }
  BECK_TRY(reader.follower);
  replica::FollowerFetch follower = *reader.follower;
  follower.start_offset = target.position.start_offset;
  follower.sent_after_ns = order.sent_after_ns;
  BECK_ASSIGN(auto plan,
              partition.plan_fetch(target.position, limits, follower, reader.pass.is_first));
  if (plan.may_be_held_back && order.rate->delay_ms(steady_clock_ms()) > 0) {
    plan.read = {};
  }
  return plan;
}

/// What reading one partition came to, besides its result.
struct PartitionReadStats {
  /// Those that count towards the fetch's minimum.
  int64_t bytes = 0;
  Offset seen;
  bool is_throttled = false;
  bool is_due = false;
};

Result<PartitionReadStats> read_partition(const Reader& reader, replica::Partition& partition,
                                          const FetchTarget& target,
                                          const storage::ReadLimits& limits,
                                          PartitionData& result) {
  const FetchParams& order = reader.order;
  BECK_ASSIGN(const auto plan, plan_read(reader, partition, target, limits));
  result.preferred_read_replica = choose_replica(reader, partition, target.position.offset);
  const bool is_sent_on = result.preferred_read_replica.is_set();
  BECK_ASSIGN(storage::Slice slice,
              is_sent_on ? storage::Slice() : plan.read.run(reader.pass.wait));
  result.high_watermark = plan.high_watermark;
  result.last_stable_offset = plan.last_stable_offset;
  result.log_start_offset = plan.log_start_offset;
  result.diverging_epoch = {plan.divergence.epoch, plan.divergence.offset};
  result.records.range = std::move(slice.range);
  if (order.isolation != replica::Isolation::committed) {
    result.aborted_transactions.reset();
  } else if (result.records.size() > 0) {
    for (const storage::AbortedTransactionEntry& entry : plan.aborted) {
      result.aborted_transactions->push_back({entry.producer_id, entry.first_offset});
    }
  }
  // Waiting would bring no more from a partition that has more already, or whose reader is lost.
  const bool is_enough =
      slice.has_more || plan.is_cut_short || plan.divergence.offset.is_set() || is_sent_on;
  return PartitionReadStats{is_enough ? order.min_bytes : result.records.size(), plan.seen,
                            plan.is_throttled, plan.is_due};
}

/// A broker that follows needs a right on the cluster, and none on the topic.
Status check_access(const metadata::ClusterImage& image, const FetchParams& order,
                    const FetchTarget& target) {
  using enum security::Operation;
  if (order.access.is_unlimited()) {
    return {};
  }
  if (order.follower.is_set()) {
    return order.access.check_on_cluster(cluster_action)
               ? Status()
               : Error{ErrorCode::topic_authorization_failed};
  }
  const std::string* name =
      order.uses_topic_ids ? image.topic_names.find(target.topic_id) : &target.topic;
  return name != nullptr ? order.access.check(read, security::ResourceType::topic, *name)
                         : Status();
}

/// What one response may still take.
struct ResponseBudget {
  int64_t bytes = 0;
  int64_t copied_bytes = max_copied_bytes;
  int open_files = max_open_files;
};

/// Sees to it that sending the batches will not wait for the disk.
Status make_ready(protocol::Records& records, ResponseBudget& allowance, Wait wait,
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
      return not_in_page_cache();
    }
    records.range = range;
    --allowance.open_files;
  }
  allowance.bytes =
      allowance.open_files > 0 ? std::max<int64_t>(allowance.bytes - range.length, 0) : 0;
  return {};
}

} // namespace

FetchReading read_for_fetch(const replica::ClusterView& view, const FetchParams& order,
                            FetchPass pass) {
  const Reader reader{view, order, pass, identify_follower(*view.image, order)};
  FetchReading reading;
  reading.results.reserve(order.scope.targets.size());
  const int64_t max_bytes = std::min(order.max_bytes, view.fetch_max_bytes);
  ResponseBudget allowance{std::max<int64_t>(max_bytes, 0)};
  bool has_records = false;
  int64_t available_bytes = 0;
  int64_t throttled_bytes = 0;
  bool must_answer = pass.is_due;
  bool needs_disk = false;
  for (const FetchTarget& target : order.scope.targets) {
    PartitionData& result = reading.results.emplace_back(PartitionData{target.partition});
    if (const Status allowed = check_access(*view.image, order, target); !allowed) {
      refuse(result, allowed.error());
      continue;
    }
    const auto hosted = order.uses_topic_ids ? view.find(target.topic_id, target.partition)
                                             : view.find(target.topic, target.partition);
    if (!hosted) {
      // As in Kafka, a missing topic does not cut a consumer's wait short.
      refuse(result, hosted.error());
      must_answer |= order.follower.is_set() || hosted.code() == ErrorCode::not_leader_or_follower;
      continue;
    }
    const storage::ReadLimits limits{.max_bytes =
                                         std::clamp<int64_t>(target.max_bytes, 0, allowance.bytes),
                                     .at_least_one = !has_records};
    const auto counted = storage::until_current(
        [&] { return read_partition(reader, *hosted->partition, target, limits, result); });
    const Status ready = counted ? make_ready(result.records, allowance, pass.wait, reading.copies)
                                 : counted.error();
    if (ready) {
      available_bytes += counted->bytes;
      throttled_bytes += counted->is_throttled ? result.records.size() : 0;
      must_answer |= counted->is_due;
      has_records |= result.records.size() > 0;
      reading.seen.emplace_back(hosted->partition->shared_from_this(), counted->seen);
    } else if (would_wait(ready.error())) {
      // The rest are still gone through, for a follower's progress in them.
      needs_disk = true;
    } else {
      refuse(result, ready.error());
      result.aborted_transactions.reset();
      must_answer = true;
    }
  }
  if (needs_disk) {
    return {ReadOutcome::needs_disk};
  }
  must_answer |= reading.seen.empty() || available_bytes >= std::min(order.min_bytes, max_bytes);
  if (must_answer && throttled_bytes > 0) {
    order.rate->count(throttled_bytes, steady_clock_ms());
  }
  reading.verdict = must_answer ? ReadOutcome::answer : ReadOutcome::wait;
  return reading;
}

} // namespace beck::broker
