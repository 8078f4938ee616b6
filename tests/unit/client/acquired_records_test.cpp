#include "client/share/acquired_records.h"
#include "record/batch_builder.h"

#include <doctest/doctest.h>

namespace beck::client {
namespace {

Bytes batch_at(int64_t offset, int count) {
  record::BatchBuilder builder;
  for (int i = 0; i < count; ++i) {
    builder.append({.value = "value"});
  }
  Buffer batch = std::move(builder).finish({});
  record::set_offset_and_epoch(batch.bytes(), Offset(offset), LeaderEpoch(0));
  return Bytes(batch.view());
}

std::string walk(const Bytes& batches, const std::vector<AcquiredRange>& ranges) {
  Buffer scratch;
  RecordCursor cursor(batches, {ranges.front().first_offset}, {}, true, scratch);
  record::Record record;
  std::string seen;
  const Status status = walk_acquired(
      cursor, record, ranges,
      [&](int16_t count) { seen += fmt::format("{}x{} ", record.offset, count); },
      [&](Offset first, Offset last) { seen += fmt::format("gap {}-{} ", first, last); });
  return seen + (status ? "end" : "damage");
}

TEST_CASE("a share consumer takes only the records of a batch that are locked to it") {
  CHECK(walk(batch_at(0, 6), {{Offset(1), Offset(2), 1}, {Offset(4), Offset(4), 3}}) ==
        "1x1 2x1 4x3 end");
}

TEST_CASE("locked offsets that hold no record are gaps") {
  CHECK(walk(batch_at(2, 1) + batch_at(5, 1) + batch_at(9, 1), {{Offset(0), Offset(7), 1}}) ==
        "gap 0-1 2x1 gap 3-4 5x1 gap 6-7 end");
}

TEST_CASE("the locked offsets of a damaged batch are not passed off as gaps") {
  Bytes batches = batch_at(0, 1) + batch_at(1, 2);
  batches.back() ^= 1;
  CHECK(walk(batches, {{Offset(0), Offset(2), 1}}) == "0x1 damage");
}

} // namespace
} // namespace beck::client
