#pragma once

#include "base/callback.h"
#include "protocol/api/list_offsets.h"
#include "storage/segment.h"

namespace beck::storage {

using OffsetLookUp = Callback<Result<TimedOffset>(const std::string& topic,
                                                  const protocol::ListOffsetsRequest::Partition&)>;

/// The answer to ListOffsets, for a running broker and for the offline tools. A partition that is
/// named twice is refused, as in Kafka.
protocol::ListOffsetsResponse list_offsets(const protocol::ListOffsetsRequest& request,
                                           const OffsetLookUp& look_up);

} // namespace beck::storage
