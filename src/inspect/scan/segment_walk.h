#pragma once

#include "base/file_system.h"
#include "record/batch.h"
#include "storage/index_entry.h"

namespace beck::inspect {

/// Reads a segment that may be damaged anywhere, and finds every batch in it that is still good.
///
/// A batch's offset, length and magic number are not under its CRC. Where one of them is wrong and
/// the neighbours show the right value, the batch is given with that value.
class SegmentWalk {
public:
  struct Rules {
    /// No batch starts before it.
    Offset first_offset{0};
    /// Where the next segment starts or, for the last, where the log is thought to end, if known.
    Offset end;
    bool is_last = true;
    /// Whether compaction may have been at the log.
    bool may_have_gaps = true;
    /// Also decompresses each batch and follows the framing of its records.
    bool checks_records = false;
    /// Settles which of two batches has the wrong offset. It outlives the walk.
    std::span<const storage::OffsetIndexEntry> index;
  };

  /// The next bytes of the file: a sound batch, a corrected one, or damage.
  struct Piece {
    int64_t position = 0;
    int64_t size = 0;
    /// Valid until the next call.
    std::optional<record::Batch> batch;
    /// Empty for a sound batch.
    std::string fault;
    /// It ends the file as an unfinished write would.
    bool is_torn = false;
  };

  /// A batch starts at `position`. The file outlives the walk.
  SegmentWalk(const File& file, int64_t position, int64_t size, const Rules& rules);

  /// Nothing at the end. Fails only if the file cannot be read.
  Result<std::optional<Piece>> next();

private:
  struct Header {
    int64_t size = 0;
    Offset base_offset;
    int64_t offset_count = 0;
  };

  Result<ByteView> window_at(int64_t position, int64_t count);
  /// Neither of these two moves the window.
  Result<std::optional<Header>> header_at(int64_t position) const;
  Result<bool> has_valid_crc(int64_t position, int64_t size) const;

  Result<std::optional<record::Batch>> read_batch();
  Result<int64_t> find_next_batch();
  Status read_damage(Piece& piece);
  MutableBytes edit(Piece& piece);

  /// Unset if the batch has no place.
  Result<Offset> place(const Piece& piece);
  Result<bool> is_next_misplaced(const Piece& piece, const Header& next);
  Offset indexed_at(int64_t position) const;
  std::string fault_in_records(const record::Batch& batch);

  const File& file_;
  int64_t position_;
  const int64_t size_;
  const Rules rules_;
  /// No batch reaches it.
  const Offset limit_;
  Offset expected_;
  bool follows_damage_ = false;
  /// Another repair would explain the next wrong offset as well.
  bool is_in_doubt_ = false;
  Buffer window_;
  int64_t window_position_ = 0;
  Bytes corrected_;
  Buffer scratch_;
};

} // namespace beck::inspect
