#include "coordinator/log_ends.h"

#include "coordinator/inter_broker_sender.h"
#include "protocol/api/list_offsets.h"
#include "protocol/constants.h"
#include "replica/partition.h"

namespace beck::coordinator {

using namespace protocol;

namespace {

bool join(ListOffsetsRequest& request, const TopicPartition& name) {
  request.replica_id = NodeId(); // As a consumer, which is told no more than is committed.
  auto topic = std::ranges::find(request.topics, name.topic, &ListOffsetsRequest::Topic::name);
  if (topic == request.topics.end()) {
    topic = request.topics.insert(topic, {name.topic});
  }
  // A partition that is named twice is refused, and one answer serves all who ask.
  if (std::ranges::count(topic->partitions, name.partition,
                         &ListOffsetsRequest::Partition::partition_index) == 0) {
    topic->partitions.push_back({name.partition, LeaderEpoch(), offset_query::latest});
  }
  return true;
}

Result<Offset> end_in(const Result<ListOffsetsResponse>& response, const TopicPartition& name) {
  BECK_TRY(response);
  for (const auto& [topic, answers] : response->topics) {
    for (const auto& answer : answers) {
      if (answer.partition_index == name.partition && topic == name.topic) {
        return answer.error_code == ErrorCode::none ? Result<Offset>(answer.offset)
                                                    : Error{answer.error_code};
      }
    }
  }
  return failure("the leader's answer leaves {} out", name);
}

} // namespace

LogEnds::LogEnds(BrokerDirectory& peers)
    : peers_(peers), sender_(std::make_unique<InterBrokerSender<ListOffsetsRequest>>(peers)) {}

LogEnds::~LogEnds() = default;

void LogEnds::find(TopicPartition name, Done done) {
  peers_.loop().post([this, name = std::move(name), done = std::move(done)]() mutable {
    ask(name, std::move(done));
  });
}

void LogEnds::ask(const TopicPartition& name, Done done) {
  const metadata::PartitionState* state = peers_.find(name.topic, name.partition);
  if (state == nullptr || state->leader == peers_.self()) {
    const auto hosted = peers_.view().find(name.topic, name.partition);
    const auto end = hosted ? hosted->partition->find_offset(offset_query::latest, LeaderEpoch())
                            : hosted.error();
    done(end ? Result<Offset>(end->offset) : end.error());
  } else if (!state->leader.is_set()) {
    done(failure(ErrorCode::leader_not_available, "{} has no leader", name));
  } else {
    sender_->send(state->leader,
                  {[name](ListOffsetsRequest& request) { return join(request, name); },
                   [name, done = std::move(done)](const Result<ListOffsetsResponse>& response) {
                     done(end_in(response, name));
                   }});
  }
}

} // namespace beck::coordinator
