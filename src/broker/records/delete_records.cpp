#include "protocol/api/delete_records.h"

#include "broker/lifecycle/housekeeping.h"
#include "broker/records/services.h"
#include "protocol/topic_name.h"
#include "replica/partition.h"

namespace beck::broker {

using namespace protocol;

namespace {

Result<Offset> delete_before(const replica::ClusterView& view, const TopicPartition& name,
                             Offset offset) {
  BECK_ASSIGN(const replica::LocalReplica hosted, view.find(name.topic, name.partition));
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

/// Answers once the live followers have let go of the records too.
void await_followers(RecordCall<DeleteRecordsRequest> call, DeleteRecordsResponse response,
                     int64_t deadline_ms) {
  constexpr int64_t interval_ms = 20;
  const auto view = call.services.view();
  DeleteRecordsResponse so_far = response;
  bool is_waiting = false;
  for (auto& topic : so_far.topics) {
    for (auto& result : topic.partitions) {
      if (result.error_code != ErrorCode::none) {
        continue;
      }
      const auto hosted = view->find(topic.name, result.partition_index);
      const auto low = hosted ? hosted->partition->low_watermark(*view->image) : hosted.error();
      if (!low) {
        result = {result.partition_index, -1, low.code()};
      } else if (low->value < std::exchange(result.low_watermark, low->value)) {
        result.error_code = ErrorCode::request_timed_out;
        is_waiting = true;
      }
    }
  }
  if (!is_waiting || steady_clock_ms() >= deadline_ms || !call.slot.is_awaited()) {
    call.reply(so_far);
    return;
  }
  net::Scheduler& scheduler = call.services.scheduler;
  scheduler.after(interval_ms,
                  [call = std::move(call), response = std::move(response), deadline_ms]() mutable {
                    await_followers(std::move(call), std::move(response), deadline_ms);
                  });
}

} // namespace

template <> void handle(RecordCall<DeleteRecordsRequest> call) {
  const RecordServices& services = call.services;
  services.workers.post([&services, call = std::move(call)]() mutable {
    auto response = delete_all(*services.view(), call.request);
    // Records that were reported deleted should not come back after a crash. On a full disk the
    // checkpoint follows when there is room, as deleting is how room is made.
    services.housekeeping.write_checkpoints(
        [call = std::move(call), response = std::move(response)](const Status& written) mutable {
          if (!unless_disk_full(written)) {
            fail_all(response, written.code());
          }
          const int64_t deadline_ms = steady_clock_ms() + call.request.timeout_ms;
          await_followers(std::move(call), std::move(response), deadline_ms);
        });
  });
}

} // namespace beck::broker
