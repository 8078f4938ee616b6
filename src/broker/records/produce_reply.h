#pragma once

#include "broker/records/services.h"
#include "protocol/api/produce.h"
#include "replica/partition.h"

namespace beck::broker {

/// A batch that has been written, and is yet to be committed.
struct AwaitedWrite {
  std::shared_ptr<replica::Partition> partition;
  replica::Written written;
  /// In the response, whose vectors keep it in place when they are moved.
  protocol::ProduceResponse::PartitionProduceResponse* outcome;
};

/// Sends the response once the writes are committed or have failed, or at the request's timeout.
/// Meanwhile the connection's next Produce requests are handled. It must be called on the
/// connection's loop.
void reply_when_committed(RecordCall<protocol::ProduceRequest> call,
                          protocol::ProduceResponse response,
                          const std::vector<AwaitedWrite>& writes);

} // namespace beck::broker
