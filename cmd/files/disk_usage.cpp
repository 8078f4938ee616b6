#include "inspect/disk_usage.h"

#include "base/clock.h"
#include "base/readable.h"
#include "cmd/cli/arguments.h"
#include "cmd/cli/output.h"
#include "cmd/subcommands.h"
#include "config/settings_file.h"

#include <algorithm>

namespace beck::cmd {
namespace {

using inspect::SpaceUse;

constexpr Flag usage_output_flags[] = {
    {.name = "topic",
     .value = "TOPIC",
     .help = "Show only this topic. The default is all topics.",
     .repeats = true},
    json_flag,
};

constexpr Flag broker_setting_flags[] = {
    {.name = "config",
     .value = "FILE",
     .help = "Read the broker's settings, such as log.retention.hours, from this TOML or "
             "server.properties file. A data directory does not record them, so by default beck "
             "assumes the default settings."},
    {.name = "set",
     .value = "KEY=VALUE",
     .help = "Assume this value for one of the broker's settings, overriding --config.",
     .repeats = true},
};

/// A topic and its partitions, or one other thing.
struct Group {
  std::string name;
  int64_t bytes = 0;
  std::vector<SpaceUse> uses;
};

/// The largest first.
std::vector<Group> group(std::vector<SpaceUse> uses) {
  std::vector<Group> groups;
  std::ranges::stable_sort(uses, {}, &SpaceUse::partition);
  for (SpaceUse& use : uses) {
    const std::string name =
        use.partition ? use.partition->topic : std::string(file_name_of(use.path));
    if (groups.empty() || groups.back().name != name || !use.partition) {
      groups.push_back({name});
    }
    groups.back().bytes += use.bytes;
    groups.back().uses.push_back(std::move(use));
  }
  std::ranges::stable_sort(groups, std::greater(), &Group::bytes);
  return groups;
}

std::string bar_of(int64_t bytes, int64_t largest) {
  constexpr int64_t width = 30;
  constexpr std::string_view eighths[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
  const auto length = static_cast<int64_t>(8.0 * width * static_cast<double>(bytes) /
                                           static_cast<double>(std::max<int64_t>(largest, 1)));
  std::string bar;
  for (int64_t i = 0; i < length / 8; ++i) {
    bar += "█";
  }
  return bar.append(eighths[length % 8]);
}

void print_text(const std::vector<Group>& groups, Output& output) {
  constexpr size_t max_name_width = 36;
  size_t width = 0;
  for (const Group& each : groups) {
    width = std::min(std::max(width, each.name.size() + 6), max_name_width);
  }
  const auto print_row = [&](const std::string& name, int64_t bytes) {
    const std::string bar = Output::is_terminal() ? bar_of(bytes, groups.front().bytes) : "";
    output.line("{:<{}} {:>10}{}{}", name, width, readable_size(bytes), bar.empty() ? "" : "  ",
                bar);
  };
  for (const Group& each : groups) {
    print_row(each.name, each.bytes);
    for (const SpaceUse& use : each.uses) {
      // An empty partition has nothing to explain.
      if (each.uses.size() > 1 && !use.reasons.empty()) {
        print_row("  " + to_string(*use.partition), use.bytes);
      }
      for (const inspect::SpaceReason& reason : use.reasons) {
        output.line("    {}: {}", readable_size(reason.bytes), reason.explanation);
      }
    }
  }
}

void print_totals(const inspect::Directory& directory, const std::vector<SpaceUse>& uses,
                  Output& output) {
  int64_t bytes = 0;
  for (const SpaceUse& use : uses) {
    bytes += parent_of(use.path) == directory.path ? use.bytes : 0;
  }
  output.print("{} holds {}", directory.path, readable_size(bytes));
  if (const auto space = local_file_system().space(directory.path)) {
    output.print("; its disk has {} free of {}", readable_size(space->usable_bytes),
                 readable_size(space->total_bytes));
  }
  output.write("\n");
}

void write_transaction(const inspect::OpenTransaction& open, JsonWriter& json) {
  json.begin_object().key("transactional_id");
  open.transactional_id ? json.string(*open.transactional_id) : json.null();
  json.key("producer_id").number(open.producer_id.value);
  json.key("start_offset").number(open.start_offset.value).key("start_time");
  open.start_ms >= 0 ? json.number(open.start_ms) : json.null();
  json.end_object();
}

void print_json(const SpaceUse& use, Output& output) {
  output.json_line([&](JsonWriter& json) {
    json.key("path").string(use.path).key("topic");
    use.partition
        ? json.string(use.partition->topic).key("partition").number(use.partition->partition)
        : json.null().key("partition").null();
    json.key("bytes").number(use.bytes).key("log_bytes").number(use.log_bytes);
    json.key("segments").number(use.segment_count).key("held").begin_array();
    for (const inspect::SpaceReason& reason : use.reasons) {
      json.begin_object().key("reason").string(reason.kind).key("bytes").number(reason.bytes);
      json.key("explanation").string(reason.explanation);
      if (reason.transaction) {
        write_transaction(*reason.transaction, json.key("transaction"));
      }
      json.end_object();
    }
    json.end_array();
  });
}

Status run_disk_usage(const Arguments& arguments, Output& output) {
  if (arguments.operands().empty()) {
    return usage_error("name the data directory");
  }
  BECK_ASSIGN(Properties fixed, arguments.properties("set"));
  if (const auto path = arguments.value("config")) {
    BECK_ASSIGN(Properties from_file, config::read_settings_file(*path));
    fixed.merge(from_file);
  }
  BECK_ASSIGN(const auto survey, inspect::Survey::take(arguments.operands()));
  BECK_ASSIGN(const std::vector<SpaceUse> all,
              inspect::measure_disk_usage(survey, fixed, wall_clock_ms()));
  std::vector<Group> groups = group(all);
  const std::vector<std::string> topics = arguments.values("topic");
  for (const std::string& topic : topics) {
    if (std::ranges::count(groups, topic, &Group::name) == 0) {
      return failure("no partition of topic '{}' is there", topic);
    }
  }
  std::erase_if(groups, [&](const Group& each) {
    return !topics.empty() && std::ranges::count(topics, each.name) == 0;
  });
  if (arguments.has("json")) {
    for (const Group& each : groups) {
      std::ranges::for_each(each.uses, [&](const SpaceUse& use) { print_json(use, output); });
    }
    return {};
  }
  print_text(groups, output);
  output.write("\n");
  for (const inspect::Directory& directory : survey.directories) {
    print_totals(directory, all, output);
  }
  return {};
}

} // namespace

Subcommand disk_usage_subcommand() {
  return {.name = "disk-usage",
          .summary =
              "Show what takes the disk space in a data directory, and why it is still there.",
          .usage = {"DIR... [--topic TOPIC] [--config FILE]"},
          .examples = {{"See which topics fill a disk, and why retention has kept their records.",
                        "beck disk-usage /var/lib/kafka --config /etc/kafka/server.properties"},
                       {"Show one topic as JSON.",
                        "beck disk-usage /var/lib/kafka --topic orders --json"}},
          .flag_groups = {{"Output", usage_output_flags},
                          {"The broker's settings", broker_setting_flags}},
          .max_operands = any_number,
          .run = run_disk_usage};
}

} // namespace beck::cmd
