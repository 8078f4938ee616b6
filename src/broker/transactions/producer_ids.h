#pragma once

#include "base/callback.h"
#include "base/ids.h"
#include "base/result.h"

#include <mutex>
#include <vector>

namespace beck::broker {

class Forwarder;

/// Hands out producer ids from blocks that the controller grants. Any thread may call it.
class ProducerIds {
public:
  ProducerIds(Forwarder& controller, NodeId node_id, Callback<BrokerEpoch()> broker_epoch)
      : controller_(controller), node_id_(node_id), broker_epoch_(std::move(broker_epoch)) {}

  /// Runs `then` now if there are ids at hand, and otherwise on another thread, once the controller
  /// has answered.
  void when_available(Task then);
  /// With none at hand it asks for more, and fails with COORDINATOR_LOAD_IN_PROGRESS, after which
  /// clients try again.
  Result<ProducerId> take();

private:
  void on_block(ProducerId first, int32_t length);

  Forwarder& controller_;
  const NodeId node_id_;
  const Callback<BrokerEpoch()> broker_epoch_;
  std::mutex mutex_;
  ProducerId next_;
  int32_t left_ = 0;
  /// While there are any, a block has been asked for.
  std::vector<Task> waiting_;
};

} // namespace beck::broker
