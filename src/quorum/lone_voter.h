#pragma once

#include "base/address.h"
#include "base/executor.h"
#include "quorum/batches.h"
#include "storage/data_directory.h"

namespace beck::quorum {

struct VoterIdentity {
  NodeId id;
  Uuid directory_id;
  std::string listener_name;
  Address address;
};

/// A quorum of one: it owns __cluster_metadata, always wins the election, and commits a record by
/// syncing it. It belongs to one loop, and its syncs run on a worker.
class LoneVoter {
public:
  struct Threads {
    Executor& loop;
    Executor& worker;
  };
  /// Gets the new end of what is committed, or the error after which nothing more will be.
  using CommitListener = Callback<void(Result<Offset>)>;

  static std::string log_directory(const std::string& data_directory);

  /// Writes the first snapshot, as `kafka-storage.sh format --standalone` does.
  static Status format(FileSystem& file_system, const std::string& data_directory,
                       const VoterIdentity& self);

  /// Shows every value of the latest snapshot and of the log after it, and starts a new epoch.
  /// Fails if the directory belongs to a quorum with other voters.
  static Result<std::unique_ptr<LoneVoter>> open(storage::DataDirectory& data_directory,
                                                 NodeId self, Threads threads,
                                                 const ValueVisitor& on_value,
                                                 CommitListener on_commit);

  int16_t kraft_version() const { return membership_.kraft_version; }
  Offset end_offset() const { return log_->end_offset(); }

  /// Writes the values as one batch, at end_offset(). The listener hears when they are committed.
  Status append(std::span<const Bytes> values);

  /// Once the worker has finished.
  Status close();

private:
  LoneVoter(Threads threads, CommitListener on_commit)
      : threads_(threads), on_commit_(std::move(on_commit)) {}

  Status load(storage::DataDirectory& data_directory, const ValueVisitor& on_value);
  Status become_leader(FileSystem& file_system, NodeId self);
  Status append_batch(Buffer batch);
  void sync();

  Threads threads_;
  CommitListener on_commit_;
  std::unique_ptr<storage::Log> log_;
  Membership membership_;
  LeaderEpoch snapshot_epoch_{0};
  bool is_syncing_ = false;
  Lifetime lifetime_;
};

} // namespace beck::quorum
