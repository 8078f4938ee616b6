#include "base/readable.h"
#include "client/admin/topic_usage.h"
#include "cmd/cli/table.h"
#include "cmd/cluster/topics/actions.h"

namespace beck::cmd::topics {

void print_overview(client::Admin& admin, const client::Topics& topics, Output& output) {
  if (topics.empty()) {
    output.notice("there are no topics to list; 'beck topics create NAME' makes one");
    return;
  }
  const client::TopicUsages usages = client::measure_topics(admin, topics);
  const bool is_refused = usages.size_failure.code() == ErrorCode::cluster_authorization_failed;
  Table table({{"TOPIC"}, {"PARTITIONS"}, {"RECORDS"}, {.title = "SIZE", .is_shown = !is_refused}});
  bool has_gaps = false;
  for (const auto& [name, topic] : topics) {
    const auto& [offsets, bytes] = usages.topics.at(name);
    table.add_row({name, std::to_string(topic.partitions.size()),
                   offsets ? std::to_string(*offsets) : "-", bytes ? readable_size(*bytes) : "-"});
    has_gaps = has_gaps || !offsets;
  }
  table.print(output);
  if (is_refused) {
    output.notice("sizes are not shown; they need the Describe permission on the cluster");
  } else if (!usages.size_failure) {
    output.notice("some sizes are not shown: " + usages.size_failure.error().message);
  }
  if (has_gaps) {
    output.notice("a dash means that a partition's leader is missing or did not answer; see 'beck "
                  "topics describe --unavailable-partitions'");
  }
}

} // namespace beck::cmd::topics
