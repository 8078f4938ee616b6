#include "pipeline/share/share_print_job.h"

#include "base/logging.h"
#include "pipeline/output/record_output.h"
#include "pipeline/share/share_job.h"

namespace beck::pipeline {
namespace {

/// A partition has only so many records in flight, so an acknowledgement cannot wait as a commit
/// can. An acceptance cannot be taken back, so the last record is presumed finished later.
constexpr ReaderProgress::Delays share_reader_delays = {.finish_ms = 0, .presume_ms = 10'000};

class SharePrintJob final : public ShareJob {
public:
  SharePrintJob(net::EventLoop& loop, ShareSource source, SharePrintOptions options)
      : ShareJob(loop, std::move(source)), options_(std::move(options)),
        output_(loop, share_reader_delays,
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
  void set_exit_deadline() override { output_.set_exit_deadline(); }

  const SharePrintOptions options_;
  RecordOutput output_;
  /// Those not acknowledged yet, in the order of the output.
  std::deque<Printed> printed_;
  int64_t finished_count_ = 0;
};

void SharePrintJob::take(const client::ConsumedRecord& record, const client::RecordLock& lock) {
  const Status formatted = append_formatted(options_.formatter, record, output_.buffer());
  if (formatted) [[likely]] {
    printed_.push_back({output_.end_record(), lock});
  } else if (options_.rejects_bad_records && is_fault_of_record(formatted.error())) {
    log_warning("{}; rejecting it", formatted.error().message);
    settle(lock, client::AcknowledgeType::reject);
  } else {
    note_stop(formatted);
  }
}

void SharePrintJob::advance() {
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
    const bool is_counted = summary_.records == source_.limits.max_records;
    if (!is_counted) {
      note_stop({}); // The output cannot go on after its end, even if a record comes again.
    }
    output_.end(!is_stopping_ ? counted : is_cut_short() ? cut_short : whole);
  }
  output_.advance();
  const int64_t finished_bytes = output_.finished_bytes();
  for (; !printed_.empty() && printed_.front().end_byte <= finished_bytes; printed_.pop_front()) {
    settle(printed_.front().lock, options_.acknowledge_type);
    ++finished_count_;
  }
}

/// Records that a slow reader has not asked for yet are better left to other members. One that is
/// fetched and left unread has used up a delivery, so a reader that may leave early, as `head`
/// does, gets only as many at a time as it has finished.
int64_t SharePrintJob::room() const {
  if (!output_.is_taken()) {
    return 0;
  }
  if (!output_.follows_reader() || output_.is_acknowledged()) {
    return INT64_MAX;
  }
  return finished_count_ > 0 ? finished_count_ : output_.has_reader_stayed() ? 1 : 0;
}

} // namespace

Result<ReadSummary> run_share_print_job(net::EventLoop& loop, ShareSource source,
                                        SharePrintOptions options) {
  return SharePrintJob(loop, std::move(source), std::move(options)).run();
}

} // namespace beck::pipeline
