#include "client/consumer/consumer_settings.h"

#include "base/text.h"
#include "base/time_text.h"

#include <algorithm>

namespace beck::client {
namespace {

void read_assignors(SettingsReader& reader, std::vector<Assignor>& assignors) {
  constexpr std::string_view name = "partition.assignment.strategy";
  const auto list = reader.text(name);
  if (!list) {
    return;
  }
  assignors.clear();
  for (const std::string& item : split_list(*list)) {
    const auto assignor = assignor_named(item);
    if (!assignor) {
      reader.refuse(name, fmt::format("'{}' is not one of Kafka's range, roundrobin, sticky and "
                                      "cooperative-sticky assignors",
                                      item));
    } else if (std::ranges::count(assignors, *assignor) == 0) {
      assignors.push_back(*assignor);
    }
  }
  if (assignors.empty()) {
    reader.refuse(name, "it must name an assignor");
  }
}

void read_protocol(SettingsReader& reader, ConsumerSettings& settings) {
  settings.uses_consumer_protocol = reader.choice("group.protocol", {"classic", "consumer"}) == 1;
  settings.remote_assignor = reader.text("group.remote.assignor");
  if (settings.remote_assignor && !settings.uses_consumer_protocol) {
    reader.refuse("group.remote.assignor", "it needs group.protocol=consumer");
  }
  constexpr std::pair<std::string_view, std::string_view> replacements[] = {
      {"partition.assignment.strategy", "group.remote.assignor"},
      {"session.timeout.ms", "the group's consumer.session.timeout.ms"},
      {"heartbeat.interval.ms", "the group's consumer.heartbeat.interval.ms"}};
  for (const auto& [name, replacement] : replacements) {
    if (settings.uses_consumer_protocol && reader.has(name)) {
      reader.refuse(name, fmt::format("with group.protocol=consumer, set {} instead", replacement));
    }
  }
}

void read_group(SettingsReader& reader, ConsumerSettings& settings) {
  reader.read("group.id", settings.group_id);
  settings.group_instance_id = reader.text("group.instance.id");
  if (reader.has("group.id") && settings.group_id.empty()) {
    reader.refuse("group.id", "it must not be empty");
  }
  if (settings.group_instance_id == "") {
    reader.refuse("group.instance.id", "it must not be empty");
  }
  read_protocol(reader, settings);
  read_assignors(reader, settings.assignors);
  reader.read("session.timeout.ms", settings.session_timeout_ms, 1);
  reader.read("heartbeat.interval.ms", settings.heartbeat_interval_ms, 1);
  if (settings.heartbeat_interval_ms >= settings.session_timeout_ms) {
    reader.refuse("heartbeat.interval.ms", "it must be shorter than session.timeout.ms");
  }
  reader.read("max.poll.interval.ms", settings.max_poll_interval_ms, 1);
  reader.read("enable.auto.commit", settings.commits);
  reader.read("auto.commit.interval.ms", settings.auto_commit_interval_ms, 0);
}

} // namespace

std::optional<OffsetReset> OffsetReset::parse(std::string_view text) {
  constexpr std::string_view prefix = "by_duration:";
  if (text.starts_with(prefix)) {
    const auto duration_ms = parse_iso_duration(text.substr(prefix.size()));
    return duration_ms >= 0 ? std::optional(OffsetReset{Kind::by_duration, *duration_ms})
                            : std::nullopt;
  }
  constexpr std::string_view names[] = {"earliest", "latest", "none"};
  const auto* found = std::ranges::find(names, text);
  return found == std::end(names) ? std::nullopt
                                  : std::optional(OffsetReset{static_cast<Kind>(found - names)});
}

Result<ConsumerSettings> ConsumerSettings::parse(const Properties& properties) {
  SettingsReader reader(properties);
  ConsumerSettings settings;
  settings.client.read_from(reader);
  if (const auto reset = OffsetReset::parse(reader.text("auto.offset.reset").value_or("latest"))) {
    settings.offset_reset = *reset;
  } else {
    reader.refuse("auto.offset.reset", "it must be earliest, latest, none, or by_duration: and an "
                                       "ISO 8601 duration such as PT15M");
  }
  settings.reads_committed =
      reader.choice("isolation.level", {"read_uncommitted", "read_committed"}) == 1;
  reader.read("check.crcs", settings.checks_crcs);
  reader.read("allow.auto.create.topics", settings.may_create_topics);
  reader.read("exclude.internal.topics", settings.excludes_internal_topics);
  reader.read("fetch.min.bytes", settings.fetch_min_bytes, 0);
  reader.read("fetch.max.wait.ms", settings.fetch_max_wait_ms, 0);
  reader.read("fetch.max.bytes", settings.fetch_max_bytes, 0);
  reader.read("max.partition.fetch.bytes", settings.max_partition_fetch_bytes, 0);
  read_group(reader, settings);
  BECK_TRY(reader.finish());
  return settings;
}

} // namespace beck::client
