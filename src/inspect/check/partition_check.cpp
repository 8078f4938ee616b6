#include "inspect/check/partition_check.h"

#include "protocol/topic_name.h"
#include "record/batch_builder.h"
#include "storage/file_names.h"
#include "storage/partition_metadata.h"

#include <algorithm>

namespace beck::inspect {
namespace {

using Action = PartitionCheck::Action;
using Outcome = Finding::Outcome;

void check_topic_id(PartitionCheck& check) {
  const Replica& replica = check.replica;
  if (replica.topic == nullptr && !replica.is_metadata_log()) {
    return;
  }
  const Uuid id = replica.topic != nullptr ? replica.topic->id : storage::metadata_topic_id;
  const std::string path = fmt::format("{}/{}", replica.path, storage::partition_metadata_name);
  const std::string expected = "version: 0\ntopic_id: " + id.to_string();
  auto text = local_file_system().read_file(path);
  if (text) {
    std::erase(*text, '\r');
  }
  // Kafka writes it by the first append.
  const bool is_early =
      !text && check.end_offset == Offset(0) && !replica.directory->was_closed_cleanly;
  if (!is_early && (!text || (*text != expected && *text != expected + '\n'))) {
    check.topic_id = id;
    check.findings.push_back(
        {path, text ? std::ranges::mismatch(*text, expected).in1 - text->begin() : 0, std::nullopt,
         text ? "it does not hold the topic's id" : "it is missing",
         "write it anew from the metadata"});
  }
}

void report_flaws(PartitionCheck& check) {
  for (const SegmentCheck& segment : check.segments) {
    for (const DamagedRange& flaw : segment.flaws) {
      const bool ends_log = segment.rules.is_last && flaw.position + flaw.size == segment.size;
      std::string remedy = "mend the batch's header";
      if (!flaw.is_corrected) {
        remedy = flaw.size == 0 ? "go on without these offsets"
                 : ends_log
                     ? "cut the log here"
                     : "drop the damaged bytes, and keep the batches after them at their offsets";
      }
      check.findings.push_back({segment.file.log_path(), flaw.position, flaw.offsets, flaw.problem,
                                remedy,
                                flaw.is_hole() ? Outcome::records_lost : Outcome::repaired});
    }
  }
}

/// An empty batch stands for the lost offsets. So they are not used again, which would confuse the
/// consumers that had read them, and a later check can tell this gap from a new one.
void fill_holes(PartitionCheck& check) {
  LeaderEpoch epoch(0);
  int64_t timestamp = -1;
  for (const SegmentCheck& segment : check.segments) {
    if (!segment.epochs.empty()) {
      epoch = std::max(epoch, segment.epochs.front().epoch);
      break;
    }
  }
  for (SegmentCheck& segment : check.segments) {
    auto run = segment.epochs.begin();
    const auto pass_runs = [&](int64_t position) {
      for (; run != segment.epochs.end() && run->position < position; ++run) {
        epoch = std::max(epoch, run->epoch);
      }
    };
    for (DamagedRange& flaw : segment.flaws) {
      pass_runs(flaw.position);
      if (flaw.is_hole() && !flaw.offsets->is_open()) {
        flaw.replacement = record::empty_batch(flaw.offsets->first, flaw.offsets->last, epoch,
                                               flaw.timestamp < 0 ? timestamp : flaw.timestamp);
      }
    }
    pass_runs(INT64_MAX);
    timestamp = segment.max_timestamp < 0 ? timestamp : segment.max_timestamp;
  }
  // With no record it would have no time, and would hold up retention.
  while (check.segments.size() > 1 && check.segments[0].batch_count == 0 &&
         !check.segments[0].flaws.empty()) {
    check.discard_segment(0);
  }
}

void describe_loss(PartitionCheck& check) {
  const std::string& topic = check.replica.name.topic;
  if (topic == protocol::offsets_topic) {
    check.consequences.emplace_back("groups kept in this partition may go back to older offsets, "
                                    "and deleted ones may reappear");
  } else if (topic == protocol::transaction_state_topic) {
    check.consequences.emplace_back("the coordinator may forget transactions that are under way; "
                                    "'kafka-transactions.sh find-hanging' finds them");
  } else if (check.replica.topic != nullptr && check.segments.front().rules.may_have_gaps) {
    check.consequences.emplace_back(
        "the topic is compacted: a key whose latest record was among the lost goes back to an "
        "older value if one is left, and a key that was deleted there reappears");
  }
}

/// The other brokers that are sure to have every committed record.
std::vector<NodeId> other_sources(const Replica& replica) {
  std::vector<NodeId> nodes = replica.state->in_sync;
  nodes.insert(nodes.end(), replica.state->eligible_leaders.begin(),
               replica.state->eligible_leaders.end());
  std::erase(nodes, replica.directory->node_id());
  return nodes;
}

/// After a crash a follower cuts its log and fetches the rest, as a matter of course.
bool has_only_lost_its_tail(const PartitionCheck& check) {
  return !check.replica.directory->was_closed_cleanly &&
         std::ranges::all_of(check.segments, [](const SegmentCheck& segment) {
           return segment.flaws.empty() ||
                  (segment.rules.is_last &&
                   segment.flaws[0].position + segment.flaws[0].size == segment.size &&
                   !segment.flaws[0].is_corrected);
         });
}

void plan_log(PartitionCheck& check, bool accepts_loss) {
  const Replica& replica = check.replica;
  if (!accepts_loss && replica.state == nullptr) {
    check.set_action(Action::leave,
                     "without the metadata there is no telling whether another broker has this "
                     "partition: name the metadata log's directory too, or add --accept-loss");
    return;
  }
  const auto sources =
      replica.is_replicated() && !accepts_loss ? other_sources(replica) : std::vector<NodeId>();
  if (!sources.empty() && has_only_lost_its_tail(check)) {
    check.set_action(Action::repair_in_place,
                     "cut the log here; the broker fetches the rest from the leader");
    check.end_offset = check.segments.back().next_offset;
  } else if (!sources.empty()) {
    check.set_action(
        Action::refetch,
        "set the replica's files aside; the broker fetches a fresh copy from the leader");
    check.consequences.push_back(
        fmt::format("by this broker's metadata the partition is in sync on broker {}; if that is "
                    "gone too, salvage this copy with --accept-loss",
                    fmt::join(sources, ", ")));
  } else if (check.has_holes()) {
    if (replica.is_replicated()) {
      check.consequences.emplace_back(
          "the other replicas may still have the lost records, and will differ from this one");
    }
    describe_loss(check);
    fill_holes(check);
  }
}

} // namespace

PartitionCheck PartitionCheck::prepare(const Survey& survey, const Replica& replica) {
  PartitionCheck check{replica};
  const Directory& directory = *replica.directory;
  auto list = SegmentList::read(replica.path);
  if (!list) {
    check.findings.push_back({.file = replica.path, .problem = list.error().message});
    check.set_action(Action::leave, "make it readable, and check again");
    return check;
  }
  check.files = *std::move(list);
  std::vector<SegmentFile> files = check.files.segments;
  if (files.empty()) {
    const Offset start = std::max(directory.start_offsets.find(replica.name), Offset(0));
    if (directory.recovery_points.find(replica.name) > start ||
        directory.high_watermarks.find(replica.name) > start) {
      files.push_back({start, storage::offset_file_path(replica.path, start, ""), true});
    }
  }
  const bool may_have_gaps = survey.may_have_gaps(replica);
  for (size_t i = 0; i < files.size(); ++i) {
    const bool is_last = i + 1 == files.size();
    const Offset end =
        is_last ? directory.recovery_points.find(replica.name) : files[i + 1].base_offset;
    check.segments.push_back({files[i],
                              {files[i].base_offset, end, is_last, may_have_gaps, true},
                              !is_last || directory.was_closed_cleanly});
  }
  return check;
}

void PartitionCheck::conclude(const Survey& survey, bool accepts_loss) {
  for (const SegmentCheck& segment : segments) {
    if (!segment.status &&
        !(replica.directory->is_in_use && is_missing_file(segment.status.error()))) {
      findings.push_back(
          {.file = segment.file.log_path(), .problem = segment.status.error().message});
      set_action(Action::leave, "copy the directory to a sound disk, with zeros for what cannot be "
                                "read, and repair the copy");
    }
  }
  if (action != Action::repair_in_place) {
    return;
  }
  find_losses(*this);
  check_epochs(*this, replica.state != nullptr ? replica.state->leader_epoch : LeaderEpoch());
  // The findings about the log come first, and alone get the remedy of its plan.
  std::vector<Finding> derived = std::exchange(findings, {});
  report_flaws(*this);
  if (replica.is_metadata_log()) {
    check_metadata_log(*this, survey, accepts_loss);
  } else if (has_flaws()) {
    plan_log(*this, accepts_loss);
  }
  if (action != Action::repair_in_place) {
    return;
  }
  std::ranges::move(derived, std::back_inserter(findings));
  for (const SegmentCheck& segment : segments) {
    if (segment.flaws.empty()) {
      findings.insert(findings.end(), segment.index_findings.begin(), segment.index_findings.end());
    }
  }
  check_producers(*this);
  check_topic_id(*this);
}

bool PartitionCheck::has_holes() const {
  return std::ranges::any_of(segments, [](const SegmentCheck& segment) {
    return std::ranges::any_of(segment.flaws, &DamagedRange::is_hole);
  });
}

bool PartitionCheck::has_flaws() const {
  return std::ranges::any_of(segments,
                             [](const SegmentCheck& segment) { return !segment.flaws.empty(); });
}

void PartitionCheck::set_action(Action how, const std::string& remedy) {
  action = how;
  for (Finding& finding : findings) {
    finding.remedy = remedy;
    finding.outcome = how == Action::leave ? Outcome::left : Outcome::repaired;
  }
}

void PartitionCheck::discard_segment(size_t index) {
  using namespace storage;
  for (const auto suffix :
       {log_suffix, offset_index_suffix, time_index_suffix, transaction_index_suffix}) {
    discards.push_back(segments[index].file.stem + std::string(suffix));
  }
  segments.erase(segments.begin() + static_cast<ptrdiff_t>(index));
}

} // namespace beck::inspect
