#include "inspect/check/examination.h"

#include "inspect/check/in_parallel.h"

#include <algorithm>
#include <set>
#include <thread>

namespace beck::inspect {
namespace {

using namespace std::chrono_literals;

Status check_one_broker(const Survey& survey) {
  const Directory* first = nullptr;
  for (const Directory& each : survey.directories) {
    if (first != nullptr && each.identity && each.node_id() != first->node_id()) {
      return failure("{} is node {}'s and {} is node {}'s; name the directories of one broker",
                     first->path, first->node_id(), each.path, each.node_id());
    }
    first = first == nullptr && each.identity ? &each : first;
  }
  return {};
}

/// Reads and judges the partitions from this index on.
void check_partitions(Examination& examination, size_t first, const Examination::Options& options) {
  const auto partitions = std::span(examination.partitions).subspan(first);
  std::vector<SegmentCheck*> segments;
  int64_t total = 0;
  for (PartitionCheck& partition : partitions) {
    for (SegmentCheck& segment : partition.segments) {
      segments.push_back(&segment);
      const auto status = local_file_system().status(segment.file.log_path());
      total += status ? status->size : 0;
    }
  }
  std::atomic<int64_t> done = 0;
  const Task tick = [&] {
    if (options.on_progress) {
      options.on_progress(done, total);
    }
  };
  in_parallel(segments.size(), [&](size_t index) { segments[index]->run(done); }, tick);
  for (const SegmentCheck* segment : segments) {
    examination.segment_count += segment->file.is_missing ? 0 : 1;
    examination.batch_count += segment->batch_count;
    examination.byte_count += segment->size;
  }
  in_parallel(
      partitions.size(),
      [&](size_t index) { partitions[index].conclude(examination.survey, options.accepts_loss); },
      tick);
}

/// With `only`, it passes over the partitions at other paths.
Result<Examination> examine(const std::vector<std::string>& paths,
                            const Examination::Options& options,
                            const std::set<std::string>* only) {
  BECK_ASSIGN(Survey taken, Survey::take(paths, options.is_locked));
  Examination examination{std::move(taken)};
  const Survey& survey = examination.survey;
  BECK_TRY(check_one_broker(survey));
  check_directories(examination);
  // The metadata log comes first: whether it can be believed decides what is expected of the rest.
  for (const Replica& replica : survey.replicas) {
    if (replica.path == survey.metadata.path) {
      examination.partitions.push_back(PartitionCheck::prepare(survey, replica));
    }
  }
  const size_t first = examination.partitions.size();
  check_partitions(examination, 0, options);
  check_assignments(examination);
  if (only != nullptr) {
    const auto rest =
        std::ranges::remove_if(examination.partitions.begin() + static_cast<ptrdiff_t>(first),
                               examination.partitions.end(), [&](const PartitionCheck& each) {
                                 return !only->contains(each.replica.path);
                               });
    examination.partitions.erase(rest.begin(), rest.end());
  }
  check_partitions(examination, first, options);
  check_group_offsets(examination);
  return examination;
}

} // namespace

size_t Examination::finding_count() const {
  size_t count = findings.size();
  for (const PartitionCheck& partition : partitions) {
    count += partition.findings.size();
  }
  return count;
}

Result<Examination> Examination::run(const std::vector<std::string>& paths,
                                     const Options& options) {
  BECK_ASSIGN(Examination first, examine(paths, options, nullptr));
  if (first.finding_count() == 0 ||
      std::ranges::none_of(first.survey.directories, &Directory::is_in_use)) {
    return first;
  }
  std::set<std::string> suspects;
  for (const PartitionCheck& partition : first.partitions) {
    if (!partition.findings.empty()) {
      suspects.insert(partition.replica.path);
    }
  }
  // Long enough for a broker to finish making, replacing or removing a file.
  std::this_thread::sleep_for(1s);
  BECK_ASSIGN(const Examination second, examine(paths, options, &suspects));
  std::set<std::pair<std::string, int64_t>> lasting;
  const auto note = [&](const std::vector<Finding>& findings) {
    for (const Finding& finding : findings) {
      lasting.emplace(finding.file, finding.position);
    }
  };
  const auto has_passed = [&](const Finding& finding) {
    return !lasting.contains({finding.file, finding.position});
  };
  note(second.findings);
  std::ranges::for_each(second.partitions, note, &PartitionCheck::findings);
  std::erase_if(first.findings, has_passed);
  for (PartitionCheck& partition : first.partitions) {
    std::erase_if(partition.findings, has_passed);
  }
  return first;
}

} // namespace beck::inspect
