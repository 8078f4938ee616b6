#include "inspect/check/replica_comparison.h"

#include "inspect/check/in_parallel.h"
#include "record/record_reader.h"
#include "storage/partition_metadata.h"

#include <algorithm>

namespace beck::inspect {
namespace {

using record::Batch;

/// A replica's batches in order, up to its first flaw.
class BatchCursor {
public:
  explicit BatchCursor(const PartitionCheck& check) : check_(check) {}

  /// Nothing before the first advance() and after the last. Valid until the next.
  const std::optional<Batch>& batch() const { return piece_.batch; }
  int64_t position() const { return piece_.position; }
  std::string path() const { return check_.segments[opened_ - 1].file.log_path(); }
  NodeId node() const { return check_.replica.directory->node_id(); }

  Status advance() {
    for (piece_ = {};;) {
      if (walk_) {
        BECK_ASSIGN(auto piece, walk_->next());
        if (piece || !check_.segments[opened_ - 1].flaws.empty()) {
          piece_ = piece && piece->fault.empty() ? *std::move(piece) : SegmentWalk::Piece();
          return {};
        }
      }
      if (opened_ == check_.segments.size()) {
        return {};
      }
      const SegmentCheck& segment = check_.segments[opened_++];
      // A running broker removes old segments, and replaces compacted ones.
      const Status open = open_segment(segment);
      if (!open && (walk_ || !is_missing_file(open.error()))) {
        return is_missing_file(open.error()) ? Status() : open;
      }
    }
  }

private:
  Status open_segment(const SegmentCheck& segment) {
    BECK_ASSIGN(auto file, local_file_system().open(segment.file.log_path(), OpenMode::read));
    BECK_ASSIGN(const int64_t size, file->size());
    SegmentWalk::Rules rules = segment.rules;
    rules.checks_records = false;
    rules.index = {};
    const int64_t sound_size = segment.flaws.empty() ? segment.size : segment.flaws[0].position;
    walk_.emplace(*file, 0, std::min(size, sound_size), rules);
    file_ = std::move(file);
    return {};
  }

  const PartitionCheck& check_;
  size_t opened_ = 0;
  std::shared_ptr<File> file_;
  std::optional<SegmentWalk> walk_;
  SegmentWalk::Piece piece_;
};

/// What compaction leaves of a batch whatever it takes out.
auto identity_of(const Batch& batch) {
  return std::tuple(batch.base_offset(), batch.last_offset(), batch.leader_epoch(),
                    batch.producer_id(), batch.producer_epoch(), batch.base_sequence(),
                    batch.is_transactional(), batch.is_control());
}

/// Whether the records at the offsets that both batches have are the same.
Result<bool> share_their_records(const Batch& left, const Batch& right) {
  Buffer left_scratch;
  Buffer right_scratch;
  BECK_ASSIGN(auto left_reader, record::RecordReader::open(left, left_scratch));
  BECK_ASSIGN(auto right_reader, record::RecordReader::open(right, right_scratch));
  const auto contents = [](const record::Record& each) {
    return std::tie(each.timestamp, each.key, each.value, each.header_count, each.encoded_headers);
  };
  record::Record ours;
  record::Record theirs;
  for (bool has_theirs = right_reader.next(theirs); has_theirs && left_reader.next(ours);) {
    while (has_theirs && theirs.offset < ours.offset) {
      has_theirs = right_reader.next(theirs);
    }
    if (has_theirs && theirs.offset == ours.offset && contents(theirs) != contents(ours)) {
      return false;
    }
  }
  return true;
}

struct ReplicaCopy {
  const Survey* survey = nullptr;
  PartitionCheck* check = nullptr;

