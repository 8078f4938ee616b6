#include "record/transaction_marker.h"

#include "record/batch_builder.h"
#include "record/control_record.h"

// A marker's value is a two-byte version and then the coordinator's epoch.

namespace beck::record {

Buffer TransactionMarker::to_batch(int64_t now_ms) const {
  const Bytes key = control_key(commits ? ControlType::commit : ControlType::abort);
  Bytes value;
  append_big_endian(value, int16_t{0});
  append_big_endian(value, coordinator_epoch);
  BatchBuilder builder;
  builder.append({now_ms, key, value});
  return std::move(builder).finish({.attributes = attribute::transactional | attribute::control,
                                    .producer_id = producer_id,
                                    .producer_epoch = producer_epoch});
}

std::optional<int32_t> coordinator_epoch_of(const Batch& marker) {
  if (std::ssize(marker.bytes()) < marker.size()) {
    return std::nullopt;
  }
  Buffer scratch;
  auto reader = RecordReader::open(marker, scratch);
  Record first;
  if (!reader || !reader->next(first) || !first.value ||
      first.value->size() < sizeof(int16_t) + sizeof(int32_t)) {
    return std::nullopt;
  }
  return load_big_endian<int32_t>(first.value->data() + sizeof(int16_t));
}

} // namespace beck::record
