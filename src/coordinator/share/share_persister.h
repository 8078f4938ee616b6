#pragma once

#include "coordinator/share/share_coordinator.h"

#include <list>

namespace beck::coordinator {

class BrokerDirectory;
class ShareStateClient;

/// Share groups' states, whichever broker has them. It follows a coordinator that moves, and fails
/// with COORDINATOR_NOT_AVAILABLE if none answers in time.
///
/// What is asked about one state is done in order, one thing at a time, and the updates that wait
/// meanwhile become one. If an update fails, so do those that have been asked for after it.
///
/// Any thread may call it, and callbacks run on the coordinators' loop.
class SharePersister {
public:
  using Done = ShareCoordinator::Done;

  SharePersister(BrokerDirectory& peers, ShareCoordinator& local);
  ~SharePersister();

  // As ShareCoordinator's, but only read_state() and summarise() give a state.
  void initialize(const ShareKey& key, int32_t state_epoch, Offset start, Done done);
  void read_state(const ShareKey& key, LeaderEpoch leader_epoch, Done done);
  void update(const ShareKey& key, ShareUpdate update, Done done);
  void summarise(const ShareKey& key, Done done);
  void remove(const ShareKey& key, Done done);

private:
  struct Job {
    /// Makes one try at any other job than an update.
    Callback<void(NodeId, Done)> send;
    std::optional<ShareUpdate> update;
    /// Each is for a request in progress, or for a lock that has ended.
    std::vector<Done> waiting;
    int64_t deadline_ms = 0;
    int tries = 0;
    int local_refusals = 0;
  };

  void submit(const ShareKey& key, Job job, int64_t within_ms, Done done);
  void enqueue(const ShareKey& key, Job job);
  /// These are about the first job of the key.
  void attempt(const ShareKey& key);
  bool may_pass(const ShareKey& key, Job& job, NodeId broker, ErrorCode code) const;
  void on_outcome(const ShareKey& key, NodeId broker, Result<ShareState> outcome);

  BrokerDirectory& peers_;
  const std::unique_ptr<ShareStateClient> state_client_;
  std::map<ShareKey, std::list<Job>> jobs_;
  Lifetime lifetime_;
};

} // namespace beck::coordinator
