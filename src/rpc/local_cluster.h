#pragma once

#include "base/bytes.h"
#include "base/result.h"

namespace beck::rpc {

/// Stands in for every broker of a cluster, inside the client's own process and on its loop. It is
/// asked at the newest version that the client has for a request.
class LocalCluster {
public:
  virtual ~LocalCluster() = default;

  /// `request` is a frame without its length, and the response a whole frame. An error reaches the
  /// one who asked as it is.
  virtual Result<Bytes> answer(ByteView request) = 0;
};

} // namespace beck::rpc
