#include "client/admin/group_offsets.h"

#include "client/commit_batches.h"
#include "protocol/api/offset_commit.h"
#include "protocol/api/offset_delete.h"
#include "protocol/api/offset_fetch.h"

#include <ranges>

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
                                                            partition.committed_leader_epoch,
                                                            partition.metadata.value_or("")};
      }
    }
  }
  return {};
}

std::vector<protocol::OffsetCommitRequest> commits_of(const std::string& group,
                                                      const CommittedOffsets& offsets) {
  protocol::OffsetCommitRequest request{group};
  for (const auto& [name, committed] : offsets) {
    partitions_under(request.topics, name.topic)
        .push_back({.partition_index = name.partition,
                    .committed_offset = committed.offset,
                    .committed_metadata = committed.metadata});
  }
  return split_commit(std::move(request));
}

/// A coordinator writes a record for each deleted offset too, so the limit of a commit applies.
std::vector<protocol::OffsetDeleteRequest> deletions_of(const std::string& group,
                                                        const Partitions& partitions) {
  CommittedOffsets offsets;
  for (const TopicPartition& name : partitions) {
    offsets[name] = {};
  }
  std::vector<protocol::OffsetDeleteRequest> requests;
  for (const protocol::OffsetCommitRequest& commit : commits_of(group, offsets)) {
    requests.push_back({group});
    for (const auto& topic : commit.topics) {
      for (const auto& partition : topic.partitions) {
        partitions_under(requests.back().topics, topic.name).push_back({partition.partition_index});
      }
    }
  }
  return requests;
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

Result<std::map<std::string, CommittedOffsets>>
fetch_offsets_of_all_groups(Admin& admin, const std::set<std::string>& topics) {
  BECK_ASSIGN(const std::vector<GroupListing> groups, list_groups(admin));
  std::map<std::string, CommittedOffsets> found;
  for (const GroupListing& group : groups) {
    if (!group.is_of_kind("consumer") && !group.is_of_kind("streams")) {
      continue;
    }
    auto offsets = fetch_group_offsets(admin, group.id);
    if (offsets.code() == ErrorCode::group_id_not_found) {
      continue;
    }
    BECK_TRY(offsets);
    std::erase_if(*offsets, [&](const auto& entry) { return !topics.contains(entry.first.topic); });
    if (!offsets->empty()) {
      found[group.id] = *std::move(offsets);
    }
  }
  return found;
}

Status commit_group_offsets(Admin& admin, const std::string& group, const Offsets& offsets) {
  CommittedOffsets bare;
  for (const auto& [name, offset] : offsets) {
    bare[name] = {offset};
  }
  return commit_with_metadata(admin, group, bare);
}

Status commit_with_metadata(Admin& admin, const std::string& group,
                            const CommittedOffsets& offsets) {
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
  size_t committed = 0;
  for (const protocol::OffsetCommitRequest& part : commits_of(group, offsets)) {
    const Status outcome = admin.call(Route::coordinator_of(group), part, check_all, by_name);
    if (!outcome && committed > 0) {
      return outcome.error().within(
          fmt::format("after the first {} of {} offsets", committed, offsets.size()));
    }
    BECK_TRY(outcome);
    for (const auto& topic : part.topics) {
      committed += topic.partitions.size();
    }
  }
  return {};
}

Result<std::map<TopicPartition, ErrorCode>>
delete_group_offsets(Admin& admin, const std::string& group, const Partitions& partitions) {
  std::map<TopicPartition, ErrorCode> outcomes;
  const auto read = [&](const protocol::OffsetDeleteResponse& response) -> Status {
    BECK_TRY(check(response.error_code, fmt::format("cannot delete offsets of group '{}'", group)));
    for (const auto& topic : response.topics) {
      for (const auto& partition : topic.partitions) {
        outcomes[{topic.name, partition.partition_index}] = partition.error_code;
      }
    }
    return {};
  };
  ErrorCode for_the_rest = ErrorCode::unknown_server_error;
  for (const protocol::OffsetDeleteRequest& request : deletions_of(group, partitions)) {
    if (const Status deleted = admin.call(Route::coordinator_of(group), request, read); !deleted) {
      BECK_TRY(outcomes.empty() ? deleted : Status());
      for_the_rest = deleted.code() == ErrorCode::none ? for_the_rest : deleted.code();
      break;
    }
  }
  for (const TopicPartition& name : partitions) {
    outcomes.emplace(name, for_the_rest);
  }
  return outcomes;
}

Status delete_group_of_any_width(Admin& admin, const std::string& group) {
  Status deleted = delete_group(admin, group);
  if (deleted.code() != ErrorCode::unknown_server_error) {
    return deleted;
  }
  BECK_ASSIGN(const CommittedOffsets committed, fetch_group_offsets(admin, group));
  const auto names = std::views::keys(committed);
  const Partitions partitions(names.begin(), names.end());
  if (deletions_of(group, partitions).size() == 1) {
    return deleted;
  }
  BECK_TRY(delete_group_offsets(admin, group, partitions));
  deleted = delete_group(admin, group);
  // A group without offsets may expire at any moment.
  if (deleted || deleted.code() == ErrorCode::group_id_not_found) {
    return {};
  }
  return deleted.error().within("after deleting its offsets");
}

} // namespace beck::client
