#include "protocol/api/describe_log_dirs.h"

#include "broker/handler.h"
#include "replica/cluster_view.h"
#include "storage/data_directory.h"

namespace beck::broker {

using namespace protocol;

namespace {

/// The sizes of the replicas asked for; of all, if there is no list.
std::map<TopicPartition, int64_t> sizes_of(const replica::ClusterView& view,
                                           const DescribeLogDirsRequest& request) {
  std::map<TopicPartition, int64_t> sizes;
  const auto measure = [&](replica::Partition& partition) {
    if (const auto progress = partition.progress()) {
      sizes[partition.name()] = progress->size_bytes;
    }
  };
  if (!request.topics) {
    replica::for_each_partition(view.topics, measure);
    return sizes;
  }
  for (const auto& topic : *request.topics) {
    for (const int32_t index : topic.partitions) {
      if (const auto hosted = view.find(topic.topic, index)) {
        measure(*hosted->partition);
      }
    }
  }
  return sizes;
}

void answer(Call<DescribeLogDirsRequest>& call) {
  const storage::DataDirectory& directory = call.services.directory;
  DescribeLogDirsResponse::DescribeLogDirsResult result{.log_dir = directory.path()};
  if (const auto space = directory.file_system().space(directory.path())) {
    result.total_bytes = space->total_bytes;
    result.usable_bytes = space->usable_bytes;
  }
  for (const auto& [name, size] : sizes_of(*call.services.view(), call.request)) {
    if (result.topics.empty() || result.topics.back().name != name.topic) {
      result.topics.push_back({name.topic});
    }
    result.topics.back().partitions.push_back({name.partition, size});
  }
  call.reply({.results = {std::move(result)}});
}

} // namespace

template <> void handle(Call<DescribeLogDirsRequest> call) {
  Executor& workers = call.services.workers;
  workers.post([call = std::move(call)]() mutable { answer(call); });
}

} // namespace beck::broker
