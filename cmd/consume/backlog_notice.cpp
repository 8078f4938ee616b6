#include "cmd/consume/backlog_notice.h"

#include "client/admin/group_offsets.h"
#include "cmd/cli/output.h"

#include <fmt/ranges.h>

namespace beck::cmd {
namespace {

constexpr int32_t max_retry_ms = 5'000;

Result<client::SkippedRecords> skipped_by(client::Admin& admin, const ConsumeJob& job) {
  const client::Subscription& wanted = job.subscription;
  const std::set<std::string> names(wanted.topics.begin(), wanted.topics.end());
  BECK_ASSIGN(client::Topics topics,
              client::list_topics(admin, wanted.pattern ? std::nullopt : std::optional(names)));
  std::erase_if(topics, [&](const auto& entry) {
    const bool is_hidden = entry.second.is_internal && job.settings.excludes_internal_topics;
    return wanted.pattern && (is_hidden || !wanted.pattern(entry.first));
  });
  client::CommittedOffsets committed;
  if (!job.settings.group_id.empty()) {
    BECK_ASSIGN(committed, client::fetch_group_offsets(admin, job.settings.group_id));
  }
  return client::count_skipped_records(admin, topics, [&](const TopicPartition& name) {
    return wanted.partition.value_or(name.partition) == name.partition &&
           !committed[name].offset.is_set();
  });
}

std::string records_text(int64_t count) {
  return fmt::format("{} earlier record{}", count, count == 1 ? "" : "s");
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
      (client::is_passing(skipped.code()) || skipped.code() == ErrorCode::request_timed_out)) {
    print_notice(fmt::format("where group '{}' is new it starts at the end, and how many records "
                             "that skips is not known: {}",
                             group, skipped.error().message));
  } else if (skipped && skipped->count > 0) {
    print_notice(fmt::format("group '{}' is new, and starts at the end, skipping {}. To get them, "
                             "stop it and run 'beck {} reset-offsets {} --topic {} --to-earliest "
                             "--execute'",
                             group, records_text(skipped->count), tool, group,
                             fmt::join(skipped->topics, " --topic ")));
  }
}

Status report_skipped_backlog(const ConsumeJob& job) {
  BECK_ASSIGN(const auto admin, connect_before_reading(job.settings.client));
  const auto skipped = skipped_by(*admin, job);
  if (!job.settings.group_id.empty()) {
    print_skipped_by_group(skipped, job.settings.group_id, "consumer-groups");
  } else if (skipped && skipped->count > 0) {
    print_notice(
        fmt::format("waiting for new records, after {}; --from-beginning or -e reads those",
                    records_text(skipped->count)));
  }
  return {};
}

} // namespace beck::cmd
