#include "broker/producer_ids.h"

#include "broker/forwarder.h"

namespace beck::broker {

void ProducerIds::take(Recipient done) {
  std::unique_lock lock(mutex_);
  if (left_ > 0) {
    --left_;
    const ProducerId id = std::exchange(next_, next_.next());
    lock.unlock();
    done(id);
    return;
  }
  waiting_.push_back(std::move(done));
  if (waiting_.size() > 1) {
    return;
  }
  controller_.send(protocol::AllocateProducerIdsRequest{node_id_, broker_epoch_},
                   [this](const Result<protocol::AllocateProducerIdsResponse>& block) {
                     if (block && block->error_code == ErrorCode::none) {
                       on_block(block->producer_id_start, block->producer_id_len);
                     } else {
                       // Clients try again after this code.
                       on_block(Error{ErrorCode::coordinator_load_in_progress}, 0);
                     }
                   });
}

void ProducerIds::on_block(const Result<ProducerId>& first, int32_t length) {
  std::unique_lock lock(mutex_);
  next_ = first ? *first : ProducerId();
  left_ = length;
  std::vector<Recipient> waiting = std::exchange(waiting_, {});
  lock.unlock();
  for (Recipient& done : waiting) {
    if (first) {
      take(std::move(done));
    } else {
      done(first);
    }
  }
}

} // namespace beck::broker
