#include "config/group_config.h"

#include <algorithm>

namespace beck::config {

namespace {

using enum Type;

constexpr Setting group_table[] = {
    Setting{"consumer.assignment.interval.ms", int32, "1000",
            "The least time between two assignments of a consumer group."}
        .at_least(0)
        .from("group.consumer.assignment.interval.ms"),
    Setting{"consumer.heartbeat.interval.ms", int32, "5000",
            "How often the members of a consumer group send heartbeats."}
        .at_least(1)
        .from("group.consumer.heartbeat.interval.ms"),
    Setting{"consumer.session.timeout.ms", int32, "45000",
            "How long a consumer group keeps a silent member."}
        .at_least(1)
        .from("group.consumer.session.timeout.ms"),
    Setting{"share.assignment.interval.ms", int32, "1000",
            "The least time between two assignments of a share group."}
        .at_least(0)
        .from("group.share.assignment.interval.ms"),
    Setting{"share.auto.offset.reset", string, "latest",
            "Where a share group starts in a partition: earliest, latest or by_duration:PT1H."},
    Setting{"share.delivery.count.limit", int32, "5",
            "How often a record is delivered before it is archived."}
        .at_least(2)
        .from("group.share.delivery.count.limit"),
    Setting{"share.heartbeat.interval.ms", int32, "5000",
            "How often the members of a share group send heartbeats."}
        .at_least(1)
        .from("group.share.heartbeat.interval.ms"),
    Setting{"share.isolation.level", string, "read_uncommitted",
            "Whether members get the records of open and aborted transactions too."}
        .one_of("read_committed,read_uncommitted"),
    Setting{"share.partition.max.record.locks", int32, "2000",
            "The most records in flight in each partition."}
        .at_least(100)
        .from("group.share.partition.max.record.locks"),
    Setting{"share.record.lock.duration.ms", int32, "30000",
            "How long a member may hold a record without renewing its lock."}
        .at_least(1000)
        .from("group.share.record.lock.duration.ms"),
    Setting{"share.renew.acknowledge.enable", boolean, "true", "Whether locks can be renewed."},
    Setting{"share.session.timeout.ms", int32, "45000",
            "How long a share group keeps a silent member."}
        .at_least(1)
        .from("group.share.session.timeout.ms"),
    Setting{"streams.assignment.interval.ms", int32, "1000",
            "The least time between two assignments of a streams group."}
        .at_least(0)
        .from("group.streams.assignment.interval.ms"),
    Setting{"streams.heartbeat.interval.ms", int32, "5000",
            "How often the members of a streams group send heartbeats."}
        .at_least(1)
        .from("group.streams.heartbeat.interval.ms"),
    Setting{"streams.initial.rebalance.delay.ms", int32, "3000",
            "How long an empty streams group waits for more members before it assigns."}
        .at_least(0)
        .from("group.streams.initial.rebalance.delay.ms"),
    Setting{"streams.num.standby.replicas", int32, "0",
            "How many other processes keep a copy of each stateful task."}
        .at_least(0)
        .from("group.streams.num.standby.replicas"),
    Setting{"streams.session.timeout.ms", int32, "45000",
            "How long a streams group keeps a silent member."}
        .at_least(1)
        .from("group.streams.session.timeout.ms"),
};
static_assert(std::ranges::is_sorted(group_table, {}, &Setting::name));

} // namespace

std::span<const Setting> group_settings() {
  return group_table;
}

const Setting* find_group_setting(std::string_view name) {
  const Setting* found = std::ranges::find(group_table, name, &Setting::name);
  return found != std::end(group_table) ? found : nullptr;
}

} // namespace beck::config
