#pragma once

#include "client/producer/partitioner.h"
#include "client/producer/sender.h"

namespace beck::client {

struct ProducerRecord {
  std::string_view topic;
  /// Chosen from the key if it is absent.
  std::optional<int32_t> partition;
  record::NewRecord contents;
  /// Any number by which the caller knows the record, such as its line. See Undelivered.
  int64_t tag = 0;
  /// The codec of the batch that it was read from. It counts unless compression.type names one.
  record::Compression codec = record::Compression::none;
};

/// Writes records to topics, in order within each partition and, if idempotent, once each. It lives
/// on one loop, and must not be destroyed from its own callbacks.
class Producer {
public:
  struct Events {
    /// A record that try_send() turned away may be offered again.
    Task on_ready;
    Callback<void(const Undelivered&)> on_undelivered;
    /// The transaction can only be aborted now, as it can after on_undelivered.
    Callback<void(const Error&)> on_transaction_error;
    /// Optional: oldest_tag() may have grown.
    Task on_progress;
    /// Optional. It hears of each partition's records in their order.
    DeliveryObserver on_delivered;
  };

  Producer(net::EventLoop& loop, ProducerSettings settings, Events events);

  /// The first contact with the cluster, which must succeed before anything is sent.
  /// With a transactional id it begins the transaction.
  void start(Done<> done);

  /// Looks for a topic, which the broker may create. False means ask again after on_ready.
  Result<bool> has_topic(std::string_view name);

  /// The same, running the loop until the topic is known with at least so many partitions.
  Status await_topic(std::string_view name, int32_t partitions = 1);

  /// Copies the record into a batch. False means not now, because buffer.memory is full or the
  /// topic is not known yet: offer it again after on_ready. An error concerns this record alone.
  Result<bool> try_send(const ProducerRecord& record);

  // In place of try_send(), for records that a broker has accepted before, whatever their size.
  // Their topic has been awaited.
  /// Whether buffer.memory has room for `bytes` more. If not, ask again after on_ready.
  bool has_room(int64_t bytes = 1) {
    return memory_ + bytes <= settings_.buffer_memory || wait_for_room(bytes);
  }
  /// These two go past buffer.memory if they must.
  Status send(const ProducerRecord& record);
  /// Sends a batch that can_resend(), without decompressing it.
  Status send(std::string_view topic, int32_t partition, const record::Batch& stored);

  /// As of the last metadata; 0 for a topic that is not known.
  int32_t partition_count(std::string_view topic) const;
  /// How many finished batches of the partition are not yet acknowledged.
  size_t waiting_batches(std::string_view topic, int32_t partition) const;
  /// The least tag among the records that are neither acknowledged nor undelivered, or INT64_MAX.
  int64_t oldest_tag() const { return sender_.oldest_tag(); }

  /// Sends nothing until release(), a flush, or until buffer.memory is full.
  void hold() { sender_.set_held(true); }
  bool is_held() const { return sender_.is_held(); }
  void release();
  /// Drops what is unsent, without reporting it. Nothing may be sent afterwards.
  void drop_unsent() { sender_.abandon(); }

  /// Sends at once all that it holds, and tells when each record has been acknowledged or reported
  /// to on_undelivered. One flush may wait at a time.
  void flush(Done<> done);

  /// Null without a transactional id.
  const Transaction* transaction() const { return transaction_.get(); }
  /// After a flush, and only if every record was delivered.
  void commit(Done<> done);
  /// After a commit, for a producer that has more to write.
  void begin_next_transaction();
  /// Drops what is unsent, and a flush that waits. Nothing may be sent afterwards.
  void abort(Done<> done);

private:
  struct Topic {
    Partitioner partitioner;
    /// Empty until the topic is known; then as last known.
    std::vector<PartitionLeader> leaders;
    /// Made on first use.
    std::vector<PartitionQueue*> queues;
    int64_t first_wanted_ms = 0;
  };
  using Topics = std::map<std::string, Topic, std::less<>>;

  Topic& topic_named(std::string_view name);
  bool wait_for_room(int64_t bytes);
  Status append(Topic& topic, const ProducerRecord& record, size_t size);
  Result<PartitionQueue*> queue_of(std::string_view name, Topic& topic, int32_t partition);
  Error why_unknown(std::string_view topic) const;
  std::optional<std::string> awaited(int64_t since_ms) const;
  Result<bool> look_for_topic(std::string_view name, Topic& topic);
  Error too_large(size_t bytes) const;
  std::unique_ptr<Transaction> make_transaction();
  void on_undelivered(Undelivered lost);
  void on_metadata();
  void on_progress();

  const ProducerSettings settings_;
  Events events_;
  Cluster cluster_;
  MetadataTracker metadata_;
  const std::unique_ptr<Transaction> transaction_;
  Sender sender_;
  Topics topics_;
  Topics::value_type* last_topic_ = nullptr;
  int64_t memory_ = 0;
  /// The steady time, read once for all the records of one turn of the loop; otherwise 0.
  int64_t now_ms_ = 0;
  /// The size of the record that was turned away for lack of memory, or 0.
  int64_t wanted_bytes_ = 0;
  bool has_lost_records_ = false;
  Done<> on_flushed_;
  net::Timer topic_timer_;
  WaitWatcher wait_watcher_;
};

} // namespace beck::client
