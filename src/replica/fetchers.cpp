#include "replica/fetchers.h"

#include "net/loop_thread.h"
#include "replica/fetcher.h"

namespace beck::replica {
namespace {

constexpr int64_t max_fetchers_per_leader = 16;

} // namespace

struct Fetchers::Lane {
  net::LoopThread thread{"beck-fetcher"};
  /// It belongs to the thread.
  std::optional<Fetcher> fetcher;
  FetchDuty duty;
};

Fetchers::Fetchers(NodeId self, Executor& disk, security::ClientSecurity security)
    : self_(self), disk_(disk), security_(std::move(security)) {}

Fetchers::~Fetchers() {
  stop();
}

void Fetchers::follow(const ClusterView& view, BrokerEpoch broker_epoch) {
  const auto count = static_cast<size_t>(
      std::min(view.settings.get(config::key::num_replica_fetchers), max_fetchers_per_leader));
  rate_.set_rate(view.settings.get(config::key::follower_replication_throttled_rate));

  std::map<std::pair<NodeId, size_t>, FetchDuty> duties;
  view.topics.for_each([&](const std::string& name, const HostedTopic& hosted) {
    const metadata::Topic& topic = *view.image->topics.find(name);
    for (int32_t index = 0; index < std::ssize(hosted.partitions); ++index) {
      const metadata::PartitionState& state = topic.partitions[index];
      if (hosted.partitions[index] && state.leader.is_set() && state.leader != self_) {
        duties[{state.leader, (hosted.id.low + index) % count}].partitions.push_back(
            {hosted.partitions[index], hosted.id, state.leader_epoch,
             config::is_throttled(hosted.config->throttled_as_follower, index, self_)});
      }
    }
  });
  for (const auto& [key, lane] : lanes_) {
    duties.try_emplace(key);
  }
  for (auto& [key, duty] : duties) {
    const auto address = view.peer_address(key.first);
    duty = {address.value_or(Address()), broker_epoch,
            address ? std::move(duty.partitions) : decltype(duty.partitions)()};
    std::unique_ptr<Lane>& lane = lanes_[key];
    if (!lane) {
      lane = std::make_unique<Lane>();
      lane->thread.loop().post([this, &made = *lane, settings = view.settings] {
        made.fetcher.emplace(made.thread.loop(), self_, settings, disk_, rate_, security_);
      });
    }
    if (std::exchange(lane->duty, duty) != duty) {
      lane->thread.loop().post([&fetcher = lane->fetcher, duty = lane->duty]() mutable {
        if (fetcher) {
          fetcher->assign(std::move(duty));
        }
      });
    }
  }
}

void Fetchers::stop() {
  for (const auto& [key, lane] : lanes_) {
    lane->thread.loop().post([&fetcher = lane->fetcher] { fetcher.reset(); });
    lane->thread.join();
  }
}

} // namespace beck::replica
