#pragma once

#include "base/bytes.h"
#include "base/result.h"
#include "client/group/assignor.h"

// What consumers tell each other through the opaque fields of JoinGroup and SyncGroup, in the forms
// that Java's and librdkafka's members use.

namespace beck::client {

/// `self.owned` is what the member holds now; `previous` is its last assignment, which the eager
/// sticky assignor needs although all of it has been given up.
Result<Bytes> encode_subscription(Assignor assignor, const MemberSubscription& self,
                                  const PartitionSet& previous);
/// The ids are left empty.
Result<MemberSubscription> decode_subscription(Assignor assignor, ByteView metadata);

Result<Bytes> encode_assignment(const PartitionSet& partitions);
/// No bytes mean no partitions.
Result<PartitionSet> decode_assignment(ByteView assignment);

} // namespace beck::client
