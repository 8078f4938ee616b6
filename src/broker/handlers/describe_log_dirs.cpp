#include "protocol/api/describe_log_dirs.h"

#include "broker/handler.h"
#include "replica/cluster_view.h"
#include "storage/data_directories.h"

#include <filesystem>

namespace beck::broker {

using namespace protocol;

namespace {

/// The sizes of the replicas asked for in one directory; of all, if there is no list.
std::map<TopicPartition, int64_t> sizes_of(const replica::ClusterView& view,
                                           const storage::DataDirectory& directory,
                                           const DescribeLogDirsRequest& request) {
  std::map<TopicPartition, int64_t> sizes;
  const auto measure = [&](replica::Partition& partition) {
    if (const auto progress = partition.progress();
        progress && partition.directory() == &directory) {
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

DescribeLogDirsResponse::DescribeLogDirsResult describe(const replica::ClusterView& view,
                                                        const storage::DataDirectory& directory,
                                                        const DescribeLogDirsRequest& request) {
  std::error_code error;
  const auto absolute = std::filesystem::absolute(directory.path(), error);
  DescribeLogDirsResponse::DescribeLogDirsResult result{.log_dir = error ? directory.path()
                                                                         : absolute.string()};
  if (const auto space = directory.file_system().space(directory.path())) {
    result.total_bytes = space->total_bytes;
    result.usable_bytes = space->usable_bytes;
  }
  for (const auto& [name, size] : sizes_of(view, directory, request)) {
    if (result.topics.empty() || result.topics.back().name != name.topic) {
      result.topics.push_back({name.topic});
    }
    result.topics.back().partitions.push_back({name.partition, size});
  }
  return result;
}

void answer(Call<DescribeLogDirsRequest>& call) {
  const auto view = call.services.view();
  DescribeLogDirsResponse response;
  for (const auto& directory : call.services.directories.for_partitions()) {
    response.results.push_back(describe(*view, *directory, call.request));
  }
  call.reply(response);
}

} // namespace

template <> void handle(Call<DescribeLogDirsRequest> call) {
  Executor& workers = call.services.workers;
  workers.post([call = std::move(call)]() mutable { answer(call); });
}

} // namespace beck::broker
