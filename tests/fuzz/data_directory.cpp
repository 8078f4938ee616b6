#include "data_directory.h"

#include "base/crc32c.h"
#include "base/unsynced_file_system.h"
#include "inspect/check/repair.h"
#include "inspect/file_name.h"
#include "inspect/index_file.h"
#include "inspect/scan/segment_walk.h"
#include "inspect/stored_log.h"
#include "metadata/features.h"
#include "metadata/record.h"
#include "quorum/quorum_state.h"
#include "quorum/snapshot.h"
#include "record/batch_builder.h"
#include "sealing.h"
#include "storage/clean_marker.h"
#include "storage/data_directory.h"
#include "storage/file_names.h"
#include "storage/partition_metadata.h"
#include "support/crashing_disk.h"

namespace beck::fuzz {
namespace {

using namespace storage;

constexpr Uuid topic_id{1, 1};
constexpr Uuid directory_id{8, 8};
constexpr size_t max_open_files = 32;

/// By path within the data directory.
using Contents = std::map<std::string, Bytes>;

const Log::Config& log_config() {
  static const Log::Config config = std::make_shared<config::LogConfig>(config::LogConfig::resolve(
      {}, {{"index.interval.bytes", "1"}, {"cleanup.policy", "compact,delete"}}));
  return config;
}

/// Of producer 7, in a transaction, if it has a sequence number.
Buffer sample_batch(int32_t sequence, int64_t timestamp) {
  record::BatchBuilder builder;
  builder.append({timestamp, "k", "v"});
  return std::move(builder).finish(
      sequence == record::no_sequence
          ? record::BatchOptions()
          : record::BatchOptions{.attributes = record::attribute::transactional,
                                 .producer_id = ProducerId(7),
                                 .producer_epoch = ProducerEpoch(0),
                                 .base_sequence = sequence});
}

void write_partition(FileCache& files) {
  const auto log = must(Log::create(files, "/data/t-0", topic_id, LeaderEpoch(0), log_config()));
  for (int32_t segment = 0; segment < 2; ++segment) {
    must(segment > 0 ? log->roll() : Status());
    log->begin_epoch(LeaderEpoch(segment));
    const int64_t time_ms = now_ms + 10 * segment;
    must(log->append(sample_batch(record::no_sequence, time_ms).bytes(), now_ms));
    must(log->append(sample_batch(segment, time_ms + 1).bytes(), now_ms));
    must(log->append({ProducerId(7), ProducerEpoch(0), false, 1}, time_ms + 2));
    must(log->append(sample_batch(record::no_sequence, time_ms + 3).bytes(), now_ms));
  }
  must(must(log->plan_close()).run());
}

void write_metadata_log(FileCache& files) {
  FileSystem& disk = files.file_system();
  const std::string directory = quorum::log_directory("/data");
  const LeaderEpoch epoch(1);
  const auto log = must(Log::create(files, directory, metadata_topic_id, epoch, log_config()));
  const std::vector<Bytes> records = cluster_records();
  const auto first = std::span(records).first(2);
  must(log->append(quorum::build_batch(first, now_ms).bytes(), now_ms));
  must(log->append(quorum::build_batch(std::span(records).subspan(2), now_ms).bytes(), now_ms));
  must(must(log->plan_close()).run());
  const quorum::Voters voters =
      quorum::with_voter({}, quorum::voter_of({NodeId(1), directory_id}, {{"C", "host", 9093}}));
  must(quorum::write_snapshot(disk, quorum::snapshot_path(directory, {epoch, Offset(2)}), epoch,
                              {1, voters}, first, now_ms));
  must(quorum::write_quorum_state(disk, directory, {epoch, NodeId(1)}, 0, voters));
}

void collect(FileSystem& disk, const std::string& prefix, Contents& contents) {
  const std::string directory = parent_of("/data/" + prefix + '.');
  for (const DirectoryEntry& entry : must(disk.list(directory))) {
    if (entry.is_directory) {
      collect(disk, prefix + entry.name + '/', contents);
    } else {
      contents[prefix + entry.name] = must(disk.read_file(directory + '/' + entry.name));
    }
  }
}

const Contents& sound_contents() {
  static const Contents sound = [] {
    test::CrashingDisk disk(0);
    must(disk.make_directory("/data"));
    FileCache files(disk, max_open_files);
    write_partition(files);
    write_metadata_log(files);
    must(MetaProperties{"cluster", NodeId(1), directory_id}.write(disk, "/data"));
    Contents contents;
    for (const auto& [name, offset] : {std::pair(recovery_points_name, 8),
                                       {high_watermarks_name, 8},
                                       {start_offsets_name, 0},
                                       {first_dirty_offsets_name, 0}}) {
      contents.emplace(name, format_offset_checkpoint({{{"t", 0}, Offset(offset)}}));
    }
    contents.emplace(clean_marker_name, format_clean_marker(BrokerEpoch(1)));
    collect(disk, "", contents);
    return contents;
  }();
  return sound;
}

bool holds_batches(std::string_view name) {
  return name.ends_with(log_suffix) || name.ends_with(".checkpoint");
}

/// Writes the files whose names start with `prefix`, with `input` in place of one.
void lay_out(FileSystem& disk, const std::string& root, std::string_view prefix,
             const std::string& replaced, ByteView input) {
  const Bytes replacement = holds_batches(replaced)               ? sealed_batches(input)
                            : replaced.ends_with(snapshot_suffix) ? sealed_snapshot(input)
                                                                  : Bytes(input);
  for (const auto& [name, sound] : sound_contents()) {
    if (name.starts_with(prefix)) {
      const std::string path = root + '/' + name;
      must(disk.make_directory(parent_of(path)));
      must(must(disk.open(path, OpenMode::write))
               ->write_at(0, name == replaced ? replacement : sound));
    }
  }
}

void compact(Log& log) {
  struct Host final : CompactionHost {
    Log& log;
    explicit Host(Log& hosted) : log(hosted) {}
    bool is_cancelled() override { return false; }
    void begin_swap(const Segment& cleaned, size_t count,
                    AbortedTransactions::Entries aborted) override {
      log.begin_swap(cleaned, count, aborted);
    }
    void end_swap() override { log.end_swap(); }
  } host(log);
  if (const auto plan = log.plan_compaction(log.end_offset())) {
    if (const Offset end = plan->find_range(now_ms).end; end > plan->first_dirty) {
      std::ignore = plan->run(end, 4 * kibibyte, now_ms, host);
    }
  }
}

/// Reads, searches, appends and cleans.
bool use(Log& log) {
  const Offset start = log.start_offset();
  const Offset end = log.end_offset();
  BECK_INVARIANT(start <= end);
  const Status replayed = replay_batches(
      start, end,
      [&](Offset offset, const ReadLimits& limits) -> Result<PlannedRead> {
        return log.plan_read(offset, limits);
      },
      [](const record::Batch&) { return Status(); });
  std::ignore = log.plan_read(start + (end - start) / 3, {end, 100}).run(Wait::for_disk);
  log.aborted().list(start, log.stable_offset(end));
  log.epochs().end_of(LeaderEpoch(0), end);
  for (const Segment& segment : log.segments_reaching(now_ms + 2)) {
    std::ignore = segment.find_time(now_ms + 2, start);
  }
  std::ignore = log.append(sample_batch(2, now_ms).bytes(), now_ms);
  std::ignore = log.append({ProducerId(7), ProducerEpoch(0), true, 1}, now_ms);
  std::ignore = log.flush();
  compact(log);
  std::ignore = log.expire_segments(log.end_offset(), now_ms);
  return is_ok(replayed);
}

template <class IndexFile> void check_index(FileSystem& disk, const std::string& path) {
  if (const auto index = IndexFile::read(disk, path)) {
    inspect::check_shape(*index);
    const auto log = must(disk.open(inspect::log_path_of(path), OpenMode::read));
    must(inspect::check_against_log(*index, *log));
  }
}

void dump_segment(FileSystem& disk, Offset base_offset) {
  const auto path = std::bind_front(offset_file_path, "/data/t-0", base_offset);
  check_index<inspect::OffsetIndexFile>(disk, path(offset_index_suffix));
  check_index<inspect::TimeIndexFile>(disk, path(time_index_suffix));
  must(inspect::TransactionIndexFile::read(disk, path(transaction_index_suffix)));
  const auto file = must(disk.open(path(log_suffix), OpenMode::read));
  const int64_t size = must(file->size());
  inspect::SegmentWalk walk(*file, 0, size, {.first_offset = base_offset, .checks_records = true});
  int64_t position = 0;
  while (const auto piece = must(walk.next())) {
    BECK_INVARIANT(piece->position == position && piece->size > 0);
    position += piece->size;
  }
  BECK_INVARIANT(position == size);
}

bool open_partition(const std::string& name, ByteView input) {
  const uint8_t bits = take_byte(input);
  test::CrashingDisk disk(0);
  must(disk.make_directory("/data"));
  lay_out(disk, "/data", "t-0/", name, input);
  if (const auto file_name = inspect::FileName::parse(name);
      file_name && !name.ends_with(snapshot_suffix)) {
    dump_segment(disk, file_name->offset);
  }
  FileCache files(disk, max_open_files);
  const LogHints hints{.was_closed_cleanly = (bits & 1) != 0,
                       .recovery_point = Offset(bits >> 4),
                       .rebuilds_epochs = (bits & 2) != 0};
  const auto log = Log::open(files, "/data/t-0", hints, log_config());
  if (log && (bits & 4) != 0) {
    const Offset end = (*log)->end_offset();
    return is_ok(std::move(**log).cut_back_to(std::max(end - 2, Offset(0))));
  }
  return log && use(**log);
}

void read_offline(const inspect::Survey& survey, const inspect::Replica& replica) {
  if (auto log = inspect::StoredLog::open(survey, replica)) {
    std::ignore = log->visit(log->start_offset(), [](const record::Batch&) { return true; });
    std::ignore = log->summarise();
    std::ignore = log->find_time(now_ms + 2);
    std::ignore = log->stable_offset();
    std::ignore = log->aborted_between(log->start_offset(), log->end_offset());
  }
}

void start_broker(const std::string& root) {
  if (const auto directory = DataDirectory::lock(unsynced_file_system(), root, max_open_files)) {
    if (const auto log = (*directory)->open_log({"t", 0}, topic_id, LeaderEpoch(1), log_config())) {
      use(**log);
    }
  }
}

/// The offline tools take paths of the machine's own file system, which makes this one slow.
bool examine(const std::string& name, ByteView input) {
  const uint8_t bits = take_byte(input);
  FileSystem& disk = unsynced_file_system();
  const std::string root = scratch_directory() + "/data";
  must(disk.exists(root) ? disk.remove_tree(root) : Status());
  lay_out(disk, root, "", name, input);
  must((bits & 1) == 0 ? disk.remove(fmt::format("{}/{}", root, clean_marker_name)) : Status());
  const auto examination = inspect::Examination::run({root}, {.accepts_loss = (bits & 2) != 0});
  if (!examination) {
    return false;
  }
  for (const inspect::Replica& replica : examination->survey.replicas) {
    read_offline(examination->survey, replica);
  }
  // A repair writes where the metadata's names lead, and a mutated name can lead anywhere.
  if ((bits & 4) != 0 && !(name.starts_with("__cluster_metadata") && holds_batches(name))) {
    std::ignore = inspect::repair(*examination, disk, [](const std::string&) {});
  }
  start_broker(root);
  return examination->finding_count() == 0;
}

} // namespace

Target data_directory_parsers() {
  Target target;
  for (const auto& [name, sound] : sound_contents()) {
    const Bytes seed = holds_batches(name) ? batches_seed(sound) : sound;
    if (name.starts_with("t-0/") && !name.ends_with(partition_metadata_name)) {
      target.push_back({name,
                        std::bind_front(open_partition, name),
                        {after_byte(0, seed), after_byte(0x81, seed), after_byte(0x84, seed)}});
    }
    target.push_back({name + " offline", std::bind_front(examine, name), {after_byte(7, seed)}});
  }
  return target;
}

std::vector<Bytes> cluster_records() {
  using namespace protocol;
  constexpr int16_t level = metadata::metadata_version::newest;
  const std::vector<NodeId> replicas = {NodeId(1)};
  const metadata::Record records[] = {
      FeatureLevelRecord{std::string(metadata::metadata_version_feature), level},
      RegisterBrokerRecord{
          .broker_id = NodeId(1), .broker_epoch = BrokerEpoch(1), .log_dirs = {directory_id}},
      TopicRecord{"t", topic_id},
      PartitionRecord{.partition_id = 0,
                      .topic_id = topic_id,
                      .replicas = replicas,
                      .isr = replicas,
                      .leader = NodeId(1),
                      .leader_epoch = LeaderEpoch(1),
                      .partition_epoch = 0,
                      .directories = {directory_id}},
      ConfigRecord{2, "t", "cleanup.policy", "compact"}};
  std::vector<Bytes> encoded;
  for (const metadata::Record& record : records) {
    encoded.push_back(must(metadata::encode_record(record, level)));
  }
  return encoded;
}

Bytes sealed_snapshot(ByteView contents) {
  constexpr size_t crc_position = 2;
  constexpr size_t covered_position = 6;
  Bytes bytes(contents);
  if (bytes.size() >= covered_position) {
    store_big_endian(&bytes[crc_position], crc32c(contents.substr(covered_position)));
  }
  return bytes;
}

} // namespace beck::fuzz
