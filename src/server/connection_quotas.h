#pragma once

#include "metadata/cluster_image.h"
#include "security/listener_policy.h"
#include "security/quotas.h"

namespace beck::server {

/// Decides which connections a server takes, and under what policy. It follows the dynamic
/// settings.
class ConnectionQuotas {
public:
  using Policy = std::shared_ptr<const security::ListenerPolicy>;

  /// `descriptors` is how many connections the process has room for.
  ConnectionQuotas(NodeId self, Properties fixed_settings, size_t descriptors);

  /// One that is `for_nodes` is not held to the limits of all listeners together.
  void add(const config::Listener& listener, Policy policy, bool for_nodes);

  /// On one thread. An error names the limit.
  Result<Policy> admit(const std::string& listener, const std::string& host,
                       const metadata::ClusterImage& image);
  /// On any thread.
  Policy policy_of(const std::string& listener, const metadata::ClusterImage& image);
  /// On any thread, once for each that was admitted.
  void release(const std::string& listener, const std::string& host);

private:
  struct Limits {
    int64_t connections = 0;
    int64_t per_second = 0;
  };
  struct ListenerState {
    config::Listener listener;
    Policy policy;
    bool is_for_nodes = false;
    /// What the policy was made from.
    Properties settings;
    Limits limits;
    int64_t connections = 0;
  };

  void follow(const metadata::ClusterImage& image);
  Status check(const ListenerState& state, const std::string& host,
               const security::QuotaTable& quotas);

  const NodeId self_;
  const Properties fixed_settings_;
  const int64_t descriptors_;
  /// Where the latest image that it has seen ends.
  Offset followed_end_;
  std::optional<decltype(metadata::ClusterImage::broker_configs)> dynamic_settings_;
  security::QuotaMeters rates_;
  Limits limits_;
  int64_t per_address_ = 0;
  std::map<std::string, int64_t> per_named_address_;

  std::mutex mutex_;
  std::map<std::string, ListenerState> listeners_;
  std::map<std::string, int64_t> by_address_;
  int64_t connections_ = 0;
};

} // namespace beck::server
