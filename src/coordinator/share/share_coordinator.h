#pragma once

#include "coordinator/runtime.h"
#include "coordinator/share/share_state.h"

namespace beck::coordinator {

/// ShareShards on a Runtime. Any thread may call it, and callbacks run on the runtime's loop.
class ShareCoordinator {
public:
  using Done = Callback<void(Result<ShareState>)>;

  ShareCoordinator(const config::BrokerSettings& settings, net::EventLoop& loop, Executor& worker);

  /// To be told of every view, in order, before clients can see it.
  void follow(const replica::ClusterView& earlier,
              std::shared_ptr<const replica::ClusterView> view);

  // As ShareShard's, and done once that is committed.
  void initialize(const ShareKey& key, int32_t state_epoch, Offset start, Done done);
  void read_state(const ShareKey& key, LeaderEpoch leader_epoch, Done done);
  void update(const ShareKey& key, ShareUpdate update, Done done);
  void summarise(const ShareKey& key, Done done);
  void remove(const ShareKey& key, Done done);

private:
  template <class Method, class... Args>
  void run(const ShareKey& key, Done done, Method method, Args... args);

  Runtime runtime_;
};

} // namespace beck::coordinator
