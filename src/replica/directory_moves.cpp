#include "replica/directory_moves.h"

#include "base/clock.h"
#include "base/logging.h"
#include "metadata/features.h"
#include "replica/future_log.h"
#include "replica/partition.h"
#include "storage/file_names.h"
#include "storage/meta_properties.h"
#include "storage/partition_metadata.h"

#include <algorithm>

namespace beck::replica {
namespace {

/// While the controller has yet to answer, or the replica cannot be read.
constexpr int64_t retry_delay_ms = 20;

void remove_future(storage::DataDirectory& directory, const std::string& path) {
  if (const Status removed = directory.file_system().remove_tree(path); !removed) {
    log_warning("{}", removed.error().message);
  }
}

bool may_be_in(const metadata::PartitionState& state, const storage::DataDirectory& directory) {
  return std::ranges::count(state.directories, directory.id()) > 0 ||
         std::ranges::all_of(state.directories, storage::is_reserved_directory_id);
}

} // namespace

struct DirectoryMoves::Move {
  std::shared_ptr<Partition> source;
  storage::DataDirectory* target;
  /// It belongs to the worker until finish().
  FutureLog future;
  bool is_placed_by_controller = false;
  bool has_asked_controller = false;
  std::atomic<bool> is_agreed = false;
  std::atomic<bool> is_cancelled = false;
  std::atomic<int64_t> size_bytes = 0;
  std::atomic<Offset> end_offset{Offset(0)};

