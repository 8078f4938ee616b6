#include "cmd/serve/ready_wait.h"

#include "client/admin/replicas.h"

namespace beck::cmd {
namespace {

using protocol::MetadataResponse;

constexpr int32_t patience_ms = 20'000;
/// A replica that takes longer has much to copy, and is not waited for.
constexpr int64_t max_catching_up_ms = 2'000;
constexpr int poll_interval_ms = 5;

bool has_leaders(const MetadataResponse::Topic& topic) {
  return topic.error_code == ErrorCode::none &&
         std::ranges::all_of(topic.partitions,
                             [](const auto& each) { return each.leader_id.is_set(); });
}

Status check_is_informed(client::Admin& admin, NodeId broker, size_t brokers,
                         const std::vector<WantedTopic>& topics) {
  protocol::MetadataRequest request{.allow_auto_topic_creation = false};
  for (const WantedTopic& topic : topics) {
    request.topics->push_back({.name = topic.name});
  }
  BECK_ASSIGN(const MetadataResponse shown, admin.send(client::Route::to(broker), request));
  if (shown.brokers.size() < brokers) {
    return failure("it shows {} of {} brokers", shown.brokers.size(), brokers);
  }
  return std::ranges::all_of(shown.topics, has_leaders) ? Status()
                                                        : failure("a partition has no leader");
}

Status await_informed(client::Admin& admin, const ReadyWait& settling,
                      const std::vector<WantedTopic>& topics) {
  const int64_t deadline_ms = steady_clock_ms() + patience_ms;
  for (NodeId broker(1); broker.value <= std::ssize(settling.brokers);) {
    const Status informed = check_is_informed(admin, broker, settling.brokers.size(), topics);
    if (informed) {
      broker = broker.next();
      continue;
    }
    if (steady_clock_ms() > deadline_ms) {
      return informed.error().within(
          fmt::format("node {} is not ready after {} ms", broker, patience_ms));
    }
    BECK_TRY(settling.pause(poll_interval_ms));
    // The broker that was asked first may not have known of this one yet.
    BECK_TRY(admin.metadata(std::set<std::string>()));
  }
  return {};
}

/// When all nodes start again, one of them comes to lead everything, and the others drop out of
/// sync for a moment. Killing that one then would show an outage, not a failover.
Status restore_replicas(client::Admin& admin, const ReadyWait& settling) {
  const int64_t deadline_ms = steady_clock_ms() + max_catching_up_ms;
  while (true) {
    BECK_ASSIGN(const client::Topics topics, client::list_topics(admin));
    bool is_in_sync = true;
    bool is_balanced = true;
    for (const auto& [name, topic] : topics) {
      for (const client::PartitionDescription& partition : topic.partitions) {
        is_in_sync &= partition.in_sync_replicas.size() == partition.replicas.size();
        is_balanced &= partition.replicas.empty() || partition.leader == partition.replicas.front();
      }
    }
    if (is_in_sync || steady_clock_ms() > deadline_ms) {
      if (settling.balances && !is_balanced) {
        BECK_TRY(client::elect_leaders(admin, client::Election::preferred, std::nullopt));
      }
      return {};
    }
    BECK_TRY(settling.pause(4 * poll_interval_ms));
  }
}

} // namespace

Status settle_cluster(const ReadyWait& settling) {
  client::ClientSettings settings{.bootstrap_servers = settling.brokers,
                                  .default_api_timeout_ms = patience_ms};
  settings.request_timeout_ms = patience_ms;
  BECK_ASSIGN(const auto admin, client::Admin::connect(std::move(settings)));
  BECK_TRY(await_informed(*admin, settling, {}));
  BECK_TRY(restore_replicas(*admin, settling));
  for (const WantedTopic& topic : settling.topics) {
    const Status created = client::create_topic(*admin, {topic.name, topic.partitions});
    if (!created && created.code() != ErrorCode::topic_already_exists) {
      return created.error();
    }
  }
  return await_informed(*admin, settling, settling.topics);
}

} // namespace beck::cmd
