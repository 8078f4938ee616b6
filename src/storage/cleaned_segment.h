#pragma once

#include "storage/log_cleaner.h"

namespace beck::storage {

/// The segment that compaction makes of a run of neighbours. Nothing is written for as long as it
/// would be a copy of the first. Dropping it before swap_in() removes its files.
class CleanedSegment {
public:
  /// Both outlive it.
  CleanedSegment(const Compaction& compaction, const Segment& first);
  CleanedSegment(const CleanedSegment&) = delete;
  ~CleanedSegment();

  /// Whether all of the next segment would fit, within the limits of one segment.
  bool has_room_for(const Segment& next) const;
  Status take_on(const Segment& next);

  /// Gives each batch of the sources in order, with what is left of it, if anything.
  Status add(const record::Batch& original, const std::optional<record::Batch>& thinned);
  void add(const AbortedTransactionEntry& entry) { aborted_.push_back(entry); }

  /// Syncs it and puts it in its sources' place, on disk and in the log.
  Status swap_in(CompactionHost& host);

private:
  FileSystem& file_system() const { return compaction_.files->file_system(); }
  std::string path_of(std::string_view suffix, std::string_view stage) const;
  /// Starts the files with the first source's batches before `end`.
  Status start(Offset end);
  Status append(const record::Batch& batch);
  Status sync();

  const Compaction& compaction_;
  std::vector<const Segment*> sources_;
  std::optional<Segment> output_;
  std::vector<AbortedTransactionEntry> aborted_;
  std::optional<CachedFile> transaction_index_;
  bool is_certain_ = false;
};

} // namespace beck::storage
