#include "client/admin/lag_counter.h"

namespace beck::client {
namespace {

constexpr int64_t first_budget_bytes = 16 * mebibyte;
constexpr int64_t later_budget_bytes = mebibyte;
constexpr int64_t renewal_interval_ms = 60'000;
/// Fetches start small, since one record often settles whether a group has caught up.
constexpr int64_t first_fetch_bytes = 64 * kibibyte;
constexpr int64_t max_fetch_bytes = 4 * mebibyte;
constexpr size_t max_partitions_in_round = 1000;
/// Later versions have topic ids in place of names.
constexpr SendOptions fetch_by_name = {.newest = 12};

} // namespace

void LagCounter::count(std::vector<Backlog>& backlog, int64_t enough) {
  renew_budget();
  std::vector<const Backlog*> pending;
  Partitions partitions;
  for (const Backlog& each : backlog) {
    Scan& scan = scans_[each.partition];
    scan.offsets.start_at(each.position);
    scan.stable_end = each.end;
    scan.failure.reset();
    if (is_pending(each)) {
      pending.push_back(&each);
      partitions.insert(each.partition);
    }
  }
  std::ranges::stable_sort(pending, {}, [](const Backlog* each) { return each->offset_lag(); });
  const auto has_enough = [&] {
    int64_t found = 0;
    for (const Backlog& each : backlog) {
      found += scans_[each.partition].offsets.count_before(each.end);
    }
    return found > enough;
  };
  const auto topics = pending.empty() ? Topics() : list_topics(admin_, topics_of(partitions));
  has_advanced_ = true;
  for (int64_t max_bytes = first_fetch_bytes; has_advanced_ && !pending.empty() && !has_enough();
       max_bytes = std::min(2 * max_bytes, max_fetch_bytes)) {
    has_advanced_ = false;
    std::map<NodeId, std::vector<TopicPartition>> by_leader;
    for (const Backlog* each :
         std::span(pending).first(std::min(pending.size(), max_partitions_in_round))) {
      if (const auto leader = topics ? leader_of(each->partition, *topics) : topics.error()) {
        by_leader[*leader].push_back(each->partition);
      } else {
        scans_[each->partition].failure = leader.error();
      }
    }
    for (const auto& [leader, led] : by_leader) {
      const Status fetched =
          budget_bytes_ > 0 ? fetch(leader, led, std::min(max_bytes, budget_bytes_)) : Status();
      for (size_t i = 0; !fetched && i < led.size(); ++i) {
        scans_[led[i]].failure = fetched.error();
      }
    }
    const size_t finished =
        std::erase_if(pending, [&](const Backlog* each) { return !is_pending(*each); });
    has_advanced_ = has_advanced_ || finished > 0;
  }
  for (Backlog& each : backlog) {
    conclude(each);
  }
}

void LagCounter::renew_budget() {
  budget_bytes_ =
      std::min(std::max<int64_t>(budget_bytes_, 0) + later_budget_bytes, first_budget_bytes);
  if (steady_clock_ms() >= renewal_at_ms_) {
    renewal_at_ms_ = steady_clock_ms() + renewal_interval_ms;
    budget_bytes_ = first_budget_bytes;
    // Offsets that hold nothing never will, so a long run of aborted records is read only once.
    std::erase_if(scans_, [](const auto& each) { return each.second.offsets.count() > 0; });
  }
}

bool LagCounter::is_pending(const Backlog& backlog) {
  const Scan& scan = scans_[backlog.partition];
  return !scan.failure && scan.offsets.end() < scan.stable_end;
}

Status LagCounter::fetch(NodeId leader, const std::vector<TopicPartition>& partitions,
                         int64_t max_bytes) {
  protocol::FetchRequest request{.max_bytes = static_cast<int32_t>(max_bytes),
                                 .isolation_level = protocol::isolation::read_committed};
  for (const TopicPartition& name : partitions) {
    if (request.topics.empty() || request.topics.back().topic != name.topic) {
      request.topics.push_back({name.topic});
    }
    request.topics.back().partitions.push_back({.partition = name.partition,
                                                .fetch_offset = scans_[name].offsets.end(),
                                                .partition_max_bytes = request.max_bytes});
  }
  BrokerConnection* const connection = admin_.cluster().connection_to(leader);
  if (connection == nullptr) {
    return failure(ErrorCode::broker_not_available, "the cluster has no live node {}", leader);
  }
  // The records last only as long as the callback, which rules out Admin::send().
  return wait_for(admin_.cluster().loop(), [&](Done<> done) {
    connection->send(
        std::move(request),
        [this, done = std::move(done)](const Result<protocol::FetchResponse>& response) {
          done(take(response));
        },
        fetch_by_name);
  });
}

Status LagCounter::take(const Result<protocol::FetchResponse>& response) {
  BECK_TRY(response);
  BECK_TRY(check(response->error_code, "cannot read the records"));
  for (const auto& topic : response->responses) {
    for (const auto& data : topic.partitions) {
      const TopicPartition name{topic.topic, data.partition_index};
      Scan& scan = scans_[name];
      const Offset before = scan.offsets.end();
      budget_bytes_ -= data.records.size();
      Status taken = check(data.error_code, fmt::format("cannot read {}", name));
      if (taken) {
        taken = scan.offsets.add(
            data.records.view,
            data.aborted_transactions.value_or(std::vector<AbortedTransaction>()), scratch_);
      }
      if (!taken) {
        scan.failure = taken.error();
      } else if (data.last_stable_offset.is_set()) {
        scan.stable_end = std::min(scan.stable_end, data.last_stable_offset);
      }
      has_advanced_ = has_advanced_ || scan.offsets.end() > before;
    }
  }
  return {};
}

void LagCounter::conclude(Backlog& backlog) {
  const Scan& scan = scans_[backlog.partition];
  const Offset read_to = std::min(scan.offsets.end(), backlog.end);
  const Offset stable_end = std::max(scan.stable_end, read_to);
  backlog.without_record =
      std::max<int64_t>(read_to - backlog.position, 0) - scan.offsets.count_before(backlog.end);
  backlog.held_back = backlog.end - stable_end;
  backlog.unexamined = stable_end - read_to;
  backlog.read_failure = scan.failure;
}

} // namespace beck::client
