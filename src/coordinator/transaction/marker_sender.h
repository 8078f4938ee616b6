#pragma once

#include "base/join.h"
#include "coordinator/inter_broker_sender.h"
#include "coordinator/transaction/marker_writer.h"
#include "coordinator/transaction/transaction_shard.h"
#include "protocol/api/write_txn_markers.h"

namespace beck::coordinator {

/// Takes transactions' markers to the leaders of their partitions. It belongs to the coordinators'
/// loop.
class MarkerSender {
public:
  MarkerSender(BrokerDirectory& peers, MarkerWriter local)
      : peers_(peers), local_(local), sender_(peers) {}

  /// Tries each partition once, and gives `done` those that are to be tried again. It drops `done`
  /// if the order's shard has gone, or a partition knows of a later coordinator.
  void send(PendingMarkers order, Callback<void(std::set<TopicPartition>)> done);

private:
  struct Round;

  void send_to(NodeId leader, const std::shared_ptr<Round>& round,
               std::set<TopicPartition> partitions, const Join& writes);

  BrokerDirectory& peers_;
  const MarkerWriter local_;
  InterBrokerSender<protocol::WriteTxnMarkersRequest> sender_;
};

} // namespace beck::coordinator
