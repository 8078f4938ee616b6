#pragma once

#include "storage/data_directory.h"

#include <span>

namespace beck::storage {

/// All of a node's data directories, locked, and which partition is in which. Any thread may list
/// the directories; one thread at a time may deal with the partitions.
class DataDirectories {
public:
  using List = std::span<const std::unique_ptr<DataDirectory>>;

  /// `metadata_path` may be one of `paths`. Fails if two of them have the same partition.
  static Result<DataDirectories> lock(FileSystem& file_system,
                                      const std::vector<std::string>& paths,
                                      const std::string& metadata_path, size_t max_open_files);

  List all() const { return directories_; }
  /// Kafka's `log.dirs`.
  List for_partitions() const { return all().first(count_for_partitions_); }
  DataDirectory& for_metadata() const { return *for_metadata_; }

  /// The broker epoch of the last run if that closed every directory cleanly, and otherwise unset.
  BrokerEpoch previous_broker_epoch() const;
  /// As those of DataDirectory.
  Status mark_in_use() const;
  Status mark_clean(BrokerEpoch broker_epoch) const;

  /// Those that were found or have been placed.
  std::vector<TopicPartition> partitions() const;
  /// Where the partition is. A new one goes to the directory that is preferred for it, to the one
  /// `assigned` by the controller, or else to that with the fewest. On a lone node it fails if the
  /// assigned one is not here, since a disk that is not mounted must not turn into empty
  /// partitions.
  Result<DataDirectory*> place(const TopicPartition& name, Uuid assigned);
  /// In a cluster, the replicas of a missing disk are fetched again.
  void replace_missing_directories() { replaces_missing_ = true; }
  /// For a partition that may come later.
  void prefer(const TopicPartition& name, DataDirectory& directory);
  /// Notes that a partition's directory has been put there.
  void note_moved(const TopicPartition& name, DataDirectory& directory);
  /// Forgets a partition, and gives the directory that it was in.
  DataDirectory& release(const TopicPartition& name);

private:
  Status find_partitions();

  std::vector<std::unique_ptr<DataDirectory>> directories_;
  size_t count_for_partitions_ = 0;
  DataDirectory* for_metadata_ = nullptr;
  std::map<TopicPartition, DataDirectory*> homes_;
  std::map<const DataDirectory*, int64_t> partition_counts_;
  std::map<TopicPartition, DataDirectory*> preferences_;
  bool replaces_missing_ = false;
  bool misses_a_directory_ = false;
};

} // namespace beck::storage
