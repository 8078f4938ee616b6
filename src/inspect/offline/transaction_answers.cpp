#include "base/clock.h"
#include "coordinator/transaction/transaction_shard.h"
#include "inspect/offline/shards.h"
#include "protocol/api/describe_producers.h"
#include "protocol/topic_name.h"

namespace beck::inspect {

using namespace protocol;
using coordinator::TransactionShard;

namespace {

Shards<TransactionShard> transaction_shards_of(DirectoryContents& contents) {
  return {contents, transaction_state_topic, contents.transaction_shards,
          [] { return std::make_shared<TransactionShard>(); }};
}

/// None if no directory has the partition.
Result<std::vector<DescribeProducersResponse::Producer>> producers_of(DirectoryContents& contents,
                                                                      const TopicPartition& name) {
  std::vector<DescribeProducersResponse::Producer> producers;
  BECK_ASSIGN(StoredLog* const log, contents.log_of(name));
  if (log == nullptr) {
    return producers;
  }
  BECK_ASSIGN(const storage::ProducerState* const state, log->producers());
  for (const storage::ProducerSnapshotEntry& entry : state->snapshot()) {
    producers.push_back({entry.producer_id, entry.epoch.value, entry.last_sequence, entry.timestamp,
                         entry.coordinator_epoch, entry.transaction_first_offset});
  }
  return producers;
}

} // namespace

/// Whichever broker is asked has them all.
template <>
Result<ListTransactionsResponse> respond(DirectoryContents& contents,
                                         const ListTransactionsRequest& request) {
  const auto filter = coordinator::TransactionFilter::from(request, wall_clock_ms());
  if (!filter) {
    return ListTransactionsResponse{.error_code = filter.code()};
  }
  ListTransactionsResponse response{.unknown_state_filters = filter->unknown_states()};
  BECK_ASSIGN(const auto shards, transaction_shards_of(contents).all());
  for (const TransactionShard* shard : shards) {
    std::ranges::move(shard->list(*filter), std::back_inserter(response.transaction_states));
  }
  return response;
}

template <>
Result<DescribeTransactionsResponse> respond(DirectoryContents& contents,
                                             const DescribeTransactionsRequest& request) {
  DescribeTransactionsResponse response;
  for (const std::string& id : request.transactional_ids) {
    BECK_ASSIGN(const TransactionShard* const shard,
                transaction_shards_of(contents).with("transactional id", id));
    response.transaction_states.push_back(shard->describe(id));
  }
  return response;
}

template <>
Result<DescribeProducersResponse> respond(DirectoryContents& contents,
                                          const DescribeProducersRequest& request) {
  DescribeProducersResponse response;
  for (const TopicIndexes& topic : request.topics) {
    response.topics.push_back({topic.name});
    for (const int32_t index : topic.partition_indexes) {
      BECK_ASSIGN(auto producers, producers_of(contents, {topic.name, index}));
      response.topics.back().partitions.push_back(
          {.partition_index = index, .active_producers = std::move(producers)});
    }
  }
  return response;
}

} // namespace beck::inspect
