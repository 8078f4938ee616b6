#pragma once

#include "pipeline/output/background_output.h"
#include "pipeline/output/reader_progress.h"
#include "pipeline/output/side_channel_listener.h"
#include "pipeline/side_channel.h"

namespace beck::pipeline {

/// Prints formatted records, and tells how many bytes of them are finished, and so may be
/// committed.
///
/// Those in a file or on a terminal are finished once written. Those in a pipe to `beck produce`
/// are finished once that reports a broker's acknowledgement. For any other pipe ReaderProgress
/// judges. There the last record waits for an empty pipe, so that the reader must come back for it.
class RecordOutput {
public:
  struct Events {
    /// Any of the questions below may have another answer.
    Task on_change;
    /// Nothing more will be finished. The status is a success if the reader has only gone.
    Callback<void(const Status&)> on_lost;
    Callback<client::PartitionCounts()> partition_counts;
  };
  enum class Ending : uint8_t {
    cut_short, ///< by a failure, or by a signal before the job's end
    whole,
    counted, ///< after the number of records that was asked for, so the reader may leave at once
  };

  /// Without `delays` nobody commits, and a pipe's reader is not waited for.
  RecordOutput(net::EventLoop& loop, std::optional<ReaderProgress::Delays> delays, Events events);

  /// A record is appended to this, and then end_record() gives where it ends in the whole output.
  std::string& buffer() { return output_.buffer(); }
  int64_t end_record() {
    if (const size_t size = buffer().size(); size > last_record_end_) {
      last_record_start_ = std::exchange(last_record_end_, size);
    }
    return total_bytes();
  }
  bool is_full() const { return output_.is_full(); }
  int64_t total_bytes() const { return submitted_bytes_ + static_cast<int64_t>(last_record_end_); }

  /// No more records will come. Only the first call counts.
  void end(Ending ending) { ending_ = ending_.value_or(ending); }
  /// After a signal: the output is lost unless it is done soon.
  void set_exit_deadline();
  /// Writes what it can, and looks how far the reader has come. It calls no event.
  void advance();

  bool follows_reader() const { return progress_.has_value(); }
  /// Whether the reader is `beck produce`.
  bool is_acknowledged() const { return channel_.has_value(); }
  /// Whether that `produce` acknowledges nothing before the end, as under a transaction.
  bool is_acknowledged_at_end() const { return channel_ && channel_->acknowledges_at_end(); }
  int64_t finished_bytes() const;
  /// Whether the reader has taken every record so far, and whether it is still there a moment
  /// later.
  bool is_taken() const;
  bool has_reader_stayed() const;
  /// After end(), or once it is lost: finished_bytes() will not change.
  bool is_done() const { return is_done_; }
  /// The last finished record was only presumed to be, and then its reader went away.
  bool doubts_last_record() const { return doubts_last_record_; }

private:
  void open_channel(Descriptor socket);
  void observe_reader(bool is_present);
  size_t writable_bytes();
  void write(size_t bytes);
  void advance_ending();
  bool awaits_first_read();
  void watch_reader();
  void lose(const Status& reason);

  net::EventLoop& loop_;
  Events events_;
  std::optional<ReaderProgress> progress_;
  BackgroundOutput output_;
  /// In the buffer.
  size_t last_record_start_ = 0;
  size_t last_record_end_ = 0;
  int64_t submitted_bytes_ = 0;
  int64_t written_bytes_ = 0;
  int64_t last_write_ms_ = 0;

  SideChannelListener listener_;
  std::optional<SideChannel> channel_;

  std::optional<Ending> ending_;
  /// When a reader that got the same signal as this process would have gone.
  int64_t signal_settles_ms_ = 0;
  bool has_sent_end_ = false;
  bool has_finished_all_ = false;
  bool is_done_ = false;
  bool doubts_last_record_ = false;
  net::Timer reader_timer_;
  net::Timer grace_timer_;
};

} // namespace beck::pipeline
