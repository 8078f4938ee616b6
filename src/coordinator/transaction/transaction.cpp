#include "coordinator/transaction/transaction.h"

#include "coordinator/record_codec.h"
#include "protocol/records/transaction_records.h"

#include <algorithm>
#include <array>

namespace beck::coordinator {

using namespace protocol;

namespace {

using State = Transaction::State;

constexpr std::array<std::string_view, 8> state_names = {
    "Empty",          "Ongoing",       "PrepareCommit", "PrepareAbort",
    "CompleteCommit", "CompleteAbort", "Dead",          "PrepareEpochFence"};

} // namespace

std::string_view name_of(State state) {
  return state_names.at(static_cast<size_t>(state));
}

std::optional<State> transaction_state_named(std::string_view name) {
  const auto index = std::ranges::find(state_names, name) - state_names.begin();
  return index < std::ssize(state_names) ? std::optional(static_cast<State>(index)) : std::nullopt;
}

Record encode_transaction(const TransactionChange& change, int16_t feature_level) {
  std::optional<TransactionLogValue> value;
  if (const auto& transaction = change.transaction) {
    value = {.producer_id = transaction->producer.id,
             .previous_producer_id = transaction->previous_id,
             .next_producer_id = transaction->next_id,
             .producer_epoch = transaction->producer.epoch,
             .transaction_timeout_ms = transaction->timeout_ms,
             .transaction_status = static_cast<int8_t>(transaction->state),
             .transaction_partitions = std::nullopt,
             .transaction_last_update_timestamp_ms = transaction->update_ms,
             .transaction_start_timestamp_ms = transaction->start_ms,
             .client_transaction_version =
                 transaction->bumps_epoch ? transaction_version::bumps_epochs : int16_t{0}};
    if (transaction->state != State::empty) {
      value->transaction_partitions = by_topic<TransactionLogValue::Topic>(transaction->partitions);
    }
  }
  return encode_record(TransactionLogKey{change.id}, value,
                       feature_level >= transaction_version::flexible_records ? 1 : 0);
}

Result<std::optional<TransactionChange>> decode_transaction(ByteView key,
                                                            std::optional<ByteView> value) {
  ByteReader in(key);
  if (in.read<int16_t>() != TransactionLogKey::schema.key) {
    return std::nullopt;
  }
  BECK_ASSIGN(auto name, decode<TransactionLogKey>(in.rest(), 0));
  BECK_ASSIGN(const auto stored, decode_value<TransactionLogValue>(value));
  TransactionChange change{std::move(name.transactional_id)};
  if (!stored) {
    return change;
  }
  const auto state = static_cast<State>(stored->transaction_status);
  if (state < State::empty || state > State::complete_abort) {
    return failure("{} is not a state that a transaction is stored in", stored->transaction_status);
  }
  change.transaction = {.producer = {stored->producer_id, stored->producer_epoch},
                        .previous_id = stored->previous_producer_id,
                        .next_id = stored->next_producer_id,
                        .state = state,
                        .bumps_epoch =
                            stored->client_transaction_version >= transaction_version::bumps_epochs,
                        .timeout_ms = stored->transaction_timeout_ms,
                        .start_ms = stored->transaction_start_timestamp_ms,
                        .update_ms = stored->transaction_last_update_timestamp_ms};
  if (stored->transaction_partitions) {
    for (const auto& [topic, indexes] : *stored->transaction_partitions) {
      for (const int32_t index : indexes) {
        change.transaction->partitions.insert({topic, index});
      }
    }
  }
  return change;
}

} // namespace beck::coordinator
