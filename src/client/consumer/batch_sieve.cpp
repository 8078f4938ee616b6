#include "client/consumer/batch_sieve.h"

namespace beck::client {
namespace {

/// Appends the batch with only the selected records, and gives their number. Nothing if it cannot.
std::optional<int32_t> append_selected(const record::Batch& batch, const RecordSelector& selector,
                                       std::string_view topic, Buffer& out) {
  thread_local Buffer scratch;
  auto reader = record::RecordReader::open(batch, scratch);
  if (!reader) {
    return std::nullopt;
  }
  const size_t start = out.size();
  out.append(batch.bytes().substr(0, record::header_bytes));
  int32_t count = 0;
  ByteView unread = reader->rest();
  for (record::Record record; reader->next(record); unread = reader->rest()) {
    const RecordSelector::Verdict verdict = selector.judge_as_stored(record, topic);
    if (verdict == RecordSelector::Verdict::yes) {
      out.append(unread.substr(0, unread.size() - reader->rest().size()));
      ++count;
    } else if (verdict == RecordSelector::Verdict::needs_decoding) {
      return std::nullopt;
    }
  }
  const MutableBytes thinned = out.bytes().subspan(start);
  store_big_endian(&thinned[record::layout::attributes],
                   static_cast<int16_t>(batch.attributes() & ~record::attribute::compression_mask));
  store_big_endian(&thinned[record::layout::record_count], count);
  record::seal_batch(thinned);
  return reader->finish() ? std::optional(count) : std::nullopt;
}

} // namespace

SievedBatches SievedBatches::of(ByteView batches, const RecordSelector& selector,
                                std::string_view topic, int64_t until_ms) {
  const size_t max_bytes = (2 * batches.size()) + (64 * kibibyte);
  SievedBatches sieved;
  for (ByteView rest = batches; sieved.bytes.size() < max_bytes; batches = rest) {
    const auto taken = record::take_batch(rest);
    if (!taken || !*taken) {
      // A fetch may end in a part of a batch, which is of no use.
      batches = taken ? ByteView() : batches;
      break;
    }
    const record::Batch& batch = **taken;
    if (batch.is_control()) {
      sieved.bytes.append(batch.bytes());
      continue;
    }
    const size_t size_before = sieved.bytes.size();
    const auto count =
        batch.is_legacy() || batch.max_timestamp() >= until_ms || !batch.has_valid_crc()
            ? std::nullopt
            : append_selected(batch, selector, topic, sieved.bytes);
    if (!count) {
      sieved.bytes.truncate(size_before);
      break;
    }
    sieved.end = batch.next_offset();
    sieved.dropped_records += batch.record_count() - *count;
  }
  if (!sieved.bytes.empty()) {
    sieved.bytes.append(batches);
  }
  return sieved;
}

} // namespace beck::client
