#pragma once

#include "net/scheduler.h"
#include "replica/cluster_view.h"
#include "rpc/connection_settings.h"

namespace beck::coordinator {

/// The brokers as the coordinators see them: who leads what, and where each can be reached. It
/// belongs to the coordinators' loop, and outlives every InterBrokerSender.
class BrokerDirectory {
public:
  BrokerDirectory(NodeId self, const config::BrokerSettings& settings, net::EventLoop& loop,
                  security::ClientSecurity security = {});

  /// To be told of every view, in order, before any coordinator is. Any thread may call it.
  void follow(std::shared_ptr<const replica::ClusterView> view);
  /// Has `task` run after each new view.
  void on_change(Task task) { listeners_.push_back(std::move(task)); }

  NodeId self() const { return self_; }
  net::EventLoop& loop() const { return loop_; }
  net::Scheduler& scheduler() { return scheduler_; }
  const rpc::ConnectionSettings& client_settings() const { return client_settings_; }
  const replica::ClusterView& view() const { return *view_; }

  /// Null if there is no such partition.
  const metadata::PartitionState* find(std::string_view topic, int32_t index) const;
  /// The leader of the partition of an internal topic that `key` belongs to. Unset if it has none.
  NodeId coordinator_of(std::string_view topic, std::string_view key) const;
  /// Nothing for a broker that is fenced or unknown.
  std::optional<Address> address_of(NodeId broker) const;

private:
  const NodeId self_;
  net::EventLoop& loop_;
  net::Scheduler scheduler_;
  rpc::ConnectionSettings client_settings_;
  std::shared_ptr<const replica::ClusterView> view_ = std::make_shared<replica::ClusterView>();
  std::vector<Task> listeners_;
};

} // namespace beck::coordinator
