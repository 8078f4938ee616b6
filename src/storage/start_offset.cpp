#include "storage/start_offset.h"

#include "storage/batch_scanner.h"
#include "storage/file_names.h"
#include "storage/leader_epochs.h"

namespace beck::storage {
namespace {

/// Unset if `offset` is where a segment begins, or beyond the last batch.
Result<LeaderEpoch> epoch_before(FileSystem& file_system, const std::string& directory,
                                 Offset offset) {
  BECK_ASSIGN(const auto entries, file_system.list(directory));
  Offset base_offset = offset;
  for (const DirectoryEntry& entry : entries) {
    if (const auto base = offset_in_name(entry.name, log_suffix); base && *base <= offset) {
      base_offset = *base;
    }
  }
  if (base_offset == offset) {
    return LeaderEpoch();
  }
  BECK_ASSIGN(
      const auto file,
      file_system.open(offset_file_path(directory, base_offset, log_suffix), OpenMode::read));
  BECK_ASSIGN(const int64_t size, file->size());
  BatchScanner scanner(*file, 0, size, BatchScanner::Extent::headers);
  for (LeaderEpoch epoch;;) {
    BECK_ASSIGN(const auto batch, scanner.next());
    if (!batch) {
      return LeaderEpoch();
    }
    epoch = batch->base_offset() < offset ? batch->leader_epoch() : epoch;
    if (batch->next_offset() >= offset) {
      return epoch;
    }
  }
}

} // namespace

Offset read_start_offset(FileSystem& file_system, const std::string& directory) {
  const auto text = file_system.read_file(fmt::format("{}/{}", directory, leader_epochs_name));
  const auto epochs = LeaderEpochs::parse(text ? *text : "");
  const EpochOffset first = epochs ? epochs->first() : EpochOffset();
  if (first.offset <= Offset(0)) {
    return Offset(0);
  }
  const auto before = epoch_before(file_system, directory, first.offset);
  return before && *before == first.epoch ? first.offset : Offset(0);
}

} // namespace beck::storage
