#include "config/group_config.h"

#include "base/nearest_match.h"
#include "base/text.h"
#include "base/time_text.h"
#include "config/member_limit.h"

namespace beck::config {

namespace {

constexpr std::string_view reset_setting = "share.auto.offset.reset";
constexpr std::string_view by_duration = "by_duration:";

std::string text_of(const BrokerSettings& settings, const Properties& overrides,
                    std::string_view name) {
  const Setting* setting = find_group_setting(name);
  BECK_INVARIANT(setting != nullptr);
  return settings.resolve_for_topic(*setting, overrides).value.value_or("");
}

int64_t number_of(const BrokerSettings& settings, const Properties& overrides,
                  std::string_view name) {
  return parse_number<int64_t>(text_of(settings, overrides, name)).value_or(0);
}

/// The broker limits "KIND.REST" with "group.KIND.min.REST" and "group.KIND.max.REST".
struct Bound {
  std::string name;
  int64_t value;

  Bound(const BrokerSettings& settings, std::string_view setting, bool is_upper)
      : value(is_upper ? INT64_MAX : INT64_MIN) {
    const size_t dot = setting.find('.');
    const std::string_view rest = setting.substr(dot);
    name = fmt::format("group.{}.{}{}", setting.substr(0, dot), is_upper ? "max" : "min",
                       rest == ".num.standby.replicas" ? ".standby.replicas" : rest);
    value = find_broker_setting(name) != nullptr ? settings.get(NumberKey{name}) : value;
  }
};

Status check_bounds(const BrokerSettings& settings, const Properties& overrides,
                    const Setting& setting) {
  const int64_t value = number_of(settings, overrides, setting.name);
  const std::string_view name = overrides.contains(setting.name) ? setting.name : setting.inherits;
  if (const Bound least(settings, setting.name, false); value < least.value) {
    return failure(ErrorCode::invalid_config, "{} must be at least {}, the broker's {}", name,
                   least.value, least.name);
  }
  if (const Bound most(settings, setting.name, true); value > most.value) {
    return failure(ErrorCode::invalid_config, "{} must be at most {}, the broker's {}", name,
                   most.value, most.name);
  }
  return {};
}

Status check_sessions(const BrokerSettings& settings, const Properties& overrides) {
  for (const std::string kind : {"consumer", "share", "streams"}) {
    if (number_of(settings, overrides, kind + ".session.timeout.ms") <=
        number_of(settings, overrides, kind + ".heartbeat.interval.ms")) {
      return failure(ErrorCode::invalid_config,
                     "{0}.session.timeout.ms must be more than {0}.heartbeat.interval.ms", kind);
    }
  }
  return {};
}

std::optional<int64_t> age_in(std::string_view reset) {
  return reset.starts_with(by_duration) ? parse_iso_duration(reset.substr(by_duration.size()))
                                        : std::nullopt;
}

} // namespace

Status check_group_overrides(const BrokerSettings& settings, const Properties& overrides) {
  for (const auto& [name, value] : overrides) {
    const Setting* setting = find_group_setting(name);
    if (setting == nullptr) {
      constexpr size_t max_quoted = 200;
      std::vector<std::string_view> names;
      for (const Setting& each : group_settings()) {
        names.emplace_back(each.name);
      }
      return failure(ErrorCode::invalid_config, "unknown group setting {}{}",
                     name.substr(0, max_quoted), suggestion(name, names));
    }
    BECK_TRY(check_value(*setting, value));
    BECK_TRY(setting->type == Type::int32 ? check_bounds(settings, overrides, *setting) : Status());
  }
  const std::string reset = text_of(settings, overrides, reset_setting);
  if (reset != "earliest" && reset != "latest" && age_in(reset).value_or(-1) < 0) {
    return failure(ErrorCode::invalid_config,
                   "{} must be earliest, latest or such as by_duration:PT1H", reset_setting);
  }
  return check_sessions(settings, overrides);
}

Status check_group_defaults(const BrokerSettings& settings) {
  for (const Setting& setting : group_settings()) {
    if (setting.support == Support::honoured && !setting.inherits.empty()) {
      BECK_TRY(check_bounds(settings, {}, setting));
    }
  }
  if (split_list(settings.get(key::group_consumer_assignors)).empty()) {
    return failure("group.consumer.assignors must name an assignor");
  }
  return check_sessions(settings, {});
}

GroupConfig GroupConfig::resolve(const BrokerSettings& settings, const Properties& overrides) {
  const auto number = [&](const std::string& name) {
    return std::min(
        std::max(number_of(settings, overrides, name), Bound(settings, name, false).value),
        Bound(settings, name, true).value);
  };
  const auto membership = [&](const std::string& kind) {
    return MemberLimits{number(kind + ".session.timeout.ms"),
                        number(kind + ".heartbeat.interval.ms"),
                        number(kind + ".assignment.interval.ms"),
                        members_allowed_by(settings.get(NumberKey{"group." + kind + ".max.size"}))};
  };
  const std::string policy = to_lower(settings.get(key::group_consumer_migration_policy));
  const std::string reset = text_of(settings, overrides, reset_setting);
  return {
      .consumer = membership("consumer"),
      .assignors = split_list(settings.get(key::group_consumer_assignors)),
      .allows_upgrade = policy == "bidirectional" || policy == "upgrade",
      .allows_downgrade = policy == "bidirectional" || policy == "downgrade",
      .share = membership("share"),
      .lock_duration_ms = number("share.record.lock.duration.ms"),
      .delivery_count_limit = number("share.delivery.count.limit"),
      .max_record_locks = number("share.partition.max.record.locks"),
      .max_share_sessions = settings.get(key::group_share_max_share_sessions),
      .allows_renewal = text_of(settings, overrides, "share.renew.acknowledge.enable") == "true",
      .reads_committed = text_of(settings, overrides, "share.isolation.level") == "read_committed",
      .start_age_ms = age_in(reset),
      .starts_at_earliest = reset == "earliest",
      .streams = membership("streams"),
      .initial_rebalance_delay_ms = number("streams.initial.rebalance.delay.ms"),
      .standby_replicas = number("streams.num.standby.replicas")};
}

} // namespace beck::config
