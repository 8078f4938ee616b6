#pragma once

#include "base/ids.h"
#include "base/result.h"

// Why a broker cannot be unregistered, in the same words from a controller and from the tool.

namespace beck::protocol {

inline Error is_still_live(NodeId broker) {
  return failure(ErrorCode::invalid_request,
                 "broker {} is live; stop it first or, if it has just died, try again after "
                 "broker.session.timeout.ms",
                 broker);
}

inline Error holds_only_replica(NodeId broker, const TopicPartition& partition) {
  return failure(
      ErrorCode::invalid_request,
      "broker {} holds the only replica of {}; move that with 'beck reassign-partitions' "
      "while the broker runs, or delete the topic",
      broker, partition);
}

} // namespace beck::protocol
