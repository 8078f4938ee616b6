#pragma once

#include "base/file_system.h"
#include "base/ids.h"

#include <optional>

namespace beck::inspect {

/// Bisects an index file for the last entry for which `is_before` holds. The zeros that Kafka
/// preallocates come after every entry. Nothing if the file cannot be read; and as it may be
/// damaged, the caller checks the entry against the log.
template <class Entry>
std::optional<Entry> search_index(const std::string& path, Offset base_offset,
                                  const auto& is_before) {
  const auto file = local_file_system().open(path, OpenMode::read);
  const auto size = file ? (*file)->size() : file.error();
  std::optional<Entry> found;
  for (int64_t low = 0, high = size ? *size / int64_t{Entry::size} : 0; low < high;) {
    const int64_t middle = low + (high - low) / 2;
    char bytes[Entry::size] = {};
    const bool is_entry = (*file)->read_at(middle * int64_t{Entry::size}, bytes) &&
                          ByteView(bytes, Entry::size).find_first_not_of('\0') != ByteView::npos;
    if (const Entry entry = Entry::load(bytes, base_offset); is_entry && is_before(entry)) {
      found = entry;
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return found;
}

} // namespace beck::inspect