  Offset checkpointed(Checkpoint Directory::* checkpoint) const {
    return (check->replica.directory->*checkpoint).find(check->replica.name);
  }
  int64_t size() const {
    int64_t bytes = 0;
    for (const SegmentCheck& segment : check->segments) {
      bytes += segment.size;
    }
    return bytes;
  }
};

struct ReplicaPair {
  ReplicaCopy left;
  ReplicaCopy right;
  int64_t batch_count = 0;
  std::optional<Finding> finding;
};

Finding divergence(const BatchCursor& left, const Batch& ours, const BatchCursor& right,
                   const Batch& theirs) {
  const auto describe = [](const Batch& batch) {
    return fmt::format("{} from leader epoch {}",
                       to_string(OffsetRange{batch.base_offset(), batch.last_offset()}),
                       batch.leader_epoch());
  };
  const std::string there = describe(theirs);
  return {left.path(),
          left.position(),
          OffsetRange{std::min(ours.base_offset(), theirs.base_offset())},
          fmt::format("the replicas diverge: node {} has {}, and node {} has {} at byte {} of {}",
                      left.node(), describe(ours), right.node(),
                      there == describe(ours) ? "other contents for them" : there, right.position(),
                      right.path()),
          "decide which is right; while a broker that has that copy leads, stop the other and move "
          "its directory of this partition away, so that it fetches a fresh one",
          Finding::Outcome::left};
}

/// Of two batches that are not byte for byte the same.
Result<bool> differ_by_compaction(const Batch& ours, const Batch& theirs) {
  // Kafka's cleaner builds the formats before 0.11 anew, and they keep nothing to go by.
  if (ours.is_legacy() || theirs.is_legacy()) {
    return true;
  }
  return identity_of(ours) == identity_of(theirs) ? share_their_records(ours, theirs) : false;
}

Status compare(ReplicaPair& pair) {
  const auto& [first, second] = std::tie(pair.left, pair.right);
  const bool is_compacted = first.survey->may_have_gaps(first.check->replica) ||
                            second.survey->may_have_gaps(second.check->replica);
  const Offset committed = std::min(first.checkpointed(&Directory::high_watermarks),
                                    second.checkpointed(&Directory::high_watermarks));
  const Offset start = std::max(first.checkpointed(&Directory::start_offsets),
                                second.checkpointed(&Directory::start_offsets));
  BatchCursor left(*first.check);
  BatchCursor right(*second.check);
  BECK_TRY(left.advance());
  BECK_TRY(right.advance());
  while (left.batch() && right.batch()) {
    const Batch ours = *left.batch();
    const Batch theirs = *right.batch();
    // Only one has it: it is before the other's start, or compaction took it from there.
    if (ours.last_offset() < std::max(start, theirs.base_offset())) {
      BECK_TRY(left.advance());
      continue;
    }
    if (theirs.last_offset() < std::max(start, ours.base_offset())) {
      BECK_TRY(right.advance());
      continue;
    }
    if (ours.bytes() != theirs.bytes()) {
      if (ours.leader_epoch() != theirs.leader_epoch() &&
          std::max(ours.base_offset(), theirs.base_offset()) >= committed) {
        return {};
      }
      BECK_ASSIGN(const bool agree, is_compacted ? differ_by_compaction(ours, theirs) : false);
      if (!agree) {
        pair.finding = divergence(left, ours, right, theirs);
        return {};
      }
    }
    ++pair.batch_count;
    BECK_TRY(left.advance());
    BECK_TRY(right.advance());
  }
  return {};
}

/// A topic that was deleted and made again is another topic.
Uuid topic_id_of(const Replica& replica) {
  if (replica.is_metadata_log()) {
    return storage::metadata_topic_id;
  }
  if (replica.topic != nullptr) {
    return replica.topic->id;
  }
  const auto stored = storage::read_topic_id(local_file_system(), replica.path);
  return stored ? *stored : Uuid();
}

} // namespace

Result<std::vector<std::vector<std::string>>> group_by_node(const std::vector<std::string>& paths) {
  BECK_ASSIGN(const auto checked, Survey::check_paths(paths));
  std::map<NodeId, std::vector<std::string>> nodes;
  std::map<std::string, std::string> clusters;
  for (const std::string& path : checked) {
    const auto meta = storage::MetaProperties::read(local_file_system(), path);
    nodes[meta && *meta ? (*meta)->node_id : NodeId()].push_back(path);
    if (meta && *meta) {
      clusters.emplace((*meta)->cluster_id, path);
    }
  }
  if (clusters.size() > 1) {
    return failure("{} and {} belong to different clusters, as their meta.properties say",
                   clusters.begin()->second, clusters.rbegin()->second);
  }
  // With one node in sight, a directory that has lost its identity is taken for that node's.
  if (nodes.size() - nodes.count(NodeId()) <= 1) {
    return std::vector<std::vector<std::string>>{checked};
  }
  std::vector<std::vector<std::string>> groups;
  groups.reserve(nodes.size());
  for (auto& [node, own] : nodes) {
    groups.push_back(std::move(own));
  }
  return groups;
}

ComparisonTotals compare_replicas(std::span<Examination> nodes,
                                  const Callback<void(int64_t, int64_t)>& on_progress) {
  std::map<std::pair<TopicPartition, Uuid>, std::vector<ReplicaCopy>> partitions;
  std::vector<ReplicaPair> pairs;
  ComparisonTotals totals;
  for (Examination& node : nodes) {
    for (PartitionCheck& check : node.partitions) {
      if (check.segments.empty()) {
        continue;
      }
      std::vector<ReplicaCopy>& others =
          partitions[{check.replica.name, topic_id_of(check.replica)}];
      for (const ReplicaCopy& other : others) {
        pairs.push_back({other, {&node.survey, &check}});
      }
      totals.partition_count += others.size() == 1 ? 1 : 0;
      others.push_back({&node.survey, &check});
    }
  }
  int64_t total = 0;
  for (const ReplicaPair& pair : pairs) {
    total += pair.left.size();
  }
  std::atomic<int64_t> done = 0;
  const auto work = [&](size_t index) {
    ReplicaPair& pair = pairs[index];
    if (const Status read = compare(pair); !read) {
      pair.finding = Finding{pair.left.check->replica.path,
                             0,
                             std::nullopt,
                             fmt::format("it cannot be compared with {}: {}",
                                         pair.right.check->replica.path, read.error().message),
                             "make both readable, and check again",
                             Finding::Outcome::left};
    }
    done += pair.left.size();
  };
  in_parallel(pairs.size(), work, [&] { on_progress(done, total); });
  for (ReplicaPair& pair : pairs) {
    totals.batch_count += pair.batch_count;
    if (pair.finding) {
      pair.left.check->findings.push_back(*std::move(pair.finding));
    }
  }
  return totals;
}

} // namespace beck::inspect
