#pragma once

#include "client/share/share_consumer.h"
#include "pipeline/share/share_source.h"

namespace beck::pipeline {

/// Takes records from a share group until a limit, its source's end, a signal or a failure. Then it
/// lets those in hand finish, and leaves the group. If that archives a record that was never dealt
/// with, it moves the group back. What is done with a record is up to the derived class.
class ShareJob {
public:
  ShareJob(net::EventLoop& loop, ShareSource source);
  virtual ~ShareJob() = default;

  Result<ReadSummary> run();

protected:
  /// The record lasts only for the call. It is released at the end if it is not acknowledged.
  virtual void take(const client::ConsumedRecord& record, const client::RecordLock& lock) = 0;
  /// Does what can be done with the records that were taken.
  virtual void advance() = 0;
  /// How many more it could take now.
  virtual int64_t room() const = 0;
  /// Whether the job must wait before it ends.
  virtual bool is_busy() const = 0;
  /// After the first signal.
  virtual void set_exit_deadline() = 0;
  /// After the second.
  virtual void abandon() {}

  /// For a record that has been dealt with, well or badly.
  void settle(const client::RecordLock& lock, client::AcknowledgeType type);
  /// For one that has not. The broker is left to deliver it again.
  void give_back(const client::RecordLock& lock);
  /// How many more records the job may have. Before an end it grows when a record is released.
  int64_t wanted() const;
  /// Whether the job is stopping before its source's end, or has failed.
  bool is_cut_short() const { return !status_ || (remaining_ && summary_.signal != 0); }
  /// To be called after any change.
  void pump();
  void stop(const Status& reason);
  /// The same, from inside take() or advance().
  void note_stop(const Status& reason);
  void lose_output(const Status& reason);

  const ShareSource source_;
  client::ShareConsumer consumer_;
  ReadSummary summary_;
  bool is_stopping_ = false;

private:
  void on_record(const client::ConsumedRecord& record, const client::RecordLock& lock);
  void on_idle(int64_t overtime_ms);
  void watch_end();
  void on_group_offsets(const Result<client::ShareOffsets>& offsets);
  void on_signal(int number);

  net::EventLoop& loop_;
  /// The records on their last delivery that have not been dealt with. Their release archives them.
  std::map<std::pair<client::PartitionId, Offset>, TopicPartition> last_deliveries_;
  net::Timer idle_timer_;
  /// Set if the source has an end.
  std::optional<RemainingRecords> remaining_;
  net::Timer end_timer_;
  /// The steady times at which all was last well, and at which this member last had work.
  int64_t healthy_at_ms_ = 0;
  int64_t busy_at_ms_ = 0;
  bool has_explained_wait_ = false;
  Status status_;
  bool is_closing_ = false;
  bool is_finished_ = false;
};

} // namespace beck::pipeline
