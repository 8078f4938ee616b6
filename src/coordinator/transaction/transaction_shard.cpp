#include "coordinator/transaction/transaction_shard.h"

#include "coordinator/surroundings.h"
#include "metadata/features.h"
#include "protocol/records/transaction_records.h"

#include <algorithm>
#include <re2/re2.h>

// What happens to transactions with no producer asking. See also transaction_requests.cpp.

namespace beck::coordinator {

using namespace protocol;

namespace {

using State = Transaction::State;

/// The key of a timer is one of these and then a transactional id.
namespace timer {
constexpr char timeout = 't';
constexpr char markers = 'm';
constexpr char patience = 'p';
constexpr char expiry = 'e';
} // namespace timer

/// A shard whose write fails is loaded again, so even its first try waits this long.
constexpr int64_t retry_delay_ms = 50;
constexpr int64_t max_retry_delay_ms = 1000;

int16_t feature_level(const Effects& effects) {
  return effects.cluster->image().feature_level(metadata::transaction_version_feature);
}

int64_t time_left_ms(const Transaction& transaction, const Effects& effects) {
  return transaction.timeout_ms - (effects.wall_ms - std::max<int64_t>(transaction.start_ms, 0));
}

} // namespace

Status TransactionShard::apply(ByteView key, std::optional<ByteView> value) {
  BECK_ASSIGN(auto change, decode_transaction(key, value));
  if (change && change->transaction) {
    Entry& entry = entries_[change->id];
    entry.stored = *std::move(change->transaction);
    entry.unmarked =
        entry.stored.is_prepared() ? entry.stored.partitions : std::set<TopicPartition>();
    entry.failed_rounds = 0;
  } else if (change) {
    entries_.erase(change->id);
  }
  return {};
}

TransactionShard::Entry& TransactionShard::store(const std::string& id, Transaction next,
                                                 Effects& effects) {
  const auto earlier = entries_.find(id);
  next.previous_id =
      earlier != entries_.end() ? earlier->second.stored.producer.id : next.producer.id;
  next.update_ms = effects.wall_ms;
  Record& record = effects.records.emplace_back(
      encode_transaction({id, std::move(next)}, feature_level(effects)));
  record.is_applied = true;
  BECK_INVARIANT(apply(record.key, record.value));
  return entries_.at(id);
}

void TransactionShard::on_loaded(Effects& effects) {
  for (const auto& [id, entry] : entries_) {
    if (entry.stored.is_prepared()) {
      effects.wake_by(timer::markers + id, effects.steady_ms + retry_delay_ms);
    } else if (entry.stored.state == State::ongoing) {
      watch_timeout(id, effects, retry_delay_ms);
    }
  }
  effects.wake_by({timer::expiry}, effects.steady_ms + limits_.expiry_interval_ms);
}

void TransactionShard::on_timer(const std::string& key, Effects& effects) {
  if (key.front() == timer::expiry) {
    expire_ids(effects);
    effects.wake_by(key, effects.steady_ms + limits_.expiry_interval_ms);
    return;
  }
  const auto found = entries_.find(key.substr(1));
  if (found == entries_.end()) {
    return;
  }
  auto& [id, entry] = *found;
  if (key.front() == timer::timeout && entry.stored.state == State::ongoing) {
    on_timeout(id, effects);
  } else if (key.front() == timer::markers && entry.stored.is_prepared()) {
    send_markers(id, effects);
  } else if (key.front() == timer::patience && effects.steady_ms >= entry.patience_ends_ms) {
    stop_waiting(entry, effects);
  } else if (key.front() == timer::patience && !entry.waiting.empty()) {
    effects.wake_by(key, entry.patience_ends_ms);
  }
}

void TransactionShard::watch_timeout(const std::string& id, Effects& effects,
                                     int64_t least_delay_ms) const {
  effects.wake_by(timer::timeout + id,
                  effects.steady_ms +
                      std::max(time_left_ms(entries_.at(id).stored, effects), least_delay_ms));
}

void TransactionShard::on_timeout(const std::string& id, Effects& effects) {
  if (time_left_ms(entries_.at(id).stored, effects) > 0) {
    watch_timeout(id, effects);
  } else if (!fence(id, effects)) {
    watch_timeout(id, effects, retry_delay_ms);
  }
}

Status TransactionShard::fence(const std::string& id, Effects& effects) {
  if (feature_level(effects) >= transaction_version::bumps_epochs) {
    return decide(id, false, true, effects);
  }
  Transaction next = entries_.at(id).stored;
  next.state = State::prepare_abort;
  next.bumps_epoch = false;
  next.producer.epoch = epoch_after(next.producer.epoch);
  store(id, std::move(next), effects).last_epoch = ProducerEpoch();
  send_markers(id, effects);
  return {};
}

void TransactionShard::send_markers(const std::string& id, Effects& effects) {
  const Entry& entry = entries_.at(id);
  const Transaction& decided = entry.stored;
  MarkerOrder order{id,
                    {decided.producer.id, decided.producer.epoch, decided.commits(),
                     effects.epoch.value, decided.bumps_epoch},
                    entry.unmarked,
                    lifetime_.watch()};
  // As a reply it waits until the decision is committed.
  effects.replies.emplace_back([host = host_, order = std::move(order)]() mutable {
    host->write_markers(std::move(order));
  });
}

void TransactionShard::on_markers(const std::string& id, std::set<TopicPartition> failed,
                                  Effects& effects) {
  Entry& entry = entries_.at(id);
  BECK_INVARIANT(entry.stored.is_prepared());
  entry.unmarked = std::move(failed);
  if (!entry.unmarked.empty()) {
    effects.wake_by(timer::markers + id,
                    effects.steady_ms +
                        std::min(++entry.failed_rounds * retry_delay_ms, max_retry_delay_ms));
    return;
  }
  Transaction next = entry.stored;
  next.state = next.commits() ? State::complete_commit : State::complete_abort;
  next.producer = next.successor();
  next.next_id = ProducerId();
  next.partitions.clear();
  store(id, std::move(next), effects);
  stop_waiting(entry, effects);
}

void TransactionShard::when_settled(const std::string& id, Effects& effects,
                                    Callback<void(Effects&)> step) {
  const auto found = entries_.find(id);
  if (found == entries_.end() || !found->second.stored.is_prepared()) {
    step(effects);
    return;
  }
  Entry& entry = found->second;
  if (entry.waiting.empty()) {
    entry.patience_ends_ms = effects.steady_ms + limits_.patience_ms;
    effects.wake_by(timer::patience + id, entry.patience_ends_ms);
  }
  entry.waiting.push_back(std::move(step));
}

void TransactionShard::stop_waiting(Entry& entry, Effects& effects) {
  for (const auto& step : std::exchange(entry.waiting, {})) {
    step(effects);
  }
}

void TransactionShard::expire_ids(Effects& effects) const {
  for (const auto& [id, entry] : entries_) {
    if (entry.stored.is_at_rest() &&
        entry.stored.update_ms <= effects.wall_ms - limits_.id_lifetime_ms) {
      effects.records.push_back(encode_transaction({id}, feature_level(effects)));
    }
  }
}

TransactionShard::Described TransactionShard::describe(const std::string& id) const {
  const auto found = entries_.find(id);
  if (found == entries_.end()) {
    return {id.empty() ? ErrorCode::invalid_request : ErrorCode::transactional_id_not_found, id};
  }
  const Transaction& stored = found->second.stored;
  return {ErrorCode::none,
          id,
          std::string(name_of(stored.state)),
          stored.timeout_ms,
          stored.start_ms,
          stored.producer.id,
          stored.producer.epoch,
          by_topic<DescribeTransactionsResponse::Topic>(
              stored.is_prepared() ? found->second.unmarked : stored.partitions)};
}

ListTransactionsResponse TransactionShard::list(const ListTransactionsRequest& request,
                                                int64_t now_ms) const {
  const RE2 pattern(request.transactional_id_pattern.value_or(""), RE2::Quiet);
  if (!pattern.ok()) {
    return {.error_code = ErrorCode::invalid_regular_expression};
  }
  const std::set<ProducerId> producers(request.producer_id_filters.begin(),
                                       request.producer_id_filters.end());
  const std::set<std::string, std::less<>> states(request.state_filters.begin(),
                                                  request.state_filters.end());
  ListTransactionsResponse response;
  std::ranges::copy_if(states, std::back_inserter(response.unknown_state_filters),
                       [](const std::string& name) { return !transaction_state_named(name); });
  for (const auto& [id, entry] : entries_) {
    const Transaction& stored = entry.stored;
    if ((producers.empty() || producers.contains(stored.producer.id)) &&
        (states.empty() || states.contains(name_of(stored.state))) &&
        (request.duration_filter < 0 || stored.start_ms < now_ms - request.duration_filter) &&
        (pattern.pattern().empty() || RE2::FullMatch(id, pattern))) {
      response.transaction_states.push_back(
          {id, stored.producer.id, std::string(name_of(stored.state))});
    }
  }
  return response;
}

} // namespace beck::coordinator
