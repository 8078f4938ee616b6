#include "inspect/segment_list.h"

#include "inspect/file_name.h"
#include "storage/batch_scanner.h"
#include "storage/file_names.h"

#include <map>

namespace beck::inspect {
namespace {

using namespace storage;

/// The offset after the segment's last batch, as far as its headers can be followed.
Offset end_of(const SegmentFile& segment) {
  Offset end = segment.base_offset;
  const auto file = local_file_system().open(segment.log_path(), OpenMode::read);
  if (const auto size = file ? (*file)->size() : file.error()) {
    BatchScanner scanner(**file, 0, *size, BatchScanner::Extent::headers);
    for (auto batch = scanner.next(); batch && *batch; batch = scanner.next()) {
      end = (*batch)->next_offset();
    }
  }
  return end;
}

} // namespace

std::string SegmentFile::path(std::string_view suffix) const {
  const std::string plain = stem + std::string(suffix);
  const std::string swap = plain + std::string(swap_suffix);
  return is_swap && local_file_system().exists(swap) ? swap : plain;
}

std::string SegmentFile::log_path() const {
  return path(log_suffix);
}

Result<SegmentList> SegmentList::read(const std::string& directory) {
  SegmentList list;
  const auto entries = local_file_system().list(directory);
  if (!entries) {
    return is_missing_file(entries.error()) ? Result<SegmentList>(list) : entries.error();
  }
  std::map<Offset, SegmentFile> found;
  const auto at = [&](Offset base) -> SegmentFile& {
    return found.try_emplace(base, base, offset_file_path(directory, base, ""), true).first->second;
  };
  // An unfinished file cancels the swaps from its offset on.
  Offset first_unfinished(INT64_MAX);
  for (const DirectoryEntry& entry : *entries) {
    const auto base = offset_in_name(entry.name.substr(0, entry.name.find('.')), "");
    if (base && entry.name.ends_with(cleaned_suffix)) {
      first_unfinished = std::min(first_unfinished, *base);
    }
  }
  for (const DirectoryEntry& entry : *entries) {
    const std::string& name = entry.name;
    if (const auto base = offset_in_name(name, log_suffix)) {
      at(*base).is_missing = false;
    } else if (const auto swap = offset_in_name(name, ".log.swap");
               swap && *swap < first_unfinished) {
      at(*swap).is_missing = false;
      at(*swap).is_swap = true;
    } else if (const auto offset = offset_in_name(name, snapshot_suffix)) {
      list.producer_snapshots.push_back(*offset);
    } else if (kind_of(name) == FileKind::metadata_snapshot && FileName::parse(name)) {
      list.metadata_snapshots.push_back(directory + '/' + name);
    }
    for (const auto suffix : {offset_index_suffix, time_index_suffix, transaction_index_suffix}) {
      if (const auto base = offset_in_name(name, suffix)) {
        at(*base);
      }
    }
  }
  Offset replaced_end;
  for (auto& [base, segment] : found) {
    if (base >= replaced_end) {
      replaced_end = segment.is_swap ? end_of(segment) : replaced_end;
      list.segments.push_back(std::move(segment));
    }
  }
  return list;
}

} // namespace beck::inspect
