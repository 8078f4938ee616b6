#pragma once

#include "client/share/share_consumer.h"
#include "pipeline/share/share_source.h"

namespace beck::pipeline {

/// Takes records from a share group until a limit, a signal or a failure. Then it lets those in
/// hand finish, and leaves the group. If that archives a record that was never dealt with, it moves
/// the group back. What is done with a record is up to the derived class.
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
  /// How many more records the job may have.
  int64_t wanted() const {
    return is_stopping_ ? 0 : source_.limits.max_records - summary_.records;
  }
  bool has_failed() const { return !status_; }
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
  void on_signal(int number);

  net::EventLoop& loop_;
  /// The records on their last delivery that have not been dealt with. Their release archives them.
  std::map<std::pair<client::PartitionId, Offset>, TopicPartition> last_deliveries_;
  net::Timer idle_timer_;
  Status status_;
  bool is_closing_ = false;
  bool is_finished_ = false;
};

} // namespace beck::pipeline
