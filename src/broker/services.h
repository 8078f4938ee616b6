#pragma once

#include "base/ids.h"

#include <memory>
#include <string>

namespace beck::replica {
struct ClusterView;
}

namespace beck::broker {

class MetadataFollower;

/// What every handler may use, from any thread. The services.h of each family of APIs adds the
/// parts of the broker that only that family sees.
struct CommonServices {
  NodeId node_id;
  std::string cluster_id;
  const MetadataFollower& metadata;

  std::shared_ptr<const replica::ClusterView> view() const;
};

} // namespace beck::broker
