#include "coordinator/share/share_persister.h"

#include "base/clock.h"
#include "coordinator/share/share_state_client.h"
#include "protocol/topic_name.h"

namespace beck::coordinator {

namespace {

/// Outlasts the replacing of a dead coordinator, since a lost verdict has a record delivered again.
constexpr int64_t update_patience_ms = 15'000;
/// Clients ask again for the rest. A group initialises again after 5 seconds, and a late try of the
/// first round must not then wipe a state that is in use.
constexpr int64_t max_retry_ms = 3000;
constexpr int64_t retry_delay_step_ms = 20;
constexpr int64_t max_state_retry_delay_ms = 250;
/// More than that, while this broker goes on leading, is a failing disk and no move.
constexpr int max_local_refusals = 3;
constexpr size_t max_jobs_per_state = 1000;

bool is_absence(ErrorCode code) {
  using enum ErrorCode;
  return code == not_coordinator || code == coordinator_not_available ||
         code == coordinator_load_in_progress || code == network_exception ||
         code == request_timed_out || code == not_enough_replicas_after_append;
}

bool absorb(ShareUpdate& earlier, const ShareUpdate& later) {
  if (earlier.state_epoch != later.state_epoch || earlier.leader_epoch != later.leader_epoch) {
    return false;
  }
  earlier.start_offset = std::max(earlier.start_offset, later.start_offset);
  earlier.delivery_complete_count = later.delivery_complete_count;
  auto& batches = earlier.state_batches;
  batches.insert(batches.end(), later.state_batches.begin(), later.state_batches.end());
  batches = combine(std::move(batches), earlier.start_offset);
  return true;
}

} // namespace

SharePersister::SharePersister(BrokerDirectory& peers, ShareCoordinator& local)
    : peers_(peers), state_client_(std::make_unique<ShareStateClient>(peers, local)) {}

SharePersister::~SharePersister() = default;

void SharePersister::initialize(const ShareKey& key, int32_t state_epoch, Offset start, Done done) {
  auto send = [=, this](NodeId broker, Done tried) {
    state_client_->initialize(broker, key, state_epoch, start, std::move(tried));
  };
  submit(key, {std::move(send)}, max_retry_ms, std::move(done));
}

void SharePersister::read_state(const ShareKey& key, LeaderEpoch leader_epoch, Done done) {
  auto send = [=, this](NodeId broker, Done tried) {
    state_client_->read_state(broker, key, leader_epoch, std::move(tried));
  };
  submit(key, {std::move(send)}, max_retry_ms, std::move(done));
}

void SharePersister::update(const ShareKey& key, ShareUpdate update, Done done) {
  submit(key, {.update = std::move(update)}, update_patience_ms, std::move(done));
}

void SharePersister::summarise(const ShareKey& key, Done done) {
  auto send = [=, this](NodeId broker, Done tried) {
    state_client_->summarise(broker, key, std::move(tried));
  };
  submit(key, {std::move(send)}, max_retry_ms, std::move(done));
}

void SharePersister::remove(const ShareKey& key, Done done) {
  auto send = [=, this](NodeId broker, Done tried) {
    state_client_->remove(broker, key, std::move(tried));
  };
  submit(key, {std::move(send)}, max_retry_ms, std::move(done));
}

void SharePersister::submit(const ShareKey& key, Job job, int64_t within_ms, Done done) {
  job.waiting.push_back(std::move(done));
  job.deadline_ms = steady_clock_ms() + within_ms;
  peers_.loop().post([this, key, job = std::move(job)]() mutable { enqueue(key, std::move(job)); });
}

void SharePersister::enqueue(const ShareKey& key, Job job) {
  std::list<Job>& queue = jobs_[key];
  if (queue.size() > 1 && job.update && queue.back().update &&
      absorb(*queue.back().update, *job.update)) {
    queue.back().waiting.push_back(std::move(job.waiting.front()));
  } else if (queue.size() >= max_jobs_per_state) {
    job.waiting.front()(
        failure(ErrorCode::coordinator_not_available, "too much waits for the share coordinator"));
  } else {
    queue.push_back(std::move(job));
    if (queue.size() == 1) {
      attempt(key);
    }
  }
}

void SharePersister::attempt(const ShareKey& key) {
  Job& job = jobs_.at(key).front();
  ++job.tries;
  // A job that has waited out its time behind others goes to nobody, which fails it.
  const NodeId broker = steady_clock_ms() < job.deadline_ms
                            ? peers_.coordinator_of(protocol::share_state_topic, key.to_string())
                            : NodeId();
  Done done = lifetime_.guard([this, key, broker](Result<ShareState> outcome) {
    on_outcome(key, broker, std::move(outcome));
  });
  if (job.update) {
    state_client_->update(broker, key, *job.update, std::move(done));
  } else {
    job.send(broker, std::move(done));
  }
}

bool SharePersister::may_pass(const ShareKey& key, Job& job, NodeId broker, ErrorCode code) const {
  const bool is_local = broker == peers_.self();
  if (code == ErrorCode::unknown_topic_or_partition) {
    // The other broker may have yet to hear of it.
    const metadata::Topic* topic = peers_.view().image->find_topic(key.partition.topic);
    return !is_local && topic != nullptr &&
           peers_.find(topic->name, key.partition.index) != nullptr;
  }
  job.local_refusals += is_local && code == ErrorCode::not_coordinator ? 1 : 0;
  return is_absence(code) && job.local_refusals <= max_local_refusals;
}

void SharePersister::on_outcome(const ShareKey& key, NodeId broker, Result<ShareState> outcome) {
  std::list<Job>& queue = jobs_.at(key);
  Job& job = queue.front();
  const int64_t delay_ms = std::min(job.tries * retry_delay_step_ms, max_state_retry_delay_ms);
  if (may_pass(key, job, broker, outcome.code()) &&
      steady_clock_ms() + delay_ms < job.deadline_ms) {
    peers_.scheduler().after(delay_ms, [this, key] { attempt(key); });
    return;
  }
  if (is_absence(outcome.code())) {
    outcome = failure(ErrorCode::coordinator_not_available, "the share coordinator is unavailable");
  }
  auto end = std::next(queue.begin());
  while (!outcome && job.update && end != queue.end() && end->update) {
    ++end;
  }
  std::list<Job> ended;
  ended.splice(ended.end(), queue, queue.begin(), end);
  if (queue.empty()) {
    jobs_.erase(key);
  } else {
    attempt(key);
  }
  for (const Job& each : ended) {
    for (const Done& done : each.waiting) {
      done(outcome);
    }
  }
}

} // namespace beck::coordinator
