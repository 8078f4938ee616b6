#pragma once

#include "base/join.h"
#include "coordinator/share/share_partition.h"
#include "replica/cluster_view.h"

namespace beck::coordinator {

/// Serves ShareFetch and ShareAcknowledge. A member has a session on one connection, and the end of
/// either releases its records. A group has queues here for as long as it has sessions.
///
/// Any thread may call it; it runs on the coordinators' loop, and so do the callbacks.
class ShareSessions {
public:
  using Done = Callback<void(protocol::ShareFetchResponse)>;
  struct Connection {
    uint64_t id = 0;
    /// It expires before on_disconnect() is called.
    Lifetime::Watch watch;
  };
  using TopicCheck = Callback<Status(const metadata::ClusterImage&, Uuid topic)>;

  ShareSessions(NodeId self, net::EventLoop& loop, Executor& workers, SharePersister& states)
      : self_(self), scheduler_(loop), threads_{loop, scheduler_, workers, states} {}

  /// To be told of every view, in order, before clients can see it.
  void follow(std::shared_ptr<const replica::ClusterView> view);
  /// Nothing is taken from a topic that `check_topic` refuses, though the session has it.
  void fetch(protocol::ShareFetchRequest request, Connection connection, TopicCheck check_topic,
             Done done);
  /// As a fetch that takes nothing, and leaves the session's partitions alone.
  void acknowledge(protocol::ShareFetchRequest request, Done done);
  void on_disconnect(uint64_t connection);
  /// For a state that has been replaced or removed.
  void forget(ShareKey key);

private:
  struct PendingRequest;
  using RequestPointer = std::shared_ptr<PendingRequest>;
  /// A group and a member.
  using SessionKey = std::pair<std::string, std::string>;

  /// A fetch that waits for records.
  struct ParkedFetch {
    RequestPointer pending;
    /// The part of the answer that unpark() finishes.
    Task finish;
    net::Scheduler::Handle deadline;
  };

  struct Session {
    uint64_t connection = 0;
    int32_t epoch = 1;
    PartitionSet partitions;
    std::optional<ParkedFetch> parked;
  };

  /// `fetching_connection` is null for a ShareAcknowledge.
  void serve(const RequestPointer& pending, const Connection* fetching_connection, Done done);
  /// Adds a part to `answer` for all that the request must wait for.
  void start(const RequestPointer& pending, const Connection* fetching_connection,
             const Join& answer);
  Result<Session*> enter_session(const PendingRequest& pending,
                                 const Connection* fetching_connection);
  void end_session(const SessionKey& key);
  void take_acknowledgements(PendingRequest& pending, const Join& answer);
  /// Answers the session's fetch, or has it wait.
  void attempt(const SessionKey& key, uint64_t ticket);
  void unpark(Session& session);
  /// Fails unless this broker leads the partition.
  Result<LeaderEpoch> epoch_led(const PartitionId& partition) const;
  Result<std::shared_ptr<SharePartition>> queue_for(const ShareKey& key);

  const NodeId self_;
  net::Scheduler scheduler_;
  const ShareThreads threads_;
  std::shared_ptr<const replica::ClusterView> view_;
  std::optional<ClusterContext> cluster_;
  std::map<SessionKey, Session> sessions_;
  std::set<std::pair<uint64_t, SessionKey>> sessions_by_connection_;
  std::map<ShareKey, std::shared_ptr<SharePartition>> queues_;
  uint64_t last_ticket_ = 0;
};

} // namespace beck::coordinator
