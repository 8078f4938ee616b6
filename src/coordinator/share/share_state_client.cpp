#include "coordinator/share/share_state_client.h"

#include "replica/partition.h"

namespace beck::coordinator {

using namespace protocol;

namespace {

ShareState state_in(const ShareStateOutcome&) {
  return {};
}

ShareState state_in(const ReadShareGroupStateResponse::Partition& answer) {
  return {.state_epoch = answer.state_epoch,
          .start_offset = answer.start_offset,
          .state_batches = combine(answer.state_batches, answer.start_offset)};
}

ShareState state_in(const ReadShareGroupStateSummaryResponse::Partition& answer) {
  return {.state_epoch = answer.state_epoch,
          .leader_epoch = answer.leader_epoch,
          .start_offset = answer.start_offset,
          .delivery_complete_count = answer.delivery_complete_count};
}

template <class Response>
Result<ShareState> answer_for(const PartitionId& partition, const Result<Response>& response) {
  BECK_TRY(response);
  for (const auto& [topic, answers] : response->results) {
    for (const auto& answer : answers) {
      if (topic != partition.topic || answer.partition != partition.index) {
        continue;
      }
      if (answer.error_code != ErrorCode::none) {
        return Error{answer.error_code, answer.error_message.value_or("")};
      }
      return state_in(answer);
    }
  }
  return failure("the share coordinator's answer leaves the partition out");
}

/// A request is about one group, and names each partition once.
template <class Request>
bool join(Request& request, const ShareKey& key, const typename Request::Partition& asked) {
  if (!request.topics.empty() && request.group_id != key.group) {
    return false;
  }
  request.group_id = key.group;
  const auto topic =
      std::ranges::find(request.topics, key.partition.topic, &Request::Topic::topic_id);
  if (topic == request.topics.end()) {
    request.topics.push_back({key.partition.topic, {asked}});
    return true;
  }
  if (std::ranges::count(topic->partitions, asked.partition, &Request::Partition::partition) > 0) {
    return false;
  }
  topic->partitions.push_back(asked);
  return true;
}

template <class Request>
void send(InterBrokerSender<Request>& outbox, NodeId broker, const ShareKey& key,
          typename Request::Partition asked, ShareStateClient::Done done) {
  asked.partition = key.partition.index;
  outbox.send(broker, {[key, asked = std::move(asked)](Request& request) {
                         return join(request, key, asked);
                       },
                       [partition = key.partition, done = std::move(done)](
                           const Result<typename Request::Response>& response) {
                         done(answer_for(partition, response));
                       }});
}

} // namespace

void ShareStateClient::initialize(NodeId broker, const ShareKey& key, int32_t state_epoch,
                                  Offset start, Done done) {
  if (broker == peers_.self()) {
    local_.initialize(key, state_epoch, start, std::move(done));
  } else {
    send(initializations_, broker, key, {.state_epoch = state_epoch, .start_offset = start},
         std::move(done));
  }
}

void ShareStateClient::read_state(NodeId broker, const ShareKey& key, LeaderEpoch leader_epoch,
                                  Done done) {
  if (broker == peers_.self()) {
    local_.read_state(key, leader_epoch, std::move(done));
  } else {
    send(reads_, broker, key, {.leader_epoch = leader_epoch}, std::move(done));
  }
}

void ShareStateClient::update(NodeId broker, const ShareKey& key, ShareUpdate update, Done done) {
  if (broker == peers_.self()) {
    local_.update(key, std::move(update), std::move(done));
  } else {
    send(writes_, broker, key, std::move(update), std::move(done));
  }
}

void ShareStateClient::summarise(NodeId broker, const ShareKey& key, Done done) {
  if (broker == peers_.self()) {
    local_.summarise(key, std::move(done));
  } else {
    send(summaries_, broker, key, {.leader_epoch = LeaderEpoch()}, std::move(done));
  }
}

void ShareStateClient::remove(NodeId broker, const ShareKey& key, Done done) {
  if (broker == peers_.self()) {
    local_.remove(key, std::move(done));
  } else {
    send(removals_, broker, key, {}, std::move(done));
  }
}

} // namespace beck::coordinator
