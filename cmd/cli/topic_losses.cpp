#include "cmd/cli/topic_losses.h"

#include "base/readable.h"
#include "client/admin/retention_change.h"

namespace beck::cmd {

std::string records_text(const client::OffsetCount& count) {
  if (!count) {
    return "an unknown number of records";
  }
  return (*count > 0 ? "up to " : "") + counted(*count, "record");
}

std::map<std::string, Loss> losses_of_topics(client::Admin& admin, const client::Topics& topics) {
  const client::LogRanges ranges =
      client::peek_log_ranges(admin, topics, client::partitions_of(topics));
  std::map<std::string, Loss> losses;
  for (const auto& [name, topic] : topics) {
    client::OffsetCount count = 0;
    for (const client::PartitionDescription& partition : topic.partitions) {
      count = client::sum_of(count, ranges.at({name, partition.index}).size());
    }
    losses[name] = {fmt::format("topic '{}' ({}, {})", name,
                                counted(std::ssize(topic.partitions), "partition"),
                                records_text(count))};
  }
  return losses;
}

Losses losses_of_settings(client::Admin& admin, const client::ChangesByResource& changes,
                          std::string_view whose) {
  constexpr Loss::Verb change = {"change", "changed"};
  const auto topics = client::find_retention_losses(admin, changes);
  if (!topics) {
    return {{fmt::format("the retention of {} (this may delete {}: {})", whose,
                         records_text(std::nullopt), topics.error().message),
             change}};
  }
  Losses losses;
  for (const auto& [name, loss] : *topics) {
    losses.push_back(
        {fmt::format("topic '{}' ({}; this now deletes {})", name,
                     fmt::join(loss.reduction.changes, ", "), records_text(loss.records)),
         change});
  }
  return losses;
}

} // namespace beck::cmd
