#pragma once

#include "parser.h"
#include "record/batch.h"

#include <zlib.h>

// A mutation breaks a batch's length and CRC, and these put them right again.

namespace beck::fuzz {

/// Leaves alone what is no batch of any magic.
inline Bytes sealed(Bytes bytes) {
  const int magic = bytes.size() > record::layout::magic ? bytes[record::layout::magic] : -1;
  if (magic == record::current_magic && bytes.size() >= record::header_bytes) {
    record::seal_batch(bytes);
  } else if (magic == 0 || magic == 1) {
    const ByteView covered = ByteView(bytes).substr(record::layout::magic);
    const auto crc = crc32_z(0, reinterpret_cast<const Bytef*>(covered.data()), covered.size());
    store_big_endian(&bytes[record::layout::length],
                     static_cast<int32_t>(bytes.size() - record::prefix_bytes));
    store_big_endian(&bytes[record::prefix_bytes], static_cast<uint32_t>(crc));
  }
  return bytes;
}

/// The input is a byte and then a part for each batch. The byte's bits say which stay as they are.
inline Bytes sealed_batches(ByteView input) {
  Bytes bytes;
  for (unsigned unsealed = take_byte(input); !input.empty(); unsealed >>= 1) {
    const Bytes part(take_part(input));
    bytes += (unsealed & 1) != 0 ? part : sealed(part);
  }
  return bytes;
}

/// The input that sealed_batches() turns into these.
inline Bytes batches_seed(ByteView bytes) {
  std::vector<Bytes> parts;
  while (const auto batch = must(record::take_batch(bytes))) {
    parts.emplace_back(batch->bytes());
  }
  return after_byte(0, joined(parts));
}

} // namespace beck::fuzz
