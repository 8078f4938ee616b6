#pragma once

#include "cmd/cli/subcommand.h"

// Each is a function such as `Subcommand topics_subcommand()`, defined in a file or folder of its
// name and listed in main.cpp.

namespace beck::cmd {

Subcommand serve_subcommand();

Subcommand topics_subcommand();

Subcommand ping_subcommand();

Subcommand produce_subcommand();
Subcommand consume_subcommand();
Subcommand share_consume_subcommand();

Subcommand get_offsets_subcommand();
Subcommand dump_log_subcommand();
Subcommand consumer_groups_subcommand();
Subcommand share_groups_subcommand();
Subcommand streams_groups_subcommand();
Subcommand groups_subcommand();
Subcommand transactions_subcommand();
Subcommand configs_subcommand();
Subcommand acls_subcommand();
Subcommand delete_records_subcommand();
Subcommand log_dirs_subcommand();

Subcommand storage_subcommand();
Subcommand cluster_subcommand();
Subcommand features_subcommand();
Subcommand metadata_quorum_subcommand();
Subcommand leader_election_subcommand();
Subcommand reassign_partitions_subcommand();
Subcommand broker_api_versions_subcommand();

Subcommand verify_subcommand();
Subcommand repair_subcommand();
Subcommand disk_usage_subcommand();

} // namespace beck::cmd
