#include "protocol/api/list_offsets.h"

#include "broker/records/services.h"
#include "protocol/constants.h"
#include "replica/cluster_view.h"
#include "replica/partition.h"
#include "storage/list_offsets.h"

namespace beck::broker {

using namespace protocol;

namespace {

bool is_supported(int64_t query, Version version) {
  // The version that introduced each of the special values, from -1 down.
  constexpr Version introduced[] = {1, 1, 7, 8, 9, 11};
  return query >= 0 || (query >= offset_query::earliest_pending_upload &&
                        version >= introduced[offset_query::latest - query]);
}

Result<storage::TimedOffset> look_up(const replica::ClusterView& view, const std::string& topic,
                                     const ListOffsetsRequest::Partition& wanted,
                                     const RecordCall<ListOffsetsRequest>& call) {
  if (!is_supported(wanted.timestamp, call.version())) {
    return Error{ErrorCode::unsupported_version};
  }
  BECK_ASSIGN(const replica::LocalReplica hosted, view.find(topic, wanted.partition_index));
  // Brokers ask by their ids, and a debugging tool, which may ask any replica, as -2.
  const NodeId sender = call.request.replica_id;
  auto found = hosted.partition->find_offset(
      wanted.timestamp, wanted.current_leader_epoch,
      sender == NodeId() ? replica::isolation_from(call.request.isolation_level)
                         : replica::Isolation::none,
      sender == NodeId(-2) ? replica::Source::any_replica : replica::Source::leader);
  constexpr Version knows_offset_not_available_since = 5;
  if (found.code() == ErrorCode::offset_not_available &&
      call.version() < knows_offset_not_available_since) {
    return Error{ErrorCode::leader_not_available};
  }
  return found;
}

void answer(RecordCall<ListOffsetsRequest>& call) {
  const auto view = call.services.view();
  call.reply(storage::list_offsets(call.request, [&](const std::string& topic, const auto& wanted) {
    return look_up(*view, topic, wanted, call);
  }));
}

} // namespace

template <> void handle(RecordCall<ListOffsetsRequest> call) {
  for (const auto& topic : call.request.topics) {
    for (const auto& partition : topic.partitions) {
      if (replica::Partition::searches_by_time(partition.timestamp)) {
        Executor& workers = call.services.workers;
        workers.post([call = std::move(call)]() mutable { answer(call); });
        return;
      }
    }
  }
  answer(call);
}

} // namespace beck::broker
