#pragma once

#include "controller/decisions.h"
#include "metadata/image_builder.h"

// What a controller writes when it becomes the active one.

namespace beck::controller {

/// For this level of metadata.version.
Result<std::vector<Bytes>> encode_records(const Records& records, int16_t level);

/// The records with which a new cluster starts, kept in "bootstrap.checkpoint".
Records new_cluster_records();

/// Those of a data directory, or the usual ones if it has none.
Result<Records> read_bootstrap(FileSystem& file_system, const std::string& data_directory);
Status write_bootstrap(FileSystem& file_system, const std::string& data_directory,
                       const Records& records, int16_t level);

/// Aborts a transaction that the last controller left open, and starts a new cluster from its
/// `bootstrap` records, which is asked for only then. Fails on a cluster that beck cannot run.
Result<Records> activate(metadata::ImageBuilder& builder, const config::BrokerSettings& settings,
                         const Callback<Result<Records>()>& bootstrap);

} // namespace beck::controller
