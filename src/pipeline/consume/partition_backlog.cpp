#include "pipeline/consume/partition_backlog.h"

namespace beck::pipeline {

PartitionBacklog::Entry PartitionBacklog::copy_of(const client::ConsumedRecord& record) {
  Entry entry{.record = record};
  entry.bytes.reserve(record.key.value_or("").size() + record.value.value_or("").size() +
                      record.encoded_headers.size());
  const auto own = [&](ByteView& view) {
    const auto start = entry.bytes.insert(entry.bytes.end(), view.begin(), view.end());
    view = ByteView(start, entry.bytes.end());
  };
  if (entry.record.key) {
    own(*entry.record.key);
  }
  if (entry.record.value) {
    own(*entry.record.value);
  }
  own(entry.record.encoded_headers);
  return entry;
}

void PartitionBacklog::take(const client::ConsumedRecord& record, int64_t max_bytes) {
  // A revoked partition gives no records, so it has been assigned anew.
  if (passed_over_ && passed_over_->partition->is_revoked) {
    passed_over_.reset();
  }
  if (!passed_over_ && (records_.empty() || memory_ < max_bytes)) {
    Entry& entry = records_.emplace_back(copy_of(record));
    memory_ += entry.memory();
    consumer_.pop();
    entry.mark = consumer_.last_popped();
    return;
  }
  const Offset offset = record.offset;
  consumer_.pop();
  if (!passed_over_) {
    passed_over_ = {consumer_.last_popped().partition, offset};
  }
  client::Consumer::pause(passed_over_->partition);
}

void PartitionBacklog::confirm_first() {
  const client::Checkpoint checkpoint{{records_.front().mark}};
  remove_first();
  consumer_.confirm(checkpoint);
}

void PartitionBacklog::put_back_unwanted() {
  // Only the first call for a period of being assigned has an effect, so the earliest offset wins.
  for (; is_first_revoked(); remove_first()) {
    consumer_.put_back(records_.front().mark.partition, records_.front().record.offset, 0);
  }
  if (records_.empty() && passed_over_) {
    consumer_.put_back(passed_over_->partition, passed_over_->offset, 0);
    passed_over_.reset();
  }
}

void PartitionBacklog::remove_first() {
  memory_ -= records_.front().memory();
  records_.pop_front();
}

} // namespace beck::pipeline
