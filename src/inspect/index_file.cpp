#include "inspect/index_file.h"

#include "inspect/file_name.h"
#include "storage/batch_scanner.h"

#include <algorithm>
#include <unistd.h>

namespace beck::inspect {
namespace {

using storage::BatchScanner;

/// An index is mapped whole by Kafka, so it cannot be larger.
constexpr int64_t max_index_bytes = INT32_MAX;

void check_size(int64_t size, int64_t entry_size, Faults& faults) {
  if (size % entry_size != 0) {
    faults.push_back(fmt::format("its {} bytes end in part of a {}-byte entry", size, entry_size));
  }
}

template <class Entry> Faults check_size_and_offsets(const IndexFile<Entry>& index) {
  Faults faults;
  check_size(index.size, Entry::size, faults);
  Offset previous = index.base_offset;
  for (const Entry& entry : index.entries) {
    if (entry.offset < previous) {
      faults.push_back(fmt::format("offset {} comes after offset {}", entry.offset, previous));
    }
    previous = entry.offset;
  }
  return faults;
}

/// All but the hole that ends a preallocated file: with thousands of them, that is gigabytes.
Result<Bytes> read_written_part(const File& file, int64_t size, int64_t entry_size) {
  int64_t end = 0;
  for (int64_t data = 0; data >= 0 && end < size;
       data = ::lseek(file.descriptor(), end, SEEK_DATA)) {
    const int64_t hole = ::lseek(file.descriptor(), data, SEEK_HOLE);
    end = hole < 0 ? size : hole;
  }
  Bytes bytes(std::min({size, end + entry_size, max_index_bytes}), '\0');
  BECK_TRY(file.read_at(0, bytes));
  return bytes;
}

/// Bytes where no batch can start count as the end of the log.
Result<std::optional<record::Batch>> next_header(BatchScanner& scanner) {
  auto batch = scanner.next();
  return batch.code() == ErrorCode::corrupt_message ? std::nullopt : std::move(batch);
}

} // namespace

template <class Entry>
Result<IndexFile<Entry>> IndexFile<Entry>::read(FileSystem& files, const std::string& path) {
  BECK_ASSIGN(const FileName name, FileName::parse(path));
  BECK_ASSIGN(const auto file, files.open(path, OpenMode::read));
  BECK_ASSIGN(const int64_t size, file->size());
  BECK_ASSIGN(const Bytes bytes, read_written_part(*file, size, Entry::size));
  IndexFile index{.base_offset = name.offset, .size = size};
  const size_t used = bytes.find_last_not_of('\0') + 1;
  for (size_t at = 0; at < used && at + Entry::size <= bytes.size(); at += Entry::size) {
    index.entries.push_back(Entry::load(&bytes[at], name.offset));
  }
  return index;
}

template struct IndexFile<storage::OffsetIndexEntry>;
template struct IndexFile<storage::TimeIndexEntry>;

Faults check_shape(const OffsetIndexFile& index) {
  return check_size_and_offsets(index);
}

Faults check_shape(const TimeIndexFile& index) {
  Faults faults = check_size_and_offsets(index);
  for (size_t i = 1; i < index.entries.size(); ++i) {
    const int64_t timestamp = index.entries[i].timestamp;
    const int64_t previous = index.entries[i - 1].timestamp;
    if (timestamp <= previous) {
      faults.push_back(fmt::format("timestamp {} comes after timestamp {}", timestamp, previous));
    }
  }
  return faults;
}

Result<Faults> check_against_log(const OffsetIndexFile& index, const File& log) {
  BECK_ASSIGN(const int64_t log_size, log.size());
  Faults faults;
  for (const auto& [offset, position] : index.entries) {
    BatchScanner scanner(log, position < 0 ? log_size : position, log_size,
                         BatchScanner::Extent::headers);
    BECK_ASSIGN(const auto batch, next_header(scanner));
    if (!batch) {
      faults.push_back(
          fmt::format("offset {} is indexed at {}, where no batch starts", offset, position));
    } else if (batch->last_offset() != offset) {
      faults.push_back(fmt::format("offset {} is indexed at {}, where a batch ends with offset {}",
                                   offset, position, batch->last_offset()));
    }
  }
  return faults;
}

Result<Faults> check_against_log(const TimeIndexFile& index, const File& log) {
  BECK_ASSIGN(const int64_t log_size, log.size());
  auto entries = index.entries;
  std::ranges::stable_sort(entries, {}, &storage::TimeIndexEntry::offset);
  BatchScanner scanner(log, 0, log_size, BatchScanner::Extent::headers);
  BECK_ASSIGN(auto batch, next_header(scanner));
  Faults faults;
  for (const auto& [timestamp, offset] : entries) {
    while (batch && batch->last_offset() < offset) {
      BECK_ASSIGN(batch, next_header(scanner));
    }
    if (!batch || batch->last_offset() != offset) {
      faults.push_back(fmt::format("offset {} is indexed, but no batch ends with it", offset));
    } else if (batch->max_timestamp() != timestamp) {
      faults.push_back(fmt::format("offset {} is indexed with timestamp {}, but its batch has {}",
                                   offset, timestamp, batch->max_timestamp()));
    }
  }
  return faults;
}

Result<TransactionIndexFile> TransactionIndexFile::read(FileSystem& files,
                                                        const std::string& path) {
  using Entry = storage::AbortedTransactionEntry;
  BECK_ASSIGN(const Bytes bytes, files.read_file(path, max_index_bytes));
  TransactionIndexFile index;
  check_size(std::ssize(bytes), Entry::size, index.faults);
  for (size_t at = 0; at + Entry::size <= bytes.size(); at += Entry::size) {
    const Entry entry = Entry::load(&bytes[at]);
    if (entry.version != 0) {
      index.faults.push_back(
          fmt::format("the entry at {} has the unknown version {}", at, entry.version));
      break;
    }
    index.entries.push_back(entry);
  }
  return index;
}

} // namespace beck::inspect
