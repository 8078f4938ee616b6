#include "coordinator/share/in_flight_records.h"

#include <algorithm>

namespace beck::coordinator {

using namespace protocol;
using namespace protocol::delivery_state;

namespace {

bool is_finished(int8_t state) {
  return state == acknowledged || state == archived;
}

/// Records that keep failing are given out in ever smaller lots, and for their last try alone, so
/// that one bad record does not take its neighbours with it.
std::optional<int64_t> throttled_count(int64_t count, int64_t deliveries, int64_t limit) {
  const int64_t threshold = std::max<int64_t>(2, (limit + 1) / 2);
  if (deliveries < threshold) {
    return std::nullopt;
  }
  return deliveries >= limit - 1 ? 1 : std::max<int64_t>(count >> (deliveries - threshold + 1), 1);
}

} // namespace

Status check_acknowledgements(std::span<const AcknowledgementBatch> batches, bool may_renew) {
  const auto is_known = [&](int8_t type) {
    return type >= acknowledge_type::gap &&
           type <= (may_renew ? acknowledge_type::renew : acknowledge_type::reject);
  };
  Offset earlier;
  for (const auto& [first, last, types] : batches) {
    if (first > last || first < std::exchange(earlier, last)) {
      return failure(ErrorCode::invalid_request,
                     "the acknowledgements are not in the order of their offsets");
    }
    if (types.empty() || (types.size() > 1 && last - first != std::ssize(types) - 1) ||
        !std::ranges::all_of(types, is_known)) {
      return failure(
          ErrorCode::invalid_request,
          "an acknowledgement needs one type that this request may use, or one for each offset");
    }
  }
  return {};
}

InFlightRecords::InFlightRecords(const ShareState& state)
    : start_(state.start_offset), end_(start_), stored_start_(start_) {
  for (const StateBatch& batch : state.state_batches) {
    if (batch.first_offset >= end_ && batch.last_offset >= batch.first_offset) {
      extend_to(batch.first_offset);
      runs_[batch.first_offset] = {
          batch.last_offset, is_finished(batch.delivery_state) ? batch.delivery_state : available,
          batch.delivery_count};
      end_ = batch.last_offset + 1;
    }
  }
  drop_finished();
}

void InFlightRecords::extend_to(Offset end) {
  if (end > end_) {
    runs_[std::exchange(end_, end)].last = end - 1;
  }
}

InFlightRecords::Runs::iterator InFlightRecords::split_at(Offset offset) {
  const auto next = runs_.lower_bound(offset);
  if (next == runs_.begin() || std::prev(next)->second.last < offset) {
    return next;
  }
  Run& before = std::prev(next)->second;
  const auto after = runs_.emplace_hint(next, offset, before);
  before.last = offset - 1;
  return after;
}

int64_t InFlightRecords::budget_of(int64_t max_records, const Config& config) const {
  return std::min(max_records, config.max_record_locks - (end_ - start_));
}

std::optional<BatchSpan> InFlightRecords::offer(int64_t max_records, const Config& config) const {
  std::optional<BatchSpan> span;
  const auto add = [&](Offset first, int64_t count) {
    if (count > 0) {
      span = {span ? span->first : first, first + (count - 1)};
      max_records -= count;
    }
  };
  for (const auto& [first, run] : runs_) {
    add(first, run.state == available ? std::min(max_records, run.last - first + 1) : 0);
  }
  add(end_, budget_of(max_records, config));
  return span;
}

std::vector<InFlightRecords::Acquired> InFlightRecords::acquire(const AcquireRequest& demand,
                                                                std::span<const BatchSpan> batches,
                                                                const Config& config,
                                                                int64_t now_ms) {
  // Compaction has taken the offsets before the first batch.
  discard({start_, batches.front().first - 1});

  std::vector<Acquired> locked;
  const auto offered = offer(demand.max_records, config);
  if (!offered || offered->first > batches.back().last) {
    return locked;
  }
  const auto last_batch = std::ranges::lower_bound(batches.first(batches.size() - 1), offered->last,
                                                   {}, &BatchSpan::last);
  const Offset last =
      demand.is_exact ? std::min(offered->last, last_batch->last) : last_batch->last;
  extend_to(offered->last >= end_ ? last + 1 : end_);
  for (auto end = split_at(last + 1), each = runs_.begin(); each != end; ++each) {
    auto& [first, run] = *each;
    if (run.state != available) {
      continue;
    }
    const auto throttled =
        throttled_count(run.last - first + 1, run.delivery_count, config.delivery_count_limit);
    if (throttled && !locked.empty()) {
      break;
    }
    split_at(throttled ? first + *throttled : first);
    run = {run.last, acquired, static_cast<int16_t>(run.delivery_count + 1), demand.member,
           now_ms + config.lock_duration_ms};
    if (locked.empty() || locked.back().last_offset + 1 != first ||
        locked.back().delivery_count != run.delivery_count) {
      locked.push_back({first, run.last, run.delivery_count});
    }
    locked.back().last_offset = run.last;
    if (throttled) {
      break;
    }
  }
  return locked;
}

void InFlightRecords::settle(Runs::value_type& run, int8_t state) {
  run.second = {run.second.last, state, run.second.delivery_count};
  changes_.push_back({run.first, run.second.last, state, run.second.delivery_count});
}

void InFlightRecords::give_back(Runs::value_type& run, const Config& config) {
  settle(run, run.second.delivery_count >= config.delivery_count_limit ? archived : available);
}

Status InFlightRecords::check_holds(const std::string& member,
                                    const AcknowledgementBatch& batch) const {
  if (batch.last_offset < start_) {
    return {};
  }
  if (batch.last_offset >= end_) {
    return failure(runs_.empty() ? ErrorCode::invalid_record_state : ErrorCode::invalid_request,
                   "offset {} has not been delivered", batch.last_offset);
  }
  const auto end = runs_.upper_bound(batch.last_offset);
  for (auto run = std::prev(runs_.upper_bound(std::max(batch.first_offset, start_))); run != end;
       ++run) {
    if (run->second.state != acquired || run->second.member != member) {
      return failure(ErrorCode::invalid_record_state,
                     "this member does not hold offset {}; its lock may have expired",
                     std::max(run->first, batch.first_offset));
    }
  }
  return {};
}

Status InFlightRecords::acknowledge(const std::string& member,
                                    std::span<const AcknowledgementBatch> batches,
                                    const Config& config, int64_t now_ms) {
  Offset earlier;
  for (const AcknowledgementBatch& batch : batches) {
    BECK_TRY(check_holds(member, batch));
    if (batch.first_offset >= start_ && batch.first_offset <= earlier) {
      return failure(ErrorCode::invalid_record_state, "offset {} is acknowledged twice", earlier);
    }
    if (!config.allows_renewal &&
        std::ranges::count(batch.acknowledge_types, acknowledge_type::renew) > 0) {
      return failure(ErrorCode::invalid_record_state,
                     "the group's share.renew.acknowledge.enable is false");
    }
    earlier = batch.last_offset;
  }
  for (const auto& [first, last, types] : batches) {
    for (auto type = types.begin(), next = type; type != types.end(); type = next) {
      next = std::find_if(type, types.end(), [&](int8_t each) { return each != *type; });
      const auto end = split_at(next == types.end() ? last + 1 : first + (next - types.begin()));
      for (auto run = split_at(first + (type - types.begin())); run != end; ++run) {
        if (*type == acknowledge_type::renew) {
          run->second.deadline_ms = now_ms + config.lock_duration_ms;
        } else if (*type == acknowledge_type::release) {
          give_back(*run, config);
        } else {
          settle(*run, *type == acknowledge_type::accept ? acknowledged : archived);
        }
      }
    }
  }
  drop_finished();
  return {};
}

void InFlightRecords::release(const std::string& member, const Config& config) {
  for (auto& run : runs_) {
    if (run.second.state == acquired && run.second.member == member) {
      give_back(run, config);
    }
  }
  drop_finished();
}

int64_t InFlightRecords::expire(int64_t now_ms, const Config& config) {
  int64_t next_ms = INT64_MAX;
  for (auto& run : runs_) {
    if (run.second.state == acquired && run.second.deadline_ms <= now_ms) {
      give_back(run, config);
    } else if (run.second.state == acquired) {
      next_ms = std::min(next_ms, run.second.deadline_ms);
    }
  }
  drop_finished();
  return next_ms;
}

void InFlightRecords::discard(BatchSpan batch) {
  if (batch.last < start_) {
    return;
  }
  extend_to(batch.last + 1);
  for (auto end = split_at(batch.last + 1), run = split_at(batch.first); run != end; ++run) {
    if (run->second.state == available) {
      settle(*run, archived);
    }
  }
  drop_finished();
}

void InFlightRecords::skip_to(Offset start) {
  if (start > start_) {
    const auto kept = split_at(start);
    runs_.erase(runs_.begin(), kept);
    start_ = start;
    end_ = std::max(end_, start);
    drop_finished();
  }
}

void InFlightRecords::drop_finished() {
  for (; !runs_.empty() && is_finished(runs_.begin()->second.state); runs_.erase(runs_.begin())) {
    start_ = runs_.begin()->second.last + 1;
  }
}

std::optional<ShareUpdate> InFlightRecords::take_update() {
  if (std::exchange(stored_start_, start_) == start_ && changes_.empty()) {
    return std::nullopt;
  }
  int64_t finished = 0;
  for (const auto& [first, run] : runs_) {
    finished += is_finished(run.state) ? run.last - first + 1 : 0;
  }
  return ShareUpdate{.start_offset = start_,
                     .delivery_complete_count =
                         static_cast<int32_t>(std::min<int64_t>(finished, INT32_MAX)),
                     .state_batches = std::exchange(changes_, {})};
}

} // namespace beck::coordinator
