#include "cmd/records/delete_records/losses.h"

#include "client/admin/configs.h"
#include "cmd/cli/topic_losses.h"

#include <ranges>

namespace beck::cmd {
namespace {

/// A user who may not see the topic's settings is left to the broker's answer.
Status check_policy(client::Admin& admin, const client::TopicDescription& topic) {
  if (topic.is_internal) {
    return failure(ErrorCode::invalid_topic_exception, "it is an internal topic");
  }
  const auto config = client::describe_config(admin, {protocol::resource_type::topic, topic.name});
  const auto only_compacts = [](const client::ConfigEntry& entry) {
    return entry.name == "cleanup.policy" && entry.value == "compact";
  };
  return config && std::ranges::any_of(*config, only_compacts)
             ? failure(ErrorCode::policy_violation, "the topic's cleanup.policy lacks delete")
             : Status();
}

void add_topic(client::Admin& admin, const std::string& topic, const client::Offsets& before,
               RecordLosses& found) {
  const auto topics = client::list_topics(admin, std::set{topic});
  const auto names = std::views::keys(before);
  client::LogRanges ranges =
      topics ? client::peek_log_ranges(admin, *topics, {names.begin(), names.end()})
             : client::LogRanges();
  const Status allowed =
      topics && topics->contains(topic) ? check_policy(admin, topics->at(topic)) : Status();
  for (const auto& [name, offset] : before) {
    const auto leader = topics ? client::leader_of(name, *topics) : topics.error();
    const client::LogRange range = ranges[name];
    if (range.end.is_set()) {
      found.ends[name] = range.end;
    }
    if (!leader && !client::is_transient(leader.code())) {
      found.refusals[name] = leader.error();
    } else if (!allowed) {
      found.refusals[name] = allowed.error();
    } else if (offset < Offset() || (range.end.is_set() && offset > range.end)) {
      found.refusals[name] = failure(ErrorCode::offset_out_of_range,
                                     "the offset is past the partition's end, or below -1");
    } else if (const client::OffsetCount count = range.size_before(offset); count != 0) {
      found.losses[name] = {fmt::format("{} of {} ({})", records_text(count), name,
                                        offset.is_set() ? fmt::format("before offset {}", offset)
                                                        : "all that it has")};
    }
  }
}

} // namespace

RecordLosses find_record_losses(client::Admin& admin, const client::Offsets& before) {
  std::map<std::string, client::Offsets> by_topic;
  for (const auto& entry : before) {
    by_topic[entry.first.topic].insert(entry);
  }
  RecordLosses found;
  for (const auto& [topic, offsets] : by_topic) {
    add_topic(admin, topic, offsets, found);
  }
  return found;
}

client::Offsets RecordLosses::narrow(client::Offsets before) const {
  std::erase_if(before, [&](const auto& each) { return refusals.contains(each.first); });
  for (auto& [name, offset] : before) {
    if (!offset.is_set() && ends.contains(name)) {
      offset = ends.at(name);
    }
  }
  return before;
}

} // namespace beck::cmd
