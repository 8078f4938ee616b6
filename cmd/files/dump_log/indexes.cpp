#include "cmd/files/dump_log/dump.h"
#include "inspect/file_name.h"
#include "record/batch.h"
#include "storage/producer_snapshot.h"

namespace beck::cmd::dump_log {
namespace {

void print_entry(Dump& dump, const storage::OffsetIndexEntry& entry) {
  if (!dump.options.json) {
    dump.output.line("offset: {} position: {}", entry.offset, entry.position);
    return;
  }
  dump.json_line("offset_entry", [&](JsonWriter& json) {
    json.key("offset").number(entry.offset.value).key("position").number(entry.position);
  });
}

void print_entry(Dump& dump, const storage::TimeIndexEntry& entry) {
  if (!dump.options.json) {
    dump.output.line("timestamp: {} offset: {}", entry.timestamp, entry.offset);
    return;
  }
  dump.json_line("time_entry", [&](JsonWriter& json) {
    json.key("timestamp").number(entry.timestamp).key("offset").number(entry.offset.value);
  });
}

void print_entry(Dump& dump, const storage::AbortedTransactionEntry& entry) {
  if (!dump.options.json) {
    dump.output.line(
        "version: {} producerId: {} firstOffset: {} lastOffset: {} lastStableOffset: {}",
        entry.version, entry.producer_id, entry.first_offset, entry.last_offset,
        entry.last_stable_offset);
    return;
  }
  dump.json_line("aborted_transaction", [&](JsonWriter& json) {
    json.key("producer_id").number(entry.producer_id.value);
    json.key("first_offset").number(entry.first_offset.value);
    json.key("last_offset").number(entry.last_offset.value);
    json.key("last_stable_offset").number(entry.last_stable_offset.value);
  });
}

void write_producer(JsonWriter& json, const storage::ProducerSnapshotEntry& entry) {
  json.key("producer_id").number(entry.producer_id.value);
  json.key("producer_epoch").number(entry.epoch.value);
  json.key("coordinator_epoch").number(entry.coordinator_epoch);
  json.key("transaction_first_offset").number(entry.transaction_first_offset.value);
  json.key("last_sequence").number(entry.last_sequence);
  json.key("last_offset").number(entry.last_offset.value);
  json.key("offset_delta").number(entry.offset_delta).key("timestamp").number(entry.timestamp);
}

void print_entry(Dump& dump, const storage::ProducerSnapshotEntry& entry) {
  if (dump.options.json) {
    dump.json_line("producer", [&](JsonWriter& json) { write_producer(json, entry); });
    return;
  }
  const Offset open_since = entry.transaction_first_offset;
  dump.output.print("producerId: {} producerEpoch: {} coordinatorEpoch: {} "
                    "currentTxnFirstOffset: {} lastTimestamp: {}",
                    entry.producer_id, entry.epoch, entry.coordinator_epoch,
                    optional_long(open_since.is_set(), open_since.value), entry.timestamp);
  if (entry.last_offset.is_set()) {
    dump.output.print(
        " firstSequence: {} lastSequence: {} lastOffset: {} offsetDelta: {} timestamp: {}",
        record::advance_sequence(entry.last_sequence, -int64_t{entry.offset_delta}),
        entry.last_sequence, entry.last_offset, entry.offset_delta, entry.timestamp);
  }
  dump.output.write("\n");
}

template <class Entry> Status dump_index(Dump& dump, const inspect::IndexFile<Entry>& index) {
  dump.faults = inspect::check_shape(index);
  if (dump.options.checks_index_shape_only) {
    if (dump.options.json) {
      dump.json_line("sanity_check",
                     [&](JsonWriter& json) { json.key("passed").boolean(dump.faults.empty()); });
    } else if (dump.faults.empty()) {
      dump.output.line("{} passed sanity check.", dump.path);
    }
    return {};
  }
  if (dump.options.shows_index_entries) {
    for (const Entry& entry : index.entries) {
      if (dump.options.shows(entry.offset)) {
        print_entry(dump, entry);
      }
    }
    // Kafka's script shows the first slot of an index that is preallocated and still unused.
    if (index.is_all_zeros() && !dump.options.json) {
      print_entry(dump, Entry::load(Bytes(Entry::size, '\0').data(), index.base_offset));
    }
  }
  BECK_ASSIGN(const auto log,
              local_file_system().open(inspect::log_path_of(dump.path), OpenMode::read));
  BECK_ASSIGN(const inspect::Faults mismatches, inspect::check_against_log(index, *log));
  dump.faults.insert(dump.faults.end(), mismatches.begin(), mismatches.end());
  return {};
}

} // namespace

Status dump_offset_index(Dump& dump) {
  BECK_ASSIGN(const auto index, inspect::OffsetIndexFile::read(local_file_system(), dump.path));
  if (index.size == 0 && !dump.options.json) {
    dump.output.line("{} is empty.", dump.path);
    return {};
  }
  return dump_index(dump, index);
}

Status dump_time_index(Dump& dump) {
  BECK_ASSIGN(const auto index, inspect::TimeIndexFile::read(local_file_system(), dump.path));
  return dump_index(dump, index);
}

Status dump_transaction_index(Dump& dump) {
  BECK_ASSIGN(auto index, inspect::TransactionIndexFile::read(local_file_system(), dump.path));
  dump.faults = std::move(index.faults);
  for (const auto& entry : index.entries) {
    if (entry.last_offset >= dump.options.first_offset &&
        entry.first_offset <= dump.options.last_offset) {
      print_entry(dump, entry);
    }
  }
  return {};
}

Status dump_producer_snapshot(Dump& dump) {
  BECK_ASSIGN(const Bytes bytes, local_file_system().read_file(dump.path, INT32_MAX));
  const auto entries = storage::decode_producer_snapshot(bytes);
  if (!entries) {
    return entries.error().within(dump.path);
  }
  for (const auto& entry : *entries) {
    print_entry(dump, entry);
  }
  return {};
}

} // namespace beck::cmd::dump_log
