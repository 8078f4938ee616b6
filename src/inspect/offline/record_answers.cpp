#include "inspect/offline/answers.h"
#include "inspect/scan/segment_walk.h"
#include "protocol/api/fetch.h"
#include "protocol/api/list_offsets.h"
#include "protocol/constants.h"
#include "record/batch_builder.h"
#include "storage/list_offsets.h"

#include <algorithm>

namespace beck::inspect {

using namespace protocol;

namespace {

Result<Offset> visible_end(StoredLog& log, int8_t isolation_level) {
  return isolation_level == isolation::read_committed ? log.stable_offset() : log.end_offset();
}

Result<storage::TimedOffset> look_up(DirectoryContents& contents, const TopicPartition& name,
                                     int64_t query, int8_t isolation_level) {
  BECK_ASSIGN(StoredLog* const log, contents.log_of(name));
  if (log == nullptr) {
    return storage::TimedOffset{.offset = contents.absence ==
                                                  OfflineCluster::MissingPartitionPolicy::no_records
                                              ? Offset(0)
                                              : Offset()};
  }
  if (query == offset_query::earliest || query == offset_query::earliest_local) {
    return storage::TimedOffset{.offset = log->start_offset()};
  }
  BECK_ASSIGN(const Offset end, visible_end(*log, isolation_level));
  if (query == offset_query::latest) {
    contents.check_is_committed(*log, end);
    return storage::TimedOffset{.offset = end};
  }
  if (query == offset_query::max_timestamp) {
    BECK_ASSIGN(const auto segments, log->summarise());
    for (const storage::SegmentSummary& segment : segments) {
      query = segment.size > 0 ? std::max(query, segment.timestamp) : query;
    }
  }
  // The other queries are about tiered storage.
  BECK_ASSIGN(const storage::TimedOffset found,
              query < 0 ? Result<storage::TimedOffset>(storage::TimedOffset())
                        : log->find_time(query));
  contents.check_is_committed(*log, found.offset + 1);
  return found.offset < end ? found : storage::TimedOffset();
}

Status read(StoredLog& log, Offset from, int64_t max_bytes, int8_t isolation_level, Bytes& batches,
            FetchResponse::PartitionData& data) {
  BECK_ASSIGN(const Offset end, visible_end(log, isolation_level));
  data.high_watermark = log.end_offset();
  data.last_stable_offset = end;
  data.log_start_offset = log.start_offset();
  if (from < log.start_offset() || from > log.end_offset()) {
    data.error_code = ErrorCode::offset_out_of_range;
  }
  if (from < log.start_offset() || from >= end || max_bytes <= 0) {
    return {};
  }
  Offset reached = from;
  bool has_transactions = false;
  BECK_TRY(log.visit(from, [&](const record::Batch& batch) {
    if (batch.base_offset() >= end || std::ssize(batches) >= max_bytes) {
      return false;
    }
    batches += batch.bytes();
    reached = batch.next_offset();
    has_transactions = has_transactions || batch.is_transactional();
    return true;
  }));
  // A reader must get past offsets at the end that hold nothing.
  if (batches.empty()) {
    batches = record::empty_batch(end - 1, end - 1, log.last_epoch(), -1);
  }
  data.records.view = batches;
  if (has_transactions && isolation_level == isolation::read_committed) {
    BECK_ASSIGN(const auto aborted, log.aborted_between(from, reached));
    for (const storage::AbortedTransactionEntry& entry : aborted) {
      data.aborted_transactions->push_back({entry.producer_id, entry.first_offset});
    }
  }
  return {};
}

} // namespace

template <>
Result<ListOffsetsResponse> respond(DirectoryContents& contents,
                                    const ListOffsetsRequest& request) {
  // An error code alone would not tell the user which file cannot be read.
  Status outcome;
  auto response = storage::list_offsets(request, [&](const std::string& topic, const auto& wanted) {
    auto found = outcome ? look_up(contents, {topic, wanted.partition_index}, wanted.timestamp,
                                   request.isolation_level)
                         : outcome.error();
    outcome = found ? Status() : found.error();
    return found;
  });
  BECK_TRY(outcome);
  return response;
}

template <>
Result<FetchResponse> respond(DirectoryContents& contents, const FetchRequest& request) {
  FetchResponse response;
  contents.fetched.clear();
  int64_t room = std::max(request.max_bytes, 1);
  for (const auto& topic : request.topics) {
    const std::string* named = contents.image->topic_names.find(topic.topic_id);
    const std::string& name = named != nullptr ? *named : topic.topic;
    response.responses.push_back({.topic = name, .topic_id = topic.topic_id});
    for (const auto& wanted : topic.partitions) {
      auto& data = response.responses.back().partitions.emplace_back();
      data.partition_index = wanted.partition;
      BECK_ASSIGN(StoredLog* const log, contents.log_of({name, wanted.partition}));
      if (log != nullptr) {
        const int64_t max_bytes = std::min<int64_t>(room, std::max(wanted.partition_max_bytes, 1));
        BECK_TRY(read(*log, wanted.fetch_offset, max_bytes, request.isolation_level,
                      contents.fetched.emplace_back(), data));
        room -= data.records.size();
      }
    }
  }
  return response;
}

} // namespace beck::inspect
