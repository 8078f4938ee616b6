#include "protocol/api/txn_offset_commit.h"

#include "broker/groups/consumed_records.h"
#include "broker/groups/offset_topics.h"
#include "broker/groups/services.h"
#include "broker/transactional_writes.h"
#include "coordinator/group/group_coordinator.h"
#include "protocol/topic_name.h"
#include "replica/cluster_view.h"
#include "replica/partition.h"

namespace beck::broker {

using namespace protocol;

namespace {

constexpr Version txn_offset_commit_knows_abortable_since = 4;
constexpr Version txn_offset_commit_adds_partition_since = 5;

/// A partition's failure to write is, to the client, its coordinator's.
Error as_coordinator_error(const Error& error) {
  switch (error.code) {
  case ErrorCode::not_leader_or_follower:
  case ErrorCode::kafka_storage_error:
    return {ErrorCode::not_coordinator};
  case ErrorCode::unknown_topic_or_partition:
    return {ErrorCode::coordinator_not_available};
  case ErrorCode::network_exception:
    // Of the transaction's coordinator. After this code the client asks the same broker again.
    return {ErrorCode::coordinator_load_in_progress};
  default:
    return error;
  }
}

/// One request, in the terms of OffsetCommit.
struct Commit {
  GroupCall<TxnOffsetCommitRequest> call;
  std::shared_ptr<const replica::ClusterView> view;
  TransactionalWrites writes;
  OffsetCommitRequest offsets;
  TxnOffsetCommitResponse response;

  Commit(GroupCall<TxnOffsetCommitRequest> received,
         std::shared_ptr<const replica::ClusterView> seen)
      : call(std::move(received)), view(std::move(seen)),
        writes(call.request.transactional_id,
               TransactionalWrites::flow_of(call.version(), txn_offset_commit_knows_abortable_since,
                                            txn_offset_commit_adds_partition_since)),
        offsets{call.request.group_id, call.request.generation_id, call.request.member_id,
                call.request.group_instance_id} {
    for (const auto& topic : call.request.topics) {
      offsets.topics.push_back({topic.name});
      for (const auto& each : topic.partitions) {
        offsets.topics.back().partitions.push_back({each.partition_index, each.committed_offset,
                                                    each.committed_leader_epoch,
                                                    each.committed_metadata});
      }
    }
    filter_existing_partitions(offsets, response, [&](OffsetCommitRequest::Topic& topic) {
      return identify_topic(*view->image, false, topic);
    });
  }

  /// Fails too if there is nothing to store, for which no transaction is to be opened.
  Result<replica::LocalReplica> find_shard() const {
    const metadata::Topic* topic = view->image->topics.find(offsets_topic);
    const auto is_empty = [](const auto& each) { return each.partitions.empty(); };
    if (offsets.group_id.empty() || std::ranges::all_of(offsets.topics, is_empty)) {
      return Error{ErrorCode::invalid_group_id};
    }
    if (topic == nullptr) {
      return Error{ErrorCode::not_coordinator};
    }
    return view->find(offsets_topic,
                      coordinator::shard_of(offsets.group_id, topic->partitions.size()));
  }

  void answer(const Result<OffsetCommitResponse>& decided) {
    merge_outcomes(response,
                   decided ? decided
                           : Result<OffsetCommitResponse>(as_coordinator_error(decided.error())));
    call.reply(response);
  }
};

void store(const std::shared_ptr<Commit>& commit, const replica::Partition& shard) {
  const auto verification = commit->writes.guard_for(shard);
  if (!verification) {
    commit->answer(verification.error());
    return;
  }
  after_syncing_consumed(*commit->view, commit->offsets, [commit, verification = *verification] {
    const TxnOffsetCommitRequest& request = commit->call.request;
    commit->call.services.groups.commit_in_transaction(
        {request.producer_id, request.producer_epoch, verification}, std::move(commit->offsets),
        [commit](const Result<OffsetCommitResponse>& decided) { commit->answer(decided); });
  });
}

} // namespace

template <> void handle(GroupCall<TxnOffsetCommitRequest> call) {
  const GroupServices& services = call.services;
  const auto view = services.view();
  const auto commit = std::make_shared<Commit>(std::move(call), view);
  const auto hosted = commit->find_shard();
  if (!hosted) {
    commit->answer(hosted.error());
    return;
  }
  const TxnOffsetCommitRequest& request = commit->call.request;
  commit->writes.add(*hosted->partition, request.producer_id, request.producer_epoch, 0);
  if (commit->writes.needs_coordinator(view->settings)) {
    commit->writes.verify(services.verifier,
                          [commit, hosted] { store(commit, *hosted->partition); });
  } else {
    store(commit, *hosted->partition);
  }
}

} // namespace beck::broker
