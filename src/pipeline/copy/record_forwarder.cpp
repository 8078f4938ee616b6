#include "pipeline/copy/record_forwarder.h"

#include "base/clock.h"
#include "base/logging.h"
#include "base/readable.h"
#include "pipeline/copy/origin.h"
#include "protocol/topic_name.h"

namespace beck::pipeline {
namespace {

/// A request carries one batch of a partition. So where small batches pile up, it is quicker to
/// merge them, and the more so the cheaper their codec is.
bool is_worth_merging(const record::Batch& batch, size_t waiting_batches) {
  constexpr size_t long_queue = 64;
  const bool piles_up = waiting_batches >= long_queue || batch.size() < kibibyte;
  switch (batch.compression()) {
  case record::Compression::none:
    return batch.size() < 128 * kibibyte;
  case record::Compression::gzip:
    return batch.size() < kibibyte / 2;
  case record::Compression::zstd:
    return piles_up && batch.size() < 12 * kibibyte;
  default:
    return piles_up && batch.size() < 64 * kibibyte;
  }
}

record::NewRecord contents_of(const record::Record& record,
                              const std::vector<record::Header>& headers) {
  return {record.timestamp, record.key, record.value, headers};
}

/// In place, since most records have none.
void read_headers(const record::Record& record, std::vector<record::Header>& headers) {
  if (record.header_count > 0) {
    headers = record.headers();
  } else {
    headers.clear();
  }
}

} // namespace

RecordForwarder::RecordForwarder(net::EventLoop& loop, const CopyOptions& options,
                                 TopicCopies& copies, DestinationWriter& writer,
                                 SchemaCarrier* schemas)
    : options_(options), copies_(copies), writer_(writer), schemas_(schemas) {
  if (!options.filter.empty()) {
    const auto& names = options.topics.names;
    filter_.emplace(loop, options.filter, options.filter_variables,
                    names.size() == 1 && !options.topics.pattern ? names.front() : "");
  }
}

Result<bool> RecordForwarder::can_pass_whole(const client::FetchedBatch& fetched,
                                             const TopicCopy& copy) {
  const record::Batch& batch = fetched.batch;
  if (!options_.is_one_to_one() || options_.selector != nullptr || !fetched.is_whole() ||
      !client::can_resend(batch) ||
      is_worth_merging(batch,
                       writer_.waiting_batches(copy.destination, fetched.partition->partition)) ||
      batch.max_timestamp() >= options_.until_ms.value_or(INT64_MAX) ||
      copy.partitions[fetched.partition->partition].position.since_ms != 0) {
    return false;
  }
  bool keeps_ids = true;
  const auto look_at_ids = [&](const record::Record& record) -> Result<bool> {
    read_headers(record, headers_);
    record::NewRecord contents = contents_of(record, headers_);
    BECK_ASSIGN(const bool differs,
                schemas_->rewrite(record, copy.source.name, contents, headers_));
    return keeps_ids = !differs;
  };
  BECK_TRY(schemas_ != nullptr ? fetched.visit_records(scratch_, look_at_ids) : Status());
  return keeps_ids;
}

Result<Offset> RecordForwarder::forward(const client::FetchedBatch& fetched) {
  TopicCopy& copy = copies_.at(fetched.partition->topic);
  const int32_t index = fetched.partition->partition;
  totals_.read_bytes += fetched.batch.size();
  CopyPosition& position = copy.partitions[index].position;
  BECK_ASSIGN(const bool is_whole, can_pass_whole(fetched, copy));
  if (is_whole) {
    BECK_TRY(writer_.send(copy.destination, index, fetched.batch));
    position.latest_ms = std::max(position.latest_ms, fetched.batch.max_timestamp());
    totals_.read_records += fetched.batch.record_count();
    totals_.written_records += fetched.batch.record_count();
    return Offset();
  }
  const bool has_end = options_.until_ms && copy.source.name != protocol::schemas_topic;
  Offset end;
  BECK_TRY(fetched.visit_records(scratch_, [&](const auto& record) -> Result<bool> {
    if (has_end && record.timestamp >= *options_.until_ms) {
      end = record.offset;
      return false;
    }
    if (position.since_ms == 0 || record.timestamp >= position.since_ms) {
      position.since_ms = 0;
      position.latest_ms = std::max(position.latest_ms, record.timestamp);
      BECK_TRY(forward_record(record, copy, fetched.batch.compression()));
    }
    return true;
  }));
  return end;
}

Status RecordForwarder::forward_record(const client::ConsumedRecord& record, const TopicCopy& copy,
                                       record::Compression codec) {
  ++totals_.read_records;
  if (options_.selector != nullptr) {
    BECK_ASSIGN(const bool is_wanted, options_.selector->selects(record, *record.partition));
    if (!is_wanted) {
      return {};
    }
  }
  if (filter_) {
    filtered_codec_ = codec;
    oldest_filtered_ms_ = std::min(oldest_filtered_ms_, record.timestamp);
    return filter_->add(record);
  }
  read_headers(record, headers_);
  client::ProducerRecord outgoing{copy.destination, record.partition->partition,
                                  contents_of(record, headers_), record.offset.value, codec};
  if (schemas_ != nullptr) {
    BECK_TRY(schemas_->rewrite(record, copy.source.name, outgoing.contents, headers_));
  }
  if (options_.goes_to_origin) {
    return send_to_origin(record, outgoing);
  }
  ++totals_.written_records;
  return writer_.send(outgoing);
}

Status RecordForwarder::send_to_origin(const client::ConsumedRecord& record,
                                       client::ProducerRecord& outgoing) {
  const auto origin = take_origin(headers_);
  Status usable;
  if (!origin) {
    usable = failure("it has neither beck's nor Spring's header with its origin");
  } else if (copies_.contains(origin->topic)) {
    usable = failure("its origin is the topic '{}' that is being read", origin->topic);
  } else if (!known_origins_.contains(origin->topic)) {
    usable = writer_.await_existing_topic(origin->topic);
    BECK_TRY(usable || usable.code() == ErrorCode::unknown_topic_or_partition ||
                     usable.code() == ErrorCode::invalid_topic_exception
                 ? Status()
                 : usable);
  }
  if (!usable) {
    const Error error =
        usable.error().within(fmt::format("offset {} of {}", record.offset, *record.partition));
    if (!options_.skips_invalid) {
      return failure("{}; give --skip-invalid to pass over such records", error.message);
    }
    log_warning("{}; skipping it", error.message);
    ++totals_.skipped_records;
    return {};
  }
  known_origins_.emplace(origin->topic);
  outgoing.topic = origin->topic;
  // A topic that was made anew may have fewer partitions.
  const bool has_partition =
      origin->partition >= 0 && origin->partition < writer_.partition_count(origin->topic);
  outgoing.partition = has_partition ? origin->partition : std::nullopt;
  // With its old timestamp, retention could take the record before it is read.
  outgoing.contents.timestamp = wall_clock_ms();
  outgoing.contents.headers = headers_;
  ++totals_.written_records;
  return writer_.send(outgoing);
}

Status RecordForwarder::send_filtered(client::ProducerRecord& record) {
  auto copy = copies_.find(record.topic);
  if (copy == copies_.end()) {
    copy = std::ranges::find_if(
        copies_, [&](const auto& entry) { return entry.second.destination == record.topic; });
  }
  if (copy == copies_.end()) {
    return failure("its topic '{}' is neither one that is copied nor its destination",
                   record.topic);
  }
  record.topic = copy->second.destination;
  record.codec = filtered_codec_;
  if (record.partition >= writer_.partition_count(record.topic)) {
    return failure("topic '{}' has no partition {}; let the filter delete .partition, so that the "
                   "key chooses one",
                   record.topic, *record.partition);
  }
  if (const int64_t timestamp = record.contents.timestamp;
      timestamp >= 0 && timestamp < oldest_filtered_ms_ &&
      wall_clock_ms() - timestamp > copy->second.retention_ms) {
    return failure(
        "its timestamp, {}, is older than the retention of topic '{}'; a timestamp is in "
        "milliseconds, and --allow-expired lets it pass",
        iso_time(timestamp), record.topic);
  }
  if (schemas_ != nullptr) {
    // Ids are found in stored records, and a filter's has yet to be encoded as one.
    record::BatchBuilder builder;
    builder.append(record.contents);
    const Buffer batch = std::move(builder).finish();
    record::Record stored;
    record::RecordReader::open(record::Batch(batch.view()), scratch_)->next(stored);
    headers_.assign(record.contents.headers.begin(), record.contents.headers.end());
    record.contents.headers = headers_;
    BECK_TRY(schemas_->rewrite(stored, copy->first, record.contents, headers_));
  }
  ++totals_.written_records;
  return writer_.send(record);
}

Status RecordForwarder::finish() {
  return filter_ ? filter_->run([this](auto& record) { return send_filtered(record); }) : Status();
}

} // namespace beck::pipeline
