#include "client/producer/producer.h"

#include "base/clock.h"
#include "protocol/topic_name.h"

namespace beck::client {
namespace {

constexpr size_t min_record_bytes = 7;

/// Of a batch that holds only this record, at most.
size_t size_bound(const record::NewRecord& record) {
  constexpr size_t max_length_bytes = 5;
  constexpr size_t record_overhead = 4 * max_length_bytes + 3;
  const auto size_of = [](std::optional<ByteView> bytes) { return bytes ? bytes->size() : 0; };
  size_t size =
      record::header_bytes + record_overhead + size_of(record.key) + size_of(record.value);
  for (const record::Header& header : record.headers) {
    size += 2 * max_length_bytes + header.key.size() + size_of(header.value);
  }
  return size;
}

Error missing_partition(std::string_view topic, int32_t partition, int64_t count) {
  return failure(ErrorCode::unknown_topic_or_partition,
                 "topic '{}' has no partition {}; it has 0 to {}", topic, partition, count - 1);
}

} // namespace

Producer::Producer(net::EventLoop& loop, ProducerSettings settings, Events events)
    : settings_(std::move(settings)), events_(std::move(events)), cluster_(loop, settings_.client),
      metadata_(cluster_, topic_creation(settings_.may_create_topics, settings_.hints_at_typos),
                [this] { on_metadata(); }),
      transaction_(make_transaction()),
      sender_(cluster_, metadata_, settings_, transaction_.get(),
              {[this](const Undelivered& lost) { on_undelivered(lost); }, [this] { on_progress(); },
               std::move(events_.on_delivered)}),
      topic_timer_(loop),
      wait_watcher_(loop, [this](int64_t since_ms) { return awaited(since_ms); }) {}

std::unique_ptr<Transaction> Producer::make_transaction() {
  if (!settings_.transactional_id) {
    return nullptr;
  }
  return std::make_unique<Transaction>(
      cluster_, settings_,
      Transaction::Events{[this] { sender_.wake(); },
                          [this](const Error& error) { events_.on_transaction_error(error); }});
}

void Producer::start(Done<> done) {
  cluster_.bootstrap([this, done = std::move(done)](const Status& reached) mutable {
    if (reached && transaction_) {
      transaction_->begin(std::move(done));
    } else {
      done(reached);
    }
  });
}

Result<bool> Producer::has_topic(std::string_view name) {
  Topic& topic = topic_named(name);
  return topic.leaders.empty() ? look_for_topic(name, topic) : Result<bool>(true);
}

Status Producer::await_topic(std::string_view name, int32_t partitions) {
  const int64_t deadline_ms = steady_clock_ms() + settings_.max_block_ms;
  for (;; cluster_.loop().run_once()) {
    BECK_ASSIGN(const bool exists, has_topic(name));
    if (exists && partition_count(name) >= partitions) {
      return {};
    }
    if (exists && steady_clock_ms() > deadline_ms) {
      return missing_partition(name, partitions - 1, partition_count(name));
    }
    if (exists) {
      metadata_.refresh();
    }
  }
}

Result<bool> Producer::try_send(const ProducerRecord& record) {
  const size_t size = size_bound(record.contents);
  if (std::cmp_greater(size, std::min<int64_t>(settings_.max_request_size,
                                               settings_.buffer_memory))) [[unlikely]] {
    return too_large(size);
  }
  Topic& topic = topic_named(record.topic);
  if (topic.leaders.empty()) [[unlikely]] {
    return look_for_topic(record.topic, topic);
  }
  if (!has_room(static_cast<int64_t>(size))) [[unlikely]] {
    return false;
  }
  BECK_TRY(append(topic, record, size));
  return true;
}

bool Producer::wait_for_room(int64_t bytes) {
  wanted_bytes_ = bytes;
  sender_.set_flushing(true);
  release();
  return false;
}

Status Producer::send(const ProducerRecord& record) {
  return append(topic_named(record.topic), record, size_bound(record.contents));
}

Status Producer::send(std::string_view topic, int32_t partition, const record::Batch& stored) {
  BECK_ASSIGN(PartitionQueue* const queue, queue_of(topic, topic_named(topic), partition));
  memory_ -= queue->memory();
  queue->append(stored, now_ms_);
  memory_ += queue->memory();
  return {};
}

Status Producer::append(Topic& topic, const ProducerRecord& record, size_t size) {
  const int32_t partition =
      record.partition
          ? *record.partition
          : topic.partitioner.choose(record.contents.key, size - size_bound({}) + min_record_bytes,
                                     topic.leaders);
  BECK_ASSIGN(PartitionQueue* const queue, queue_of(record.topic, topic, partition));
  memory_ -= queue->memory();
  queue->append(record.contents, record.tag, now_ms_, record.codec);
  memory_ += queue->memory();
  return {};
}

Result<PartitionQueue*> Producer::queue_of(std::string_view name, Topic& topic, int32_t partition) {
  if (static_cast<size_t>(partition) >= topic.leaders.size()) [[unlikely]] {
    metadata_.refresh();
    return missing_partition(name, partition, std::ssize(topic.leaders));
  }
  PartitionQueue*& queue = topic.queues[partition];
  if (queue == nullptr) [[unlikely]] {
    queue = &sender_.add_queue({std::string(name), partition});
  }
  if (now_ms_ == 0) {
    now_ms_ = steady_clock_ms();
    sender_.wake();
  }
  return queue;
}

Error Producer::too_large(size_t bytes) const {
  const bool is_over_request = std::cmp_greater(bytes, settings_.max_request_size);
  return failure(ErrorCode::message_too_large, "the record takes {} bytes, and {} is {}", bytes,
                 is_over_request ? "max.request.size" : "buffer.memory",
                 is_over_request ? settings_.max_request_size : settings_.buffer_memory);
}

Producer::Topic& Producer::topic_named(std::string_view name) {
  if (last_topic_ == nullptr || last_topic_->first != name) [[unlikely]] {
    auto found = topics_.find(name);
    if (found == topics_.end()) {
      const Partitioner partitioner(settings_, static_cast<uint32_t>(random_bits()));
      found = topics_.emplace(name, Topic{partitioner, {}, {}, steady_clock_ms()}).first;
    }
    last_topic_ = &*found;
  }
  return last_topic_->second;
}

Result<bool> Producer::look_for_topic(std::string_view name, Topic& topic) {
  BECK_TRY(protocol::check_topic_name(name));
  metadata_.track(name);
  Error problem = why_unknown(name);
  if (!is_retriable(problem.code)) {
    return problem;
  }
  const int64_t waited_ms = steady_clock_ms() - topic.first_wanted_ms;
  if (waited_ms >= settings_.max_block_ms) {
    return failure(problem.code, "{} (waited max.block.ms={})", problem.message,
                   settings_.max_block_ms);
  }
  topic_timer_.start(settings_.max_block_ms - waited_ms, [this] { events_.on_ready(); });
  return false;
}

Error Producer::why_unknown(std::string_view topic) const {
  if (metadata_.find(topic) != nullptr) {
    return metadata_.error_of(topic);
  }
  return metadata_.status() ? failure(ErrorCode::request_timed_out, "no metadata")
                            : metadata_.status().error();
}

std::optional<std::string> Producer::awaited(int64_t since_ms) const {
  for (const auto& [name, topic] : topics_) {
    if (topic_timer_.is_running() && topic.leaders.empty() && topic.first_wanted_ms <= since_ms) {
      return fmt::format("topic '{}', up to max.block.ms={}: {}", name, settings_.max_block_ms,
                         why_unknown(name).message);
    }
  }
  return sender_.awaited(since_ms);
}

void Producer::on_metadata() {
  for (auto& [name, topic] : topics_) {
    const TopicMetadata* known = metadata_.find(name);
    if (known != nullptr && !known->partitions.empty()) {
      topic.leaders = known->partitions;
      topic.queues.resize(std::max(topic.queues.size(), topic.leaders.size()));
    }
  }
  sender_.wake();
  if (topic_timer_.is_running()) {
    topic_timer_.cancel();
    events_.on_ready();
  }
}

int32_t Producer::partition_count(std::string_view topic) const {
  const auto found = topics_.find(topic);
  return found == topics_.end() ? 0 : static_cast<int32_t>(found->second.leaders.size());
}

size_t Producer::waiting_batches(std::string_view topic, int32_t partition) const {
  const PartitionQueue* queue =
      partition < partition_count(topic) ? topics_.find(topic)->second.queues[partition] : nullptr;
  return queue != nullptr ? queue->batch_count() : 0;
}

void Producer::release() {
  sender_.set_held(false);
  sender_.wake();
}

void Producer::flush(Done<> done) {
  BECK_INVARIANT(!on_flushed_);
  on_flushed_ = std::move(done);
  sender_.set_flushing(true);
  release();
}

void Producer::commit(Done<> done) {
  BECK_INVARIANT(transaction_ && !has_lost_records_ && sender_.memory() == 0);
  transaction_->commit(std::move(done));
}

void Producer::begin_next_transaction() {
  transaction_->begin_next();
  sender_.forget_producer_ids();
}

void Producer::abort(Done<> done) {
  BECK_INVARIANT(transaction_ != nullptr);
  sender_.abandon();
  on_flushed_ = {};
  // A batch that reached an older broker after the marker would open a transaction for ever.
  flush([this, done = std::move(done)](const Status&) mutable {
    transaction_->abort(std::move(done));
  });
}

void Producer::on_undelivered(Undelivered lost) {
  has_lost_records_ = true;
  if (transaction_) {
    lost.error = explain_fencing(std::move(lost.error));
  }
  events_.on_undelivered(lost);
}

void Producer::on_progress() {
  now_ms_ = 0;
  memory_ = sender_.memory();
  if (events_.on_progress) {
    events_.on_progress();
  }
  if (on_flushed_ && memory_ == 0) {
    sender_.confirm_receipt(std::exchange(on_flushed_, {}));
  }
  // A caller is let in again only when there is room for a run of records.
  const bool has_room = wanted_bytes_ > 0 && memory_ <= settings_.buffer_memory / 8 * 7 &&
                        memory_ + wanted_bytes_ <= settings_.buffer_memory;
  wanted_bytes_ = has_room ? 0 : wanted_bytes_;
  sender_.set_flushing(wanted_bytes_ > 0 || on_flushed_);
  if (has_room) {
    events_.on_ready();
  }
}

} // namespace beck::client
