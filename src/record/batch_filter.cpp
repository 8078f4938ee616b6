#include "record/batch_filter.h"

#include <algorithm>

namespace beck::record {

Result<BatchFilter::Kept> BatchFilter::select(const Batch& batch,
                                              const Callback<bool(const Record&)>& keeps) {
  BECK_ASSIGN(RecordReader reader, RecordReader::open(batch, decompressed_));
  original_ = batch;
  records_ = reader;
  selection_.clear();
  kept_ = {};
  for (Record record; reader.next(record);) {
    selection_.push_back(keeps(record));
    if (selection_.back()) {
      ++kept_.count;
      kept_.has_tombstone |= !record.value;
    }
  }
  BECK_TRY(reader.finish());
  return kept_;
}

std::pair<int64_t, int64_t> BatchFilter::encode_selected(std::optional<int64_t> base_timestamp) {
  encoded_.clear();
  int64_t max_timestamp = INT64_MIN;
  Record record;
  for (const bool is_selected : selection_) {
    ByteReader stored(records_->rest());
    BECK_INVARIANT(records_->next(record));
    if (!is_selected) {
      continue;
    }
    // Only the timestamp's delta changes. The attributes come before it, and all else after.
    ByteReader body(stored.read_bytes(stored.read_varint()));
    const auto attributes = body.read<int8_t>();
    body.read_varlong();
    base_timestamp = base_timestamp.value_or(record.timestamp);
    max_timestamp = std::max(max_timestamp, record.timestamp);
    const auto delta =
        static_cast<int64_t>(static_cast<uint64_t>(record.timestamp) - *base_timestamp);

    char* const start = encoded_.spare(2 * max_varint_bytes + 1).data();
    char* next =
        store_varint(start, static_cast<int64_t>(1 + varint_size(delta) + body.remaining()));
    *next++ = static_cast<char>(attributes);
    encoded_.commit(store_varint(next, delta) - start);
    encoded_.append(body.rest());
  }
  return {base_timestamp.value_or(-1), max_timestamp};
}

Batch BatchFilter::rewrite(std::optional<int64_t> delete_horizon_ms) {
  const Batch& original = *original_;
  if (kept_.count == original.record_count() && !delete_horizon_ms) {
    return original;
  }
  output_.clear();
  output_.append(original.bytes().substr(0, header_bytes));
  int attributes = original.attributes();
  std::pair timestamps(int64_t{-1}, original.max_timestamp());
  if (kept_.count == 0) {
    attributes &= ~(attribute::compression_mask | attribute::delete_horizon);
  } else {
    if (original.has_delete_horizon()) {
      delete_horizon_ms = original.base_timestamp();
    }
    attributes |= delete_horizon_ms ? attribute::delete_horizon : 0;
    timestamps = encode_selected(delete_horizon_ms);
    compress(original.compression(), encoded_.view(), output_);
  }
  char* const header = output_.data();
  store_big_endian(header + layout::attributes, static_cast<int16_t>(attributes));
  store_big_endian(header + layout::base_timestamp, timestamps.first);
  store_big_endian(header + layout::max_timestamp, timestamps.second);
  store_big_endian(header + layout::record_count, kept_.count);
  seal_batch(output_.bytes());
  return Batch(output_.view());
}

} // namespace beck::record
