#include "inspect/check/partition_check.h"
#include "inspect/check/producer_history.h"
#include "inspect/index_file.h"
#include "record/control_record.h"
#include "storage/file_names.h"

#include <algorithm>

namespace beck::inspect {
namespace {

using namespace storage;
using record::Batch;

/// Where the first offsets are missing, or nothing.
std::optional<Offset> first_loss(const PartitionCheck& check) {
  for (const Finding& finding : check.findings) {
    if (finding.outcome == Finding::Outcome::records_lost) {
      return finding.offsets->first;
    }
  }
  return std::nullopt;
}

void check_snapshots(PartitionCheck& check) {
  const Offset sound_end = std::min(first_loss(check).value_or(check.end_offset), check.end_offset);
  const bool has_losses = first_loss(check) || check.has_holes();
  for (const Offset offset : check.files.producer_snapshots) {
    const std::string path = offset_file_path(check.replica.path, offset, snapshot_suffix);
    const auto bytes = local_file_system().read_file(path);
    const auto entries = bytes ? decode_producer_snapshot(*bytes) : bytes.error();
    const bool is_damaged = !entries && !is_missing_file(entries.error());
    if (is_damaged) {
      check.findings.push_back({path, 0, std::nullopt, entries.error().message,
                                "rebuild the producers' state from the log"});
    }
    if (is_damaged || (has_losses && offset > sound_end)) {
      check.discards.push_back(path);
      check.writes_producer_snapshot = true;
    }
  }
  // After a clean stop Kafka takes that to mean that there are no producers.
  if (check.files.producer_snapshots.empty() && check.replica.directory->was_closed_cleanly &&
      std::ranges::any_of(check.segments, &SegmentCheck::has_producers)) {
    check.findings.push_back(
        {offset_file_path(check.replica.path, check.end_offset, snapshot_suffix), 0, std::nullopt,
         "it is missing, and there is no earlier one",
         "rebuild the producers' state from the log"});
    check.writes_producer_snapshot = true;
  }
}

constexpr std::string_view wrong_offsets = "it has the wrong offsets for an aborted transaction";

/// Follows the transactions through the log, and compares the aborted ones with the indexes.
class TransactionCheck {
public:
  explicit TransactionCheck(PartitionCheck& check)
      : check_(check), first_base_(check.segments.front().file.base_offset),
        start_(check.replica.directory->start_offsets.find(check.replica.name)),
        producers_(producers_at_start(check.replica.path, first_base_)) {}

  void run() {
    for (SegmentCheck& segment : check_.segments) {
      follow(segment);
    }
    for (const auto& [producer, first] : interrupted_) {
      check_.consequences.push_back(fmt::format(
          "the transaction that producer {} began at offset {} is left open, as its marker may be "
          "among the lost: "
          "read_committed consumers stop there until 'beck transactions abort' ends it",
          producer, first));
    }
  }

private:
  void follow(SegmentCheck& segment) {
    path_ = segment.file.path(transaction_index_suffix);
    const auto index = TransactionIndexFile::read(local_file_system(), path_);
    stored_ = index ? index->entries : std::vector<AbortedTransactionEntry>();
    matched_ = 0;
    looking_ahead_.clear();
    finding_.reset();
    auto flaw = segment.flaws.begin();
    const auto pass_flaws = [&](int64_t position) {
      for (; flaw != segment.flaws.end() && flaw->position <= position; ++flaw) {
        if (flaw->is_hole() && !flaw->offsets->is_open()) {
          note_hole();
        }
      }
    };
    const Status read = !segment.has_transactions
                            ? Status()
                            : revisit(segment, [&](const Batch& batch, int64_t position) {
                                pass_flaws(position);
                                take(batch, segment);
                              });
    pass_flaws(INT64_MAX);
    producers_.expire(INT64_MAX);
    // A running broker has gone on since the segment was measured.
    if (!looking_ahead_.empty() && !check_.replica.directory->is_in_use) {
      report(wrong_offsets, looking_ahead_.front());
    }
    if (matched_ < stored_.size() && !(check_.replica.directory->is_in_use &&
                                       stored_[matched_].last_offset >= segment.next_offset)) {
      report("it has a transaction whose marker is not in the segment", matched_);
    }
    if (!finding_ && index && !index->faults.empty()) {
      finding_ = Finding{path_, std::ssize(stored_) * int64_t{AbortedTransactionEntry::size},
                         std::nullopt, index->faults.front()};
    }
    if (finding_ && read) {
      finding_->remedy = "rebuild the index from the log";
      check_.findings.push_back(*finding_);
      segment.rebuilds_aborted = true;
    }
  }

  void note_hole() {
    for (const ProducerSnapshotEntry& producer : producers_.snapshot()) {
      if (producer.transaction_first_offset.is_set()) {
        interrupted_.emplace(producer.producer_id, producer.transaction_first_offset);
      }
    }
  }

