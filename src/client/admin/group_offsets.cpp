#include "client/admin/group_offsets.h"

#include "protocol/api/offset_commit.h"
#include "protocol/api/offset_delete.h"
#include "protocol/api/offset_fetch.h"

namespace beck::client {
namespace {

/// Later versions have topic ids in place of names.
constexpr SendOptions by_name = {.oldest = 2, .newest = 9};

/// Both layouts of OffsetFetch's response have this shape: the whole of it, or one group in it.
template <class Fetched>
Status read_offsets(const Fetched& fetched, const std::string& group, CommittedOffsets& offsets) {
  const std::string what = fmt::format("cannot get the offsets of group '{}'", group);
  BECK_TRY(check(fetched.error_code, what));
  for (const auto& topic : fetched.topics) {
    for (const auto& partition : topic.partitions) {
      BECK_TRY(check(partition.error_code, what));
      if (partition.committed_offset.is_set()) {
        offsets[{topic.name, partition.partition_index}] = {partition.committed_offset,
                                                            partition.committed_leader_epoch};
      }
    }
  }
  return {};
}

} // namespace

Result<CommittedOffsets> fetch_group_offsets(Admin& admin, const std::string& group) {
  const protocol::OffsetFetchRequest request{
      group, std::nullopt, {{.group_id = group, .topics = std::nullopt}}};
  CommittedOffsets offsets;
  const auto read = [&](const auto& response) {
    return response.groups.empty() ? read_offsets(response, group, offsets)
                                   : read_offsets(response.groups.front(), group, offsets);
  };
  BECK_TRY(admin.call(Route::coordinator_of(group), request, read, by_name));
  return offsets;
}

Status commit_group_offsets(Admin& admin, const std::string& group, const Offsets& offsets) {
  protocol::OffsetCommitRequest request{group};
  for (const auto& [name, offset] : offsets) {
    partitions_under(request.topics, name.topic).push_back({name.partition, offset});
  }
  const auto check_all = [&](const auto& response) -> Status {
    for (const auto& topic : response.topics) {
      for (const auto& partition : topic.partitions) {
        BECK_TRY(check(partition.error_code,
                       fmt::format("cannot commit the offset of {}-{} for group '{}'", topic.name,
                                   partition.partition_index, group)));
      }
    }
    return {};
  };
  return admin.call(Route::coordinator_of(group), request, check_all, by_name);
}

Result<std::map<TopicPartition, ErrorCode>>
delete_group_offsets(Admin& admin, const std::string& group, const Partitions& partitions) {
  protocol::OffsetDeleteRequest request{group};
  std::map<TopicPartition, ErrorCode> outcomes;
  for (const TopicPartition& name : partitions) {
    partitions_under(request.topics, name.topic).push_back({name.partition});
    outcomes[name] = ErrorCode::unknown_server_error;
  }
  BECK_TRY(admin.call(Route::coordinator_of(group), request, [&](const auto& response) {
    for (const auto& topic : response.topics) {
      for (const auto& partition : topic.partitions) {
        outcomes[{topic.name, partition.partition_index}] = partition.error_code;
      }
    }
    return check(response.error_code, fmt::format("cannot delete offsets of group '{}'", group));
  }));
  return outcomes;
}

Result<std::vector<PartitionLag>> measure_lag(Admin& admin, const GroupDescription& group) {
  // The commits are read before the ends, so that no lag comes out negative.
  BECK_ASSIGN(CommittedOffsets committed, fetch_group_offsets(admin, group.id));
  std::vector<PartitionLag> rows;
  Partitions partitions;
  for (const MemberDescription& member : group.members) {
    for (const TopicPartition& name : member.assignment) {
      rows.push_back({.partition = name, .committed = committed[name], .owner = &member});
      partitions.insert(name);
    }
  }
  for (const auto& [name, offset] : committed) {
    if (partitions.insert(name).second) {
      rows.push_back({name, offset});
    }
  }
  std::ranges::stable_sort(rows, {}, &PartitionLag::partition);

  BECK_ASSIGN(const Topics topics, list_topics(admin, topics_of(partitions)));
  std::erase_if(partitions, [&](const TopicPartition& name) { return !leader_of(name, topics); });
  BECK_ASSIGN(Offsets ends, list_all_offsets(admin, partitions, protocol::offset_query::latest));
  for (PartitionLag& row : rows) {
    row.log_end = ends[row.partition];
  }
  return rows;
}

} // namespace beck::client
