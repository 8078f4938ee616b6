#pragma once

#include "coordinator/state_machine.h"
#include "coordinator/surroundings.h"
#include "replica/cluster_view.h"

namespace beck::coordinator {

/// The partition of an internal topic that a group id or a transactional id belongs to.
int32_t shard_of(std::string_view key, size_t shard_count);

/// Runs one coordinator: a StateMachine for each partition of its topic that this broker leads.
///
/// It appends the records of each operation, applies them, and holds every reply, a read's too,
/// until the high watermark has passed all earlier appends on that shard. On a failed write or a
/// change of leader it drops the shard, and loads it again from the log.
///
/// Any thread may call it; machines run on its loop. It must outlive the loop's last run.
class Runtime {
public:
  using Operation = Callback<void(StateMachine&, Effects&)>;
  /// Who writes in a transaction, once its coordinator has agreed.
  struct Writer {
    ProducerId id;
    ProducerEpoch epoch;
    replica::Ticket ticket;
  };
  /// Called on a worker.
  using Factory = Callback<std::unique_ptr<StateMachine>()>;

  Runtime(std::string_view topic, Factory factory, net::EventLoop& loop, Executor& worker)
      : topic_(topic), factory_(std::move(factory)), loop_(loop), worker_(worker),
        scheduler_(loop) {}

  /// Loads and drops shards to match who leads. Operations submitted afterwards see the result.
  void follow(std::shared_ptr<const replica::ClusterView> view);

  /// Runs `operation` on the shard of `key`, waiting if that is loading. It is dropped, and with it
  /// its Responder, if this broker does not have the shard.
  void submit(std::string key, Operation operation);
  /// The same for an operation whose records, all in one batch, count only if a producer's
  /// transaction commits. It is told first whether that is still open, and must otherwise write
  /// nothing.
  void submit(int32_t index, const Writer& writer,
              Callback<void(StateMachine&, Effects&, const Status&)> operation);
  /// Ends such a transaction on one shard.
  void write_marker(int32_t index, const record::TransactionMarker& marker,
                    Responder<void> responder);
  /// Runs `operation` once on each shard.
  void submit_to_all(Operation operation);

private:
  struct Shard;
  using ShardPointer = std::shared_ptr<Shard>;

  void update_shards(const replica::ClusterView& view);
  void load(int32_t index, std::shared_ptr<replica::Partition> partition, LeaderEpoch epoch);
  void on_loaded(const ShardPointer& shard, std::unique_ptr<StateMachine> machine,
                 const Result<Offset>& end);
  void reload(const Shard& shard, const Error& cause);
  /// Runs `step(shard, effects)` as an operation, if this broker has that shard.
  void submit_step(int32_t index, Callback<void(const ShardPointer&, Effects&)> step);
  void run(const ShardPointer& shard, Operation operation);
  Status write(const ShardPointer& shard, const Effects& effects);
  Status write_batch(const ShardPointer& shard, std::span<const Record> records, int64_t now_ms);
  void note_written(const ShardPointer& shard, const replica::Written& written);
  void await_commit(const ShardPointer& shard);
  void prune(Shard& shard, Offset start);
  void set_timer(const ShardPointer& shard, std::string key, int64_t deadline_ms, int64_t now_ms);
  /// `function(shard, args...)`, made to do nothing once the shard has been dropped.
  template <class Function> auto while_current(const ShardPointer& shard, Function function);

  const std::string topic_;
  const Factory factory_;
  net::EventLoop& loop_;
  Executor& worker_;
  net::Scheduler scheduler_;
  std::optional<Surroundings> cluster_;
  /// By partition; null where this broker does not lead.
  std::vector<ShardPointer> shards_;
};

} // namespace beck::coordinator
