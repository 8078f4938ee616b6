#pragma once

#include "replica/cluster_view.h"
#include "security/access.h"
#include "storage/data_directories.h"

// What a node can tell at once, each as metrics in Prometheus's text format. Any thread may ask.
// A label names only what `scraper` may describe. Totals count the rest too.

namespace beck::server {
struct SharedLimits;
}

namespace beck::metrics {

/// `limits` must have its `request_metrics`.
std::string traffic_metrics(const server::SharedLimits& limits);
std::string process_metrics();
std::string cluster_metrics(const metadata::ClusterImage& image);
/// Of the partitions that `self` leads.
std::string replication_metrics(const replica::ClusterView& view, NodeId self,
                                const security::Access& scraper);
/// It waits for the disk. `view` is null on a node that serves no partitions.
std::string storage_metrics(storage::DataDirectories::List directories,
                            const replica::ClusterView* view, const security::Access& scraper);

} // namespace beck::metrics
