#include "base/logging.h"
#include "cmd/records/record_output.h"
#include "cmd/records/share_consume/share_job.h"

namespace beck::cmd {
namespace {

/// A partition has only so many records in flight, so a verdict cannot wait as a commit can. An
/// acceptance cannot be taken back, so the last record is presumed finished later.
constexpr pipeline::ReaderProgress::Delays reader_delays = {.finish_ms = 0, .presume_ms = 10'000};

class Printer final : public ShareJob {
public:
  Printer(net::EventLoop& loop, ShareSource source, PrintOptions options)
      : ShareJob(loop, std::move(source)), options_(std::move(options)),
        output_(loop, reader_delays,
                {[this] { pump(); }, [this](const Status& reason) { lose_output(reason); },
                 [this] { return consumer_.partition_counts(); }}) {}

private:
  struct Printed {
    int64_t end_byte = 0;
    client::RecordLock lock;
  };

  void take(const client::ConsumedRecord& record, const client::RecordLock& lock) override;
  void advance() override;
  int64_t room() const override;
  bool is_busy() const override { return wanted() == 0 ? !output_.is_done() : room() == 0; }
  void hurry() override { output_.hurry(); }

  const PrintOptions options_;
  RecordOutput output_;
  /// Those without a verdict, in the order of the output.
  std::deque<Printed> printed_;
  int64_t finished_count_ = 0;
};

void Printer::take(const client::ConsumedRecord& record, const client::RecordLock& lock) {
  std::string& buffer = output_.buffer();
  const size_t size_before = buffer.size();
  const Status formatted = options_.formatter(record, buffer);
  if (formatted) [[likely]] {
    printed_.push_back({output_.end_record(), lock});
    return;
  }
  buffer.resize(size_before);
  const Error error = formatted.error().within(
      fmt::format("cannot print offset {} of {}", record.offset, *record.partition));
  if (options_.rejects_bad_records) {
    log_warning("{}; rejecting it", error.message);
    settle(lock, client::AcknowledgeType::reject);
  } else {
    note_stop(error);
  }
}

void Printer::advance() {
  if (wanted() > 0 && output_.is_acknowledged_at_end() &&
      summary_.records >= source_.max_record_locks) {
    output_.end(RecordOutput::Ending::whole);
    note_stop(failure("stopped after {} records: 'beck produce' acknowledges none before its input "
                      "ends, and a group can hold only share.partition.max.record.locks; run it "
                      "again for the rest",
                      summary_.records));
  }
  if (wanted() == 0) {
    using enum RecordOutput::Ending;
    output_.end(!is_stopping_ ? counted : has_failed() ? cut_short : whole);
  }
  output_.advance();
  const int64_t finished_bytes = output_.finished_bytes();
  for (; !printed_.empty() && printed_.front().end_byte <= finished_bytes; printed_.pop_front()) {
    settle(printed_.front().lock, options_.verdict);
    ++finished_count_;
  }
}

/// Records that a slow reader has not asked for yet are better left to other members. One that is
/// fetched and left unread has used up a delivery, so a reader that may leave early, as `head`
/// does, gets only as many at a time as it has finished.
int64_t Printer::room() const {
  if (!output_.is_taken()) {
    return 0;
  }
  if (!output_.follows_reader() || output_.is_acknowledged()) {
    return INT64_MAX;
  }
  return finished_count_ > 0 ? finished_count_ : output_.has_reader_stayed() ? 1 : 0;
}

} // namespace

Result<ConsumeSummary> print_shared_records(ShareSource source, PrintOptions options) {
  net::EventLoop loop;
  return Printer(loop, std::move(source), std::move(options)).run();
}

} // namespace beck::cmd
