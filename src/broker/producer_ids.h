#pragma once

#include "base/callback.h"
#include "base/result.h"
#include "broker/services.h"

#include <mutex>
#include <vector>

namespace beck::broker {

/// Hands out producer ids from blocks that the controller grants. Any thread may call it.
class ProducerIds {
public:
  using Recipient = Callback<void(Result<ProducerId>)>;

  ProducerIds(Forwarder& controller, NodeId node_id, BrokerEpoch broker_epoch)
      : controller_(controller), node_id_(node_id), broker_epoch_(broker_epoch) {}

  /// Calls `done` now, or on another thread once there is a new block.
  void take(Recipient done);

private:
  void on_block(const Result<ProducerId>& first, int32_t length);

  Forwarder& controller_;
  const NodeId node_id_;
  const BrokerEpoch broker_epoch_;
  std::mutex mutex_;
  ProducerId next_;
  int32_t left_ = 0;
  /// While there are any, a block has been asked for.
  std::vector<Recipient> waiting_;
};

} // namespace beck::broker