  Move(std::shared_ptr<Partition> partition, storage::DataDirectory& directory, FutureLog log)
      : source(std::move(partition)), target(&directory), future(std::move(log)) {}
};

DirectoryMoves::DirectoryMoves(Executor& queue, storage::DataDirectories& directories,
                               ReplicaServices services)
    : queue_(queue), directories_(directories), services_(services) {}

DirectoryMoves::~DirectoryMoves() = default;

void DirectoryMoves::recover(const metadata::ClusterImage& image) {
  const std::vector<TopicPartition> present = directories_.partitions();
  for (const auto& directory : directories_.for_partitions()) {
    FileSystem& file_system = directory->file_system();
    const auto entries = file_system.list(directory->path());
    for (const DirectoryEntry& entry : entries ? *entries : std::vector<DirectoryEntry>()) {
      const auto name = storage::parse_future_directory(entry.name);
      if (!name || !entry.is_directory) {
        continue;
      }
      const std::string path = directory->path() + '/' + entry.name;
      const metadata::Topic* topic = image.topics.find(name->topic);
      const auto owner = storage::read_topic_id(file_system, path);
      if (topic == nullptr || name->partition >= std::ssize(topic->partitions) ||
          (owner && *owner != topic->id)) {
        remove_future(*directory, path);
      } else if (std::ranges::binary_search(present, *name)) {
        unfinished_.emplace_back(*name, directory.get(), path);
      } else if (may_be_in(topic->partitions[name->partition], *directory) &&
                 file_system.rename(path, directory->path() + '/' + to_string(*name))) {
        directories_.note_moved(*name, *directory);
      }
    }
  }
}

void DirectoryMoves::follow(const ClusterView& view) {
  rate_.set_rate(view.settings.get(config::key::replica_alter_log_dirs_io_max_bytes_per_second));
  for (auto& [name, target, path] : std::exchange(unfinished_, {})) {
    const auto hosted = view.find(name.topic, name.partition);
    if (hosted && hosted->partition->directory() != target) {
      cancel(name);
      start(view, name, *target, std::move(path));
    } else {
      remove_future(*target, path);
    }
  }
}

Status DirectoryMoves::request(const ClusterView& view, const TopicPartition& name,
                               storage::DataDirectory& target) {
  const std::string folder = storage::retired_directory_name(name, "future");
  if (storage::parse_future_directory(folder) != name) {
    return Error{ErrorCode::invalid_topic_exception};
  }
  const auto hosted = view.find(name.topic, name.partition);
  if (target.has_failed() || (hosted && !hosted->partition->progress())) {
    return Error{ErrorCode::kafka_storage_error};
  }
  if (!hosted) {
    directories_.prefer(name, target);
    return Error{ErrorCode::replica_not_available};
  }
  if (std::ranges::none_of(progress(), [&](const Progress& each) {
        return each.name == name && each.target == &target;
      })) {
    cancel(name);
    if (hosted->partition->directory() != &target) {
      start(view, name, target, target.path() + '/' + folder);
    }
  }
  return {};
}

void DirectoryMoves::start(const ClusterView& view, const TopicPartition& name,
                           storage::DataDirectory& target, std::string path) {
  const HostedTopic& topic = *view.topics.find(name.topic);
  const auto move =
      std::make_shared<Move>(topic.partitions[name.partition], target,
                             FutureLog(target.files(), std::move(path), topic.id, topic.config));
  move->is_placed_by_controller = view.image->feature_level(metadata::metadata_version_feature) >=
                                  metadata::metadata_version::directories;
  const std::lock_guard lock(mutex_);
  moves_[name] = move;
  worker_.post([this, move] { step(move); });
}

void DirectoryMoves::cancel(const TopicPartition& name) {
  const std::lock_guard lock(mutex_);
  if (const auto move = moves_.extract(name)) {
    move.mapped()->is_cancelled = true;
  }
}

std::vector<DirectoryMoves::Progress> DirectoryMoves::progress() const {
  const std::lock_guard lock(mutex_);
  std::vector<Progress> all;
  for (const auto& [name, move] : moves_) {
    const auto ahead = move->source->progress();
    all.push_back(
        {name, move->target, move->size_bytes, ahead ? ahead->end_offset - move->end_offset : 0});
  }
  return all;
}

void DirectoryMoves::step(const MovePointer& move) {
  const Result<int64_t> delay_ms = move->is_cancelled ? Error() : advance(move);
  auto again = [this, move] { worker_.post([this, move] { step(move); }); };
  if (!delay_ms) {
    abandon(*move, move->is_cancelled ? Status() : delay_ms.error());
  } else if (*delay_ms == 0) {
    again();
  } else if (*delay_ms > 0) {
    services_.scheduler.after(*delay_ms, again);
  }
}

/// Gives the time until the next step, or -1 if there is to be none.
Result<int64_t> DirectoryMoves::advance(const MovePointer& move) {
  if (const int64_t delay_ms = rate_.delay_ms(steady_clock_ms()); delay_ms > 0) {
    return delay_ms;
  }
  Partition& source = *move->source;
  BECK_ASSIGN(const auto copied, move->future.copy_from(source));
  rate_.count(copied.bytes, steady_clock_ms());
  move->size_bytes = move->future.log().size_bytes();
  move->end_offset = move->future.log().end_offset();
  if (!copied.is_caught_up) {
    return copied.bytes > 0 ? 0 : retry_delay_ms;
  }
  if (move->is_placed_by_controller && !move->is_agreed) {
    if (!std::exchange(move->has_asked_controller, true)) {
      services_.reports->assign_directory(source.topic_id(), source.name().partition,
                                          move->target->id(), [move] { move->is_agreed = true; });
    }
    return retry_delay_ms;
  }
  // Most of the syncing is done before the writes are held.
  BECK_TRY(move->future.log().flush());
  source.hold_writes(true);
  BECK_ASSIGN(const bool is_ready, move->future.complete_from(source));
  if (!is_ready) {
    source.hold_writes(false);
    return retry_delay_ms;
  }
  queue_.post([this, move] { finish(move); });
  return -1;
}

void DirectoryMoves::finish(const MovePointer& move) {
  Partition& source = *move->source;
  storage::DataDirectory* const origin = source.directory();
  const Status moved =
      move->is_cancelled ? Error() : source.move_to(*move->target, move->future.log());
  source.hold_writes(false);
  if (source.directory() == move->target) {
    directories_.note_moved(source.name(), *move->target);
  }
  if (!moved && (move->is_cancelled || source.is_retired() || source.progress())) {
    worker_.post([this, move, moved] { abandon(*move, move->is_cancelled ? Status() : moved); });
    return;
  }
  cancel(source.name());
  if (!moved) {
    // The original may be gone, so the copy is left for the next start.
    log_error("{}", moved.error().message);
    return;
  }
  log_info("{} has moved to {}", source.name(), move->target->path());
  services_.disk.post([origin] {
    if (const Status removed = origin->remove_discarded(); !removed) {
      log_warning("{}", removed.error().message);
    }
  });
}

void DirectoryMoves::abandon(Move& move, const Status& cause) {
  Partition& source = *move.source;
  if (!cause && cause.code() != ErrorCode::unknown_topic_or_partition) {
    log_warning("{} stays where it is, and does not move to {}: {}", source.name(),
                move.target->path(), cause.error().message);
  }
  remove_future(*move.target, move.future.path());
  const std::lock_guard lock(mutex_);
  if (!move.is_cancelled) {
    moves_.erase(source.name());
  }
  // A later move of the replica sees to these itself.
  if (!moves_.contains(source.name())) {
    source.hold_writes(false);
    if (move.is_placed_by_controller) {
      services_.reports->assign_directory(source.topic_id(), source.name().partition,
                                          source.directory()->id(), {});
    }
  }
}

} // namespace beck::replica
