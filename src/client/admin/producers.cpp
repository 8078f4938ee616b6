#include "client/admin/producers.h"

#include "client/admin/transactions.h"
#include "protocol/api/write_txn_markers.h"

namespace beck::client {
namespace {

using namespace protocol;

/// So that a search of a whole broker makes no giant request.
constexpr size_t max_partitions_per_request = 500;

/// Asks one broker, and notes each partition in `found` or in `failures`.
class ProducerQuery {
public:
  ProducerQuery(Admin& admin, bool asks_leaders) : admin_(admin), asks_leaders_(asks_leaders) {}

  void ask(NodeId broker, const Partitions& partitions) {
    Partitions part;
    for (const TopicPartition& name : partitions) {
      part.insert(name);
      if (part.size() == max_partitions_per_request || name == *partitions.rbegin()) {
        ask_once(broker, std::exchange(part, {}));
      }
    }
  }

  ActiveProducers found;
  PartitionFailures failures;

private:
  void ask_once(NodeId broker, const Partitions& partitions) {
    const auto purpose = [&](const TopicPartition& name) {
      return fmt::format("cannot describe the producers of {} on broker {}", name, broker);
    };
    DescribeProducersRequest request;
    for (const auto& [topic, index] : partitions) {
      if (request.topics.empty() || request.topics.back().name != topic) {
        request.topics.push_back({topic});
      }
      request.topics.back().partition_indexes.push_back(index);
    }
    auto response = admin_.send(Route::to(broker), request);
    for (const TopicPartition& name : partitions) {
      failures[name] =
          (response ? failure("its answer left it out") : response.error()).within(purpose(name));
    }
    if (!response) {
      return;
    }
    for (auto& topic : response->topics) {
      for (auto& answer : topic.partitions) {
        const TopicPartition name{topic.name, answer.partition_index};
        if (answer.error_code == ErrorCode::none) {
          std::ranges::sort(answer.active_producers, {}, &ActiveProducer::producer_id);
          found[name] = std::move(answer.active_producers);
          failures.erase(name);
        } else if (asks_leaders_) {
          failures[name] = leader_error(answer.error_code, purpose(name), answer.error_message);
        } else {
          // A broker that was asked for by its id is not going to change its mind.
          failures[name] = {
              .message =
                  broker_error(answer.error_code, purpose(name), answer.error_message).message};
        }
      }
    }
  }

  Admin& admin_;
  const bool asks_leaders_;
};

Status first_of(const PartitionFailures& failures) {
  return failures.empty() ? Status() : failures.begin()->second;
}

/// The partitions in which coordinators have yet to end each of these producers' transactions.
Result<std::map<ProducerId, Partitions>> partitions_in_hand(Admin& admin,
                                                            const std::set<ProducerId>& producers) {
  BECK_ASSIGN(
      const auto listings,
      list_transactions(admin, {.producer_id_filters = {producers.begin(), producers.end()}}));
  std::map<ProducerId, Partitions> in_hand;
  for (const auto& [id, listing] : listings) {
    const auto description = describe_transaction(admin, id);
    if (description) {
      in_hand[listing.producer_id] = description->partitions;
    } else if (description.code() != ErrorCode::transactional_id_not_found) {
      return description.error();
    }
  }
  return in_hand;
}

Status write_abort_marker(Admin& admin, NodeId leader, const TopicPartition& partition,
                          const ActiveProducer& producer) {
  // Before its first marker a producer has no coordinator epoch, and 0 fences no coordinator.
  const WriteTxnMarkersRequest::Marker marker{
      .producer_id = producer.producer_id,
      .producer_epoch = ProducerEpoch(static_cast<int16_t>(producer.producer_epoch)),
      .topics = {{partition.topic, {partition.partition}}},
      .coordinator_epoch = std::max(producer.coordinator_epoch, 0)};
  BECK_ASSIGN(auto response, admin.send(Route::to(leader), WriteTxnMarkersRequest{{marker}}));
  BECK_ASSIGN(auto* const result, only(response.markers));
  BECK_ASSIGN(auto* const topic, only(result->topics));
  BECK_ASSIGN(const auto* const answer, only(topic->partitions));
  if (answer->error_code == ErrorCode::none) {
    return {};
  }
  return leader_error(answer->error_code,
                      fmt::format("cannot abort the transaction of producer {} in {}",
                                  producer.producer_id, partition));
}

} // namespace

Result<ActiveProducers> describe_producers(Admin& admin, const Partitions& partitions,
                                           NodeId broker) {
  ProducerQuery query(admin, !broker.is_set());
  if (!broker.is_set()) {
    ask_leaders(admin, partitions, query.failures,
                [&](NodeId leader, const Partitions& led) { query.ask(leader, led); });
    BECK_TRY(first_of(query.failures));
  } else if (!admin.nodes().contains(broker)) {
    return failure(ErrorCode::broker_not_available, "the cluster has no live broker {}", broker);
  } else {
    BECK_TRY(admin.retry([&] {
      query.ask(broker, partitions);
      return first_of(query.failures);
    }));
  }
  return std::move(query.found);
}

Result<ActiveProducers> find_hanging_transactions(Admin& admin, const Partitions& partitions,
                                                  NodeId broker, int64_t cutoff_ms) {
  BECK_ASSIGN(ActiveProducers found, describe_producers(admin, partitions, broker));
  std::set<ProducerId> suspects;
  for (auto& [name, producers] : found) {
    std::erase_if(producers, [&](const ActiveProducer& producer) {
      return !producer.current_txn_start_offset.is_set() || producer.last_timestamp >= cutoff_ms;
    });
    for (const ActiveProducer& producer : producers) {
      suspects.insert(producer.producer_id);
    }
  }
  if (suspects.empty()) {
    return found;
  }
  BECK_ASSIGN(auto in_hand, partitions_in_hand(admin, suspects));
  for (auto& entry : found) {
    std::erase_if(entry.second, [&](const ActiveProducer& producer) {
      return in_hand[producer.producer_id].contains(entry.first);
    });
  }
  return found;
}

Status abort_transaction(Admin& admin, const TopicPartition& partition,
                         const ActiveProducer& producer) {
  PartitionFailures failures;
  ask_leaders(admin, {partition}, failures, [&](NodeId leader, const Partitions&) {
    if (const Status written = write_abort_marker(admin, leader, partition, producer); !written) {
      failures[partition] = written.error();
    }
  });
  return first_of(failures);
}

} // namespace beck::client
