#pragma once

#include "checker.h"
#include "controller/quorum_node.h"
#include "network.h"
#include "support/crashing_disk.h"

namespace beck::simulation {

struct Cluster;

/// A request on its way, and who waits for the first answer to it.
struct Call {
  NodeId caller;
  Callback<void(Result<Bytes>)> done;

  void finish(Result<Bytes> answer) {
    if (done) {
      std::exchange(done, {})(std::move(answer));
    }
  }
};

/// A machine with one disk, and the process on it: a real QuorumNode, for which this is the world.
/// From the step at which the disk crashes, nothing that the process does is seen.
class Node final : private quorum::World, private controller::MetadataListener {
public:
  enum class End : uint8_t { kill, power_cut };

  Node(Cluster& cluster, NodeId id);
  ~Node() override;

  /// With the first voters, if it is one of them.
  void format(const std::optional<quorum::Voters>& voters);
  /// Unless it runs.
  void start();

  // Faults. After each, it goes on or starts again by itself.
  void stop(End end, int64_t downtime_ms);
  void stop_gracefully(int64_t downtime_ms);
  void fail_disk(int64_t step, test::CrashingDisk::Fault fault);
  void pause(int64_t span_ms);
  /// It comes back with an empty disk, under a new directory id.
  void wipe(int64_t downtime_ms);
  /// Ends every fault that lasts or is yet to strike.
  void mend();

  NodeId id() const { return key_.id; }
  const quorum::ReplicaKey& key() const { return key_; }
  /// Null unless it runs.
  controller::QuorumNode* process() { return process_ ? &*process_ : nullptr; }
  bool leads() { return process_ && process_->member().leads(); }

  /// A request has arrived, which `serve` hands to the process.
  void receive(const std::shared_ptr<Call>& call, Task serve);
  void reply(const std::shared_ptr<Call>& call, Result<Bytes> answer);
  bool is_alive() const { return is_alive_ && !disk_->is_down(); }

private:
  Status open();
  /// A step, which waits while the process is paused.
  void run(Task task);
  /// `task` as a step of the present process, whenever it is called.
  Task later(Task task);
  void finish_step();
  void die_of(const Error& error);
  void wake_at(int64_t due_ms);
  void resume();
  void refuse(const std::shared_ptr<Call>& call);

  int64_t steady_ms() const override;
  int64_t wall_ms() const override;
  uint64_t random_bits() override { return stage_.chance.bits(); }
  Uuid random_id() override { return stage_.chance.id(); }
  void send(const Address& address, quorum::AnyRaftRequest call) override;
  /// Their answers still come, which is the harder case.
  void abandon_requests() override {}
  void run_in_background(Task work, Task then) override;
  void on_commit(Offset end, Image image) override;

  Cluster& cluster_;
  Stage& stage_;
  quorum::ReplicaKey key_;
  std::unique_ptr<test::CrashingDisk> disk_;
  bool has_power_ = true;

  /// Counts the starts and the stops.
  uint64_t life_ = 0;
  bool is_alive_ = false;
  /// The clocks' readings differ from one start to the next.
  int64_t clock_offset_ms_ = 0;
  int64_t wake_ms_ = INT64_MAX;
  int64_t paused_until_ms_ = 0;
  std::deque<Task> backlog_;
  /// How long it will stay down, once it has left.
  std::optional<int64_t> leaving_for_ms_;
  std::vector<std::weak_ptr<Call>> unanswered_;
  Checker::Publications published_;
  std::unique_ptr<storage::DataDirectory> directory_;
  std::optional<controller::QuorumNode> process_;
};

struct Cluster {
  Cluster(uint64_t seed, bool is_traced);

  Stage stage;
  const Plan plan{stage.chance};
  Network network{stage, plan};
  ReplicaLogs replica_logs{stage};
  Checker checker{stage, replica_logs};
  std::deque<Node> nodes;

  Node& node(NodeId id) { return nodes.at(id.value - 1); }
  /// One of those that take themselves for the leader, or failing that any controller.
  Node& likely_leader();
};

} // namespace beck::simulation
