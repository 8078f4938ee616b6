#pragma once

#include "coordinator/share/share_queue.h"

namespace beck::coordinator {

/// Serves ShareFetch and ShareAcknowledge. A member has a session on one connection, and the end of
/// either releases its records. A group has queues here for as long as it has sessions.
///
/// Any thread may call it; it runs on the coordinators' loop, and so do the callbacks.
class ShareDelivery {
public:
  using Done = Callback<void(protocol::ShareFetchResponse)>;
  using TopicCheck = Callback<Status(const metadata::ClusterImage&, Uuid topic)>;

  ShareDelivery(NodeId self, net::EventLoop& loop, Executor& workers, SharePersister& states)
      : self_(self), scheduler_(loop), threads_{loop, scheduler_, workers, states} {}

  /// To be told of every view, in order, before clients can see it.
  void follow(std::shared_ptr<const replica::ClusterView> view);
  /// Nothing is taken from a topic that `check_topic` refuses, though the session has it.
  void fetch(protocol::ShareFetchRequest request, uint64_t connection, TopicCheck check_topic,
             Done done);
  /// As a fetch that takes nothing, and leaves the session's partitions alone.
  void acknowledge(protocol::ShareFetchRequest request, Done done);
  void on_disconnect(uint64_t connection);
  /// For a state that has been replaced or removed.
  void forget(ShareKey key);

private:
  class Exchange;
  using ExchangePointer = std::shared_ptr<Exchange>;
  /// A group and a member.
  using SessionKey = std::pair<std::string, std::string>;

  struct Session {
    uint64_t connection = 0;
    int32_t epoch = 1;
    PartitionSet partitions;
    /// The fetch that waits for records.
    ExchangePointer parked;
  };

  void serve(const ExchangePointer& exchange, std::optional<uint64_t> fetching_connection);
  Result<Session*> enter_session(const Exchange& exchange,
                                 std::optional<uint64_t> fetching_connection);
  void end_session(const SessionKey& key);
  void take_acknowledgements(const ExchangePointer& exchange);
  /// Answers the session's fetch, or has it wait.
  void attempt(const SessionKey& key, uint64_t ticket);
  void unpark(Session& session);
  /// Fails unless this broker leads the partition.
  Result<LeaderEpoch> epoch_led(const PartitionId& partition) const;
  Result<std::shared_ptr<ShareQueue>> queue_for(const ShareKey& key);

  const NodeId self_;
  net::Scheduler scheduler_;
  const ShareThreads threads_;
  std::shared_ptr<const replica::ClusterView> view_;
  std::optional<Surroundings> cluster_;
  std::map<SessionKey, Session> sessions_;
  std::set<std::pair<uint64_t, SessionKey>> sessions_by_connection_;
  std::map<ShareKey, std::shared_ptr<ShareQueue>> queues_;
  uint64_t last_ticket_ = 0;
};

} // namespace beck::coordinator
