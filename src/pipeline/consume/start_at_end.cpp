#include "pipeline/consume/start_at_end.h"

#include "base/readable.h"
#include "base/standard_streams.h"
#include "client/admin/group_offsets.h"
#include "pipeline/before_reading.h"

namespace beck::pipeline {
namespace {

struct GroupOffsets {
  client::Topics topics;
  client::CommittedOffsets committed;
};

Result<GroupOffsets> group_offsets_of(client::Admin& admin, const ConsumerSource& source) {
  const client::Subscription& wanted = source.subscription;
  const std::set<std::string> names(wanted.topics.begin(), wanted.topics.end());
  GroupOffsets found;
  BECK_ASSIGN(found.topics,
              client::list_topics(admin, wanted.pattern ? std::nullopt : std::optional(names)));
  std::erase_if(found.topics, [&](const auto& entry) {
    return !wanted.includes(entry.first, entry.second.is_internal,
                            source.settings.excludes_internal_topics);
  });
  if (!source.settings.group_id.empty()) {
    BECK_ASSIGN(found.committed, client::fetch_group_offsets(admin, source.settings.group_id));
  }
  return found;
}

/// Those after the last that the group has an offset for, in each topic that it has read.
client::Partitions added_partitions(const GroupOffsets& positions) {
  client::Partitions added;
  for (const auto& [name, topic] : positions.topics) {
    const auto after = positions.committed.upper_bound({name, INT32_MAX});
    if (after == positions.committed.begin() || std::prev(after)->first.topic != name) {
      continue;
    }
    for (int32_t index = std::prev(after)->first.partition + 1;
         index < std::ssize(topic.partitions); ++index) {
      added.insert({name, index});
    }
  }
  return added;
}

Result<client::SkippedRecords> skipped_by(client::Admin& admin, const client::Subscription& wanted,
                                          const Result<GroupOffsets>& positions) {
  BECK_TRY(positions);
  return client::count_skipped_records(admin, positions->topics, [&](const TopicPartition& name) {
    return wanted.partition.value_or(name.partition) == name.partition &&
           !positions->committed.contains(name) && !wanted.bounds.added_partitions.contains(name);
  });
}

} // namespace

Status prepare_start_at_end(ConsumerSource& source, bool says_skipped) {
  const bool looks_for_added =
      !source.settings.group_id.empty() && source.settings.keeps_remaining_records;
  if (!looks_for_added && !says_skipped) {
    return {};
  }
  BECK_ASSIGN(const auto admin, connect_before_reading(source.settings.client));
  const auto positions = group_offsets_of(*admin, source);
  if (looks_for_added && positions) {
    source.subscription.bounds.added_partitions = added_partitions(*positions);
  }
  if (positions && !says_skipped) {
    return {};
  }
  const auto skipped = skipped_by(*admin, source.subscription, positions);
  if (!source.settings.group_id.empty()) {
    print_skipped_by_group(skipped, source.settings.group_id, "consumer-groups");
  } else if (skipped && skipped->count > 0) {
    print_notice(
        fmt::format("waiting for new records, after {}; --from-beginning or -e reads those",
                    counted(skipped->count, "earlier record")));
  }
  return {};
}

} // namespace beck::pipeline
