#include "client/admin/readable_offsets.h"

namespace beck::client {

void ReadableOffsets::start_at(Offset offset) {
  if (offset < start_ || offset > end_) {
    runs_.clear();
    count_ = 0;
    end_ = offset;
  }
  start_ = offset;
  while (!runs_.empty() && runs_.front().first < offset) {
    Run& run = runs_.front();
    count_ -= std::min(run.end, offset) - run.first;
    run.first = offset;
    if (run.end <= offset) {
      runs_.pop_front();
    }
  }
}

Status ReadableOffsets::add(ByteView batches, std::vector<AbortedTransaction> aborted,
                            Buffer& scratch) {
  RecordCursor cursor(batches, {end_}, std::move(aborted), true, scratch);
  for (record::Record record; cursor.next(record); ++count_) {
    if (runs_.empty() || runs_.back().end != record.offset) {
      runs_.push_back({record.offset});
    }
    runs_.back().end = record.offset + 1;
  }
  end_ = cursor.position().offset;
  return cursor.status();
}

int64_t ReadableOffsets::count_before(Offset offset) const {
  int64_t count = count_;
  for (auto run = runs_.rbegin(); run != runs_.rend() && run->end > offset; ++run) {
    count -= run->end - std::max(run->first, offset);
  }
  return count;
}

} // namespace beck::client
