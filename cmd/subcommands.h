#pragma once

#include "cmd/cli/subcommand.h"

// Each is a function such as `Subcommand topics_subcommand()`, defined in a file or folder of its
// name and listed in main.cpp.

namespace beck::cmd {

Subcommand serve_subcommand();
Subcommand server_stop_subcommand();

Subcommand topics_subcommand();

Subcommand ping_subcommand();
Subcommand profiles_subcommand();

Subcommand produce_subcommand();
Subcommand consume_subcommand();
Subcommand share_consume_subcommand();
Subcommand schemas_subcommand();
Subcommand producer_perf_test_subcommand();
Subcommand consumer_perf_test_subcommand();

Subcommand copy_subcommand();
Subcommand backup_subcommand();
Subcommand restore_subcommand();

Subcommand get_offsets_subcommand();
Subcommand dump_log_subcommand();
Subcommand consumer_groups_subcommand();
Subcommand share_groups_subcommand();
Subcommand streams_groups_subcommand();
Subcommand groups_subcommand();
Subcommand transactions_subcommand();
Subcommand configs_subcommand();
Subcommand acls_subcommand();
Subcommand export_subcommand();
Subcommand apply_subcommand();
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

// The hidden subcommands, which cmd/shell defines.

/// `beck __complete INDEX PROGRAM WORD...`, which the scripts in completions/ ask. The words have
/// lost their quotes, and the one at INDEX, where PROGRAM is 0, ends at the cursor.
///
/// The first line of the answer is "files", "directories" or "commands" if the shell is to complete
/// one of those. Otherwise it is "words", and each further line is a whole word that starts with
/// the one at the cursor, a tab, and a description. It silences standard error, and ends the
/// process without an answer if that takes too long.
Status complete(std::span<const Subcommand> subcommands, std::span<const std::string> words,
                Output& output);

/// `beck __manual` lists the man pages, such as "beck-serve.1". `beck __manual PAGE` prints one in
/// roff, around the prose on standard input, whose line "@REFERENCE@" stands for the subcommands,
/// flags or settings. Without that line they come last. A subcommand's examples follow the prose.
Status print_manual(std::span<const Subcommand> subcommands, std::span<const std::string> words,
                    Output& output);

} // namespace beck::cmd
