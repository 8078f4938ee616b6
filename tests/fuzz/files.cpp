#include "client/admin/offsets_csv.h"
#include "cmd/cluster/partition_files.h"
#include "cmd/records/delete_records/offsets_file.h"
#include "coordinator/group/group_shard.h"
#include "coordinator/share/share_shard.h"
#include "coordinator/transaction/transaction_shard.h"
#include "data_directory.h"
#include "inspect/backup_manifest.h"
#include "inspect/file_name.h"
#include "inspect/record_json.h"
#include "messages.h"
#include "metadata/image_builder.h"
#include "metadata/image_records.h"
#include "quorum/quorum_state.h"
#include "quorum/snapshot.h"
#include "sealing.h"
#include "storage/checkpoint_file.h"
#include "storage/clean_marker.h"
#include "storage/file_names.h"
#include "storage/meta_properties.h"
#include "storage/partition_metadata.h"
#include "storage/producer_snapshot.h"
#include "support/crashing_disk.h"

#include <simdjson.h>

// Each kind of file alone, the records of the internal topics, and the files that tools are given.
// Segments and indexes mean something only together: see data_directory.h.

namespace beck::fuzz {
namespace {

using namespace storage;

void put(FileSystem& disk, const std::string& path, ByteView contents) {
  must(disk.replace_file(path, contents, Durability::cached));
}

/// For a file that is read and written through a FileSystem, in the directory "/d".
Parser file_parser(const std::string& name, bool (*read)(FileSystem&),
                   const std::vector<std::function<Status(FileSystem&)>>& writers) {
  const std::string path = "/d/" + name;
  Parser parser{name, [path, read](ByteView input) {
                  test::CrashingDisk disk(0);
                  put(disk, path, path.ends_with(".checkpoint") ? sealed_batches(input) : input);
                  return read(disk);
                }};
  for (const auto& write : writers) {
    test::CrashingDisk disk(0);
    must(write(disk));
    const Bytes contents = must(disk.read_file(path));
    parser.seeds.push_back(path.ends_with(".checkpoint") ? batches_seed(contents) : contents);
  }
  return parser;
}

bool read_epochs(ByteView text) {
  const auto epochs = LeaderEpochs::parse(text);
  BECK_INVARIANT(!epochs ||
                 must(LeaderEpochs::parse(epochs->format())).format() == epochs->format());
  return is_ok(epochs);
}

bool read_offsets(ByteView text) {
  const auto offsets = parse_offset_checkpoint(text);
  BECK_INVARIANT(!offsets ||
                 must(parse_offset_checkpoint(format_offset_checkpoint(*offsets))) == *offsets);
  return is_ok(offsets);
}

bool read_clean_marker(ByteView text) {
  const auto epoch = parse_clean_marker(text);
  BECK_INVARIANT(!epoch || parse_clean_marker(format_clean_marker(*epoch)) == epoch);
  return epoch.has_value();
}

bool read_producers(ByteView input) {
  const Bytes file = sealed_snapshot(input);
  const auto entries = decode_producer_snapshot(file);
  if (entries) {
    const Bytes again = encode_producer_snapshot(*entries);
    BECK_INVARIANT(sealed_snapshot(file.substr(0, again.size())) == again);
  }
  return is_ok(entries);
}

bool read_name(ByteView name) {
  inspect::kind_of(name);
  offset_in_name(name, log_suffix);
  parse_future_directory(name);
  const auto partition = parse_partition_directory(name);
  BECK_INVARIANT(!partition || parse_partition_directory(to_string(*partition)) == partition);
  return is_ok(inspect::FileName::parse(name));
}

bool read_identity(FileSystem& disk) {
  return is_ok(MetaProperties::read(disk, "/d"));
}

bool read_topic(FileSystem& disk) {
  return must(read_topic_id(disk, "/d")).is_set();
}

bool read_quorum(FileSystem& disk) {
  quorum::read_static_voters(disk, "/d");
  const auto state = quorum::read_quorum_state(disk, "/d");
  if (state) {
    must(quorum::write_quorum_state(disk, "/d", *state, 1, {}));
    BECK_INVARIANT(must(quorum::read_quorum_state(disk, "/d")) == *state);
  }
  return is_ok(state);
}

bool read_snapshot(FileSystem& disk) {
  quorum::VoterConfiguration membership;
  metadata::ImageBuilder builder;
  return is_ok(quorum::read_snapshot(
      disk, "/d/bootstrap.checkpoint", membership,
      [&](Offset offset, ByteView value) { return builder.apply_encoded(offset, value); }));
}

void check_is_json(const std::string& text) {
  static simdjson::dom::parser parser;
  const auto error = text.empty() ? simdjson::SUCCESS : parser.parse(text).error();
  BECK_INVARIANT(error == simdjson::SUCCESS);
}

/// A part for each record. The snapshot of the image that they build must load.
bool replay_metadata(ByteView input) {
  metadata::ImageBuilder builder;
  for (Offset offset(0); !input.empty(); offset = offset.next()) {
    const ByteView value = take_part(input);
    if (const auto json = inspect::metadata_record_json(value)) {
      check_is_json(*json);
    }
    if (!builder.apply_encoded(offset, value)) {
      return false;
    }
  }
  // A record can skip a million partitions, which take too long to encode.
  for (const metadata::Topic* topic : builder.current().all_topics()) {
    if (topic->partitions.size() > 1000) {
      return true;
    }
  }
  metadata::ImageBuilder again;
  for (const Bytes& value : must(metadata::encode_image(*builder.publish()))) {
    must(again.apply_encoded(Offset(0), value));
  }
  return true;
}

Parser metadata_parser() {
  Parser parser{"metadata records", replay_metadata};
  for (const MessageKind& kind : messages_ending("Record")) {
    if (kind.schema->key < 0) {
      continue;
    }
    for (const protocol::Version version : kind.versions()) {
      std::vector<Bytes> records = cluster_records();
      const Bytes frame = {1, static_cast<char>(kind.schema->key), static_cast<char>(version)};
      records.push_back(frame + kind.sample(version));
      parser.seeds.push_back(joined(records));
    }
  }
  return parser;
}

bool print_coordinator_record(ByteView key, std::optional<ByteView> value) {
  bool is_known = false;
  for (const std::string_view topic :
       {"__consumer_offsets", "__share_group_state", "__transaction_state"}) {
    if (const auto json = inspect::coordinator_record_json(topic, key, value);
        json && !json->key.empty()) {
      check_is_json(json->key);
      check_is_json(json->value);
      is_known = true;
    }
  }
  return is_known;
}

void describe_groups(const coordinator::GroupShard& shard) {
  for (const auto& group : shard.list({})) {
    std::ignore = shard.describe(group.group_id);
    shard.fetch({.group_id = group.group_id, .topics = std::nullopt});
    if (const auto streams = shard.streams_group(group.group_id)) {
      (*streams)->describe();
    }
  }
}

/// Keys and values in turn, as the records of each of the coordinators' topics. A shard that
/// refuses a record gets no more.
bool replay_coordinators(ByteView input) {
  coordinator::GroupShard groups({});
  coordinator::ShareShard shares({});
  coordinator::TransactionShard transactions;
  std::vector<coordinator::StateMachine*> shards = {&groups, &shares, &transactions};
  bool is_known = false;
  while (!input.empty()) {
    const ByteView key = take_part(input);
    const ByteView part = take_part(input);
    const auto value = part.empty() ? std::nullopt : std::optional(part);
    is_known = print_coordinator_record(key, value);
    std::erase_if(shards, [&](auto* shard) { return !shard->apply(key, value); });
  }
  if (std::ranges::count(shards, &groups) > 0) {
    describe_groups(groups);
  }
  for (const auto& listed : transactions.list({})) {
    transactions.describe(listed.transactional_id);
  }
  return is_known && !shards.empty();
}

Parser coordinator_parser() {
  const auto after = [](int16_t number, const Bytes& message) {
    Bytes bytes;
    append_big_endian(bytes, number);
    return bytes + message;
  };
  Parser parser{"coordinators' records", replay_coordinators};
  for (const MessageKind& value : messages_ending("Value")) {
    const std::string_view name = value.schema->name;
    const MessageKind key = message_named(std::string(name.substr(0, name.rfind("Value"))) + "Key");
    for (const protocol::Version version : value.versions()) {
      const Bytes typed_key = after(key.schema->key, key.sample(0));
      const Bytes record = joined({typed_key, after(version, value.sample(version))});
      parser.seeds.push_back(record);
      parser.seeds.push_back(joined({record, typed_key}));
    }
  }
  return parser;
}

/// The round trip of every stored message. They share a parser, so that they do not crowd out the
/// others.
Parser stored_message_parser() {
  std::vector<Parser> each;
  std::vector<Bytes> seeds;
  for (const char* suffix : {"Record", "Key", "Value", "Marker", "Message"}) {
    for (const MessageKind& kind : messages_ending(suffix)) {
      each.push_back(kind.parser());
      seeds.push_back(after_byte(each.size() - 1, each.back().seeds.back()));
    }
  }
  return {"stored messages",
          [each](ByteView input) {
            const size_t index = take_byte(input);
            return index < each.size() && each[index].run(input);
          },
          seeds};
}

bool read_csv(ByteView text) {
  std::ignore = client::parse_offsets_csv(text, std::nullopt);
  const auto offsets = client::parse_offsets_csv(text, "group");
  BECK_INVARIANT(!offsets || must(client::parse_offsets_csv(
                                 client::format_offsets_csv(*offsets, true), {})) == *offsets);
  return is_ok(offsets);
}

bool read_tool_json(ByteView text) {
  const std::string path = scratch_directory() + "/input.json";
  put(local_file_system(), path, text);
  std::ignore = cmd::read_offsets_file(path);
  std::ignore = cmd::read_topics_file(path);
  std::ignore = cmd::read_partitions_file(path);
  const auto plan = cmd::ReassignmentFile::read(path);
  if (plan) {
    put(local_file_system(), path, plan->to_json());
    BECK_INVARIANT(must(cmd::ReassignmentFile::read(path)).replicas == plan->replicas);
  }
  return is_ok(plan);
}

Target single_file_parsers() {
  LeaderEpochs epochs;
  epochs.begin(LeaderEpoch(0), Offset(0));
  epochs.begin(LeaderEpoch(3), Offset(10));
  const quorum::ReplicaKey voter{NodeId(1), Uuid{1, 2}};
  const quorum::Voters voters = quorum::with_voter({}, quorum::voter_of(voter, {{"C", "a", 1}}));
  const auto write_quorum = [&](int16_t level, FileSystem& disk) {
    return quorum::write_quorum_state(disk, "/d", {LeaderEpoch(2), voter.id, voter}, level, voters);
  };
  return {
      {"leader epochs", read_epochs, {epochs.format()}},
      {"offset checkpoint", read_offsets, {format_offset_checkpoint({{{"t", 0}, Offset(5)}})}},
      {"clean marker", read_clean_marker, {format_clean_marker(BrokerEpoch(5))}},
      {"producer snapshot", read_producers, {encode_producer_snapshot({{ProducerId(7)}, {}})}},
      {"names",
       read_name,
       {offset_file_path("d", Offset(42), log_suffix), "orders-2",
        quorum::snapshot_path("d", {LeaderEpoch(1), Offset(2)}),
        retired_directory_name({"orders", 2}, "future")}},
      file_parser("meta.properties", read_identity, {[&](FileSystem& disk) {
                    return MetaProperties{"cluster", voter.id, voter.directory}.write(disk, "/d");
                  }}),
      file_parser("partition.metadata", read_topic,
                  {[](FileSystem& disk) { return write_topic_id(disk, "/d", {1, 2}); }}),
      file_parser("quorum-state", read_quorum,
                  {std::bind_front(write_quorum, 0), std::bind_front(write_quorum, 1)}),
      file_parser("bootstrap.checkpoint", read_snapshot, {[&](FileSystem& disk) {
                    return quorum::write_snapshot(disk, "/d/bootstrap.checkpoint", LeaderEpoch(0),
                                                  {1, voters}, cluster_records(), now_ms);
                  }}),
  };
}

bool read_manifest(ByteView text) {
  const auto manifest = inspect::BackupManifest::parse(text);
  if (manifest) {
    const auto again = inspect::BackupManifest::parse(manifest->to_json());
    BECK_INVARIANT(again && again->to_json() == manifest->to_json());
  }
  return static_cast<bool>(manifest);
}

std::string sample_manifest() {
  const inspect::BackedUpTopic topic{.id = {1, 2},
                                     .settings = {.own = {{"retention.ms", "5"}}},
                                     .partitions = {{Offset(1), Offset(9), {Offset(7)}}}};
  return inspect::BackupManifest{.cluster_id = "cluster", .topics = {{"t", topic}}}.to_json();
}

} // namespace

Target files() {
  const client::OffsetsByGroup offsets = {{"a,\"b\"", {{{"t", 0}, Offset(5)}}}};
  Target target = {
      metadata_parser(),
      coordinator_parser(),
      stored_message_parser(),
      {"offsets CSV",
       read_csv,
       {client::format_offsets_csv(offsets, true), client::format_offsets_csv(offsets, false)}},
      {"backup manifest", read_manifest, {sample_manifest()}},
      {"tools' JSON",
       read_tool_json,
       {R"({"version":1,"topics":[{"topic":"t"}],"partitions":[{"topic":"t","partition":0,)"
        R"("offset":17,"replicas":[1,2],"log_dirs":["any","/disk2"]}]})"}}};
  std::ranges::move(single_file_parsers(), std::back_inserter(target));
  std::ranges::move(data_directory_parsers(), std::back_inserter(target));
  return target;
}

} // namespace beck::fuzz
