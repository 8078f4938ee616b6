#include "broker/records/produce_reply.h"

#include "base/join.h"
#include "broker/endpoints.h"
#include "broker/records/services.h"
#include "replica/cluster_view.h"
#include "replica/partition.h"

namespace beck::broker {
namespace {

using protocol::ProduceRequest;
using protocol::ProduceResponse;

void reply(RecordCall<ProduceRequest>& call, ProduceResponse& response) {
  constexpr protocol::Version knows_storage_error_since = 4;
  constexpr protocol::Version names_leaders_since = 10;
  for (auto& topic : response.responses) {
    for (auto& outcome : topic.partition_responses) {
      if (outcome.error_code == ErrorCode::kafka_storage_error &&
          call.version() < knows_storage_error_since) {
        outcome.error_code = ErrorCode::not_leader_or_follower;
      }
      if (call.version() >= names_leaders_since && calls_for_leader(outcome.error_code)) {
        const auto view = call.services.view();
        const auto [id, epoch] = known_leader(*view, topic.topic_id, topic.name, outcome.index);
        outcome.current_leader = {id, epoch};
        add_endpoint(response.node_endpoints, *view->image, id, *call.peer);
      }
    }
  }
  call.reply(response);
}

/// About what a request and its response take while they wait.
int64_t held_bytes_of(const ProduceRequest& request) {
  constexpr int64_t entry_bytes = 256;
  int64_t bytes = kibibyte;
  for (const auto& topic : request.topic_data) {
    bytes += (1 + std::ssize(topic.partition_data)) * entry_bytes + 2 * std::ssize(topic.name);
  }
  return bytes + (request.transactional_id ? std::ssize(*request.transactional_id) : 0);
}

/// The outcome of each write, which its partition's thread fills in.
struct WriteOutcomes {
  std::vector<std::atomic<ErrorCode>> codes;

  explicit WriteOutcomes(size_t count) : codes(count) {
    std::ranges::for_each(codes, [](auto& code) { code = ErrorCode::request_timed_out; });
  }
};

/// A Produce that waits for its writes to be committed. Its session keeps it, and only its loop
/// touches it.
struct DelayedProduce {
  RecordCall<ProduceRequest> call;
  ProduceResponse response;
  net::Timer deadline;
  std::vector<ProduceResponse::PartitionProduceResponse*> outcomes;
  std::shared_ptr<const WriteOutcomes> decided;

  DelayedProduce(RecordCall<ProduceRequest> asked, ProduceResponse so_far, net::EventLoop& loop)
      : call(std::move(asked)), response(std::move(so_far)), deadline(loop) {}

  void finish() {
    for (size_t i = 0; i < outcomes.size(); ++i) {
      outcomes[i]->error_code = decided->codes[i];
    }
    reply(call, response);
  }
};

} // namespace

void reply_when_committed(RecordCall<ProduceRequest> call, ProduceResponse response,
                          const std::vector<AwaitedWrite>& writes) {
  if (writes.empty() || !call.slot.is_awaited()) {
    reply(call, response);
    return;
  }
  net::EventLoop& loop = call.slot.loop();
  const auto waiting = std::make_shared<DelayedProduce>(std::move(call), std::move(response), loop);
  waiting->call.slot.keep(waiting);
  const auto decided = std::make_shared<WriteOutcomes>(writes.size());
  waiting->decided = decided;
  for (const AwaitedWrite& write : writes) {
    waiting->outcomes.push_back(write.outcome);
  }
  const auto finish = [weak = std::weak_ptr(waiting)] {
    if (const auto self = weak.lock()) {
      self->finish();
    }
  };
  waiting->deadline.start(waiting->call.request.timeout_ms, finish);
  const Join commits([&loop, finish] { loop.post(finish); });
  for (size_t i = 0; i < writes.size(); ++i) {
    writes[i].partition->await_commit(writes[i].written,
                                      commits.part([decided, i](const Status& committed) {
                                        decided->codes[i] = committed.code();
                                      }));
  }
  commits.close();
  // Errors carry messages, which have no bound here.
  if (protocol::first_error_in(waiting->response) == ErrorCode::none) {
    waiting->call.slot.allow_next_produce(held_bytes_of(waiting->call.request));
  }
}

} // namespace beck::broker
