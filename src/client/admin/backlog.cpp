#include "client/admin/backlog.h"

#include "client/admin/log_ranges.h"
#include "client/admin/streams_groups.h"

#include <cmath>

namespace beck::client {
namespace {

/// Consumers commit every 5 seconds by default, so a shorter view would show bursts and stalls.
constexpr int64_t window_ms = 15'000;

Result<std::map<TopicPartition, std::string>> find_owners(Admin& admin, const std::string& group) {
  std::map<TopicPartition, std::string> owners;
  auto described = describe_group(admin, group);
  if (described.code() == ErrorCode::inconsistent_group_protocol) {
    BECK_ASSIGN(const StreamsGroupDescription streams, describe_streams_group(admin, group));
    described = GroupDescription{.members = streams.members};
  }
  if (described.code() == ErrorCode::group_id_not_found) {
    return owners;
  }
  BECK_TRY(described);
  for (const MemberDescription& member : described->members) {
    for (const TopicPartition& partition : member.assignment) {
      owners[partition] = member.client_id;
    }
  }
  return owners;
}

} // namespace

Result<std::vector<Backlog>> measure_backlog(Admin& admin, const std::string& group,
                                             Partitions partitions) {
  BECK_ASSIGN(auto owners, find_owners(admin, group));
  BECK_ASSIGN(CommittedOffsets committed, fetch_group_offsets(admin, group));
  std::set<std::string> names;
  for (const auto& [partition, offset] : committed) {
    names.insert(partition.topic);
  }
  for (const auto& [partition, owner] : owners) {
    names.insert(partition.topic);
  }
  if (partitions.empty()) {
    BECK_ASSIGN(const Topics topics, list_topics(admin, names));
    partitions = partitions_of(topics);
  }
  BECK_ASSIGN(LogRanges ranges, list_log_ranges(admin, partitions));
  std::vector<Backlog> backlog;
  for (const TopicPartition& name : partitions) {
    backlog.push_back(
        Backlog::of(name, committed[name].offset, ranges[name].start, ranges[name].end));
    backlog.back().owner = owners[name];
  }
  return backlog;
}

int64_t total_lag(const std::vector<Backlog>& backlog) {
  int64_t total = 0;
  for (const Backlog& each : backlog) {
    total += each.lag();
  }
  return total;
}

void BacklogTrend::add(int64_t now_ms, const std::vector<Backlog>& backlog) {
  Measurement& latest = window_.emplace_back(Measurement{now_ms});
  for (const Backlog& each : backlog) {
    latest.backlog[each.partition] = each;
  }
  while (window_.size() > 2 && now_ms - window_[1].at_ms >= window_ms) {
    window_.pop_front();
  }
}

std::optional<BacklogTrend::Rates> BacklogTrend::rates_of(const TopicPartition& partition) const {
  const auto knows = [&](const Measurement& each) { return each.backlog.contains(partition); };
  const auto first = std::ranges::find_if(window_, knows);
  if (first == window_.end() || !knows(window_.back()) || first->at_ms == window_.back().at_ms) {
    return std::nullopt;
  }
  const Backlog& before = first->backlog.at(partition);
  const Backlog& now = window_.back().backlog.at(partition);
  const auto per_second = [&](int64_t count) {
    return static_cast<double>(std::max<int64_t>(count, 0)) * 1000 /
           static_cast<double>(window_.back().at_ms - first->at_ms);
  };
  return Rates{per_second(now.position - before.position), per_second(now.end - before.end)};
}

std::optional<BacklogTrend::Rates> BacklogTrend::total_rates() const {
  if (window_.size() < 2) {
    return std::nullopt;
  }
  Rates total;
  for (const auto& [partition, backlog] : window_.back().backlog) {
    const Rates rates = rates_of(partition).value_or(Rates());
    total = {total.consumed + rates.consumed, total.produced + rates.produced};
  }
  return total;
}

std::optional<int64_t> BacklogTrend::time_to_catch_up_ms() const {
  int64_t lag = 0;
  for (const auto& [partition, backlog] : window_.back().backlog) {
    lag += backlog.lag();
  }
  const Rates rates = total_rates().value_or(Rates());
  if (lag > 0 && rates.consumed <= rates.produced) {
    return std::nullopt;
  }
  constexpr double most_ms = 1e15;
  return lag == 0 ? 0
                  : std::llround(std::min(most_ms, static_cast<double>(lag) * 1000 /
                                                       (rates.consumed - rates.produced)));
}

} // namespace beck::client
