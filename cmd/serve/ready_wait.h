#pragma once

#include "base/address.h"
#include "base/callback.h"
#include "cmd/serve/wanted_topics.h"

namespace beck::cmd {

struct ReadyWait {
  /// Of the brokers 1 and up, each of which has said that it serves.
  std::vector<Address> brokers;
  std::vector<WantedTopic> topics;
  /// Whether partitions go back to their first replicas.
  bool balances = true;
  /// Waits so many milliseconds, and fails if the cluster is no longer wanted or whole.
  Callback<Status(int)> pause;
};

/// Creates the topics, and returns once each broker shows all the others and the topics' leaders.
Status settle_cluster(const ReadyWait& settling);

} // namespace beck::cmd
