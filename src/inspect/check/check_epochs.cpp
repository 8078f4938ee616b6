#include "inspect/check/partition_check.h"
#include "inspect/file_name.h"
#include "storage/file_names.h"
#include "storage/leader_epochs.h"

#include <algorithm>

// A batch's leader epoch is not under its CRC, and neither is the checkpoint of epochs under any.
// Where they disagree, the neighbouring batches say which is wrong.

namespace beck::inspect {
namespace {

using storage::LeaderEpochs;

struct PlacedRun {
  SegmentCheck* segment;
  EpochRun* run;
};

void correct_epoch(SegmentCheck& segment, EpochRun& run, LeaderEpoch epoch) {
  DamagedRange flaw{
      .position = run.position + int64_t{record::layout::leader_epoch},
      .size = sizeof epoch.value,
      .problem = fmt::format("a batch of leader epoch {} has the epoch {}", epoch, run.epoch),
      .offsets = run.offsets,
      .is_corrected = true};
  append_big_endian(flaw.replacement, epoch.value);
  run.epoch = epoch;
  const auto place =
      std::ranges::upper_bound(segment.flaws, flaw.position, {}, &DamagedRange::position);
  if (DamagedRange* before = place == segment.flaws.begin() ? nullptr : &*(place - 1);
      before != nullptr && before->is_corrected && before->position == run.position) {
    before->replacement.replace(record::layout::leader_epoch, sizeof epoch.value, flaw.replacement);
  } else {
    segment.flaws.insert(place, std::move(flaw));
  }
}

/// `newest` is the latest epoch that there can have been, if that is known.
void correct_odd_batches(const std::vector<PlacedRun>& runs, const LeaderEpochs& listed,
                         LeaderEpoch newest) {
  constexpr LeaderEpoch no_limit(INT32_MAX);
  for (size_t i = 0; i < runs.size(); ++i) {
    EpochRun& run = *runs[i].run;
    const LeaderEpoch lower = i > 0 ? runs[i - 1].run->epoch : LeaderEpoch(0);
    const LeaderEpoch next = i + 1 < runs.size() ? runs[i + 1].run->epoch : no_limit;
    const LeaderEpoch upper = next < lower ? no_limit : next;
    const auto is_in_order = [&](LeaderEpoch epoch) { return epoch >= lower && epoch <= upper; };
    const LeaderEpoch by_list = listed.epoch_at(run.offsets.last);
    const LeaderEpoch likely = by_list.is_set() ? by_list : i > 0 ? lower : upper;
    const bool has_agreeing_neighbour = (i > 0 && run.epoch == lower) || run.epoch == next;
    const bool is_impossible = !is_in_order(run.epoch) || (newest.is_set() && run.epoch > newest);
    if (run.batch_count == 1 && !has_agreeing_neighbour && is_impossible && likely != run.epoch &&
        likely != no_limit && is_in_order(likely)) {
      correct_epoch(*runs[i].segment, run, likely);
    }
  }
}

std::optional<Finding> compare(const PartitionCheck& check, const std::vector<PlacedRun>& runs,
                               const LeaderEpochs& listed) {
  const Directory& directory = *check.replica.directory;
  Offset start = directory.start_offsets.find(check.replica.name);
  // The metadata log has no row there. It starts at its oldest snapshot, perhaps inside a segment.
  if (const auto& snapshots = check.files.metadata_snapshots; !snapshots.empty()) {
    start = FileName::parse(snapshots.front())->offset;
  }
  LeaderEpoch reached;
  for (const auto [segment, run] : runs) {
    if (run->epoch < reached || run->offsets.last < start || !run->epoch.is_set()) {
      continue;
    }
    reached = run->epoch;
    for (const Offset offset : {std::max(run->offsets.first, start), run->offsets.last}) {
      const LeaderEpoch epoch = listed.epoch_at(offset);
      // A broker writes the file late, and the log's start even later.
      const bool may_lag =
          !directory.was_closed_cleanly && (!epoch.is_set() || run->epoch > listed.latest());
      if (epoch != run->epoch && !may_lag) {
        return Finding{.offsets = run->offsets,
                       .problem =
                           fmt::format("it has {} at offset {}, where the log has epoch {}",
                                       epoch.is_set() ? fmt::format("epoch {}", epoch) : "no epoch",
                                       offset, run->epoch)};
      }
    }
  }
  if (LeaderEpochs cut = listed;
      directory.was_closed_cleanly && cut.truncate_after(check.end_offset)) {
    return Finding{.problem = fmt::format("it has an epoch that starts after the log's end, {}",
                                          check.end_offset)};
  }
  return std::nullopt;
}

} // namespace

void check_epochs(PartitionCheck& check, LeaderEpoch current_epoch) {
  const Directory& directory = *check.replica.directory;
  const std::string path = fmt::format("{}/{}", check.replica.path, storage::leader_epochs_name);
  const auto text = local_file_system().read_file(path);
  const auto parsed = LeaderEpochs::parse(text ? *text : "");
  const LeaderEpochs listed = parsed ? *parsed : LeaderEpochs();
  std::vector<PlacedRun> runs;
  for (SegmentCheck& segment : check.segments) {
    for (EpochRun& run : segment.epochs) {
      runs.push_back({&segment, &run});
    }
  }
  const bool knows_newest =
      listed.latest().is_set() && (current_epoch.is_set() || directory.was_closed_cleanly);
  correct_odd_batches(runs, listed,
                      knows_newest ? std::max(listed.latest(), current_epoch) : LeaderEpoch());

  auto finding = parsed ? compare(check, runs, listed) : Finding{.problem = parsed.error().message};
  if (finding) {
    finding->file = path;
    finding->problem = text ? finding->problem : "it is missing";
    finding->remedy = "rebuild it from the log";
    check.findings.push_back(*finding);
  }
  check.rewrites_epochs = finding || check.has_holes();
}

} // namespace beck::inspect
