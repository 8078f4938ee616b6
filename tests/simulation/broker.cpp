#include "broker.h"

#include "calls.h"
#include "controller/partition_changes.h"

namespace beck::simulation {

using namespace protocol;
using metadata::ClusterImage;

Broker::Broker(Cluster& cluster, NodeId id) : cluster_(cluster), id_(id) {
  tick();
}

bool Broker::is_serving() const {
  const ClusterImage& image = cluster_.checker.ledger().image();
  return image.find_broker(id_, epoch_) != nullptr && image.is_active(id_);
}

void Broker::tick() {
  const int64_t beat_ms = cluster_.plan.beat_ms();
  cluster_.stage.after(chance_.between(beat_ms / 2, beat_ms), [this] { tick(); });
  if (cluster_.stage.now_ms() < down_until_ms_ && !is_calm_) {
    return;
  }
  if (!epoch_.is_set()) {
    register_itself();
    return;
  }
  // Any node's image will do, as a broker's own may be just as far behind.
  const controller::QuorumNode* source = chance_.pick(cluster_.nodes).process();
  const Image image = source != nullptr ? source->image() : nullptr;
  send_heartbeat(image);
  if (image) {
    assign_directories(*image);
  }
  if (is_calm_) {
    return;
  }
  if (is_serving()) {
    cluster_.replica_logs.write(id_, cluster_.checker.ledger().image());
  }
  if (image && chance_.percent(40)) {
    alter_partition(*image);
  }
  if (chance_.percent(6)) {
    take_producer_ids();
  }
  is_stopping_ |= chance_.percent(2);
  if (chance_.percent(2)) {
    die();
  }
}

void Broker::die() {
  using Loss = ReplicaLogs::Loss;
  restart(false);
  if (chance_.percent(40)) {
    const Loss loss = chance_.one_of({Loss::wiped, Loss::rolled_back});
    cluster_.replica_logs.lose(incarnation_, loss);
    directory_ = loss == Loss::wiped && chance_.percent(50) ? chance_.id() : directory_;
  }
}

void Broker::restart(bool is_clean) {
  previous_epoch_ = is_clean ? epoch_ : BrokerEpoch();
  epoch_ = BrokerEpoch();
  incarnation_ = chance_.id();
  is_stopping_ = false;
  down_until_ms_ = cluster_.stage.now_ms() + chance_.between(0, 4 * cluster_.plan.beat_ms());
}

void Broker::register_itself() {
  const BrokerRegistrationRequest request{
      .broker_id = id_,
      .cluster_id = cluster_id,
      .incarnation_id = incarnation_,
      .features = supported_features<BrokerRegistrationRequest::Feature>(),
      .rack = id_.value % 2 == 0 ? "even" : "odd",
      .log_dirs = {directory_},
      .previous_broker_epoch = previous_epoch_};
  const Offset since = cluster_.checker.ledger().end();
  ask_controller(cluster_, request, [this, since, asker = incarnation_](const auto& answer) {
    if (answer.error_code != ErrorCode::none) {
      return;
    }
    epoch_ = asker == incarnation_ ? std::max(epoch_, answer.broker_epoch) : epoch_;
    cluster_.checker.on_acknowledged(
        Event::broker_registered, since,
        [id = id_, epoch = answer.broker_epoch, asker](const ClusterImage& image) {
          const metadata::Broker* broker = image.find_broker(id, epoch);
          return broker != nullptr && broker->incarnation_id == asker;
        });
  });
}

void Broker::send_heartbeat(const Image& own) {
  const Offset since = cluster_.checker.ledger().end();
  const BrokerHeartbeatRequest request{
      .broker_id = id_,
      .broker_epoch = epoch_,
      .current_metadata_offset = own ? own->end_offset - 1 : Offset(),
      .want_shut_down = is_stopping_,
      .log_ends = own ? cluster_.replica_logs.log_ends(id_, *own)
                      : std::vector<BrokerHeartbeatRequest::LogEnd>()};
  ask_controller(cluster_, request, [this, since, epoch = epoch_](const auto& answer) {
    if (answer.should_shut_down) {
      cluster_.checker.on_acknowledged(Event::controlled_shutdown, since,
                                       [id = id_, epoch](const ClusterImage& image) {
                                         const auto* broker = image.find_broker(id, epoch);
                                         return broker == nullptr || broker->fenced;
                                       });
    }
    if (epoch == epoch_ &&
        (answer.should_shut_down || answer.error_code == ErrorCode::stale_broker_epoch)) {
      restart(answer.should_shut_down);
    }
  });
}

void Broker::assign_directories(const ClusterImage& image) {
  std::vector<AssignReplicasToDirsRequest::Topic> moved;
  for (const metadata::Topic* topic : image.all_topics()) {
    for (int32_t index = 0; index < std::ssize(topic->partitions); ++index) {
      const metadata::PartitionState& state = topic->partitions[index];
      if (metadata::has(state.replicas, id_) &&
          controller::directory_of(state, id_) != directory_) {
        moved.push_back({topic->id, {{index}}});
      }
    }
  }
  if (!moved.empty()) {
    const AssignReplicasToDirsRequest request{id_, epoch_, {{directory_, moved}}};
    ask_controller(cluster_, request, [](const auto&) {});
  }
}

void Broker::take_producer_ids() {
  const Offset since = cluster_.checker.ledger().end();
  const AllocateProducerIdsRequest request{id_, epoch_};
  ask_controller(cluster_, request, [this, since](const auto& answer) {
    if (answer.error_code != ErrorCode::none) {
      return;
    }
    cluster_.checker.on_producer_ids(answer.producer_id_start, answer.producer_id_len);
    const ProducerId end(answer.producer_id_start.value + answer.producer_id_len);
    cluster_.checker.on_acknowledged(
        Event::producer_ids_allocated, since,
        [end](const ClusterImage& image) { return image.next_producer_id == end; });
  });
}

void Broker::alter_partition(const ClusterImage& image) {
  std::vector<std::pair<const metadata::Topic*, int32_t>> led;
  for (const metadata::Topic* topic : image.all_topics()) {
    for (int32_t index = 0; index < std::ssize(topic->partitions); ++index) {
      if (topic->partitions[index].leader == id_) {
        led.emplace_back(topic, index);
      }
    }
  }
  if (led.empty()) {
    return;
  }
  const auto [topic, index] = chance_.pick(led);
  const metadata::PartitionState& state = topic->partitions[index];
  AlterPartitionRequest::PartitionData proposal{.partition_index = index,
                                                .leader_epoch = state.leader_epoch,
                                                .partition_epoch = state.partition_epoch};
  for (const NodeId id : state.replicas) {
    if (id == id_ || (image.brokers.contains(id) && chance_.percent(70))) {
      proposal.new_isr_with_epochs.push_back({id, image.brokers.at(id).broker_epoch});
    }
  }
  const Offset since = cluster_.checker.ledger().end();
  const AlterPartitionRequest request{id_, epoch_, {{topic->id, {proposal}}}};
  ask_controller(cluster_, request, [this, since](const AlterPartitionResponse& answer) {
    if (answer.topics.empty() || answer.topics[0].partitions[0].error_code != ErrorCode::none) {
      return;
    }
    const auto is_shown = [id = answer.topics[0].topic_id,
                           told = answer.topics[0].partitions[0]](const ClusterImage& later) {
      const metadata::Topic* found = later.find_topic(id);
      const auto* now = found != nullptr ? found->find_partition(told.partition_index) : nullptr;
      return now != nullptr && now->in_sync == told.isr && now->leader == told.leader_id &&
             now->leader_epoch == told.leader_epoch && now->partition_epoch == told.partition_epoch;
    };
    cluster_.checker.on_acknowledged(Event::in_sync_set_changed, since, is_shown);
  });
}

} // namespace beck::simulation
