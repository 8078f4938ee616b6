#pragma once

#include "coordinator/inter_broker_sender.h"
#include "coordinator/share/share_coordinator.h"
#include "protocol/api/delete_share_group_state.h"
#include "protocol/api/initialize_share_group_state.h"
#include "protocol/api/read_share_group_state.h"
#include "protocol/api/read_share_group_state_summary.h"

namespace beck::coordinator {

/// Takes one of ShareCoordinator's operations, once, to the broker that has the state. It belongs
/// to the coordinators' loop, and never calls `done` inside a call.
class ShareStateClient {
public:
  using Done = ShareCoordinator::Done;

  ShareStateClient(BrokerDirectory& peers, ShareCoordinator& local)
      : peers_(peers), local_(local) {}

  void initialize(NodeId broker, const ShareKey& key, int32_t state_epoch, Offset start, Done done);
  void read_state(NodeId broker, const ShareKey& key, LeaderEpoch leader_epoch, Done done);
  void update(NodeId broker, const ShareKey& key, ShareUpdate update, Done done);
  void summarise(NodeId broker, const ShareKey& key, Done done);
  void remove(NodeId broker, const ShareKey& key, Done done);

private:
  BrokerDirectory& peers_;
  ShareCoordinator& local_;
  InterBrokerSender<protocol::InitializeShareGroupStateRequest> initializations_{peers_};
  InterBrokerSender<protocol::ReadShareGroupStateRequest> reads_{peers_};
  InterBrokerSender<protocol::WriteShareGroupStateRequest> writes_{peers_};
  InterBrokerSender<protocol::ReadShareGroupStateSummaryRequest> summaries_{peers_};
  InterBrokerSender<protocol::DeleteShareGroupStateRequest> removals_{peers_};
};

} // namespace beck::coordinator
