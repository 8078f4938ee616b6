#include "base/clock.h"
#include "base/logging.h"
#include "client/consumer/answers.h"
#include "client/consumer/fetcher.h"
#include "client/consumer/truncation_check.h"

#include <algorithm>

// Finding where in a partition the fetcher is to start, or start again.

namespace beck::client {
namespace {

using protocol::ListOffsetsResponse;
namespace offset_query = protocol::offset_query;

int64_t next_query(const AssignedPartition& partition) {
  const bool may_start_at_end =
      partition.start_query >= 0 || partition.tail_count || partition.nearest_start.is_set();
  const bool needs_latest =
      partition.wants_end || (may_start_at_end && !partition.start_fallback.is_set());
  return needs_latest ? offset_query::latest : partition.start_query;
}

using Ends = std::map<TopicPartition, Offset>;

/// Asks where the partitions end for a reader of uncommitted records. The result is filled in
/// before any later request on the connection is answered.
std::shared_ptr<const Ends> ask_for_high_watermarks(BrokerConnection& connection,
                                                    protocol::ListOffsetsRequest request) {
  request.isolation_level = protocol::isolation::read_uncommitted;
  for (auto& topic : request.topics) {
    for (auto& partition : topic.partitions) {
      partition.timestamp = offset_query::latest;
    }
  }
  auto ends = std::make_shared<Ends>();
  connection.send(std::move(request), [ends](const Result<ListOffsetsResponse>& response) {
    if (response) {
      for (const auto& [name, answer] :
           index_answers(response->topics, &ListOffsetsResponse::TopicResponse::name)) {
        (*ends)[name] = answer->offset;
      }
    }
  });
  return ends;
}

/// Or records that are committed would seem not to be there.
void warn_of_early_end(const AssignedPartition& partition, Offset stable, const Ends& ends) {
  const auto end = ends.find(partition.name);
  if (partition.wants_end && stable < partition.end && end != ends.end() && stable < end->second) {
    log_warning("{} is read only up to offset {} of {}, where a transaction is open; see 'beck "
                "transactions'",
                partition.name, stable, end->second);
  }
}

} // namespace

void Fetcher::reset_offset(AssignedPartition& partition, std::string_view why) {
  const Offset from = std::exchange(partition.fetched, {}).offset;
  const bool may_be_deleted =
      settings_.keeps_remaining_records && from.is_set() && from < partition.end;
  partition.start_fallback = {};
  partition.tail_search.reset();
  const bool needs_earliest = partition.tail_count || partition.name.topic == bounds_.own_topic;
  const OffsetReset reset = settings_.offset_reset;
  switch (needs_earliest ? OffsetReset::Kind::earliest : reset.kind) {
  case OffsetReset::Kind::earliest:
    partition.start_query = offset_query::earliest;
    break;
  case OffsetReset::Kind::latest:
    partition.start_query = may_be_deleted ? offset_query::earliest : offset_query::latest;
    partition.missed_offset = may_be_deleted ? from : Offset();
    break;
  case OffsetReset::Kind::by_duration:
    partition.start_query = std::max<int64_t>(wall_clock_ms() - reset.duration_ms, 0);
    break;
  case OffsetReset::Kind::none:
    partition.retry_at_ms = INT64_MAX;
    events_.on_error(failure(ErrorCode::offset_out_of_range,
                             "cannot read {}: {}, and auto.offset.reset is none", partition.name,
                             why));
  }
}

void Fetcher::look_up(BrokerConnection& connection, const Batch& batch) {
  protocol::ListOffsetsRequest request{.replica_id = NodeId(),
                                       .isolation_level = settings_.reads_committed,
                                       .timeout_ms = settings_.client.request_timeout_ms};
  std::vector<int64_t> queries;
  for (const PartitionHandle& partition : batch) {
    const TopicPartition& name = partition->name;
    if (request.topics.empty() || request.topics.back().name != name.topic) {
      request.topics.push_back({name.topic});
    }
    queries.push_back(next_query(*partition));
    request.topics.back().partitions.push_back(
        {name.partition, metadata_.leader_of(name).epoch, queries.back()});
    partition->has_request = true;
  }
  const bool may_end_early =
      settings_.reads_committed &&
      std::ranges::any_of(batch, [](const auto& each) { return each->wants_end; });
  const auto ends = may_end_early ? ask_for_high_watermarks(connection, request) : nullptr;
  auto on_response = [this, batch, queries, ends](const Result<ListOffsetsResponse>& response) {
    const std::vector<ListOffsetsResponse::TopicResponse> none;
    auto answers = index_answers(response ? response->topics : none,
                                 &ListOffsetsResponse::TopicResponse::name);
    for (size_t i = 0; i < batch.size(); ++i) {
      const PartitionHandle& partition = batch[i];
      partition->has_request = false;
      const auto* answer = answers[partition->name];
      if (answer == nullptr) {
        on_failure(*partition, response ? missing_answer_error() : response.error());
      } else if (answer->error_code != ErrorCode::none) {
        on_failure(*partition, broker_error(answer->error_code, "the broker refused"));
      } else {
        if (ends && queries[i] == offset_query::latest && !ends_.contains(partition->name)) {
          warn_of_early_end(*partition, answer->offset, *ends);
        }
        on_offset(partition, queries[i], answer->offset);
      }
    }
    wake();
    events_.on_fetched();
  };
  connection.send(std::move(request), lifetime_.guard(std::move(on_response)),
                  {.oldest = static_cast<protocol::Version>(settings_.reads_committed ? 2 : 1)});
}

void Fetcher::on_offset(const PartitionHandle& partition, int64_t query, Offset offset) {
  if (query >= 0 && !offset.is_set()) {
    offset = partition->start_fallback;
  }
  if (!offset.is_set()) {
    on_failure(*partition, failure(ErrorCode::offset_not_available, "the broker gave no offset"));
    return;
  }
  partition->last_error.reset();
  if (query == offset_query::latest) {
    partition->start_fallback = offset;
    if (std::exchange(partition->wants_end, false)) {
      if (partition->has_lost_end || (offset < partition->end && partition->has_end())) {
        on_failure(*partition,
                   failure(ErrorCode::offset_out_of_range,
                           "it was cut back or made anew, and now ends at offset {} instead of {}",
                           offset, partition->end));
        return;
      }
      const Offset first_seen = ends_.try_emplace(partition->name, offset).first->second;
      partition->end = std::min(partition->end, first_seen);
    }
  }
  if (partition->fetched.offset.is_set() || query != partition->start_query) {
    return;
  }
  const Offset missed = std::exchange(partition->missed_offset, {});
  if (bounds_.never_goes_back && offset > missed) {
    log_warning("{} has deleted the offsets {} to {} before they were read", partition->name,
                missed, offset - 1);
  }
  if (bounds_.never_goes_back && offset <= missed) {
    refuse_to_go_back(*partition, fmt::format("it now ends before offset {}", missed));
  } else if (offset <= missed) {
    partition->start_query = offset_query::latest; // It was past the end, and not deleted.
  } else if (partition->tail_count) {
    const Offset end = std::min(partition->end, partition->start_fallback);
    partition->tail_search.emplace(*partition->tail_count, offset, end);
    advance_tail_search(partition, end);
  } else {
    const Offset nearest = std::exchange(partition->nearest_start, {});
    begin_at(partition, std::max(offset, std::min(nearest, partition->start_fallback)));
  }
}

void Fetcher::begin_at(const PartitionHandle& partition, Offset offset) {
  partition->fetched = {offset, {}};
  if (partition->taken.offset.is_set()) {
    queue_.push({{partition, partition->fetched}});
  } else {
    partition->taken = partition->fetched;
  }
}

void Fetcher::check_truncation(BrokerConnection& connection, const Batch& batch) {
  std::map<TopicPartition, TruncationQuery> queries;
  for (const PartitionHandle& partition : batch) {
    queries[partition->name] = {partition->fetched.epoch,
                                metadata_.leader_of(partition->name).epoch};
    partition->has_request = true;
  }
  find_epoch_ends(connection, queries, lifetime_.guard([this, batch](const EpochEnds& ends) {
    for (const PartitionHandle& partition : batch) {
      partition->has_request = false;
      on_epoch_end(partition, ends.at(partition->name));
    }
    wake();
    events_.on_fetched();
  }));
}

void Fetcher::on_epoch_end(const PartitionHandle& partition, const Result<Offset>& end) {
  if (partition->is_revoked) {
    return;
  }
  if (!end && is_retriable(end.code())) {
    on_failure(*partition, end.error());
    return;
  }
  partition->truncation_check = AssignedPartition::TruncationCheck::done;
  if (end && end->is_set() && *end < partition->fetched.offset) {
    queue_.push({cut_back(partition, *end)});
  } else if (!end && !std::exchange(has_warned_of_unchecked_truncation_, true)) {
    log_warning("cannot tell whether {} was cut back ({}); that needs Kafka 2.3 or later, or the "
                "right to ClusterAction",
                partition->name, end.error().message);
  }
}

FetchQueue::Piece Fetcher::cut_back(const PartitionHandle& partition, Offset kept) {
  if (kept < partition->fetched.offset && bounds_.never_goes_back) {
    refuse_to_go_back(*partition, fmt::format("it was cut back to offset {}", kept));
    return {partition, partition->fetched};
  }
  if (kept < partition->fetched.offset) {
    log_warning("{} was cut back to offset {}; going on from there", partition->name, kept);
  }
  partition->fetched = {std::min(kept, partition->fetched.offset), {}};
  return {partition, partition->fetched};
}

void Fetcher::refuse_to_go_back(AssignedPartition& partition, std::string_view why) {
  on_failure(partition, failure(ErrorCode::offset_out_of_range,
                                "{}, so it has lost records that were read earlier", why));
}

void Fetcher::search_tail(const PartitionHandle& partition, FetchQueue::Piece piece) {
  RecordCursor cursor(piece.batches, piece.from, std::move(piece.aborted), settings_.checks_crcs,
                      scratch_);
  for (record::Record record; cursor.next(record);) {
    partition->tail_search->add(record.offset);
  }
  if (cursor.status()) {
    advance_tail_search(partition, cursor.position().offset);
  } else {
    on_failure(*partition, {ErrorCode::corrupt_message, cursor.status().error().message});
  }
}

void Fetcher::advance_tail_search(const PartitionHandle& partition, Offset position) {
  partition->fetched = {partition->tail_search->advance(position), {}};
  if (partition->tail_search->is_done()) {
    partition->tail_search.reset();
    partition->tail_count.reset();
    begin_at(partition, partition->fetched.offset);
  }
}

} // namespace beck::client
