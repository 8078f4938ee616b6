#include "inspect/legacy_records.h"

// After its offset and length, a message has a CRC, its magic, its attributes, with magic 1 a
// timestamp, and then a key and a value, each after a four-byte length.

namespace beck::inspect {
namespace {

using record::Batch;

Result<record::Record> record_in(const Batch& message) {
  ByteReader in(message.bytes().substr(message.magic() == 0 ? 18 : 26));
  const auto read_nullable = [&] {
    const auto length = in.read<int32_t>();
    return length < 0 ? std::nullopt : std::optional(in.read_bytes(length));
  };
  record::Record record{message.last_offset(), message.max_timestamp()};
  record.key = read_nullable();
  record.value = read_nullable();
  if (in.failed()) {
    return failure(ErrorCode::invalid_record, "a message of format {} is malformed",
                   message.magic());
  }
  return record;
}

Status for_each_message(ByteView bytes, const Callback<Status(const Batch&)>& on_message) {
  while (!bytes.empty()) {
    BECK_ASSIGN(const auto message, record::take_batch(bytes));
    if (!message || !message->is_legacy() || message->compression() != record::Compression::none) {
      return failure(ErrorCode::invalid_record, "a compressed message wraps no valid messages");
    }
    BECK_TRY(on_message(*message));
  }
  return {};
}

} // namespace

Result<int64_t> visit_legacy_records(const Batch& batch, Buffer& scratch,
                                     const LegacyVisitor& visit) {
  BECK_ASSIGN(const record::Record outer, record_in(batch));
  if (batch.compression() == record::Compression::none) {
    visit(outer, batch);
    return batch.size();
  }
  scratch.clear();
  BECK_TRY(record::decompress(batch.compression(), outer.value.value_or(""), scratch));
  // With magic 1 the inner offsets are relative, and the wrapper has the last one in full.
  int64_t shift = 0;
  BECK_TRY(for_each_message(scratch.view(), [&](const Batch& message) {
    const bool is_relative = batch.magic() == 1 && outer.offset != Offset(0);
    shift = is_relative ? outer.offset - message.last_offset() : 0;
    return Status();
  }));
  BECK_TRY(for_each_message(scratch.view(), [&](const Batch& message) -> Status {
    BECK_ASSIGN(record::Record record, record_in(message));
    record.offset = record.offset + shift;
    record.timestamp = batch.has_log_append_time() ? outer.timestamp : record.timestamp;
    visit(record, message);
    return {};
  }));
  return std::ssize(scratch);
}

} // namespace beck::inspect
