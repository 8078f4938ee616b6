#include "coordinator/transaction/transaction_shard.h"

#include "coordinator/cluster_context.h"
#include "metadata/features.h"
#include "protocol/records/transaction_records.h"

#include <algorithm>

// What happens to transactions with no producer asking. See also transaction_requests.cpp.

namespace beck::coordinator {

using namespace protocol;

namespace {

using State = Transaction::State;

/// The key of a timer is one of these and then a transactional id.
namespace timer {
constexpr char timeout = 't';
constexpr char markers = 'm';
constexpr char marker_wait = 'p';
constexpr char expiry = 'e';
} // namespace timer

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
      // By a timer, which the runtime holds back while the shard's writes keep failing.
      effects.wake_by(timer::markers + id, effects.steady_ms);
    } else if (entry.stored.state == State::ongoing) {
      watch_timeout(id, effects);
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
  } else if (key.front() == timer::marker_wait && effects.steady_ms >= entry.wait_ends_ms) {
    stop_waiting(entry, effects);
  } else if (key.front() == timer::marker_wait && !entry.waiting.empty()) {
    effects.wake_by(key, entry.wait_ends_ms);
  }
}

void TransactionShard::watch_timeout(const std::string& id, Effects& effects) const {
  effects.wake_by(timer::timeout + id,
                  effects.steady_ms +
                      std::max<int64_t>(time_left_ms(entries_.at(id).stored, effects), 0));
}

void TransactionShard::on_timeout(const std::string& id, Effects& effects) {
  if (time_left_ms(entries_.at(id).stored, effects) > 0) {
    watch_timeout(id, effects);
  } else if (!fence(id, effects)) {
    effects.wake_by(timer::timeout + id, effects.steady_ms + retry_delay_ms);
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
  PendingMarkers order{id,
                       {decided.producer.id, decided.producer.epoch, decided.commits(),
                        effects.epoch.value, decided.bumps_epoch},
                       entry.unmarked,
                       lifetime_.watch()};
  effects.after_commit.emplace_back([host = host_, order = std::move(order)]() mutable {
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

void TransactionShard::when_settled(const std::string& id, Effects& effects, Step step) {
  const auto found = entries_.find(id);
  if (found == entries_.end() || !found->second.stored.is_prepared()) {
    step(&effects);
    return;
  }
  Entry& entry = found->second;
  if (entry.waiting.empty()) {
    entry.wait_ends_ms = effects.steady_ms + limits_.marker_wait_ms;
    effects.wake_by(timer::marker_wait + id, entry.wait_ends_ms);
  }
  entry.waiting.push_back(std::move(step));
}

void TransactionShard::on_unloaded(const Error& error) {
  for (auto& [id, entry] : entries_) {
    for (const Step& step : std::exchange(entry.waiting, {})) {
      step(error);
    }
  }
}

void TransactionShard::stop_waiting(Entry& entry, Effects& effects) {
  for (const auto& step : std::exchange(entry.waiting, {})) {
    step(&effects);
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

TransactionShard::Listed TransactionShard::list(const TransactionFilter& filter) const {
  Listed listed;
  for (const auto& [id, entry] : entries_) {
    if (filter.admits(id, entry.stored)) {
      listed.push_back({id, entry.stored.producer.id, std::string(name_of(entry.stored.state))});
    }
  }
  return listed;
}

} // namespace beck::coordinator
