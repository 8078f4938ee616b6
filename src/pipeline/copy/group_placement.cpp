#include "pipeline/copy/group_placement.h"

#include "base/text.h"
#include "pipeline/copy/destination_checks.h"

namespace beck::pipeline {
namespace {

std::string group_prefix(const TopicCopy& copy) {
  return copy.key + " group ";
}

bool means_members(ErrorCode code) {
  return code == ErrorCode::unknown_member_id || code == ErrorCode::illegal_generation ||
         code == ErrorCode::rebalance_in_progress || code == ErrorCode::stale_member_epoch;
}

} // namespace

void GroupPlacement::load(const TopicCopy& copy, const ProgressTopic& progress) {
  for (const auto& [rest, value] : progress.under(group_prefix(copy))) {
    const auto offsets = split(value, ' ');
    placements_[group_prefix(copy) + std::string(rest)] = {
        Offset(parse_number<int64_t>(offsets.front()).value_or(-1)),
        Offset(parse_number<int64_t>(offsets.back()).value_or(-1))};
  }
}

GroupPlacement::Moves GroupPlacement::moves_of(const std::string& group,
                                               const client::CommittedOffsets& offsets,
                                               const TopicCopies& copies) const {
  Moves moves;
  for (const auto& [name, committed] : offsets) {
    const TopicCopy& copy = copies.at(name.topic);
    if (name.partition >= std::ssize(copy.partitions)) {
      continue;
    }
    const PartitionCopy& partition = copy.partitions[name.partition];
    const Offset source = std::min(committed.offset, partition.position.next.offset);
    const Offset found = partition.offsets.translate(source);
    Move move{fmt::format("{}{} {}", group_prefix(copy), name.partition, group),
              {source, found.is_set() ? found : partition.position.written},
              committed.metadata,
              !found.is_set()};
    const auto last = placements_.find(move.key);
    if (!placed_.contains(group) || last == placements_.end() || last->second.source != source) {
      moves[copy.destination_partition(name.partition)] = std::move(move);
    }
  }
  return moves;
}

// A group before the markers at a partition's end is at the same record as one behind them, but
// Kafka's tools would show it with a lag.
Status GroupPlacement::pass_markers(std::map<std::string, Moves>& moves) {
  client::Offsets from;
  client::Partitions partitions;
  for (const auto& [group, of_group] : moves) {
    for (const auto& [name, move] : of_group) {
      if (move.is_at_end) {
        from[name] = move.placement.destination;
        partitions.insert(name);
      }
    }
  }
  if (from.empty()) {
    return {};
  }
  // The ends come first, so that the search covers all before them.
  BECK_ASSIGN(const client::Offsets ends,
              client::list_all_offsets(destination_, partitions, protocol::offset_query::latest,
                                       protocol::isolation::read_committed));
  std::erase_if(from, [&](const auto& entry) { return ends.at(entry.first) <= entry.second; });
  BECK_ASSIGN(const client::Partitions mixed, find_other_records(destination_, from));
  for (auto& [group, of_group] : moves) {
    for (auto& [name, move] : of_group) {
      if (move.is_at_end && from.contains(name) && !mixed.contains(name)) {
        move.placement.destination = ends.at(name);
      }
    }
  }
  return {};
}

Status GroupPlacement::move_group(const std::string& group, Moves& moves) {
  BECK_ASSIGN(const client::CommittedOffsets present,
              client::fetch_group_offsets(destination_, group));
  client::CommittedOffsets wanted;
  for (auto& [name, move] : moves) {
    const Offset now = present.contains(name) ? present.at(name).offset : Offset();
    const Placement last = placements_.contains(move.key) ? placements_.at(move.key) : Placement();
    if (now.is_set() && last.source == move.placement.source) {
      move.placement = last;
    } else if (now > move.placement.destination && now != last.destination) {
      return failure(
          "it has gone on to offset {} of {} in the destination, and would go back to {}", now,
          name, move.placement.destination);
    } else if (now != move.placement.destination) {
      wanted[name] = {.offset = move.placement.destination, .metadata = move.metadata};
    }
  }
  const Status committed =
      wanted.empty() ? Status() : client::commit_with_metadata(destination_, group, wanted);
  return means_members(committed.code()) ? failure("it has members in the destination") : committed;
}

Status GroupPlacement::place(const TopicCopies& copies, DestinationWriter& writer) {
  std::set<std::string> topics;
  for (const auto& [name, copy] : copies) {
    topics.insert(name);
  }
  BECK_ASSIGN(const auto groups, client::fetch_offsets_of_all_groups(source_, topics));
  std::map<std::string, Moves> moves;
  for (const auto& [group, offsets] : groups) {
    if (Moves of_group = moves_of(group, offsets, copies); !of_group.empty()) {
      moves[group] = std::move(of_group);
    }
  }
  BECK_TRY(pass_markers(moves));
  unplaced_.clear();
  std::vector<const Move*> made;
  for (auto& [group, of_group] : moves) {
    if (const Status moved = move_group(group, of_group); !moved) {
      // Each group would wait as long for a cluster that is away.
      BECK_TRY(client::is_transient(moved.code()) ? moved : Status());
      unplaced_[group] = moved.error().message;
      placed_.erase(group);
      continue;
    }
    placed_.insert(group);
    for (const auto& [name, move] : of_group) {
      made.push_back(&move);
    }
  }
  for (const Move* move : made) {
    const auto& [source, destination] = placements_[move->key] = move->placement;
    BECK_TRY(ProgressTopic::put(writer, move->key, fmt::format("{} {}", source, destination)));
  }
  return writer.commit();
}

} // namespace beck::pipeline
