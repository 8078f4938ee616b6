#pragma once

#include "client/share/share_consumer.h"
#include "cmd/records/consume/consume_job.h"

namespace beck::cmd {

struct ShareSource {
  client::ShareSettings settings;
  std::vector<std::string> topics;
  /// Each delivery counts.
  int64_t max_records = INT64_MAX;
  /// Ends the job when it has had nothing to do for this long.
  std::optional<int64_t> idle_timeout_ms;
  /// If it is set, a transactional record ends the job with this error.
  std::optional<Error> transaction_refusal;
  /// The group has been set to read a topic that is yet to come from its start.
  bool has_set_earliest = false;
  /// The group's share.delivery.count.limit and share.partition.max.record.locks.
  int32_t delivery_limit = 5;
  int32_t max_record_locks = 2'000;
};

/// Takes records from a share group until a limit, a signal or a failure. Then it lets those in
/// hand finish, and leaves the group. If that archives a record that was never dealt with, it moves
/// the group back. What is done with a record is up to the derived class.
class ShareJob {
public:
  ShareJob(net::EventLoop& loop, ShareSource source);
  virtual ~ShareJob() = default;

  Result<ConsumeSummary> run();

protected:
  /// The record lasts only for the call. It is released at the end if it gets no verdict.
  virtual void take(const client::ConsumedRecord& record, const client::RecordLock& lock) = 0;
  /// Does what can be done with the records that were taken.
  virtual void advance() = 0;
  /// How many more it could take now.
  virtual int64_t room() const = 0;
  /// Whether the job must wait before it ends.
  virtual bool is_busy() const = 0;
  /// After the first signal.
  virtual void hurry() = 0;
  /// After the second.
  virtual void abandon() {}

  /// For a record that has been dealt with, well or badly.
  void settle(const client::RecordLock& lock, client::AcknowledgeType verdict);
  /// How many more records the job may have.
  int64_t wanted() const { return is_stopping_ ? 0 : source_.max_records - summary_.records; }
  bool has_failed() const { return !status_; }
  /// To be called after any change.
  void pump();
  void stop(const Status& reason);
  /// The same, from inside take() or advance().
  void note_stop(const Status& reason);
  void lose_output(const Status& reason);

  const ShareSource source_;
  client::ShareConsumer consumer_;
  ConsumeSummary summary_;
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

struct PrintOptions {
  Formatter formatter;
  client::AcknowledgeType verdict = client::AcknowledgeType::accept;
  /// Rejects a record that the formatter cannot print, and goes on.
  bool rejects_bad_records = false;
};

/// A record gets its verdict once it is finished, as RecordOutput tells.
Result<ConsumeSummary> print_shared_records(ShareSource source, PrintOptions options);

/// Runs `command` through `sh -c` for each record, up to `jobs` at a time. Its exit status is the
/// verdict.
Result<ConsumeSummary> work_on_shared_records(ShareSource source, const std::string& command,
                                              int32_t jobs);

} // namespace beck::cmd
