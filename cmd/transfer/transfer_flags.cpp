#include "cmd/transfer/transfer_flags.h"

#include "base/clock.h"
#include "base/readable.h"
#include "client/admin/setting_units.h"
#include "client/librdkafka_settings.h"
#include "client/setting_names.h"
#include "cmd/cli/progress.h"
#include "cmd/cli/registry_flags.h"
#include "cmd/cli/time_flag.h"
#include "inspect/backup_manifest.h"
#include "protocol/topic_name.h"
#include "registry/client/http_registry.h"

namespace beck::cmd {
namespace {

constexpr Flag destination_topic_flags[] = {
    {.name = "rename",
     .value = "OLD=NEW",
     .help = "Write the records of topic OLD into topic NEW.",
     .repeats = true},
    {.name = "prefix",
     .value = "TEXT",
     .help = "Put TEXT before the name of each topic that --rename does not name."},
    {.name = "config",
     .value = "KEY=VALUE",
     .help = "Create the topics with this setting in place of the source's, such as "
             "retention.ms=-1. A topic that exists keeps its settings.",
     .repeats = true},
    {.name = "append",
     .help = "Write into a topic although it has other records. By default that is refused."},
    {.name = "allow-expired",
     .help = "Write records although the topic's retention or compaction will soon delete them. By "
             "default that is refused."},
    {.name = "no-schemas",
     .help = "Leave the schema ids in the records as they are, and register no schemas."},
    {.name = "foreign-ids",
     .value = "PARTS",
     .help = "Which parts of the records may have the schema id of a subject that is not named "
             "after their topic, and are to get the new id: key, value, both or none. By default "
             "such a record is an error, since plain bytes can look the same.",
     .choices = "key,value,both,none"},
    {.name = "name",
     .value = "NAME",
     .help = "Keep the progress under this name. A run with a new name starts from the beginning, "
             "beside any earlier run between the same two topics."},
    {.name = "dry-run",
     .help = "Check the destination, print what would be created, and change nothing."},
};

constexpr Flag transfer_output_flags[] = {json_flag, no_progress_flag};

template <class Settings>
Result<Settings> parse_with_defaults(Properties properties, Properties defaults) {
  client::add_missing_settings(properties, std::move(defaults));
  auto settings = Settings::parse(properties);
  return settings ? std::move(settings) : usage_error("{}", settings.error().message);
}

std::string text_of(const pipeline::CopyStatus& status, const pipeline::CopyOptions& options,
                    std::string_view verb) {
  std::string text = fmt::format("{} {} of {}", verb, counted(status.written_records, "record"),
                                 counted(status.topics, "topic"));
  if (status.read_records != status.written_records) {
    text += fmt::format(", out of {} read", status.read_records);
  }
  if (status.is_resumed) {
    text += ", after those of an earlier run";
  }
  if (options.places_groups) {
    text += fmt::format(", and placed {}", counted(status.placed_groups, "group"));
  }
  return text;
}

void print_json(Output& output, const pipeline::CopyStatus& status) {
  output.json_line([&](JsonWriter& json) {
    json.key("topics").number(status.topics);
    json.key("read").number(status.read_records).key("written").number(status.written_records);
    json.key("skipped").number(status.skipped_records).key("lag").number(status.lag);
    json.key("groups").number(status.placed_groups);
    json.key("groups_left").number(status.unplaced_groups);
    json.key("exactly_once").boolean(status.is_exactly_once);
    json.key("resumed").boolean(status.is_resumed);
  });
}

} // namespace

FlagGroup destination_topics_group() {
  return {"The topics that are written", destination_topic_flags};
}

FlagGroup transfer_output_group() {
  return {"Output", transfer_output_flags};
}

Result<pipeline::TopicSelection> selection_from(const Arguments& arguments,
                                                std::vector<std::string> names) {
  pipeline::TopicSelection selection{.names = std::move(names)};
  for (const std::string& name : selection.names) {
    BECK_TRY(protocol::check_topic_name(name));
  }
  if (const auto text = arguments.value("include")) {
    auto pattern = client::compile_topic_pattern(*text);
    if (!pattern) {
      return usage_error("--include: {}", pattern.error().message);
    }
    selection.pattern = std::make_shared<client::TopicPattern>(*std::move(pattern));
    selection.pattern_text = *text;
  }
  return selection;
}

Result<pipeline::CopyOptions> copy_options_from(const Arguments& arguments,
                                                std::vector<std::string> names) {
  pipeline::CopyOptions options{.prefix = arguments.value("prefix").value_or(""),
                                .name = arguments.value("name").value_or(""),
                                .carries_schemas = !arguments.has("no-schemas"),
                                .appends = arguments.has("append"),
                                .allows_expiry = arguments.has("allow-expired"),
                                .is_dry_run = arguments.has("dry-run")};
  BECK_ASSIGN(options.topics, selection_from(arguments, std::move(names)));
  BECK_ASSIGN(const Properties new_names, arguments.properties("rename"));
  options.new_names.insert(new_names.begin(), new_names.end());
  BECK_ASSIGN(options.topic_settings, arguments.properties("config"));
  client::expand_units(options.topic_settings);
  BECK_ASSIGN(options.until_ms, time_flag(arguments, "until", wall_clock_ms()));
  if (const auto parts = arguments.value("foreign-ids")) {
    options.foreign_ids = {parts == "key" || parts == "both", parts == "value" || parts == "both"};
    if (parts != "none" && options.foreign_ids == std::array{false, false}) {
      return usage_error("--foreign-ids takes key, value, both or none, not '{}'", *parts);
    }
  }
  if (arguments.has("name") && !protocol::check_topic_name(options.name)) {
    return usage_error("--name takes letters, digits, '.', '_' and '-', not '{}'", options.name);
  }
  return options;
}

Result<ConnectedSource> ConnectedSource::from(const Arguments& arguments, Properties properties) {
  const bool has_url = properties.contains(registry::url_setting);
  BECK_ASSIGN(auto registry, registry_from(arguments, properties));
  properties["isolation.level"] = "read_committed";

  BECK_ASSIGN(auto settings,
              parse_with_defaults<client::ConsumerSettings>(
                  std::move(properties), {{"max.partition.fetch.bytes", "2097152"}}));
  settings.client.local_cluster = arguments.local_cluster;
  BECK_ASSIGN(auto admin, client::Admin::connect(settings.client));
  return ConnectedSource{{std::move(settings), std::move(registry), has_url}, std::move(admin)};
}

Result<ConnectedDestination> ConnectedDestination::from(const Arguments& arguments,
                                                        Properties properties) {
  const bool has_url = properties.contains(registry::url_setting);
  BECK_ASSIGN(auto registry, registry_from(arguments, properties));
  BECK_ASSIGN(auto settings, parse_with_defaults<client::ProducerSettings>(
                                 std::move(properties), {{"buffer.memory", "8388608"}}));
  if (settings.acks != -1) {
    return usage_error("a copy needs acks=all, or its progress could get ahead of its records");
  }
  BECK_ASSIGN(auto admin, client::Admin::connect(settings.client));
  return ConnectedDestination{{std::move(settings), std::move(registry), has_url},
                              std::move(admin)};
}

Status read_manifests(const std::vector<std::string>& directories, pipeline::CopyOptions& options) {
  for (const std::string& directory : directories) {
    BECK_ASSIGN(auto manifest, inspect::BackupManifest::read(directory));
    for (const auto& [name, topic] : (manifest ? *manifest : manifest.emplace()).topics) {
      options.original_settings[name] = topic.settings;
      for (int32_t index = 0; const inspect::BackedUpPartition& partition : topic.partitions) {
        if (partition.settled.offset < partition.end) {
          options.unsettled[{name, index}] = {partition.settled.offset, partition.end};
        }
        ++index;
      }
      if (topic.is_superseded) {
        options.hidden_topics.insert(name);
      }
    }
  }
  return {};
}

Status run_copy(const Arguments& arguments, Output& output, ConnectedSource& source,
                ConnectedDestination& destination, const pipeline::CopyOptions& options,
                std::string_view verb) {
  const bool is_json = arguments.has("json");
  Progress progress(source.admin->cluster().loop());
  std::optional<pipeline::CopyStatus> last;
  std::optional<pipeline::CopyStatus> shown;
  // In text only a pause is worth a line: a whole look with nothing new.
  const auto on_status = [&](const pipeline::CopyStatus& status) {
    const bool is_steady = std::exchange(last, status) == status && status.lag == 0;
    if ((is_json || is_steady) && std::exchange(shown, status) != status) {
      progress.clear();
      is_json ? print_json(output, status)
              : output.line("lag 0: {}", text_of(status, options, verb));
      static_cast<void>(output.flush());
    }
  };
  const pipeline::CopyEvents events{arguments.has("no-progress") ? nullptr : &progress,
                                    [&](const std::string& text) { output.notice(text); },
                                    on_status};
  BECK_ASSIGN(const pipeline::CopyStatus status,
              pipeline::run_copy_job(*source.admin, source.cluster, *destination.admin,
                                     destination.cluster, options, events));
  if (is_json && options.is_dry_run) {
    output.json_line([&](JsonWriter& json) {
      json.key("topics").number(status.topics).key("lag").number(status.lag);
    });
  } else if (is_json) {
    print_json(output, status);
  } else if (options.is_dry_run) {
    output.line("would read up to {} of {}", counted(status.lag, "record"),
                counted(status.topics, "topic"));
  } else {
    output.line("{}", text_of(status, options, verb));
  }
  // A signal is how a copy that follows is meant to end.
  if (status.signal != 0 && (!options.follows || options.until_ms)) {
    return silent_exit(signal_exit_status(status.signal));
  }
  return status.unplaced_groups > 0 || status.skipped_records > 0 ? silent_exit() : Status();
}

} // namespace beck::cmd
