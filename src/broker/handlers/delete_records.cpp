#include "protocol/api/delete_records.h"

#include "broker/handler.h"
#include "broker/housekeeping.h"
#include "protocol/topic_name.h"

namespace beck::broker {

using namespace protocol;

namespace {

Result<Offset> delete_before(const replica::ClusterView& view, const TopicPartition& name,
                             Offset offset) {
  BECK_ASSIGN(const replica::Hosted hosted, view.find(name.topic, name.partition));
  if (is_internal_topic(name.topic)) {
    return Error{ErrorCode::invalid_topic_exception};
  }
  return hosted.partition->delete_records(offset);
}

DeleteRecordsResponse delete_all(const replica::ClusterView& view,
                                 const DeleteRecordsRequest& request) {
  // Of two offsets for one partition the later counts.
  std::map<TopicPartition, Offset> offsets;
  for (const auto& topic : request.topics) {
    for (const auto& partition : topic.partitions) {
      offsets[{topic.name, partition.partition_index}] = partition.offset;
    }
  }
  DeleteRecordsResponse response;
  for (const auto& [name, offset] : offsets) {
    if (response.topics.empty() || response.topics.back().name != name.topic) {
      response.topics.push_back({name.topic});
    }
    const Result<Offset> start = delete_before(view, name, offset);
    response.topics.back().partitions.push_back(
        {name.partition, start ? start->value : -1, start.code()});
  }
  return response;
}

void fail_all(DeleteRecordsResponse& response, ErrorCode code) {
  for (auto& topic : response.topics) {
    for (auto& partition : topic.partitions) {
      if (partition.error_code == ErrorCode::none) {
        partition = {partition.partition_index, -1, code};
      }
    }
  }
}

} // namespace

template <> void handle(Call<DeleteRecordsRequest> call) {
  Services& services = call.services;
  services.workers.post([&services, call = std::move(call)]() mutable {
    auto response = delete_all(*services.view(), call.request);
    // Records that were reported deleted should not come back after a crash. On a full disk the
    // checkpoint follows when there is room, as deleting is how room is made.
    services.housekeeping.write_checkpoints(
        [call = std::move(call), response = std::move(response)](const Status& written) mutable {
          if (!unless_disk_full(written)) {
            fail_all(response, written.code());
          }
          call.reply(response);
        });
  });
}

} // namespace beck::broker
