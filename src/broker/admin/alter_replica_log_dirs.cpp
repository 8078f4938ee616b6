#include "protocol/api/alter_replica_log_dirs.h"

#include "broker/admin/services.h"
#include "replica/directory_moves.h"

#include <algorithm>

namespace beck::broker {

using namespace protocol;

namespace {

void answer(AdminCall<AlterReplicaLogDirsRequest>& call) {
  // Of two directories for one partition the later counts.
  std::map<TopicPartition, std::string_view> requested_dirs;
  for (const auto& directory : call.request.dirs) {
    for (const auto& topic : directory.topics) {
      for (const int32_t index : topic.partitions) {
        requested_dirs[{topic.name, index}] = directory.path;
      }
    }
  }
  const auto view = call.services.view();
  const auto directories = call.services.directories.for_partitions();
  AlterReplicaLogDirsResponse response;
  for (const auto& [name, path] : requested_dirs) {
    const auto target =
        std::ranges::find(directories, path, &storage::DataDirectory::absolute_path);
    const Status started = target == directories.end()
                               ? Error{ErrorCode::log_dir_not_found}
                               : call.services.moves.request(*view, name, **target);
    if (response.results.empty() || response.results.back().topic_name != name.topic) {
      response.results.push_back({name.topic});
    }
    response.results.back().partitions.push_back({name.partition, started.code()});
  }
  call.reply(response);
}

} // namespace

template <> void handle(AdminCall<AlterReplicaLogDirsRequest> call) {
  Executor& queue = call.services.moves.queue();
  queue.post([call = std::move(call)]() mutable { answer(call); });
}

} // namespace beck::broker
