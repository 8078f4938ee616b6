#include "cmd/records/backlog_notice.h"

#include "base/readable.h"
#include "client/admin/group_offsets.h"
#include "cmd/cli/output.h"

#include <fmt/ranges.h>

namespace beck::cmd {
namespace {

constexpr int32_t max_retry_ms = 5'000;

struct Positions {
  client::Topics topics;
  client::CommittedOffsets committed;
};

Result<Positions> positions_of(client::Admin& admin, const ConsumeJob& job) {
  const client::Subscription& wanted = job.subscription;
  const std::set<std::string> names(wanted.topics.begin(), wanted.topics.end());
  Positions found;
  BECK_ASSIGN(found.topics,
              client::list_topics(admin, wanted.pattern ? std::nullopt : std::optional(names)));
  std::erase_if(found.topics, [&](const auto& entry) {
    return !wanted.includes(entry.first, entry.second.is_internal,
                            job.settings.excludes_internal_topics);
  });
  if (!job.settings.group_id.empty()) {
    BECK_ASSIGN(found.committed, client::fetch_group_offsets(admin, job.settings.group_id));
  }
  return found;
}

/// Those after the last that the group has an offset for, in each topic that it has read.
client::Partitions added_partitions(const Positions& positions) {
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
                                          const Result<Positions>& positions) {
  BECK_TRY(positions);
  return client::count_skipped_records(admin, positions->topics, [&](const TopicPartition& name) {
    return wanted.partition.value_or(name.partition) == name.partition &&
           !positions->committed.contains(name) && !wanted.bounds.added_partitions.contains(name);
  });
}

} // namespace

Result<std::unique_ptr<client::Admin>> connect_before_reading(client::ClientSettings settings) {
  settings.default_api_timeout_ms = std::min(settings.default_api_timeout_ms, max_retry_ms);
  return client::Admin::connect(std::move(settings));
}

void print_skipped_by_group(const Result<client::SkippedRecords>& skipped, std::string_view group,
                            std::string_view tool) {
  // Any other failure stops the consumer too, which then reports it.
  if (!skipped &&
      (client::is_transient(skipped.code()) || skipped.code() == ErrorCode::request_timed_out)) {
    print_notice(
        fmt::format("where group '{}' has no offset it starts at the end, and how many records "
                    "that skips is not known: {}",
                    group, skipped.error().message));
  } else if (skipped && skipped->count > 0) {
    print_notice(fmt::format(
        "where group '{}' has no offset it starts at the end, skipping {}. To get them, "
        "stop it and run 'beck {} reset-offsets {} --topic {} --to-earliest "
        "--execute'",
        group, counted(skipped->count, "earlier record"), tool, group,
        fmt::join(skipped->topics, " --topic ")));
  }
}

Status prepare_start_at_end(ConsumeJob& job, bool says_skipped) {
  const bool looks_for_added =
      !job.settings.group_id.empty() && job.settings.keeps_remaining_records;
  if (!looks_for_added && !says_skipped) {
    return {};
  }
  BECK_ASSIGN(const auto admin, connect_before_reading(job.settings.client));
  const auto positions = positions_of(*admin, job);
  if (looks_for_added && positions) {
    job.subscription.bounds.added_partitions = added_partitions(*positions);
  }
  if (positions && !says_skipped) {
    return {};
  }
  const auto skipped = skipped_by(*admin, job.subscription, positions);
  if (!job.settings.group_id.empty()) {
    print_skipped_by_group(skipped, job.settings.group_id, "consumer-groups");
  } else if (skipped && skipped->count > 0) {
    print_notice(
        fmt::format("waiting for new records, after {}; --from-beginning or -e reads those",
                    counted(skipped->count, "earlier record")));
  }
  return {};
}

} // namespace beck::cmd
