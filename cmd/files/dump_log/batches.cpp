#include "cmd/files/dump_log/records.h"
#include "inspect/file_name.h"
#include "storage/batch_scanner.h"

namespace beck::cmd::dump_log {
namespace {

using inspect::FileKind;
using record::Batch;

Status print_heading(Dump& dump) {
  const FileKind kind = inspect::kind_of(dump.path);
  if (kind == FileKind::bootstrap_snapshot) {
    dump.output.line("KRaft bootstrap snapshot");
    return {};
  }
  BECK_ASSIGN(const auto name, inspect::FileName::parse(dump.path));
  if (kind == FileKind::metadata_snapshot) {
    dump.output.line("Snapshot end offset: {}, epoch: {}", name.offset, name.epoch);
  } else {
    dump.output.line("Log starting offset: {}", name.offset);
  }
  return {};
}

void print_batch(Output& output, const Batch& batch, int64_t position, bool is_valid) {
  if (batch.is_legacy()) {
    output.print("offset: {}", batch.last_offset());
  } else {
    output.print("baseOffset: {} lastOffset: {} count: {} baseSequence: {} lastSequence: {} "
                 "producerId: {} producerEpoch: {} partitionLeaderEpoch: {} isTransactional: {} "
                 "isControl: {} deleteHorizonMs: {}",
                 batch.base_offset(), batch.last_offset(), batch.record_count(),
                 batch.base_sequence(), batch.last_sequence(), batch.producer_id(),
                 batch.producer_epoch(), batch.leader_epoch(), batch.is_transactional(),
                 batch.is_control(),
                 optional_long(batch.has_delete_horizon(), batch.base_timestamp()));
  }
  output.line(" position: {} {}: {} size: {} magic: {} compresscodec: {} crc: {} isvalid: {}",
              position, timestamp_type_of(batch), batch.max_timestamp(), batch.size(),
              batch.magic(), name_of(batch.compression()), batch.stored_crc(), is_valid);
}

void write_batch(JsonWriter& json, const Batch& batch, int64_t position, bool is_valid) {
  json.key("base_offset").number(batch.base_offset().value);
  json.key("last_offset").number(batch.last_offset().value);
  json.key("count").number(batch.record_count());
  json.key("base_sequence").number(batch.base_sequence());
  json.key("last_sequence").number(batch.last_sequence());
  json.key("producer_id").number(batch.producer_id().value);
  json.key("producer_epoch").number(batch.producer_epoch().value);
  json.key("leader_epoch").number(batch.leader_epoch().value);
  json.key("transactional").boolean(batch.is_transactional());
  json.key("control").boolean(batch.is_control());
  if (batch.has_delete_horizon()) {
    json.key("delete_horizon").number(batch.base_timestamp());
  }
  json.key("position").number(position);
  json.key("timestamp_type").string(timestamp_type_of(batch));
  json.key("max_timestamp").number(batch.max_timestamp());
  json.key("size").number(batch.size()).key("magic").number(batch.magic());
  json.key("compression").string(name_of(batch.compression()));
  json.key("crc").number(batch.stored_crc()).key("valid").boolean(is_valid);
}

class BatchPrinter {
public:
  explicit BatchPrinter(Dump& dump) : dump_(dump) {}

  void print(const Batch& batch, int64_t position) {
    const bool is_valid = batch.has_valid_crc();
    Task introduce = [&] {
      if (dump_.options.json) {
        dump_.json_line("batch",
                        [&](JsonWriter& json) { write_batch(json, batch, position, is_valid); });
      } else {
        print_batch(dump_.output, batch, position, is_valid);
      }
    };
    if (dump_.summary == nullptr && dump_.selector == nullptr) {
      std::exchange(introduce, {})();
    }
    if (!is_valid) {
      dump_.faults.push_back(fmt::format("the batch at {} does not match its CRC", position));
    }
    Status read;
    if (dump_.summary != nullptr && is_valid) {
      read = dump_.summary->add(batch, dump_.options.first_offset, dump_.options.last_offset);
    } else if (dump_.options.shows_records) {
      read = print_records(batch, std::move(introduce));
    }
    if (!read) {
      dump_.faults.push_back(fmt::format("the batch at {}: {}", position, read.error().message));
    }
  }

