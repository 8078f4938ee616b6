#include "coordinator/transaction/marker_sender.h"

#include "base/logging.h"
#include "base/warning_limiter.h"
#include "protocol/records/transaction_records.h"

namespace beck::coordinator {

using namespace protocol;

namespace {

/// What a change of leader or a lost broker brings.
bool is_routine(ErrorCode code) {
  using enum ErrorCode;
  return code == unknown_topic_or_partition || code == not_leader_or_follower ||
         code == not_enough_replicas || code == not_enough_replicas_after_append ||
         code == request_timed_out || code == network_exception;
}

/// The producer has moved on there, or cannot have written there at all.
bool has_nothing_to_end(ErrorCode code) {
  return code == ErrorCode::invalid_producer_epoch ||
         code == ErrorCode::unsupported_for_message_format;
}

std::map<TopicPartition, ErrorCode> outcomes_for(ProducerId producer,
                                                 const WriteTxnMarkersResponse& response) {
  std::map<TopicPartition, ErrorCode> outcomes;
  for (const auto& result : response.markers) {
    if (result.producer_id != producer) {
      continue;
    }
    for (const auto& [topic, partitions] : result.topics) {
      for (const auto& [index, code] : partitions) {
        outcomes[{topic, index}] = code;
      }
    }
  }
  return outcomes;
}

} // namespace

/// One try at a transaction's markers.
struct MarkerSender::Round {
  const PendingMarkers order;
  std::set<TopicPartition> failed;
  bool is_fenced = false;

  /// Once for each partition.
  void note(const TopicPartition& name, const Status& outcome) {
    static WarningLimiter limiter;
    if (!outcome && !is_routine(outcome.code()) && limiter.allows()) {
      const Error& error = outcome.error();
      log_warning("cannot end the transaction of producer {} in {}: {}", order.marker.producer_id,
                  name, error.message.empty() ? error_name(error.code) : error.message);
    }
    is_fenced |= outcome.code() == ErrorCode::transaction_coordinator_fenced;
    if (!outcome && !has_nothing_to_end(outcome.code())) {
      failed.insert(name);
    }
  }
};

void MarkerSender::send(PendingMarkers order, Callback<void(std::set<TopicPartition>)> done) {
  const auto round = std::make_shared<Round>(Round{std::move(order)});
  const Join writes([round, done = std::move(done)] {
    if (!round->is_fenced) {
      done(std::move(round->failed));
    }
  });
  std::map<NodeId, std::set<TopicPartition>> elsewhere;
  for (const TopicPartition& name : round->order.partitions) {
    const metadata::PartitionState* state = peers_.find(name.topic, name.partition);
    if (state == nullptr) {
      // Only this view can tell a deleted topic from one that its leader has yet to hear of.
      round->note(name, {});
    } else if (state->leader != peers_.self()) {
      elsewhere[state->leader].insert(name);
    } else {
      auto note =
          writes.part([round, &name](const Status& outcome) { round->note(name, outcome); });
      local_.write(peers_.view(), name, round->order.marker,
                   [&loop = peers_.loop(), note](const Status& outcome) {
                     loop.post([note = note, outcome]() mutable { note(outcome); });
                   });
    }
  }
  for (auto& [leader, partitions] : elsewhere) {
    send_to(leader, round, std::move(partitions), writes);
  }
  writes.close();
}

void MarkerSender::send_to(NodeId leader, const std::shared_ptr<Round>& round,
                           std::set<TopicPartition> partitions, const Join& writes) {
  using Marker = WriteTxnMarkersRequest::Marker;
  const record::TransactionMarker& wanted = round->order.marker;
  Marker marker{.producer_id = wanted.producer_id,
                .producer_epoch = wanted.producer_epoch,
                .commits = wanted.commits,
                .coordinator_epoch = wanted.coordinator_epoch,
                .transaction_version = static_cast<int8_t>(
                    wanted.bumps_epoch ? transaction_version::bumps_epochs : 0)};
  marker.topics = by_topic<TopicIndexes>(partitions);
  auto join = [marker = std::move(marker)](WriteTxnMarkersRequest& request) {
    // The response tells markers apart only by their producers.
    if (std::ranges::count(request.markers, marker.producer_id, &Marker::producer_id) > 0) {
      return false;
    }
    request.markers.push_back(marker);
    return true;
  };
  auto finish =
      [round, partitions = std::move(partitions)](const Result<WriteTxnMarkersResponse>& response) {
        const auto outcomes = response ? outcomes_for(round->order.marker.producer_id, *response)
                                       : std::map<TopicPartition, ErrorCode>();
        for (const TopicPartition& name : partitions) {
          const auto found = outcomes.find(name);
          if (found == outcomes.end()) {
            round->note(name,
                        response ? failure("its leader's answer leaves it out") : response.error());
          } else {
            round->note(name, found->second == ErrorCode::none ? Status() : Error{found->second});
          }
        }
      };
  sender_.send(leader, {std::move(join), writes.part(std::move(finish)),
                        [round] { return round->order.shard.expired(); }});
}

} // namespace beck::coordinator
