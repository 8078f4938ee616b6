#pragma once

#include "replica/cluster_view.h"
#include "replica/replica_services.h"
#include "storage/data_directories.h"

namespace beck::replica {

/// Keeps this broker's replicas in step with the image: opens, creates, updates and deletes them.
/// Every method waits for the disk, and one thread at a time may call them.
class LocalReplicas {
public:
  LocalReplicas(NodeId self, Properties fixed_settings, storage::DataDirectories& directories,
                ReplicaServices services)
      : self_(self), fixed_settings_(std::move(fixed_settings)), directories_(directories),
        services_(services) {}

  /// The view of a newer image. The first call recovers the logs, on all cores, and sets aside the
  /// directories that the image does not know.
  std::shared_ptr<const ClusterView> apply(std::shared_ptr<const metadata::ClusterImage> image);
  /// For the views from now on.
  void set_fixed_settings(Properties settings) { fixed_settings_ = std::move(settings); }

  /// Whether apply() should be called again soon, for logs that lacked disk space or descriptors.
  bool has_postponed_logs() const { return !postponed_.empty(); }

  /// Unlike the others, any thread may call this, with the topics of a view.
  Status write_checkpoints(const SharedMap<std::string, HostedTopic>& topics) const;
  /// Takes the replicas in a directory offline.
  void fail_directory(const storage::DataDirectory& directory, const Error& cause) const;

  /// Once nothing else uses the logs: syncs them, and says whether all can do without recovery.
  Result<bool> close();

private:
  struct LogToOpen {
    const metadata::Topic* topic;
    int32_t index;
    HostedTopic* hosted;
    Uuid assigned_directory;
    Result<storage::DataDirectory*> directory;
    Result<std::unique_ptr<storage::Log>> log = Error();
  };

  void remove(Partition& partition);
  void remove_topic(const std::string& name);
  void set_strays_aside(const metadata::ClusterImage& image);
  void update_topic(const ClusterView& view, const metadata::Topic& topic,
                    std::vector<LogToOpen>& entries);
  void open_all(std::vector<LogToOpen>& entries);
  static void open(LogToOpen& entry);
  void flush_recovered(std::vector<LogToOpen>& entries) const;
  void adopt(LogToOpen& entry);
  void report_directories(const metadata::ClusterImage& image,
                          const std::vector<LogToOpen>& entries) const;
  void clean_up();

  const NodeId self_;
  Properties fixed_settings_;
  storage::DataDirectories& directories_;
  const ReplicaServices services_;
  std::shared_ptr<const ClusterView> view_;
  SharedMap<std::string, HostedTopic> topics_;
  /// Shared by the topics that override nothing.
  storage::Log::Config default_config_;
  std::set<TopicPartition> postponed_;
  bool has_removals_ = false;
};

} // namespace beck::replica
