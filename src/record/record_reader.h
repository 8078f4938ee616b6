#pragma once

#include "base/byte_reader.h"
#include "record/batch.h"

#include <vector>

namespace beck::record {

struct Header {
  std::string_view key;
  std::optional<ByteView> value;
};

/// One record. Its views point into the batch, or into the buffer that it was decompressed to.
struct Record {
  Offset offset;
  int64_t timestamp = 0;
  std::optional<ByteView> key;
  std::optional<ByteView> value;
  int32_t header_count = 0;
  /// Known to be well formed.
  ByteView encoded_headers;

  std::vector<Header> headers() const;
  /// The value of the last header with this key. Nothing too if that is null.
  std::optional<ByteView> last_header(std::string_view name) const;
  /// Whether `test` holds for one of them. It allocates nothing.
  template <class Test> bool has_header(const Test& test) const;
};

/// Walks the records of one batch of any magic, checking their framing, and allocates nothing.
class RecordReader {
public:
  /// Decompresses into `scratch` if it must, replacing what that held. The CRC is not checked.
  /// `framing` is as for decompress().
  static Result<RecordReader> open(const Batch& batch, Buffer& scratch,
                                   size_t max_bytes = max_decompressed_bytes,
                                   Framing* framing = nullptr);

  /// False after the last record or at a malformed one; finish() tells which.
  bool next(Record& record) {
    if (left_ <= 0) {
      return legacy_offset_shift_ && next_legacy(record);
    }
    ByteReader in(records_.read_bytes(records_.read_varint()));
    in.read<int8_t>(); // Attributes, of which none is defined.
    const uint64_t timestamp = static_cast<uint64_t>(base_timestamp_) + in.read_varlong();
    record.timestamp = log_append_time_.value_or(static_cast<int64_t>(timestamp));
    record.offset = base_offset_ + in.read_varint();
    record.key = read_nullable(in);
    record.value = read_nullable(in);
    record.header_count = in.read_varint();
    record.encoded_headers = in.rest();
    for (int32_t i = 0; i < record.header_count && !in.failed(); ++i) {
      read_header(in);
    }
    if (in.failed() || in.remaining() != 0 || record.header_count < 0) [[unlikely]] {
      records_.fail();
      return false;
    }
    --left_;
    return true;
  }

  /// Once next() is false: INVALID_RECORD unless the batch held exactly the records it claimed.
  Status finish() const;

  /// The uncompressed bytes of the records not yet read. With magic 0 or 1 they are messages.
  ByteView rest() const { return records_.rest(); }

private:
  friend struct Record;

  RecordReader(const Batch& batch, ByteView records);

  bool next_legacy(Record& record);

  static std::optional<ByteView> read_nullable(ByteReader& in) {
    const int32_t length = in.read_varint();
    return length < 0 ? std::nullopt : std::optional(in.read_bytes(length));
  }
  static Header read_header(ByteReader& in) {
    return {in.read_bytes(in.read_varint()), read_nullable(in)};
  }

  ByteReader records_;
  Offset base_offset_;
  int64_t base_timestamp_;
  std::optional<int64_t> log_append_time_;
  int32_t count_;
  int32_t left_;
  /// Set for magic 0 and 1, whose records are not counted.
  std::optional<int64_t> legacy_offset_shift_;
};

template <class Test> bool Record::has_header(const Test& test) const {
  ByteReader in(encoded_headers);
  for (int32_t index = 0; index < header_count; ++index) {
    if (test(RecordReader::read_header(in))) {
      return true;
    }
  }
  return false;
}

} // namespace beck::record
