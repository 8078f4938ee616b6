#include "storage/data_directories.h"

#include "storage/meta_properties.h"

#include <algorithm>

namespace beck::storage {

Result<DataDirectories> DataDirectories::lock(FileSystem& file_system,
                                              const std::vector<std::string>& paths,
                                              const std::string& metadata_path,
                                              size_t max_open_files) {
  DataDirectories locked;
  locked.count_for_partitions_ = paths.size();
  std::vector<std::string> all_paths = paths;
  if (std::ranges::count(paths, metadata_path) == 0) {
    all_paths.push_back(metadata_path);
  }
  for (const std::string& path : all_paths) {
    BECK_ASSIGN(auto directory,
                DataDirectory::lock(file_system, path,
                                    std::max<size_t>(max_open_files / all_paths.size(), 1)));
    if (path == metadata_path) {
      locked.for_metadata_ = directory.get();
    }
    locked.directories_.push_back(std::move(directory));
  }
  BECK_TRY(locked.find_partitions());
  return locked;
}

Status DataDirectories::find_partitions() {
  for (const auto& directory : for_partitions()) {
    BECK_ASSIGN(const auto names, directory->list_partitions());
    partition_counts_[directory.get()] = std::ssize(names);
    for (const TopicPartition& name : names) {
      if (const auto [home, is_new] = homes_.emplace(name, directory.get()); !is_new) {
        return failure("{} is in both {} and {}; move the copy that is out of date elsewhere", name,
                       home->second->path(), directory->path());
      }
    }
  }
  return {};
}

BrokerEpoch DataDirectories::previous_broker_epoch() const {
  const BrokerEpoch first = directories_.front()->previous_broker_epoch();
  const auto agrees = [&](const auto& each) { return each->previous_broker_epoch() == first; };
  return std::ranges::all_of(for_partitions(), agrees) ? first : BrokerEpoch();
}

Status DataDirectories::mark_in_use() const {
  for (const auto& directory : all()) {
    BECK_TRY(directory->mark_in_use());
  }
  return {};
}

Status DataDirectories::mark_clean(BrokerEpoch broker_epoch) const {
  for (const auto& directory : for_partitions()) {
    BECK_TRY(directory->mark_clean(broker_epoch));
  }
  return {};
}

std::vector<TopicPartition> DataDirectories::partitions() const {
  std::vector<TopicPartition> names;
  names.reserve(homes_.size());
  for (const auto& [name, home] : homes_) {
    names.push_back(name);
  }
  return names;
}

Result<DataDirectory*> DataDirectories::place(const TopicPartition& name, Uuid assigned) {
  if (const auto found = homes_.find(name); found != homes_.end()) {
    return found->second;
  }
  if (const auto wish = preferences_.extract(name); wish && !wish.mapped()->has_failed()) {
    note_moved(name, *wish.mapped());
    return wish.mapped();
  }
  const List candidates = for_partitions();
  const auto count_of = [&](const auto& each) {
    const int64_t count = partition_counts_[each.get()];
    // It may be the bare mount point of the missing disk, which would hide what is put there.
    const bool is_suspect = misses_a_directory_ && count == 0 && each.get() != for_metadata_;
    return is_suspect || each->has_failed() ? INT64_MAX : count;
  };
  auto chosen = std::ranges::find(candidates, assigned, &DataDirectory::id);
  if (chosen == candidates.end() ? is_reserved_directory_id(assigned) || replaces_missing_
                                 : (*chosen)->has_failed()) {
    chosen = std::ranges::min_element(candidates, {}, count_of);
  }
  if (chosen == candidates.end()) {
    misses_a_directory_ = true;
    return failure("its data directory, with the id {}, is not among log.dirs; bring that back or, "
                   "to begin again with no records, create {}/{} and restart",
                   assigned.to_string(), candidates.front()->path(), name);
  }
  note_moved(name, **chosen);
  return chosen->get();
}

void DataDirectories::prefer(const TopicPartition& name, DataDirectory& directory) {
  constexpr size_t max_preferences = 100'000;
  if (preferences_.size() < max_preferences) {
    preferences_[name] = &directory;
  }
}

void DataDirectories::note_moved(const TopicPartition& name, DataDirectory& directory) {
  if (homes_.contains(name)) {
    release(name);
  }
  ++partition_counts_[&directory];
  homes_[name] = &directory;
}

DataDirectory& DataDirectories::release(const TopicPartition& name) {
  const auto home = homes_.extract(name);
  BECK_INVARIANT(home);
  --partition_counts_[home.mapped()];
  return *home.mapped();
}

} // namespace beck::storage
