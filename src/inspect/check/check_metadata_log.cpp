#include "inspect/check/partition_check.h"
#include "protocol/topic_name.h"
#include "quorum/snapshot.h"

#include <algorithm>
#include <set>
#include <simdjson.h>

// A record of the metadata log builds on all before it, so nothing beyond a hole is ever kept,
// unless a snapshot stands for what is in the hole.

namespace beck::inspect {
namespace {

using Action = PartitionCheck::Action;
using Outcome = Finding::Outcome;

std::optional<Finding> check_snapshot(const std::string& path) {
  const auto file = local_file_system().open(path, OpenMode::read);
  const auto size = file ? (*file)->size() : file.error();
  if (!size) {
    return is_missing_file(size.error())
               ? std::nullopt
               : std::optional(Finding{.file = path, .problem = size.error().message});
  }
  SegmentWalk walk(**file, 0, *size, {.may_have_gaps = false, .checks_records = true});
  for (auto piece = walk.next(); piece && *piece; piece = walk.next()) {
    if (!(*piece)->fault.empty()) {
      return Finding{path, (*piece)->position, std::nullopt, (*piece)->fault};
    }
  }
  quorum::VoterConfiguration membership;
  const Status read = quorum::read_snapshot(local_file_system(), path, membership,
                                            [](Offset, ByteView) { return Status(); });
  return read ? std::nullopt
              : std::optional(Finding{path, *size, std::nullopt, "it ends before its footer"});
}

/// The voters that "quorum-state" lists, which it does at kraft.version 0.
Result<std::vector<NodeId>> read_quorum_state(const std::string& path) {
  std::vector<NodeId> voters;
  const auto text = local_file_system().read_file(path);
  if (!text) {
    return is_missing_file(text.error()) ? Result<std::vector<NodeId>>(voters) : text.error();
  }
  simdjson::dom::parser parser;
  const auto state = parser.parse(*text);
  int64_t number = 0;
  bool is_whole = true;
  for (const char* key : {"leaderId", "leaderEpoch", "votedId", "data_version"}) {
    is_whole = is_whole && state[key].get(number) == simdjson::SUCCESS;
  }
  std::string_view word;
  simdjson::dom::array listed;
  if (is_whole && number == 0) {
    is_whole = state["clusterId"].get(word) == simdjson::SUCCESS &&
               state["appliedOffset"].get(number) == simdjson::SUCCESS &&
               state["currentVoters"].get(listed) == simdjson::SUCCESS;
    for (size_t i = 0; is_whole && i < listed.size(); ++i) {
      is_whole = listed.at(i)["voterId"].get(number) == simdjson::SUCCESS;
      voters.emplace_back(static_cast<int32_t>(number));
    }
  } else if (is_whole) {
    is_whole = number == 1 && state["votedDirectoryId"].get(word) == simdjson::SUCCESS &&
               Uuid::parse(word);
  }
  return is_whole ? Result<std::vector<NodeId>>(voters)
                  : failure("it is not the JSON that Kafka writes");
}

class MetadataPlan {
public:
  MetadataPlan(PartitionCheck& check, const Survey& survey, bool accepts_loss)
      : check_(check), survey_(survey), stored_(survey.metadata), accepts_loss_(accepts_loss),
        state_path_(check.replica.path + "/quorum-state"),
        listed_voters_(read_quorum_state(state_path_)) {
    const NodeId self = check.replica.directory->node_id();
    const auto voters = stored_.voters.empty() && listed_voters_ ? *listed_voters_ : stored_.voters;
    is_observer_ = !voters.empty() && self.is_set() && std::ranges::count(voters, self) == 0;
    is_lone_ = !is_observer_ && voters.size() <= 1 && stored_.image->brokers.size() <= 1;
  }

  void make() {
    plan_log();
    if (check_.action == Action::refetch) {
      return;
    }
    const bool is_corrected = check_.action == Action::repair_in_place;
    std::vector<std::string> snapshots = check_.files.metadata_snapshots;
    snapshots.push_back(check_.replica.directory->path + "/bootstrap.checkpoint");
    for (const std::string& path : snapshots) {
      const bool is_needed =
          stored_.end_offset == Offset(0) || (path == stored_.snapshot_path && start() > Offset(0));
      if (const auto finding = check_snapshot(path)) {
        add(*finding, is_corrected && !is_needed,
            "set it aside; the log, or another snapshot, has all that it held",
            "restore it from a backup or from another node");
      }
    }
    if (!listed_voters_ && is_corrected) {
      add({.file = state_path_, .problem = listed_voters_.error().message},
          is_lone_ || is_observer_, "set it aside; the node takes its epoch from the log",
          "a voter must not forget its vote: replace this controller with a newly formatted one");
    }
  }

private:
  Offset start() const {
    return check_.segments.empty() ? Offset(0) : check_.segments.front().file.base_offset;
  }

  void add(Finding finding, bool can_discard, std::string_view remedy, std::string_view otherwise) {
    finding.remedy = can_discard ? remedy : otherwise;
    finding.outcome = can_discard ? Outcome::repaired : Outcome::left;
    if (can_discard) {
      check_.discards.push_back(finding.file);
    }
    check_.findings.push_back(std::move(finding));
  }

  bool is_covered(const OffsetRange& lost) const {
    return !lost.is_open() && lost.last < stored_.snapshot_offset;
  }