  void take(const Batch& batch, const SegmentCheck& segment) {
    if (!batch.is_transactional()) {
      return;
    }
    if (batch.is_control()) {
      const auto type = record::control_type_of(batch);
      const bool has_entry = matched_ < stored_.size() &&
                             stored_[matched_].last_offset == batch.last_offset() &&
                             stored_[matched_].producer_id == batch.producer_id() &&
                             type == record::ControlType::abort;
      const auto derived = producers_.aborted_by(batch);
      // A broker indexes a marker after it has written it, and again when it recovers.
      if (derived && !has_entry && batch.last_offset() >= start_ &&
          (segment.is_sealed || matched_ < stored_.size())) {
        report("it lacks an aborted transaction, whose records read_committed consumers would get",
               matched_, *derived);
      } else if (has_entry) {
        compare_entry(derived, segment.rules.may_have_gaps);
      }
      matched_ += has_entry ? 1 : 0;
      if (const auto interrupted = interrupted_.extract(batch.producer_id())) {
        check_.consequences.push_back(fmt::format(
            "the transaction that producer {} began at offset {} now ends with the {} at offset "
            "{}; if its own marker "
            "is among the lost, that may not be how it ended",
            batch.producer_id(), interrupted.mapped(),
            type == record::ControlType::abort ? "abort" : "commit", batch.last_offset()));
      }
    } else {
      confirm_look_ahead(batch);
    }
    producers_.apply(batch);
  }

  /// Kafka's follower indexes a marker once it has taken in a whole fetch. If no transaction was
  /// open at the marker, its last stable offset may thus be where another producer's next begins.
  void compare_entry(const std::optional<AbortedTransactionEntry>& derived, bool may_have_gaps) {
    AbortedTransactionEntry stored = stored_[matched_];
    const Offset next = stored.last_offset + 1;
    if (stored.last_stable_offset > next && (!derived || derived->last_stable_offset == next)) {
      stored.last_stable_offset = next;
      if (!may_have_gaps) {
        looking_ahead_.push_back(matched_);
      }
    }
    if (!agrees(stored, derived, may_have_gaps)) {
      report(wrong_offsets, matched_);
    }
  }

  void confirm_look_ahead(const Batch& batch) {
    std::erase_if(looking_ahead_, [&](size_t number) {
      const bool is_other = stored_[number].producer_id != batch.producer_id();
      if (is_other && stored_[number].last_stable_offset != batch.base_offset()) {
        report(wrong_offsets, number);
      }
      return is_other;
    });
  }

  /// The first records of a transaction may have gone since it was indexed.
  bool agrees(const AbortedTransactionEntry& stored,
              const std::optional<AbortedTransactionEntry>& derived, bool may_have_gaps) const {
    const auto is_right = [&](Offset indexed, Offset seen) {
      return indexed == seen || seen < start_ ||
             (indexed.is_set() && indexed < seen && (may_have_gaps || indexed < first_base_));
    };
    if (!derived) {
      return stored.first_offset.is_set() && stored.first_offset <= stored.last_offset &&
             stored.last_stable_offset <= stored.last_offset + 1;
    }
    return is_right(stored.first_offset, derived->first_offset) &&
           is_right(stored.last_stable_offset, derived->last_stable_offset);
  }

  void report(std::string_view problem, size_t number) { report(problem, number, stored_[number]); }

  void report(std::string_view problem, size_t number, const AbortedTransactionEntry& entry) {
    if (!finding_) {
      const bool has_range = entry.first_offset.is_set() && entry.first_offset <= entry.last_offset;
      finding_ =
          Finding{path_, static_cast<int64_t>(number * AbortedTransactionEntry::size),
                  has_range ? std::optional(OffsetRange{entry.first_offset, entry.last_offset})
                            : std::nullopt,
                  std::string(problem)};
    }
  }

  PartitionCheck& check_;
  const Offset first_base_;
  const Offset start_;
  ProducerState producers_;
  /// The first offsets of the transactions that were open at a hole, and still are.
  std::map<ProducerId, Offset> interrupted_;

  // Of the present segment.
  std::string path_;
  std::vector<AbortedTransactionEntry> stored_;
  size_t matched_ = 0;
  /// The entries whose last stable offset a later batch has yet to bear out.
  std::vector<size_t> looking_ahead_;
  std::optional<Finding> finding_;
};

} // namespace

ProducerState producers_at_start(const std::string& directory, Offset base_offset) {
  const auto bytes =
      local_file_system().read_file(offset_file_path(directory, base_offset, snapshot_suffix));
  const auto entries = decode_producer_snapshot(bytes ? *bytes : "");
  return entries ? ProducerState(*entries) : ProducerState();
}

void check_producers(PartitionCheck& check) {
  if (!check.segments.empty()) {
    check_snapshots(check);
    TransactionCheck(check).run();
  }
}

} // namespace beck::inspect
