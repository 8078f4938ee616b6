#include "base/logging.h"
#include "cmd/consume/background_output.h"
#include "cmd/share_consume/share_job.h"

#include <cerrno>

namespace beck::cmd {
namespace {

/// How long after a signal a stalled reader has to take what is already formatted.
constexpr int64_t stalled_output_grace_ms = 1'000;
/// Nothing tells a writer that its pipe was read, so it looks: at once, and then less often.
constexpr int64_t max_reader_check_ms = 64;

class Printer final : public ShareJob {
public:
  Printer(net::EventLoop& loop, ShareSource source, PrintOptions options)
      : ShareJob(loop, std::move(source)), options_(std::move(options)),
        output_(loop, is_pipe_, [this] { lose_output({}); }), reader_timer_(loop),
        grace_timer_(loop) {}

private:
  struct Printed {
    int64_t end_byte = 0;
    client::RecordLock lock;
  };

  void take(const client::ConsumedRecord& record, const client::RecordLock& lock) override;
  void advance() override;
  /// Records that a slow reader has not asked for yet are better left to other members.
  int64_t room() const override { return printed_.empty() ? INT64_MAX : 0; }
  bool is_busy() const override { return !printed_.empty() && !summary_.is_output_lost; }
  void hurry() override;
  void write_out();
  void watch_reader(int64_t delay_ms);

  const PrintOptions options_;
  const bool is_pipe_ = BackgroundOutput::is_pipe();
  BackgroundOutput output_;
  /// Those without a verdict, in the order of the output.
  std::deque<Printed> printed_;
  int64_t submitted_bytes_ = 0;
  int64_t written_bytes_ = 0;
  net::Timer reader_timer_;
  net::Timer grace_timer_;
};

void Printer::take(const client::ConsumedRecord& record, const client::RecordLock& lock) {
  std::string& buffer = output_.buffer();
  const size_t size_before = buffer.size();
  const Status formatted = options_.formatter(record, buffer);
  if (formatted) [[likely]] {
    printed_.push_back({submitted_bytes_ + std::ssize(buffer), lock});
    return;
  }
  buffer.resize(size_before);
  const Error error = formatted.error().within(
      fmt::format("cannot print offset {} of {}", record.offset, *record.partition));
  if (options_.rejects_bad_records) {
    log_warning("{}; rejecting it", error.message);
    consumer_.acknowledge(lock, client::Verdict::reject);
  } else {
    note_stop(error);
  }
}

void Printer::advance() {
  if (!output_.buffer().empty() && !output_.is_writing() && !summary_.is_output_lost) {
    write_out();
  }
  const int64_t out_bytes = is_pipe_ ? output_.bytes_read() : written_bytes_;
  for (; !printed_.empty() && printed_.front().end_byte <= out_bytes; printed_.pop_front()) {
    consumer_.acknowledge(printed_.front().lock, options_.verdict);
  }
}

void Printer::write_out() {
  submitted_bytes_ += std::ssize(output_.buffer());
  output_.write([this](const Status& written) {
    if (!written) {
      lose_output(written.error().system_code == EPIPE ? Status() : written);
      return;
    }
    written_bytes_ = submitted_bytes_;
    watch_reader(1);
    pump();
  });
  watch_reader(1);
}

void Printer::watch_reader(int64_t delay_ms) {
  if (is_pipe_ && is_busy()) {
    reader_timer_.start(delay_ms, [this, delay_ms] {
      watch_reader(std::min(2 * delay_ms, max_reader_check_ms));
      pump();
    });
  }
}

void Printer::hurry() {
  grace_timer_.start(stalled_output_grace_ms, [this] {
    if (is_busy()) {
      lose_output({});
    }
  });
}

} // namespace

Result<ConsumeSummary> print_shared_records(ShareSource source, PrintOptions options) {
  net::EventLoop loop;
  return Printer(loop, std::move(source), std::move(options)).run();
}

} // namespace beck::cmd
