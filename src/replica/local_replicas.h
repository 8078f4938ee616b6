#pragma once

#include "replica/cluster_view.h"
#include "storage/data_directory.h"

namespace beck::replica {

/// Keeps this broker's replicas in step with the image: opens, creates, updates and deletes them.
/// Every method waits for the disk, and one thread at a time may call them.
class LocalReplicas {
public:
  LocalReplicas(NodeId self, Properties fixed_settings, storage::DataDirectory& directory,
                Background background)
      : self_(self), fixed_settings_(std::move(fixed_settings)), directory_(directory),
        background_(background) {}

  /// The view of a newer image. The first call recovers the logs, on all cores, and sets aside the
  /// directories that the image does not know.
  std::shared_ptr<const ClusterView> apply(std::shared_ptr<const metadata::ClusterImage> image);

  Status write_checkpoints();

  /// Once nothing else uses the logs: syncs them and, if all went well, marks the directory clean.
  Status close(BrokerEpoch broker_epoch);

private:
  struct Opening {
    const metadata::Topic* topic;
    int32_t index;
    HostedTopic* hosted;
  };

  void remove_topic(const std::string& name);
  void set_strays_aside(const metadata::ClusterImage& image);
  void update_topic(const ClusterView& view, const metadata::Topic& topic,
                    std::vector<Opening>& openings);
  void open_all(const std::vector<Opening>& openings);
  void clean_up();

  const NodeId self_;
  const Properties fixed_settings_;
  storage::DataDirectory& directory_;
  const Background background_;
  std::shared_ptr<const ClusterView> view_;
  SharedMap<std::string, HostedTopic> topics_;
  /// Shared by the topics that override nothing.
  storage::Log::Config default_config_;
};

} // namespace beck::replica
