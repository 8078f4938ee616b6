#include "replica/replica_fetchers.h"

#include "net/loop_thread.h"
#include "replica/replica_fetcher.h"

namespace beck::replica {
namespace {

constexpr int64_t max_fetchers_per_leader = 16;

} // namespace

struct ReplicaFetchers::FetcherThread {
  net::LoopThread thread{"beck-fetcher"};
  /// It belongs to the thread.
  std::optional<ReplicaFetcher> fetcher;
  FetchAssignment assignment;
};

ReplicaFetchers::ReplicaFetchers(NodeId self, Executor& disk, security::ClientSecurity security)
    : self_(self), disk_(disk), security_(std::move(security)) {}

ReplicaFetchers::~ReplicaFetchers() {
  stop();
}

void ReplicaFetchers::follow(const ClusterView& view, BrokerEpoch broker_epoch) {
  const auto count = static_cast<size_t>(
      std::min(view.settings.get(config::key::num_replica_fetchers), max_fetchers_per_leader));
  rate_.set_rate(view.settings.get(config::key::follower_replication_throttled_rate));

  std::map<std::pair<NodeId, size_t>, FetchAssignment> assignments;
  view.topics.for_each([&](const std::string& name, const HostedTopic& hosted) {
    const metadata::Topic& topic = *view.image->topics.find(name);
    for (int32_t index = 0; index < std::ssize(hosted.partitions); ++index) {
      const metadata::PartitionState& state = topic.partitions[index];
      if (hosted.partitions[index] && state.leader.is_set() && state.leader != self_) {
        assignments[{state.leader, (hosted.id.low + index) % count}].partitions.push_back(
            {hosted.partitions[index], hosted.id, state.leader_epoch,
             config::is_throttled(hosted.config->throttled_as_follower, index, self_)});
      }
    }
  });
  for (const auto& [key, worker] : threads_) {
    assignments.try_emplace(key);
  }
  for (auto& [key, assignment] : assignments) {
    const auto address = view.peer_address(key.first);
    assignment = {address.value_or(Address()), broker_epoch,
                  address ? std::move(assignment.partitions) : decltype(assignment.partitions)()};
    std::unique_ptr<FetcherThread>& worker = threads_[key];
    if (!worker) {
      worker = std::make_unique<FetcherThread>();
      worker->thread.loop().post([this, &made = *worker, settings = view.settings] {
        made.fetcher.emplace(made.thread.loop(), self_, settings, disk_, rate_, security_);
      });
    }
    if (std::exchange(worker->assignment, assignment) != assignment) {
      worker->thread.loop().post(
          [&fetcher = worker->fetcher, assignment = worker->assignment]() mutable {
            if (fetcher) {
              fetcher->assign(std::move(assignment));
            }
          });
    }
  }
}

void ReplicaFetchers::stop() {
  for (const auto& [key, worker] : threads_) {
    worker->thread.loop().post([&fetcher = worker->fetcher] { fetcher.reset(); });
    worker->thread.join();
  }
}

} // namespace beck::replica
