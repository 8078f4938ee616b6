#pragma once

#include "protocol/api/fetch.h"
#include "replica/partition.h"

namespace beck::broker {

/// One partition of a fetch.
struct FetchTarget {
  /// The topic has a name or an id, as the request's version has.
  std::string topic;
  Uuid topic_id;
  int32_t partition = 0;
  replica::FetchPosition position;
  int32_t max_bytes = 0;
};

struct FetchSession;

/// What one request asks for, with its session's partitions filled in.
struct FetchScope {
  std::vector<FetchTarget> targets;
  /// Null for a fetch without one.
  std::shared_ptr<FetchSession> session;
  bool is_incremental = false;
};

/// Incremental fetches (KIP-227): the broker remembers a client's partitions, and both sides
/// mention only those that have changed. Any thread may call it.
class FetchSessions {
public:
  explicit FetchSessions(int64_t max_sessions) : max_sessions_(max_sessions) {}

  /// Starts, continues or ends the request's session. With no room for a new one, the fetch just
  /// goes without. An error is for the top level of the response.
  Result<FetchScope> open(const protocol::FetchRequest& request, bool uses_topic_ids,
                          int64_t now_ms);

  /// The response for `results`, which has an entry for each target, less what the client knows.
  static protocol::FetchResponse
  respond(const FetchScope& scope, std::vector<protocol::FetchResponse::PartitionData> results);

private:
  Result<FetchScope> resume(const protocol::FetchRequest& request, bool uses_topic_ids,
                            int64_t now_ms);
  std::shared_ptr<FetchSession> admit(bool uses_topic_ids, int64_t now_ms);
  void remove(int32_t id);

  const int64_t max_sessions_;
  std::mutex mutex_;
  std::map<int32_t, std::shared_ptr<FetchSession>> sessions_;
};

} // namespace beck::broker
