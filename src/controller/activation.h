#pragma once

#include "base/callback.h"
#include "controller/decisions.h"
#include "metadata/image_builder.h"

// What a controller writes when it takes charge of a log.

namespace beck::controller {

/// The records with which a new cluster starts, kept in "bootstrap.checkpoint".
Records new_cluster_records();

/// For a lone node, before it writes anything.
Status check_has_no_other_brokers(const metadata::ClusterImage& image, NodeId self);

/// Aborts a transaction that the last controller left open, and starts a new cluster from its
/// `bootstrap` records, which is asked for only then. Fails on a cluster that beck cannot run.
Result<Records> activate(metadata::ImageBuilder& builder, const config::BrokerSettings& settings,
                         const Callback<Result<Records>()>& bootstrap);

} // namespace beck::controller