  /// Compaction leaves gaps, so they are no fault.
  void mention_gaps() {
    if (gaps_ > 0) {
      dump_.output.notice(fmt::format("{}: offsets are not consecutive in {} place{}; first, {}",
                                      dump_.path, gaps_, gaps_ == 1 ? "" : "s", first_gap_));
    }
  }

private:
  /// Calls `introduce`, if it is set, before the first record.
  Status print_records(const Batch& batch, Task introduce) {
    const auto print = [&](const record::Record& record, const Batch& message) {
      if (!dump_.options.shows(record.offset)) {
        return;
      }
      if (previous_.is_set() && record.offset != previous_ + 1 && gaps_++ == 0) {
        first_gap_ = fmt::format("{} is followed by {}", previous_, record.offset);
      }
      previous_ = record.offset;
      if (dump_.selector != nullptr &&
          (batch.is_control() || !*dump_.selector->selects(record, dump_.partition))) {
        return;
      }
      if (introduce) {
        std::exchange(introduce, {})();
      }
      print_record(dump_, batch, record, message);
    };
    BECK_ASSIGN(auto reader, record::RecordReader::open(batch, scratch_));
    ByteView unread = reader.rest();
    for (record::Record record; reader.next(record); unread = reader.rest()) {
      // With magic 0 and 1 each record is in a message that has a CRC of its own.
      unread.remove_suffix(reader.rest().size());
      print(record, batch.is_legacy() ? Batch(unread) : batch);
    }
    return reader.finish();
  }

  Dump& dump_;
  Buffer scratch_;
  Offset previous_;
  int64_t gaps_ = 0;
  std::string first_gap_;
};

void report_invalid_tail(Dump& dump, int64_t position, int64_t size) {
  dump.faults.push_back(fmt::format("the {} bytes from {} on are no whole batch", size, position));
  if (dump.summary != nullptr) {
    return;
  }
  if (dump.options.json) {
    dump.json_line("invalid_bytes", [&](JsonWriter& json) {
      json.key("position").number(position).key("size").number(size);
    });
  } else {
    dump.output.line("Found {} invalid bytes at the end of {}", size, file_name_of(dump.path));
  }
}

/// Where the first batch that reaches `offset` starts, or the first that cannot be passed.
Result<int64_t> position_of(const File& file, int64_t end, Offset offset) {
  storage::BatchScanner scanner(file, 0, end, storage::BatchScanner::Extent::headers);
  while (true) {
    const int64_t position = scanner.position();
    const auto batch = scanner.next();
    if (!batch && batch.code() != ErrorCode::corrupt_message) {
      return batch.error();
    }
    if (!batch || !*batch || (*batch)->last_offset() >= offset) {
      return position;
    }
  }
}

} // namespace

Status dump_batches(Dump& dump) {
  if (!dump.options.json && dump.summary == nullptr) {
    BECK_TRY(print_heading(dump));
  }
  BECK_ASSIGN(const auto file, local_file_system().open(dump.path, OpenMode::read));
  BECK_ASSIGN(const int64_t size, file->size());
  const int64_t end = std::min(size, dump.options.max_bytes.value_or(size));
  BECK_ASSIGN(const int64_t start, position_of(*file, end, dump.options.first_offset));
  storage::BatchScanner scanner(*file, start, end, storage::BatchScanner::Extent::whole_batches);
  BatchPrinter printer(dump);
  auto batch = scanner.next();
  // A compressed batch of the old formats shows only its last offset.
  for (Offset reached(INT64_MIN); batch && *batch; batch = scanner.next()) {
    const bool is_wrapper =
        (*batch)->is_legacy() && (*batch)->compression() != record::Compression::none;
    if ((is_wrapper ? reached + 1 : (*batch)->base_offset()) > dump.options.last_offset) {
      printer.mention_gaps();
      return {};
    }
    reached = (*batch)->last_offset();
    printer.print(**batch, scanner.batch_position());
    BECK_TRY(dump.output.status());
  }
  printer.mention_gaps();
  const bool is_corrupt = batch.code() == ErrorCode::corrupt_message;
  if (!batch && !is_corrupt) {
    return batch.error();
  }
  if (is_corrupt || (scanner.position() < size && !dump.options.max_bytes)) {
    report_invalid_tail(dump, scanner.position(), size - scanner.position());
  }
  return {};
}

} // namespace beck::cmd::dump_log
