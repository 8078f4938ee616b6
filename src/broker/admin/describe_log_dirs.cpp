#include "protocol/api/describe_log_dirs.h"

#include "broker/admin/services.h"
#include "replica/directory_moves.h"
#include "replica/partition.h"

#include <algorithm>

namespace beck::broker {

using namespace protocol;

namespace {

using Replicas = std::map<TopicPartition, DescribeLogDirsResponse::Partition>;

bool is_wanted(const DescribeLogDirsRequest& request, const TopicPartition& name) {
  return !request.topics || std::ranges::any_of(*request.topics, [&](const auto& topic) {
    return topic.topic == name.topic && std::ranges::count(topic.partitions, name.partition) > 0;
  });
}

/// Those asked for in one directory; all, if there is no list.
Replicas replicas_in(const replica::ClusterView& view, const storage::DataDirectory& directory,
                     const AdminCall<DescribeLogDirsRequest>& call) {
  Replicas replicas;
  for (const auto& [name, target, size_bytes, lag] : call.services.moves.progress()) {
    if (target == &directory && is_wanted(call.request, name)) {
      replicas[name] = {name.partition, size_bytes, lag, true};
    }
  }
  const auto measure = [&](replica::Partition& partition) {
    if (const auto progress = partition.progress();
        progress && partition.directory() == &directory) {
      replicas[partition.name()] = {partition.name().partition, progress->size_bytes};
    }
  };
  if (!call.request.topics) {
    replica::for_each_partition(view.topics, measure);
    return replicas;
  }
  for (const auto& topic : *call.request.topics) {
    for (const int32_t index : topic.partitions) {
      if (const auto hosted = view.find(topic.topic, index)) {
        measure(*hosted->partition);
      }
    }
  }
  return replicas;
}

DescribeLogDirsResponse::DescribeLogDirsResult
describe(const replica::ClusterView& view, const storage::DataDirectory& directory,
         const AdminCall<DescribeLogDirsRequest>& call) {
  DescribeLogDirsResponse::DescribeLogDirsResult result{.log_dir = directory.absolute_path()};
  if (directory.has_failed()) {
    result.error_code = ErrorCode::kafka_storage_error;
    return result;
  }
  if (const auto space = directory.file_system().space(directory.path())) {
    result.total_bytes = space->total_bytes;
    result.usable_bytes = space->usable_bytes;
  }
  for (const auto& [name, replica] : replicas_in(view, directory, call)) {
    if (result.topics.empty() || result.topics.back().name != name.topic) {
      result.topics.push_back({name.topic});
    }
    result.topics.back().partitions.push_back(replica);
  }
  return result;
}

void answer(AdminCall<DescribeLogDirsRequest>& call) {
  const auto view = call.services.view();
  DescribeLogDirsResponse response;
  for (const auto& directory : call.services.directories.for_partitions()) {
    response.results.push_back(describe(*view, *directory, call));
  }
  call.reply(response);
}

} // namespace

template <> void handle(AdminCall<DescribeLogDirsRequest> call) {
  Executor& workers = call.services.workers;
  workers.post([call = std::move(call)]() mutable { answer(call); });
}

} // namespace beck::broker
