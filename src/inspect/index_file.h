#pragma once

#include "base/file_system.h"
#include "storage/index_entry.h"

// Reading a segment's indexes without a broker, and checking them. Nothing is written.

namespace beck::inspect {

/// One sentence for each thing that is wrong.
using Faults = std::vector<std::string>;

template <class Entry> struct IndexFile {
  Offset base_offset;
  /// Without the zeros that end an index which Kafka has open.
  std::vector<Entry> entries;
  int64_t size = 0;

  static Result<IndexFile> read(FileSystem& files, const std::string& path);

  bool is_all_zeros() const { return entries.empty() && size >= int64_t{Entry::size}; }
};

using OffsetIndexFile = IndexFile<storage::OffsetIndexEntry>;
using TimeIndexFile = IndexFile<storage::TimeIndexEntry>;

/// What can be told without the log: the size of the file, and the order of its entries.
Faults check_shape(const OffsetIndexFile& index);
Faults check_shape(const TimeIndexFile& index);

/// Whether each entry describes a batch of the log. Fails only if the log cannot be read.
Result<Faults> check_against_log(const OffsetIndexFile& index, const File& log);
Result<Faults> check_against_log(const TimeIndexFile& index, const File& log);

struct TransactionIndexFile {
  std::vector<storage::AbortedTransactionEntry> entries;
  Faults faults;

  static Result<TransactionIndexFile> read(FileSystem& files, const std::string& path);
};

} // namespace beck::inspect
