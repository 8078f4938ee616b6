#include "broker/transactions/producer_ids.h"

#include "broker/forwarder.h"

namespace beck::broker {

void ProducerIds::when_available(Task then) {
  std::unique_lock lock(mutex_);
  if (left_ > 0) {
    lock.unlock();
    then();
    return;
  }
  waiting_.push_back(std::move(then));
  if (waiting_.size() > 1) {
    return;
  }
  controller_.send(protocol::AllocateProducerIdsRequest{node_id_, broker_epoch_()},
                   [this](const Result<protocol::AllocateProducerIdsResponse>& block) {
                     if (block && block->error_code == ErrorCode::none) {
                       on_block(block->producer_id_start, block->producer_id_len);
                     } else {
                       on_block(ProducerId(), 0);
                     }
                   });
}

Result<ProducerId> ProducerIds::take() {
  std::unique_lock lock(mutex_);
  if (left_ > 0) {
    --left_;
    return std::exchange(next_, next_.next());
  }
  lock.unlock();
  when_available([] {});
  return Error{ErrorCode::coordinator_load_in_progress};
}

void ProducerIds::on_block(ProducerId first, int32_t length) {
  std::unique_lock lock(mutex_);
  next_ = first;
  left_ = length;
  const std::vector<Task> waiting = std::exchange(waiting_, {});
  lock.unlock();
  for (const Task& then : waiting) {
    then();
  }
}

} // namespace beck::broker
