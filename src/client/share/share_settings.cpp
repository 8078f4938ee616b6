#include "client/share/share_settings.h"

namespace beck::client {
namespace {

void refuse_others_settings(SettingsReader& reader) {
  for (const std::string_view name :
       {"auto.offset.reset", "isolation.level", "session.timeout.ms", "heartbeat.interval.ms"}) {
    if (reader.has(name)) {
      reader.refuse(name, fmt::format("the group decides that; set share.{} with 'beck configs "
                                      "--group'",
                                      name));
    }
  }
  if (const char* name = "share.auto.offset.reset"; reader.has(name)) {
    reader.refuse(name, "it is the group's setting; set it with 'beck configs --group'");
  }
  for (const std::string_view name : {"enable.auto.commit", "group.instance.id", "group.protocol",
                                      "group.remote.assignor", "partition.assignment.strategy"}) {
    if (reader.has(name)) {
      reader.refuse(name, "it cannot be used in a share group");
    }
  }
}

} // namespace

Result<ShareSettings> ShareSettings::parse(const Properties& properties) {
  SettingsReader reader(properties);
  ShareSettings settings;
  settings.client.read_from(reader);
  reader.read("group.id", settings.group_id);
  if (settings.group_id.empty()) {
    reader.refuse("group.id", "it must not be empty");
  }
  refuse_others_settings(reader);
  reader.read("max.poll.records", settings.max_poll_records, 1);
  settings.limits_records =
      reader.choice("share.acquire.mode", {"batch_optimized", "record_limit"}) == 1;
  reader.read("check.crcs", settings.checks_crcs);
  reader.read("allow.auto.create.topics", settings.may_create_topics);
  reader.read("fetch.min.bytes", settings.fetch_min_bytes, 0);
  reader.read("fetch.max.wait.ms", settings.fetch_max_wait_ms, 0);
  reader.read("fetch.max.bytes", settings.fetch_max_bytes, 0);
  BECK_TRY(reader.finish());
  return settings;
}

} // namespace beck::client
