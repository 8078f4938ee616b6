#pragma once

#include "protocol/api/assign_replicas_to_dirs.h"
#include "replica/cluster_view.h"
#include "storage/data_directories.h"

namespace beck::replica {

/// Keeps this broker's replicas in step with the image: opens, creates, updates and deletes them.
/// Every method waits for the disk, and one thread at a time may call them.
class LocalReplicas {
public:
  /// Tells the controller of replicas that are not where it has them.
  using DirectoryReporter =
      Callback<void(std::vector<protocol::AssignReplicasToDirsRequest::Directory>)>;

  LocalReplicas(NodeId self, Properties fixed_settings, storage::DataDirectories& directories,
                Background background, DirectoryReporter report_directories)
      : self_(self), fixed_settings_(std::move(fixed_settings)), directories_(directories),
        background_(background), report_directories_(std::move(report_directories)) {}

  /// The view of a newer image. The first call recovers the logs, on all cores, and sets aside the
  /// directories that the image does not know.
  std::shared_ptr<const ClusterView> apply(std::shared_ptr<const metadata::ClusterImage> image);

  /// Whether apply() should be called again soon, for logs that lacked disk space or descriptors.
  bool has_postponed_logs() const { return !postponed_.empty(); }

  Status write_checkpoints();

  /// Once nothing else uses the logs: syncs them, and says whether all can do without recovery.
  Result<bool> close();

private:
  struct Opening {
    const metadata::Topic* topic;
    int32_t index;
    HostedTopic* hosted;
    Uuid assigned_directory;
    Result<storage::DataDirectory*> directory;
    bool is_postponed = false;
  };

  void remove_topic(const std::string& name);
  void set_strays_aside(const metadata::ClusterImage& image);
  void update_topic(const ClusterView& view, const metadata::Topic& topic,
                    std::vector<Opening>& openings);
  void open_all(std::vector<Opening>& openings);
  void open(Opening& opening) const;
  void report_directories(const std::vector<Opening>& openings) const;
  void clean_up();

  const NodeId self_;
  const Properties fixed_settings_;
  storage::DataDirectories& directories_;
  const Background background_;
  const DirectoryReporter report_directories_;
  std::shared_ptr<const ClusterView> view_;
  SharedMap<std::string, HostedTopic> topics_;
  /// Shared by the topics that override nothing.
  storage::Log::Config default_config_;
  std::set<TopicPartition> postponed_;
};

} // namespace beck::replica
