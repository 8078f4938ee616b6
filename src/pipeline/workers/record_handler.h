#pragma once

#include "pipeline/workers/retry_producer.h"
#include "pipeline/workers/worker_options.h"

namespace beck::pipeline {

/// Makes one attempt at a record: it runs the command, and after a failure does what the retry
/// policy says, up to storing the record in another topic. Which record comes next, and committing
/// or acknowledging it, are up to the job. It lives on one loop.
class RecordHandler {
public:
  enum class Verdict : uint8_t {
    finished,             ///< the command has succeeded, or the dead letter is stored
    moved_to_retry_topic, ///< and stored there
    retry_in_place,       ///< at the item's retry_at_ms
    release,
    reject,
    interrupted, ///< it failed while the job was stopping, which does not count as a try
  };
  /// After an error the record has not been handled, and the job has to stop.
  using Done = Callback<void(const Result<Verdict>&)>;

  struct Events {
    /// The reader of standard output has gone. It may be told more than once.
    Task on_output_closed;
    Callback<bool()> is_stopping;
  };

  /// `options` and `producer` outlive the handler.
  RecordHandler(net::EventLoop& loop, const WorkerOptions& options, std::string group,
                RetryProducer& producer, Events events);

  /// Whether another command may be started.
  bool has_idle_worker() const { return pool_.idle_count() > 0; }
  /// Those whose `done` has yet to run.
  int64_t attempt_count() const { return attempt_count_; }

  /// A worker must be idle. A failure is added to the item's history. `done` runs on a later turn
  /// of the loop, unless this fails.
  Status attempt(const std::shared_ptr<WorkItem>& item, Done done);

  /// After a first signal, which lets the commands finish: tells a person who has typed Ctrl-C why
  /// they have to wait.
  void explain_wait(int signal) const;
  /// Ends the running commands, whose `done` never runs. Records that are being stored go on.
  void abandon();

private:
  void on_failure(const std::shared_ptr<WorkItem>& item, const CommandOutcome& outcome, Done done);
  void forward(const std::shared_ptr<WorkItem>& item, const std::string& topic, Verdict verdict,
               Done done);
  std::string describe_try(const WorkItem& item) const;
  /// What becomes of a record that has not been handled.
  std::string_view unhandled_fate() const;
  void conclude(const Done& done, const Result<Verdict>& verdict);

  const RetryPolicy& policy_;
  const std::string group_;
  RetryProducer& producer_;
  const Events events_;
  ExecWorkers pool_;
  int64_t attempt_count_ = 0;
};

} // namespace beck::pipeline
