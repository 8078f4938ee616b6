#include "client/admin/log_offsets.h"
#include "client/admin/partition_filter.h"
#include "client/admin/unlisted_topic.h"
#include "cmd/cli/admin_connection.h"
#include "cmd/cli/client_flags.h"
#include "cmd/cli/data_dir.h"
#include "cmd/cli/failures.h"
#include "cmd/cli/time_flag.h"
#include "cmd/subcommands.h"

namespace beck::cmd {
namespace {

using client::PartitionRange;
using client::TopicFilter;
namespace query = protocol::offset_query;

constexpr Flag offset_partition_flags[] = {
    {.name = "topic",
     .value = "PATTERN",
     .help = "Show the topics whose whole names match this regular expression. The default is all "
             "topics."},
    {.name = "partitions",
     .letter = 'p',
     .value = "N,...",
     .help = "Show only the partitions with these numbers. The default is all partitions."},
    {.name = "topic-partitions",
     .value = "LIST",
     .help = "Show the partitions in a comma-separated list of PATTERN:PARTITION or "
             "PATTERN:FROM-TO, where TO is excluded, such as orders:1,pay.*:2-5,:-3."},
    {.name = "exclude-internal-topics",
     .help = "Leave out internal topics, such as __consumer_offsets."},
    data_dir_flag,
};

constexpr Flag offset_output_flags[] = {
    {.name = "time",
     .value = "WHEN",
     .help = "Which offset to print: latest (-1, the default), earliest (-2), max-timestamp (-3), "
             "earliest-local (-4), latest-tiered (-5), earliest-pending-upload (-6), or the first "
             "offset at or after a time, given as epoch milliseconds, ISO 8601, or an age such as "
             "15m.",
     .choices =
         "latest,earliest,max-timestamp,earliest-local,latest-tiered,earliest-pending-upload"},
    json_flag,
};

Result<int64_t> read_query(const Arguments& arguments) {
  constexpr std::pair<std::string_view, int64_t> named[] = {
      {"latest", query::latest},
      {"earliest", query::earliest},
      {"max-timestamp", query::max_timestamp},
      {"earliest-local", query::earliest_local},
      {"latest-tiered", query::latest_tiered},
      {"earliest-pending-upload", query::earliest_pending_upload},
  };
  const std::string text = arguments.value("time").value_or("latest");
  for (const auto& [name, number] : named) {
    if (text == name || parse_number<int64_t>(text) == number) {
      return number;
    }
  }
  if (const auto time = parse_time_flag("time", text, wall_clock_ms())) {
    return *time;
  }
  return usage_error("--time takes latest, earliest, max-timestamp, epoch milliseconds, an ISO "
                     "8601 time or an age such as 15m, not '{}'",
                     text);
}

Result<std::vector<PartitionRange>> read_ranges(const Arguments& arguments) {
  if (const auto text = arguments.value("topic-partitions")) {
    if (arguments.has_any({"topic", "partitions"}) || !arguments.operands().empty()) {
      return failure("--topic-partitions cannot be used with other topics or --partitions");
    }
    return client::parse_partition_ranges(*text);
  }
  std::vector<TopicFilter> filters;
  if (const auto text = arguments.value("topic")) {
    BECK_ASSIGN(filters.emplace_back(), TopicFilter::pattern(*text));
  }
  std::ranges::transform(arguments.operands(), std::back_inserter(filters), TopicFilter::exactly);
  if (filters.empty()) {
    filters.emplace_back();
  }
  BECK_ASSIGN(const std::vector<int32_t> indexes,
              client::parse_partition_list(arguments.value("partitions").value_or("")));
  std::vector<PartitionRange> ranges;
  for (const TopicFilter& filter : filters) {
    for (const int64_t index : indexes) {
      ranges.push_back({filter, index, index + 1});
    }
    if (indexes.empty()) {
      ranges.push_back({filter});
    }
  }
  return ranges;
}

client::Partitions select_partitions(const client::Topics& topics,
                                     const std::vector<PartitionRange>& ranges,
                                     bool takes_internal) {
  client::Partitions selected;
  for (const auto& [topic_name, topic] : topics) {
    for (const client::PartitionDescription& partition : topic.partitions) {
      const TopicPartition name{topic_name, partition.index};
      const auto has_it = [&](const PartitionRange& range) { return range.contains(name); };
      if ((takes_internal || !topic.is_internal) && std::ranges::any_of(ranges, has_it)) {
        selected.insert(name);
      }
    }
  }
  return selected;
}

void print_offsets_text(const client::Offsets& offsets, Output& output) {
  // Kafka's script sorts by text, which puts partition 10 before 2.
  std::map<std::string, std::string> lines;
  for (const auto& [name, offset] : offsets) {
    if (offset.is_set()) {
      lines[to_string(name)] = fmt::format("{}:{}:{}\n", name.topic, name.partition, offset);
    }
  }
  for (const auto& [order, line] : lines) {
    output.write(line);
  }
}

void print_offsets_json(const client::Offsets& offsets, Output& output) {
  for (const auto& entry : offsets) {
    output.json_line([&](JsonWriter& json) {
      const auto& [name, offset] = entry;
      json.key("topic").string(name.topic).key("partition").number(name.partition).key("offset");
      offset.is_set() ? json.number(offset.value) : json.null();
    });
  }
}

Status run_get_offsets(const Arguments& arguments, Output& output) {
  BECK_ASSIGN(const int64_t wanted, read_query(arguments));
  const auto ranges = read_ranges(arguments);
  if (!ranges) {
    return usage_error("{}", ranges.error().message);
  }
  BECK_ASSIGN(const auto admin, connect_admin(arguments));
  BECK_ASSIGN(const client::Topics topics, client::list_topics(*admin));
  Failures failures(output);
  for (const std::string& name : arguments.operands()) {
    if (!topics.contains(name)) {
      failures.add(client::why_unlisted(*admin, name, topics));
    }
  }
  const client::Partitions partitions =
      select_partitions(topics, *ranges, !arguments.has("exclude-internal-topics"));
  if (partitions.empty() && failures.status()) {
    return failure("no partition matches; 'beck topics describe' shows those that exist");
  }
  const client::ListedOffsets listed = client::list_offsets(*admin, partitions, wanted);
  (arguments.has("json") ? print_offsets_json : print_offsets_text)(listed.offsets, output);
  for (const auto& [name, error] : listed.failures) {
    failures.add(error);
  }
  return failures.status();
}

} // namespace

Subcommand get_offsets_subcommand() {
  return {.name = "get-offsets",
          .script = "kafka-get-offsets",
          .summary = "Print each partition's end offset, start offset, or offset at a time.",
          .usage = {"[TOPIC]... [--time WHEN]"},
          .examples = {{"Print the end offset of each partition of a topic.",
                        "beck get-offsets orders"},
                       {"Print the offsets that two partitions had reached 15 minutes ago.",
                        "beck get-offsets orders -p 0,2 --time 15m"}},
          .flag_groups = {{"Which partitions", offset_partition_flags},
                          {"Output", offset_output_flags},
                          connection_group()},
          .max_operands = any_number,
          .run = [](const Arguments& arguments, Output& output) {
            return run_online_or_offline(run_get_offsets, arguments, output, {});
          }};
}

} // namespace beck::cmd
