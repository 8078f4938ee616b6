#pragma once

#include "cmd/cli/arguments.h"
#include "cmd/cli/output.h"
#include "pipeline/copy/copy_job.h"

// What copy, backup and restore share.

namespace beck::cmd {

constexpr Flag include_topics_flag = {
    .name = "include",
    .value = "PATTERN",
    .help = "Take every topic whose whole name matches this regular expression."};

/// --rename, --append, --dry-run and the other flags about the topics that are written.
FlagGroup destination_topics_group();
/// --json and --no-progress.
FlagGroup transfer_output_group();

/// These topics, and those of --include.
Result<pipeline::TopicSelection> selection_from(const Arguments& arguments,
                                                std::vector<std::string> names);
/// With the flags of destination_topics_group(), and --until.
Result<pipeline::CopyOptions> copy_options_from(const Arguments& arguments,
                                                std::vector<std::string> names);

struct ConnectedSource {
  pipeline::SourceCluster cluster;
  std::unique_ptr<client::Admin> admin;

  /// `properties` are what client_properties() gives.
  static Result<ConnectedSource> from(const Arguments& arguments, Properties properties);
};

struct ConnectedDestination {
  pipeline::DestinationCluster cluster;
  std::unique_ptr<client::Admin> admin;

  static Result<ConnectedDestination> from(const Arguments& arguments, Properties properties);
};

/// If one of the directories is a backup, gives `options` what only its manifest knows.
Status read_manifests(const std::vector<std::string>& directories, pipeline::CopyOptions& options);

/// Runs the job, and prints its progress and its result. `verb` is "copied" or "restored".
Status run_copy(const Arguments& arguments, Output& output, ConnectedSource& source,
                ConnectedDestination& destination, const pipeline::CopyOptions& options,
                std::string_view verb);

} // namespace beck::cmd
