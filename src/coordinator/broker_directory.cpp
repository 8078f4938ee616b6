#include "coordinator/broker_directory.h"

#include "coordinator/runtime.h"

namespace beck::coordinator {

BrokerDirectory::BrokerDirectory(NodeId self, const config::BrokerSettings& settings,
                                 net::EventLoop& loop, security::ClientSecurity security)
    : self_(self), loop_(loop), scheduler_(loop) {
  client_settings_.security = std::move(security);
  client_settings_.client_id = fmt::format("broker-{}-coordinators", self);
  client_settings_.request_timeout_ms =
      static_cast<int32_t>(settings.get(config::key::request_timeout_ms));
}

void BrokerDirectory::follow(std::shared_ptr<const replica::ClusterView> view) {
  loop_.post([this, view = std::move(view)] {
    view_ = view;
    for (const Task& listener : listeners_) {
      listener();
    }
  });
}

const metadata::PartitionState* BrokerDirectory::find(std::string_view topic, int32_t index) const {
  const metadata::Topic* found = view_->image->topics.find(topic);
  return found != nullptr && index >= 0 && index < std::ssize(found->partitions)
             ? &found->partitions[index]
             : nullptr;
}

NodeId BrokerDirectory::coordinator_of(std::string_view topic, std::string_view key) const {
  const metadata::Topic* found = view_->image->topics.find(topic);
  return found != nullptr && !found->partitions.empty()
             ? found->partitions[shard_of(key, found->partitions.size())].leader
             : NodeId();
}

std::optional<Address> BrokerDirectory::address_of(NodeId broker) const {
  const auto found = view_->image->brokers.find(broker);
  return found != view_->image->brokers.end() && !found->second.fenced ? view_->peer_address(broker)
                                                                       : std::nullopt;
}

} // namespace beck::coordinator
