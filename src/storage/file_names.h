#pragma once

#include "base/ids.h"

#include <optional>

// The names in Kafka's data directory.

namespace beck::storage {

constexpr std::string_view log_suffix = ".log";
constexpr std::string_view offset_index_suffix = ".index";
constexpr std::string_view time_index_suffix = ".timeindex";
constexpr std::string_view transaction_index_suffix = ".txnindex";
constexpr std::string_view snapshot_suffix = ".snapshot";
/// Added to the names of a segment that compaction is writing, and then of one that it has
/// finished.
constexpr std::string_view cleaned_suffix = ".cleaned";
constexpr std::string_view swap_suffix = ".swap";
/// Of the only files that are beck's own. Kafka ignores them at the top of the directory.
constexpr std::string_view saved_suffix = ".beck-saved";

constexpr std::string_view leader_epochs_name = "leader-epoch-checkpoint";
constexpr std::string_view partition_metadata_name = "partition.metadata";

// At the top of a data directory.
constexpr std::string_view recovery_points_name = "recovery-point-offset-checkpoint";
constexpr std::string_view start_offsets_name = "log-start-offset-checkpoint";
constexpr std::string_view high_watermarks_name = "replication-offset-checkpoint";
constexpr std::string_view first_dirty_offsets_name = "cleaner-offset-checkpoint";
constexpr std::string_view led_epochs_name = "led-epochs.beck-saved";

/// "DIRECTORY/00000000000000000042.log".
std::string offset_file_path(std::string_view directory, Offset offset, std::string_view suffix);
/// The offset in such a name, if it has this suffix.
std::optional<Offset> offset_in_name(std::string_view name, std::string_view suffix);

/// "orders-2". Nothing for any other name, those set aside by retired_directory_name included.
std::optional<TopicPartition> parse_partition_directory(std::string_view name);

/// "orders-2.RANDOM-future". Nothing for any other name.
std::optional<TopicPartition> parse_future_directory(std::string_view name);

/// "orders-2.RANDOM-delete", where `fate` is "delete", "stray" or "future".
std::string retired_directory_name(const TopicPartition& partition, std::string_view fate);

} // namespace beck::storage
