#pragma once

#include "pipeline/copy/copy_options.h"
#include "pipeline/copy/record_filter.h"
#include "pipeline/copy/schema_carrier.h"
#include "pipeline/copy/topic_copy.h"

namespace beck::pipeline {

/// A copy's way from a fetched batch to the writer: whole if it can, and otherwise record by record
/// through the time bounds, the schema ids, and the filter or the dead letter's origin.
class RecordForwarder {
public:
  struct Totals {
    int64_t read_records = 0;
    int64_t read_bytes = 0;
    int64_t written_records = 0;
    /// The dead letters that name no origin.
    int64_t skipped_records = 0;
  };

  /// The references outlive it, as does `schemas`, which is null if ids stay as they are.
  RecordForwarder(net::EventLoop& loop, const CopyOptions& options, TopicCopies& copies,
                  DestinationWriter& writer, SchemaCarrier* schemas);

  /// Gives the offset at which the partition ends, if --until has found that in this batch.
  Result<Offset> forward(const client::FetchedBatch& fetched);
  /// Whether the filter has enough for a run.
  bool is_full() const { return filter_ && filter_->is_full(); }
  /// Sends on what waits for the filter. Afterwards all that was forwarded is with the writer.
  Status finish();

  void kill_filter() const {
    if (filter_) {
      filter_->kill();
    }
  }

  const Totals& totals() const { return totals_; }

private:
  Result<bool> can_pass_whole(const client::FetchedBatch& fetched, const TopicCopy& copy);
  Status forward_record(const client::ConsumedRecord& record, const TopicCopy& copy,
                        record::Compression codec);
  Status send_to_origin(const client::ConsumedRecord& record, client::ProducerRecord& outgoing);
  Status send_filtered(client::ProducerRecord& record);

  const CopyOptions& options_;
  TopicCopies& copies_;
  DestinationWriter& writer_;
  SchemaCarrier* const schemas_;
  std::optional<RecordFilter> filter_;
  /// The codec of the last batch that went to the filter.
  record::Compression filtered_codec_ = record::Compression::none;
  int64_t oldest_filtered_ms_ = INT64_MAX;
  std::set<std::string, std::less<>> known_origins_;
  Totals totals_;
  Buffer scratch_;
  std::vector<record::Header> headers_;
};

} // namespace beck::pipeline
