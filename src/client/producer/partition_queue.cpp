#include "client/producer/partition_queue.h"

#include <numeric>

namespace beck::client {

PartitionQueue::PartitionQueue(TopicPartition name, const ProducerSettings& settings,
                               const DeliveryObserver* observer)
    : name_(std::move(name)), settings_(settings), observer_(observer),
      max_batch_bytes_(settings.batch_size),
      backoff_(settings.client.retry_backoff_ms, settings.client.retry_backoff_max_ms) {}

void PartitionQueue::append(const record::NewRecord& record, int64_t tag, int64_t now_ms,
                            record::Compression codec) {
  // The exact size is worked out only near the batch's end.
  constexpr size_t max_overhead_bytes = 5 * max_varint_bytes;
  const size_t bound = (record.key ? record.key->size() : 0) +
                       (record.value ? record.value->size() : 0) + max_overhead_bytes;
  if (open_ && (!record.headers.empty() || open_->size() + bound > max_batch_bytes_) &&
      open_->size() + open_->size_of(record) > max_batch_bytes_) {
    seal_open_batch();
  }
  if (!open_) {
    open_.emplace(expected_bytes_);
    opened_ms_ = now_ms;
  }
  open_->append(record);
  open_tags_.push_back(tag);
  open_codec_ = codec != record::Compression::none ? codec : open_codec_;
}

void PartitionQueue::append(const record::Batch& stored, int64_t now_ms) {
  if (open_) {
    seal_open_batch();
  }
  Batch batch{.id = next_id_++,
              .tags = std::vector<int64_t>(stored.record_count()),
              .created_ms = now_ms,
              .plain_bytes = stored.payload().size()};
  std::iota(batch.tags.begin(), batch.tags.end(), stored.base_offset().value);
  batch.bytes.append(stored.bytes());
  record::set_offset_and_epoch(batch.bytes.bytes(), Offset(0), LeaderEpoch());
  record::clear_producer(batch.bytes.bytes(), attributes());
  if (!settings_.is_idempotent) { // Otherwise it is sealed when it gets its sequence number.
    record::seal_batch(batch.bytes.bytes());
  }
  sealed_memory_ += batch.memory();
  batches_.push_back(std::move(batch));
}

PartitionQueue::Batch PartitionQueue::seal(record::BatchBuilder builder, std::vector<int64_t> tags,
                                           int64_t created_ms, record::Compression codec) {
  const size_t plain_bytes = builder.size() - record::header_bytes;
  const record::BatchOptions options{
      settings_.compression != record::Compression::none ? settings_.compression : codec,
      settings_.compression_level, attributes()};
  Batch batch{next_id_++, std::move(builder).finish(options), std::move(tags), created_ms,
              plain_bytes};
  sealed_memory_ += batch.memory();
  return batch;
}

void PartitionQueue::seal_open_batch() {
  const size_t size = open_->size();
  expected_bytes_ = std::min(size + size / 8, max_batch_bytes_ + max_varint_bytes);
  batches_.push_back(seal(*std::move(open_), std::exchange(open_tags_, {}), opened_ms_,
                          std::exchange(open_codec_, record::Compression::none)));
  open_.reset();
}

void PartitionQueue::set_producer_id(ProducerId id, ProducerEpoch epoch) {
  next_sequence_ = id == forgotten_id_ && epoch == epoch_ ? next_sequence_ : 0;
  producer_id_ = id;
  epoch_ = epoch;
}

void PartitionQueue::forget_producer_id() {
  forgotten_id_ = producer_id_.is_set() ? producer_id_ : forgotten_id_;
  producer_id_ = {};
  may_pipeline_ = false;
}

void PartitionQueue::stamp(Batch& batch, int32_t sequence) {
  batch.sequence = sequence;
  record::set_producer(batch.bytes.bytes(), producer_id_, epoch_, sequence);
}

// A broker keeps a producer's epoch for each partition apart, so this one's may move alone.
void PartitionQueue::start_new_epoch() {
  needs_new_epoch_ = false;
  next_sequence_ = 0;
  for (Batch& batch : batches_) {
    batch.sequence = record::no_sequence;
  }
  if (epoch_.value < INT16_MAX - 1) {
    epoch_ = epoch_.next();
  } else {
    retired_id_ = std::exchange(producer_id_, {});
  }
}

std::optional<PartitionQueue::ReadyBatch> PartitionQueue::drain(NodeId leader, size_t max_bytes,
                                                                bool is_flushing, int64_t now_ms) {
  if (needs_new_epoch_ && in_flight_ == 0) {
    start_new_epoch();
  }
  if (now_ms < retry_at_ms_ || needs_producer_id() ||
      (in_flight_ > 0 && (!may_pipeline_ || needs_new_epoch_ || leader != destination_))) {
    return std::nullopt;
  }
  const auto index = static_cast<size_t>(
      std::ranges::find(batches_, State::waiting, &Batch::state) - batches_.begin());
  if (index >= max_idempotent_in_flight) {
    return std::nullopt;
  }
  if (index == batches_.size()) {
    if (!open_ || (!is_flushing && now_ms < opened_ms_ + settings_.linger_ms) ||
        open_->size() > max_bytes) {
      return std::nullopt;
    }
    seal_open_batch();
  }
  Batch& batch = batches_[index];
  if (batch.bytes.size() > max_bytes) {
    return std::nullopt;
  }
  if (settings_.is_idempotent && batch.sequence == record::no_sequence) {
    stamp(batch, next_sequence_);
    next_sequence_ = record::advance_sequence(next_sequence_, std::ssize(batch.tags));
  }
  batch.state = State::in_flight;
  ++in_flight_;
  destination_ = leader;
  return ReadyBatch{batch.id, batch.bytes.view()};
}

std::optional<Undelivered> PartitionQueue::on_outcome(BatchId id, const Status& outcome,
                                                      int64_t now_ms,
                                                      const std::set<int32_t>& invalid_records,
                                                      Offset base_offset) {
  const auto batch = std::ranges::find(batches_, id, &Batch::id);
  BECK_INVARIANT(batch != batches_.end() && batch->state == State::in_flight);
  batch->state = State::waiting;
  --in_flight_;
  const bool is_oldest = batch == batches_.begin();
  const ErrorCode code = outcome.code();

  if (outcome || code == ErrorCode::duplicate_sequence_number) {
    if (is_oldest) {
      may_pipeline_ = settings_.is_idempotent;
      backoff_.reset();
      last_error_.reset();
    }
    batch->base_offset = outcome ? base_offset : Offset();
    finish(*batch);
    return std::nullopt;
  }
  may_pipeline_ = false;
  if ((code == ErrorCode::message_too_large || code == ErrorCode::record_list_too_large) &&
      batch->tags.size() > 1) {
    split(batch);
    return std::nullopt;
  }
  const bool is_out_of_sequence =
      settings_.is_idempotent &&
      (code == ErrorCode::out_of_order_sequence_number || code == ErrorCode::unknown_producer_id);
  // A transaction's epoch is its coordinator's to give.
  if (is_out_of_sequence && !(is_oldest && settings_.transactional_id)) {
    // Behind a batch that is to be sent again, this is only that one's consequence.
    needs_new_epoch_ = needs_new_epoch_ || is_oldest;
  } else if (!is_retriable(code) || batch->failures++ >= settings_.retries) {
    return give_up_invalid(*batch, outcome.error(), invalid_records);
  }
  if (is_oldest) {
    last_error_ = outcome.error();
    retry_at_ms_ = now_ms + backoff_.next_ms();
  }
  return std::nullopt;
}

template <class Keeps>
PartitionQueue::Batch PartitionQueue::part_of(const Batch& batch, const Keeps& keeps) {
  Buffer scratch;
  auto reader = record::RecordReader::open(record::Batch(batch.bytes.view()), scratch, INT32_MAX);
  record::BatchBuilder builder;
  std::vector<int64_t> tags;
  record::Record record;
  for (int32_t index = 0; reader->next(record); ++index) {
    if (keeps(index)) {
      tags.push_back(batch.tags[index]);
      builder.append({record.timestamp, record.key, record.value, record.headers()});
    }
  }
  return seal(std::move(builder), std::move(tags), batch.created_ms,
              record::Batch(batch.bytes.view()).compression());
}

void PartitionQueue::split(const Position& batch) {
  const auto middle = std::ssize(batch->tags) / 2;
  max_batch_bytes_ = std::min(max_batch_bytes_, std::max(batch->plain_bytes / 2, size_t{512}));
  Batch first = part_of(*batch, [&](int32_t index) { return index < middle; });
  Batch second = part_of(*batch, [&](int32_t index) { return index >= middle; });
  if (batch->sequence != record::no_sequence) {
    stamp(first, batch->sequence);
    stamp(second, record::advance_sequence(batch->sequence, std::ssize(first.tags)));
  }
  sealed_memory_ -= batch->memory();
  *batch = std::move(second);
  batches_.insert(batch, std::move(first));
}

void PartitionQueue::finish(Batch& batch) {
  batch.state = State::finished;
  while (!batches_.empty() && batches_.front().state == State::finished) {
    const Batch& oldest = batches_.front();
    if (observer_ != nullptr && oldest.base_offset) {
      (*observer_)({name_, *oldest.base_offset, oldest.tags});
    }
    sealed_memory_ -= oldest.memory();
    batches_.pop_front();
  }
}

// The batches behind it keep their sequences: if it was written after all, so may they have been.
Undelivered PartitionQueue::give_up(Batch& batch, Error error) {
  Undelivered lost{name_, batch.tags[0], static_cast<int32_t>(batch.tags.size()), std::move(error)};
  finish(batch);
  return lost;
}

// What is left keeps the batch's first sequence. The gap after it starts a new epoch in its time.
Undelivered PartitionQueue::give_up_invalid(Batch& batch, Error error,
                                            const std::set<int32_t>& invalid_records) {
  const auto size = static_cast<int32_t>(batch.tags.size());
  const auto first = invalid_records.lower_bound(0);
  const auto count = static_cast<int32_t>(std::distance(first, invalid_records.lower_bound(size)));
  // A broker validates before it looks for a duplicate, so an earlier attempt may be in the log.
  // Under other sequences its records would not be recognised.
  const bool may_be_written = batch.failures > 0;
  if (count == 0 || count == size || may_be_written) {
    return give_up(batch, std::move(error));
  }
  Undelivered lost{name_, batch.tags[*first], count, std::move(error)};
  Batch rest = part_of(batch, [&](int32_t index) { return !invalid_records.contains(index); });
  if (batch.sequence != record::no_sequence) {
    stamp(rest, batch.sequence);
  }
  sealed_memory_ -= batch.memory();
  batch = std::move(rest);
  return lost;
}

std::optional<Undelivered> PartitionQueue::discard(const Error& reason) {
  if (batches_.empty() && open_) {
    seal_open_batch();
  }
  if (batches_.empty() || batches_.front().state == State::in_flight) {
    return std::nullopt;
  }
  return give_up(batches_.front(), reason);
}

std::optional<Undelivered> PartitionQueue::expire(int64_t now_ms) {
  if (empty() || now_ms < oldest_ms() + settings_.delivery_timeout_ms) {
    return std::nullopt;
  }
  return discard(
      failure(ErrorCode::request_timed_out, "not acknowledged within delivery.timeout.ms={}{}",
              settings_.delivery_timeout_ms, last_error_ ? ": " + last_error_->message : ""));
}

int64_t PartitionQueue::next_deadline_ms(int64_t now_ms) const {
  int64_t first_ms = INT64_MAX;
  if (!empty()) {
    for (const int64_t time_ms : {oldest_ms() + settings_.delivery_timeout_ms, retry_at_ms_,
                                  open_ ? opened_ms_ + settings_.linger_ms : 0}) {
      first_ms = time_ms > now_ms ? std::min(first_ms, time_ms) : first_ms;
    }
  }
  return first_ms;
}

} // namespace beck::client
