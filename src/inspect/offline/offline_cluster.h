#pragma once

#include "rpc/local_cluster.h"

#include <memory>
#include <vector>

namespace beck::inspect {

/// Answers a client's questions from the files of data directories, and changes nothing.
///
/// Every registered broker counts as live and every partition as led, so that the client asks; only
/// DescribeTopicPartitions tells the leader that was recorded. Of several copies of a partition the
/// most advanced is read, to its very end.
class OfflineCluster : public rpc::LocalCluster {
public:
  /// The offsets of a partition that is in none of the directories.
  enum class MissingPartitionPolicy : uint8_t {
    unknown_offsets,
    /// Lets a consumer go on with the other partitions.
    no_records,
  };

  static Result<std::shared_ptr<OfflineCluster>> open(const std::vector<std::string>& directories,
                                                      MissingPartitionPolicy absence);

  /// A sentence for each thing that the answers so far have had to leave out.
  virtual std::vector<std::string> omissions() const = 0;
};

} // namespace beck::inspect
