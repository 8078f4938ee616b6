#include "checker.h"

#include "images.h"

#include <algorithm>

namespace beck::simulation {

using quorum::Member;
using quorum::ReplicaKey;

void Checker::on_open(const ReplicaKey& node, const Member& member, bool keeps_epoch) {
  Sighting& seen = sightings_[node];
  stage_.expect(!keeps_epoch || member.epoch() >= seen.epoch,
                "node {} was in epoch {}, and starts again in {}", node.id, seen.epoch,
                member.epoch());
  const quorum::MetadataLog& log = member.log();
  if (log.start() > Offset(0)) {
    stage_.note(Event::start_from_snapshot, node.id);
  }
  seen = {member.epoch(), log.end().offset, log.voters_end(), log.start()};
}

void Checker::on_step(const ReplicaKey& node, const Member& member, const Publications& published) {
  Sighting& seen = sightings_[node];
  const quorum::MetadataLog& log = member.log();
  if (log.start() > seen.committed) {
    stage_.note(Event::snapshot_installed, node.id);
  } else if (log.end().offset < seen.end) {
    stage_.note(Event::truncation, node.id);
  }
  if (member.leads() && std::exchange(seen.led, member.epoch()) != member.epoch()) {
    seen.has_committed = false;
    check_new_leader(node, member);
  }
  stage_.expect(log.committed() >= seen.committed && log.committed() <= log.end().offset,
                "node {} had committed up to {}, and now up to {} of a log that ends at {}",
                node.id, seen.committed, log.committed(), log.end().offset);
  if (log.committed() > seen.committed) {
    const Offset known_end = ledger_.end();
    check_commits(node.id, member, std::max(seen.committed, log.start()));
    if (member.leads() && ledger_.end() > known_end && !std::exchange(seen.has_committed, true)) {
      stage_.note(Event::first_commit_of_leader, node.id);
    }
  }
  if (member.leads() && log.voters_end() > seen.voters_end) {
    stage_.note(Event::voters_written, node.id);
  }
  for (const auto& [end, image] : published) {
    stage_.expect(end >= seen.published, "node {} has published offset {}, and then {}", node.id,
                  seen.published, end);
    seen.published = end;
    check_image(node.id, end, *image);
  }
  seen.epoch = member.epoch();
  seen.end = log.end().offset;
  seen.voters_end = log.voters_end();
  seen.committed = log.committed();
}

void Checker::check_new_leader(const ReplicaKey& node, const Member& member) {
  const LeaderEpoch epoch = member.epoch();
  stage_.note(Event::election, node.id);
  const auto [first, is_first] = leaders_.try_emplace(epoch, node.id);
  stage_.expect(is_first, "epoch {} has two leaders, {} and {}", epoch, first->second, node.id);

  // Its votes may have been so long on their way that later leaders have committed more.
  const auto& [end, latest] =
      *std::find_if(ledger_.entries().rbegin(), ledger_.entries().rend(),
                    [&](const auto& entry) { return entry.second.committed_in < epoch; });
  const quorum::MetadataLog& log = member.log();
  if (end > log.committed()) {
    const Result<Bytes> held = end <= log.written_end() ? log.read(latest.base_offset, 1) : Bytes();
    stage_.expect(held && !held->empty() && latest.is(record::Batch(*held)),
                  "node {} leads epoch {} without the batch of epoch {} committed at offset {}",
                  node.id, epoch, latest.epoch, latest.base_offset);
  }
}

void Checker::check_commits(NodeId node, const Member& member, Offset from) {
  const quorum::MetadataLog& log = member.log();
  while (from < log.committed()) {
    const Result<Bytes> bytes = log.read(from, 1);
    if (!stage_.expect(bytes && !bytes->empty() && record::Batch(*bytes).base_offset() == from,
                       "node {} cannot read the committed offset {}", node, from)) {
      return;
    }
    const record::Batch batch(*bytes);
    ledger_.witness(node, member.epoch(), batch);
    from = batch.next_offset();
  }
  const auto entry = ledger_.entries().find(log.committed());
  stage_.expect(entry != ledger_.entries().end() && digest_of(*entry->second.membership) ==
                                                        digest_of(log.committed_configuration()),
                "node {} has other voters at offset {} than the log names", node, log.committed());
}

void Checker::check_image(NodeId node, Offset end, const metadata::ClusterImage& image) {
  const auto entry = ledger_.entries().find(end);
  stage_.expect(entry != ledger_.entries().end() && entry->second.image_digest == digest_of(image),
                "the image of node {} at offset {} is not what the log comes to", node, end);
}

void Checker::on_vote(const ReplicaKey& voter, LeaderEpoch epoch, const ReplicaKey& candidate) {
  const auto [vote, is_first] = votes_.try_emplace({voter, epoch}, candidate);
  if (is_first && voter != candidate) {
    stage_.note(Event::vote, voter.id);
  }
  stage_.expect(vote->second == candidate, "node {} votes twice in epoch {}, for {} and for {}",
                voter.id, epoch, vote->second.id, candidate.id);
}

void Checker::on_producer_ids(ProducerId first, int32_t count) {
  const int64_t end = first.value + count;
  const auto later = producer_ids_.lower_bound(end);
  stage_.expect(later == producer_ids_.begin() || std::prev(later)->second <= first.value,
                "some producer ids from {} to {} are given out twice", first, end - 1);
  producer_ids_[first.value] = end;
}

void Checker::on_acknowledged(Event change, Offset since, Condition is_shown) {
  stage_.note(change);
  promises_.push_back({change, since, [is_shown = std::move(is_shown)](const Ledger::Entry& entry) {
                         return is_shown(*entry.image);
                       }});
}

void Checker::on_voters_acknowledged(Offset since, Callback<bool(const quorum::Voters&)> is_shown) {
  stage_.note(Event::voters_acknowledged);
  promises_.push_back({Event::voters_acknowledged, since,
                       [is_shown = std::move(is_shown)](const Ledger::Entry& entry) {
                         return entry.membership->voters && is_shown(*entry.membership->voters);
                       }});
}

void Checker::check_nothing_is_lost() {
  for (const Promise& promise : promises_) {
    stage_.expect(std::any_of(ledger_.entries().lower_bound(promise.since), ledger_.entries().end(),
                              [&](const auto& entry) { return promise.is_shown(entry.second); }),
                  "an acknowledged change is lost: {}, asked for at offset {}",
                  event_names[static_cast<size_t>(promise.change)], promise.since);
  }
}

} // namespace beck::simulation
