#pragma once

#include "client/admin/topic_settings.h"
#include "client/consumer/record_cursor.h"

namespace beck::inspect {

struct BackedUpPartition {
  /// The log start offset and the log end offset.
  Offset start;
  Offset end;
  /// Where the next run fetches from. Between it and the end, a transaction that was open is left
  /// out.
  client::Position settled;
};

struct BackedUpTopic {
  /// In the backup, and in the source. They differ only if the source has no ids, or reuses one.
  Uuid id;
  Uuid source_id;
  /// As they are in the source.
  client::TopicSettings settings;
  std::vector<BackedUpPartition> partitions;
  /// The source has since made a new topic of its name, and so it has got another.
  bool is_superseded = false;
};

/// "backup.beck-saved", which makes a data directory a backup. It has, as JSON, what Kafka's files
/// cannot hold.
struct BackupManifest {
  static constexpr std::string_view file_name = "backup.beck-saved";

  std::string source_cluster_id;
  /// The backup's own.
  std::string cluster_id;
  /// When the last run chose the ends of the logs.
  int64_t taken_ms = 0;
  std::map<std::string, BackedUpTopic> topics;
  /// The end of the backup's __consumer_offsets-0.
  Offset offsets_end{0};
  /// Of the schemas that were last written to _schemas from a registry's REST API.
  std::string schemas_digest;

  /// Nothing if the directory has none.
  static Result<std::optional<BackupManifest>> read(const std::string& directory);
  static Result<BackupManifest> parse(std::string_view json);
  std::string to_json() const;
};

} // namespace beck::inspect
