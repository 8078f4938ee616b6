#pragma once

#include "client/admin/admin.h"

namespace beck::client {

struct Health {
  std::string cluster_id;
  /// Those that are not fenced.
  int64_t brokers = 0;
};

/// Fails, saying why, unless one of the bootstrap servers is a live broker of its cluster, answers
/// at its advertised address too, and reaches an active controller that has its majority. A broker
/// that is cut off still answers Metadata, from what it last knew, so that alone shows none of
/// this. It makes one attempt, in which each request may take request.timeout.ms.
Result<Health> check_health(Admin& admin);

} // namespace beck::client
