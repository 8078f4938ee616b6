#include "client/consumer/batch_reader.h"

#include "base/clock.h"
#include "client/waiting.h"

#include <algorithm>

namespace beck::client {
namespace {

constexpr int64_t reader_check_interval_ms = 250;

/// With these the fetcher looks up the log start offset when an offset is out of range.
ConsumerSettings keeping_remaining_records(ConsumerSettings settings) {
  settings.offset_reset = {OffsetReset::Kind::latest};
  settings.keeps_remaining_records = true;
  return settings;
}

} // namespace

BatchReader::BatchReader(net::EventLoop& loop, ConsumerSettings settings)
    : settings_(keeping_remaining_records(std::move(settings))), cluster_(loop, settings_.client),
      metadata_(cluster_, TopicCreation::forbidden, [this] { fetcher_.wake(); }),
      queue_(settings_.checks_crcs),
      fetcher_(cluster_, metadata_, settings_, queue_, bounds_,
               {[this] { ++answer_count_; },
                [this](const Error& error) { status_ = status_ ? error : status_; }}),
      health_timer_(loop) {}

void BatchReader::assign(const TopicPartition& name, const ReadRange& range) {
  AssignedPartition& partition = fetcher_.assign(name, {range.from.offset});
  partition.fetched = partition.taken = range.from;
  partition.is_start_untried = false;
  partition.end = range.end;
  new_topics_.insert(name.topic);
}

void BatchReader::end_at(const TopicPartition& name, Offset end) {
  AssignedPartition& partition = *fetcher_.partitions().at(name);
  partition.end = end;
  if (partition.taken.offset > end) {
    partition.taken = {end, {}};
  }
}

std::optional<FetchedBatch> BatchReader::next() {
  auto batch = queue_.take_batch(!settings_.reads_committed);
  if (queue_.has_room() && !batch) {
    fetcher_.wake();
  }
  waited_ms_ = batch ? 0 : waited_ms_;
  return batch;
}

Status BatchReader::wait() {
  if (!std::exchange(is_connected_, true)) {
    status_ = wait_for_bootstrap(cluster_);
    is_connected_ = static_cast<bool>(status_);
    check_health();
  }
  for (const std::string& topic : std::exchange(new_topics_, {})) {
    metadata_.track(topic);
  }
  BECK_TRY(queue_.status());
  BECK_TRY(status_);
  const int64_t started_ms = steady_clock_ms();
  cluster_.loop().run_once();
  // A process that was stopped for a while has not been waiting for the broker.
  waited_ms_ += std::min(steady_clock_ms() - started_ms, 2 * reader_check_interval_ms);
  return status_;
}

Position BatchReader::position_of(const TopicPartition& name) const {
  return fetcher_.partitions().at(name)->taken;
}

bool BatchReader::is_at_end() const {
  return std::ranges::all_of(fetcher_.partitions(),
                             [](const auto& entry) { return entry.second->is_at_end(); });
}

bool BatchReader::is_caught_up() const {
  return std::ranges::all_of(fetcher_.partitions(), [](const auto& entry) {
    return entry.second->taken.offset >= std::min(entry.second->readable_end, entry.second->end);
  });
}

int64_t BatchReader::remaining() const {
  int64_t count = 0;
  for (const auto& [name, partition] : fetcher_.partitions()) {
    count +=
        partition->has_end() ? std::max<int64_t>(partition->end - partition->taken.offset, 0) : 0;
  }
  return count;
}

Status BatchReader::health() const {
  BECK_TRY(metadata_.status());
  for (const auto& [name, partition] : fetcher_.partitions()) {
    const TopicMetadata* topic = metadata_.find(name.topic);
    if (!partition->is_at_end() && topic != nullptr && topic->error != ErrorCode::none) {
      return metadata_.error_of(name.topic);
    }
    if (!partition->is_at_end() && topic != nullptr && partition->last_error) {
      return *partition->last_error;
    }
  }
  return {};
}

void BatchReader::check_health() {
  health_timer_.start(reader_check_interval_ms, [this] { check_health(); });
  if (const int64_t left = remaining(); std::exchange(last_remaining_, left) != left) {
    waited_ms_ = 0;
  }
  if (!status_ || waited_ms_ < wait_notice_ms || is_at_end()) {
    return;
  }
  const Status healthy = health();
  const bool has_end = std::ranges::all_of(
      fetcher_.partitions(), [](const auto& entry) { return entry.second->has_end(); });
  if (has_end && waited_ms_ >= settings_.client.default_api_timeout_ms) {
    status_ = healthy ? failure(ErrorCode::request_timed_out,
                                "no records have come for default.api.timeout.ms={}",
                                settings_.client.default_api_timeout_ms)
                      : healthy;
  } else if (!healthy) {
    report_wait(awaited_after(healthy.error()));
  }
}

Status BatchReader::read(const ReadRanges& ranges,
                         const Callback<Result<bool>(const FetchedBatch&)>& visit) {
  for (const auto& [name, partition] : Fetcher::Partitions(fetcher_.partitions())) {
    unassign(name);
  }
  status_ = {};
  waited_ms_ = 0;
  for (const auto& [name, range] : ranges) {
    if (range.from.offset < range.end) {
      assign(name, range);
    }
  }
  for (;;) {
    while (const auto fetched = next()) {
      BECK_ASSIGN(const bool wants_more, visit(*fetched));
      if (!wants_more) {
        end_at(*fetched->partition, fetched->from);
      }
    }
    if (is_at_end()) {
      return {};
    }
    BECK_TRY(wait());
  }
}

} // namespace beck::client
