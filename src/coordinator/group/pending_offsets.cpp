#include "coordinator/group/pending_offsets.h"

#include "replica/partition.h"

#include <algorithm>

namespace beck::coordinator {

std::vector<TopicPartition> PendingOffsets::partitions() const {
  std::vector<TopicPartition> all;
  all.reserve(commits_.size());
  for (const auto& [partition, commits] : commits_) {
    all.push_back(partition);
  }
  return all;
}

void PendingOffsets::add(ProducerId producer, const TopicPartition& partition,
                         protocol::OffsetCommitValue offset) {
  std::vector<Commit>& commits = commits_[partition];
  std::erase_if(commits, [&](const Commit& earlier) { return earlier.producer == producer; });
  commits.push_back({producer, std::move(offset)});
}

void PendingOffsets::supersede(const TopicPartition& partition) {
  if (const auto found = commits_.find(partition); found != commits_.end()) {
    for (Commit& commit : found->second) {
      commit.offset.reset();
    }
  }
}

void PendingOffsets::end(ProducerId producer, bool commits, Committed& committed) {
  for (auto& [partition, pending] : commits_) {
    const auto own = std::ranges::find(pending, producer, &Commit::producer);
    if (own == pending.end()) {
      continue;
    }
    if (commits && own->offset) {
      committed[partition] = *std::move(own->offset);
      std::for_each(pending.begin(), own, [](Commit& earlier) { earlier.offset.reset(); });
    }
    pending.erase(own);
  }
  std::erase_if(commits_, [](const auto& entry) { return entry.second.empty(); });
}

} // namespace beck::coordinator
