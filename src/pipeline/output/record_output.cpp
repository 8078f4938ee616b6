#include "pipeline/output/record_output.h"

#include "base/clock.h"

#include <algorithm>
#include <cerrno>
#include <unistd.h>

namespace beck::pipeline {
namespace {

/// How long after a signal the reader has to take what is already formatted, and `produce` to have
/// it acknowledged.
constexpr int64_t reader_grace_ms = 1'000;
constexpr int64_t producer_grace_ms = 5'000;
/// A reader that got the same signal has gone by then.
constexpr int64_t signal_settle_ms = 200;
/// Nothing tells a writer that its pipe was read, so it looks: at once, and then less often.
constexpr int64_t max_reader_check_ms = 64;

} // namespace

RecordOutput::RecordOutput(net::EventLoop& loop, std::optional<ReaderProgress::Delays> delays,
                           Events events)
    : loop_(loop), events_(std::move(events)),
      progress_(BackgroundOutput::is_pipe() ? delays : std::nullopt),
      output_(loop, follows_reader(), [this] { lose({}); }),
      listener_(loop, [this](Descriptor socket) { open_channel(std::move(socket)); }),
      reader_timer_(loop), grace_timer_(loop) {}

void RecordOutput::advance() {
  if (is_done_) {
    return;
  }
  observe_reader(true);
  if (const size_t bytes = output_.is_writing() ? 0 : writable_bytes(); bytes > 0) {
    write(bytes);
  }
  if (ending_ && written_bytes_ == total_bytes()) {
    advance_ending();
  }
  watch_reader();
}

void RecordOutput::open_channel(Descriptor socket) {
  channel_.emplace(loop_, std::move(socket), [this] {
    advance();
    channel_->is_closed() && follows_reader() ? lose({}) : events_.on_change();
  });
  channel_->send_partition_counts(events_.partition_counts());
}

void RecordOutput::observe_reader(bool is_present) {
  if (!follows_reader() || has_sent_end_) {
    return;
  }
  const int64_t taken = output_.bytes_read();
  // `produce` connects before it reads.
  if (progress_->taken_bytes() == 0 && taken > 0) {
    listener_.accept();
  }
  const bool is_drained = is_present && taken == total_bytes();
  const int64_t now_ms = steady_clock_ms();
  progress_->observe(taken, is_drained, now_ms);
  if (is_drained && !is_acknowledged() && now_ms >= signal_settles_ms_ &&
      progress_->wants_look(ending_.has_value(), now_ms)) {
    const ReaderState state = look_at_reader(STDOUT_FILENO);
    // One that has just gone would pass for one that cannot be seen.
    if (!OutputWatcher::is_closed()) {
      progress_->judge_last_read(state, ending_.has_value(), now_ms);
    }
  }
}

size_t RecordOutput::writable_bytes() {
  if (!follows_reader() || is_acknowledged()) {
    return last_record_end_;
  }
  // `produce` counts from its first read after connecting, so an earlier writer's bytes go first.
  if (submitted_bytes_ == 0 && output_.bytes_read() < 0) {
    return 0;
  }
  const bool is_alone = last_record_start_ == 0 && progress_->taken_bytes() == submitted_bytes_;
  return is_alone ? last_record_end_ : last_record_start_;
}

void RecordOutput::write(size_t bytes) {
  if (submitted_bytes_ == 0) {
    listener_.listen();
  }
  submitted_bytes_ += static_cast<int64_t>(bytes);
  last_record_start_ = 0;
  last_record_end_ -= bytes;
  output_.write(bytes, [this](const Status& written) {
    if (!written) {
      lose(written.error().is(std::errc::broken_pipe) ? Status() : written);
    } else if (!is_done_) {
      written_bytes_ = submitted_bytes_;
      last_write_ms_ = steady_clock_ms();
      reader_timer_.cancel();
      events_.on_change();
    }
  });
}

void RecordOutput::advance_ending() {
  if (!follows_reader() && listener_.is_listening()) {
    if (awaits_first_read()) {
      return;
    }
    // A `produce` that connected from now on would not be told that the output is whole.
    listener_.accept_last();
  }
  if (is_acknowledged() && !std::exchange(has_sent_end_, true)) {
    channel_->send_end(ending_ != Ending::cut_short);
    if (follows_reader()) {
      output_.close(); // A transaction is committed at the end of its input.
    }
  }
  const bool is_finished = finished_bytes() >= total_bytes();
  is_done_ = is_finished && (is_acknowledged() || !follows_reader() || has_reader_stayed());
}

/// A `produce` that has yet to start must learn that the output was cut short, or it would commit
/// its transaction. Once a byte has been read, the reader has connected or is another program.
bool RecordOutput::awaits_first_read() {
  const bool is_awaited = ending_ == Ending::cut_short &&
                          BackgroundOutput::unread_bytes() >= written_bytes_ &&
                          steady_clock_ms() < last_write_ms_ + producer_grace_ms;
  if (is_awaited) {
    reader_timer_.start(max_reader_check_ms, [this] { events_.on_change(); });
  }
  return is_awaited;
}

void RecordOutput::watch_reader() {
  const bool is_awaited =
      follows_reader() && !is_done_ && !has_sent_end_ &&
      (is_acknowledged() ? !is_taken() : ending_ || finished_bytes() < total_bytes());
  if (is_awaited && !reader_timer_.is_running()) {
    const int64_t quiet_ms =
        steady_clock_ms() - std::max(progress_->last_read_ms(), last_write_ms_);
    reader_timer_.start(std::clamp<int64_t>(quiet_ms / 2, 1, max_reader_check_ms),
                        [this] { events_.on_change(); });
  }
}

void RecordOutput::set_exit_deadline() {
  signal_settles_ms_ = steady_clock_ms() + signal_settle_ms;
  grace_timer_.start(is_acknowledged() ? producer_grace_ms : reader_grace_ms, [this] { lose({}); });
}

void RecordOutput::lose(const Status& reason) {
  if (std::exchange(is_done_, true)) {
    return;
  }
  observe_reader(false);
  if (is_acknowledged()) {
    channel_->receive();
  } else if (follows_reader()) {
    has_finished_all_ = ending_ == Ending::counted && is_taken();
    doubts_last_record_ = !has_finished_all_ && progress_->presumes_last_read();
  }
  events_.on_lost(reason);
}

int64_t RecordOutput::finished_bytes() const {
  if (!follows_reader() || has_finished_all_) {
    return has_finished_all_ ? total_bytes() : written_bytes_;
  }
  return is_acknowledged() ? channel_->acknowledged_bytes() : progress_->finished_bytes();
}

bool RecordOutput::is_taken() const {
  return (follows_reader() ? progress_->taken_bytes() : written_bytes_) == total_bytes();
}

bool RecordOutput::has_reader_stayed() const {
  if (!follows_reader() || total_bytes() == 0) {
    return is_taken();
  }
  const int64_t settled_ms =
      std::max(progress_->last_read_ms() + ReaderProgress::settle_ms, signal_settles_ms_);
  return is_taken() && steady_clock_ms() >= settled_ms && !OutputWatcher::is_closed();
}

} // namespace beck::pipeline
