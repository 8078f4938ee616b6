#pragma once

#include "storage/file_cache.h"
#include "storage/index_entry.h"

#include <algorithm>
#include <vector>

namespace beck::storage {

/// A segment's ".index" or ".timeindex". New entries gather in memory and are written in groups;
/// a crash loses nothing by that, because recovery rebuilds the index.
///
/// A copy is a snapshot that another thread may search while the original grows.
template <class Entry> class SparseIndex {
public:
  SparseIndex(std::shared_ptr<CachedFile> file, Offset base_offset)
      : file_(std::move(file)), base_offset_(base_offset) {}

  CachedFile& file() const { return *file_; }
  int64_t count() const { return stored_ + std::ssize(unstored_); }
  const std::optional<Entry>& last() const { return last_; }

  /// Adopts what the file holds. False if that is not a whole number of entries, or ends in the
  /// zeros that Kafka preallocates.
  Result<bool> load(FileSystem& file_system) {
    const auto status = file_system.status(file_->path());
    if (!status || status->size % Entry::size != 0) {
      return false;
    }
    stored_ = status->size / static_cast<int64_t>(Entry::size);
    if (stored_ == 0) {
      return true;
    }
    char bytes[Entry::size];
    BECK_ASSIGN(const auto file, file_system.open(file_->path(), OpenMode::read));
    BECK_TRY(FileRange({file, position_of(stored_ - 1), Entry::size}).read_into(bytes));
    last_ = Entry::load(bytes, base_offset_);
    return ByteView(bytes, Entry::size).find_first_not_of('\0') != ByteView::npos;
  }

  /// Leaves an empty file.
  Status reset(FileSystem& file_system) {
    *this = SparseIndex(file_, base_offset_);
    BECK_TRY(file_system.open(file_->path(), OpenMode::replace));
    return {};
  }

  void append(const Entry& entry) {
    last_ = entry;
    unstored_.push_back(entry);
    if (unstored_.size() % entries_per_write == 0) {
      // If this fails the entries stay in memory, and store() reports it in the end.
      static_cast<void>(store());
    }
  }

  /// Writes the entries that are only in memory.
  Status store() {
    if (unstored_.empty()) {
      return {};
    }
    Bytes bytes(unstored_.size() * Entry::size, '\0');
    for (size_t i = 0; i < unstored_.size(); ++i) {
      unstored_[i].store(&bytes[i * Entry::size], base_offset_);
    }
    BECK_ASSIGN(const auto file, file_->open());
    BECK_TRY(file->write_at(position_of(stored_), bytes));
    stored_ += std::ssize(std::exchange(unstored_, {}));
    return {};
  }

  /// The last entry for which `is_before` holds, given that it holds for a prefix of them.
  Result<std::optional<Entry>> last_where(const auto& is_before, Wait wait) const {
    if (!last_ || is_before(*last_)) {
      return last_;
    }
    if (const auto end = std::ranges::partition_point(unstored_, is_before);
        end != unstored_.begin()) {
      return *(end - 1);
    }
    return stored_ == 0 ? std::optional<Entry>() : search_file(is_before, wait);
  }

private:
  static constexpr size_t entries_per_write = 128;
  static constexpr int64_t entries_per_read = 256;

  static int64_t position_of(int64_t index) { return index * static_cast<int64_t>(Entry::size); }

  /// Bisects the file, an entry a read, until what is left fits one read.
  Result<std::optional<Entry>> search_file(const auto& is_before, Wait wait) const {
    BECK_ASSIGN(const auto file, file_->open());
    char block[entries_per_read * Entry::size];
    std::optional<int64_t> block_start;
    std::optional<Entry> found;
    for (int64_t low = 0, high = stored_; low < high;) {
      const int64_t middle = low + (high - low) / 2;
      if (!block_start) {
        const bool fits = high - low <= entries_per_read;
        const FileRange range{file, position_of(fits ? low : middle),
                              position_of(fits ? high - low : 1)};
        BECK_TRY(range.read_into(MutableBytes(block, range.length), wait));
        block_start = fits ? std::optional(low) : std::nullopt;
      }
      const Entry entry =
          Entry::load(block + position_of(middle - block_start.value_or(middle)), base_offset_);
      if (is_before(entry)) {
        found = entry;
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return found;
  }

  std::shared_ptr<CachedFile> file_;
  Offset base_offset_;
  int64_t stored_ = 0;
  std::vector<Entry> unstored_;
  std::optional<Entry> last_;
};

} // namespace beck::storage
