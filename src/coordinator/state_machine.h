#pragma once

#include "base/bytes.h"
#include "base/callback.h"
#include "base/ids.h"
#include "base/result.h"

#include <vector>

// What a coordinator is to the runtime: a state machine over one partition of its internal topic,
// with no socket, file, clock or thread.

namespace beck::coordinator {

class ClusterContext;

/// A record without a value is a tombstone.
struct Record {
  Bytes key;
  std::optional<Bytes> value;
  /// The operation has applied it already, to decide its next step by it. That is as safe as
  /// waiting, since nothing is answered from that state if the write fails.
  bool is_applied = false;

  /// At least what it adds to a batch.
  size_t size() const { return key.size() + (value ? value->size() : 0) + 20; }
};

/// The records of one operation are written all or none if their sizes add up to no more than this,
/// which is also what Kafka's brokers accept in a batch.
constexpr size_t max_atomic_bytes = mebibyte - kibibyte;

/// The right to answer one request, once: with Effects::reply() for an answer that must wait for a
/// commit, and otherwise with send() or fail(). Using an empty one does nothing. As a safety net,
/// and at a shutdown, dropping or overwriting it unanswered answers NOT_COORDINATOR.
template <class Response> class Responder {
public:
  Responder() = default;
  explicit Responder(Callback<void(Result<Response>)> send) : send_(std::move(send)) {}
  Responder(Responder&& other) noexcept = default;
  Responder& operator=(Responder&& other) noexcept {
    std::swap(send_, other.send_);
    other.fail({ErrorCode::not_coordinator});
    return *this;
  }
  ~Responder() { fail({ErrorCode::not_coordinator}); }

  explicit operator bool() const { return static_cast<bool>(send_); }

  void send(Result<Response> response) {
    if (send_) {
      std::exchange(send_, {})(std::move(response));
    }
  }
  void fail(const Error& error) { send(error); }

private:
  Callback<void(Result<Response>)> send_;
};

/// The time of one operation, and all that it decides.
struct Effects {
  int64_t wall_ms = 0;
  /// Deadlines are on this clock.
  int64_t steady_ms = 0;
  ClusterContext* cluster = nullptr;
  /// Of the shard's partition.
  LeaderEpoch epoch;

  /// Appended and then applied, after the operation has returned.
  std::vector<Record> records;
  /// Each is called once: when these records and all earlier ones are committed, or with the error
  /// for a client if they are refused, the shard is lost or the commit takes too long.
  std::vector<Callback<void(const Status&)>> replies;
  /// Run once they are committed, however long that takes, and dropped with the shard: work that
  /// on_loaded() would take up again.
  std::vector<Task> after_commit;
  std::vector<std::pair<std::string, int64_t>> wake_ups;
  /// The records state all that the shard knows, so the log before them can go.
  bool supersedes_log = false;
  /// If the records are refused, the machine is as good as before: it has not acted on them.
  bool is_revocable = false;
  /// The replies would mislead if they came from a coordinator that has been replaced. With no
  /// record whose commit shows that it still leads, they wait until the partition has confirmed it.
  bool confirms_leadership = false;

  /// Uses up `responder`. An empty one is no error.
  template <class Response>
  void reply(Responder<Response>& responder, std::type_identity_t<Result<Response>> response) {
    if (responder) {
      replies.emplace_back([to = std::move(responder),
                            response = std::move(response)](const Status& committed) mutable {
        committed ? to.send(std::move(response)) : to.fail(committed.error());
      });
    }
  }

  /// Asks for on_timer(key) at this time or before. Only the earliest request for a key is kept,
  /// so on_timer() checks what is due and asks again for the rest.
  void wake_by(std::string key, int64_t deadline_ms) {
    wake_ups.emplace_back(std::move(key), deadline_ms);
  }
};

class StateMachine {
public:
  virtual ~StateMachine() = default;

  /// The only way that durable state changes, in recovery and afterwards alike.
  virtual Status apply(ByteView key, std::optional<ByteView> value) = 0;
  /// For a machine whose records may be written in producers' transactions: one such record, and
  /// the marker that decides all of a producer's.
  virtual Status apply_pending(ProducerId /*producer*/, ByteView /*key*/,
                               std::optional<ByteView> /*value*/) {
    return failure("it was written in a transaction");
  }
  virtual void end_transaction(ProducerId /*producer*/, bool /*commits*/) {}
  /// After recovery, before any request.
  virtual void on_loaded(Effects& effects) = 0;
  /// Before it is destroyed: fails, with `error`, every request that it has kept waiting.
  virtual void on_unloaded(const Error& /*error*/) {}
  virtual void on_timer(const std::string& key, Effects& effects) = 0;
  /// The group or transactional id that a timer acts on. Empty for one of the whole shard, which
  /// must change nothing that is still in use but by records that it leaves to be applied.
  virtual std::string subject_of(const std::string& timer) const { return timer; }
};

} // namespace beck::coordinator