  void plan_log() {
    auto& findings = check_.findings;
    const auto hole = std::ranges::find_if(findings, [&](const Finding& each) {
      return each.outcome == Outcome::records_lost && !is_covered(*each.offsets);
    });
    const bool is_unreadable =
        hole == findings.end() && !stored_.fault.empty() && stored_.end_offset < check_.end_offset;
    // What the node had not finished writing, nobody was told of.
    const bool is_torn = hole != findings.end() && hole->offsets->is_open() &&
                         check_.segments.back().flaws.back().is_torn &&
                         !check_.replica.directory->was_closed_cleanly;
    if (is_unreadable) {
      findings.push_back({check_.replica.path, 0, OffsetRange{stored_.end_offset}, stored_.fault});
    }
    if (is_observer_ && (is_unreadable || (hole != findings.end() && !is_torn))) {
      check_.set_action(Action::refetch,
                        "set the log aside; the broker fetches a fresh copy from the controllers");
    } else if (is_unreadable) {
      check_.set_action(
          Action::leave,
          "restore the directory from a backup; 'beck consume --data-dir' still reads the topics");
    } else if (hole != findings.end() && !is_torn && !is_lone_ && !accepts_loss_) {
      check_.set_action(Action::leave,
                        "other nodes have this log: replace this controller with a "
                        "newly formatted one, or cut the log here with --accept-loss");
    } else if (const std::string orphans = orphaned_topics();
               hole != findings.end() && !is_torn && !orphans.empty() && !accepts_loss_) {
      check_.set_action(
          Action::leave,
          fmt::format("cutting the log here would lose the topics {}: rescue their "
                      "records with 'beck consume --data-dir', then add --accept-loss",
                      orphans));
    } else {
      const bool has_covered = std::ranges::any_of(findings, [&](const Finding& each) {
        return each.outcome == Outcome::records_lost &&
               each.offsets->first < stored_.snapshot_offset;
      });
      if (hole != findings.end()) {
        cut_at(*hole, is_torn);
      }
      if (has_covered) {
        restart_at_snapshot();
      }
    }
  }

  std::string orphaned_topics() const {
    constexpr size_t max_named = 10;
    std::set<std::string> topics;
    for (const Replica& replica : survey_.replicas) {
      if (replica.state == nullptr && !replica.is_metadata_log()) {
        topics.insert(replica.name.topic);
      }
    }
    std::vector<std::string> named(topics.begin(), topics.end());
    named.resize(std::min(named.size(), max_named));
    return fmt::format(
        "{}{}", fmt::join(named, ", "),
        topics.size() > max_named ? fmt::format(" and {} more", topics.size() - max_named) : "");
  }

  void cut_at(Finding& hole, bool is_torn) {
    auto& segments = check_.segments;
    const Offset end = std::max(hole.offsets->first, stored_.snapshot_offset);
    while (segments.back().file.log_path() != hole.file) {
      check_.discard_segment(segments.size() - 1);
    }
    std::erase_if(segments.back().flaws,
                  [&](const DamagedRange& flaw) { return flaw.position > hole.position; });
    segments.back().flaws.back().size = segments.back().size - hole.position;
    hole.remedy = "cut the log here, as no metadata is kept beyond a hole";
    hole.offsets = {end, hole.offsets->is_open() ? Offset() : check_.end_offset - 1};
    check_.findings.erase(check_.findings.begin() + (&hole - check_.findings.data()) + 1,
                          check_.findings.end());
    check_.end_offset = end;
    if (!is_torn) {
      check_.consequences.push_back(
          fmt::format("the cluster goes back to how it was at offset {}: later changes to topics "
                      "and settings are undone, deleted topics reappear empty, and producer ids "
                      "and leader epochs may be given out twice",
                      check_.end_offset));
      if (const std::string orphans = orphaned_topics(); !orphans.empty()) {
        check_.consequences.push_back(
            fmt::format("these topics are gone, and their directories become strays: {}{}", orphans,
                        orphans.find(protocol::offsets_topic) == std::string::npos
                            ? ""
                            : "; so every group loses its offsets"));
      }
    }
  }

  void restart_at_snapshot() {
    auto& segments = check_.segments;
    const Offset start = stored_.snapshot_offset;
    for (Finding& finding : check_.findings) {
      if (finding.outcome == Outcome::records_lost && is_covered(*finding.offsets)) {
        finding.remedy =
            fmt::format("start the log at offset {}; the snapshot stands for all before it", start);
        finding.outcome = Outcome::repaired;
      }
    }
    while (segments.size() > 1 && segments[1].file.base_offset <= start) {
      check_.discard_segment(0);
    }
    SegmentCheck& first = segments.front();
    if (first.file.base_offset == start) {
      return;
    }
    int64_t kept_from = first.size;
    const Status read = revisit(first, [&](const record::Batch& batch, int64_t position) {
      kept_from = batch.base_offset() == start ? position : kept_from;
    });
    if (!read) {
      check_.set_action(Action::leave, read.error().message);
      return;
    }
    // A cut before the snapshot's end leaves nothing after it.
    for (const DamagedRange& flaw : first.flaws) {
      kept_from =
          flaw.position < kept_from ? std::max(kept_from, flaw.position + flaw.size) : kept_from;
    }
    std::erase_if(first.flaws, [&](const DamagedRange& flaw) { return flaw.position < kept_from; });
    first.flaws.insert(first.flaws.begin(), {.size = kept_from});
    first.new_base_offset = start;
  }

  PartitionCheck& check_;
  const Survey& survey_;
  const StoredMetadata& stored_;
  const bool accepts_loss_;
  const std::string state_path_;
  const Result<std::vector<NodeId>> listed_voters_;
  bool is_observer_ = false;
  bool is_lone_ = false;
};

} // namespace

void check_metadata_log(PartitionCheck& check, const Survey& survey, bool accepts_loss) {
  MetadataPlan(check, survey, accepts_loss).make();
}

} // namespace beck::inspect
