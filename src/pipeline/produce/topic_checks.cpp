#include "pipeline/produce/topic_checks.h"

#include "base/nearest_match.h"
#include "base/readable.h"
#include "base/text.h"
#include "client/admin/configs.h"
#include "client/admin/leaders.h"

#include <ranges>

namespace beck::pipeline {
namespace {

constexpr int64_t default_retention_ms = int64_t{7} * 24 * 60 * 60 * 1000;

} // namespace

Result<client::Admin*> TopicChecks::admin() {
  if (!admin_) {
    BECK_ASSIGN(admin_, client::Admin::connect(settings_));
  }
  return admin_.get();
}

Status TopicChecks::confirm_name(std::string_view topic, const Ask& ask) {
  if (confirmed_.contains(topic)) {
    return {};
  }
  const std::string name(topic);
  BECK_ASSIGN(client::Admin* const cluster, admin());
  // Any other trouble with the topic is the producer's to report.
  if (const auto found = client::list_topics(*cluster, {{name}}); found && found->empty()) {
    BECK_ASSIGN(const client::Topics topics, client::list_topics(*cluster));
    const auto keys = std::views::keys(topics);
    const std::vector<std::string_view> names(keys.begin(), keys.end());
    const auto nearest = nearest_match(topic, names);
    if (nearest && !ask(fmt::format("topic '{}' does not exist, but '{}' does. Create '{}'?", topic,
                                    *nearest, topic))) {
      return failure(ErrorCode::unknown_topic_or_partition, "topic '{}' was not created", topic);
    }
  }
  confirmed_.insert(name);
  return {};
}

Status TopicChecks::check_age(std::string_view topic, int64_t age_ms) {
  auto known = retentions_.find(topic);
  if (known == retentions_.end()) [[unlikely]] {
    const std::string name(topic);
    auto retention = retention_of(name);
    if (!retention) {
      retention = Retention{default_retention_ms,
                            fmt::format("Kafka's default retention.ms of 7d, as the topic's own is "
                                        "not known ({})",
                                        retention.error().message)};
    }
    known = retentions_.emplace(name, *std::move(retention)).first;
  }
  if (age_ms <= known->second.max_age_ms) [[likely]] {
    return {};
  }
  return failure(ErrorCode::invalid_timestamp,
                 "its timestamp is older than {}, so the broker would delete it; raise "
                 "retention.ms, leave out the timestamp, or give --allow-expired",
                 known->second.source);
}

Result<TopicChecks::Retention> TopicChecks::retention_of(const std::string& topic) {
  BECK_ASSIGN(client::Admin* const cluster, admin());
  const auto describe = [&]() -> Result<client::Config> {
    auto config = client::describe_config(*cluster, {protocol::resource_type::topic, topic});
    // The broker that was asked may have yet to hear of a new topic.
    return config.code() == ErrorCode::unknown_topic_or_partition
               ? client::leader_error(config.code(), "cannot get the topic's settings")
               : std::move(config);
  };
  BECK_ASSIGN(const client::Config config, cluster->retry_for_value(describe));
  const int64_t retention_ms = parse_number<int64_t>(value_in(config, "retention.ms")).value_or(-1);
  const bool expires = retention_ms >= 0 &&
                       value_in(config, "cleanup.policy").find("delete") != std::string::npos &&
                       value_in(config, "message.timestamp.type") != "LogAppendTime";
  return Retention{expires ? retention_ms : INT64_MAX,
                   fmt::format("the retention.ms of topic '{}', which is {}", topic,
                               readable_duration(std::max<int64_t>(retention_ms, 0)))};
}

} // namespace beck::pipeline
