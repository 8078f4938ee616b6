#pragma once

#include "client/admin/topics.h"
#include "client/consumer/batch_reader.h"
#include "pipeline/copy/destination_writer.h"

namespace beck::pipeline {

/// The compacted topic in which a destination keeps how far each copy into it has come, as a table
/// of keys and values. A change is part of the writer's transaction. docs/architecture.md lists the
/// keys.
class ProgressTopic {
public:
  using Entries = std::map<std::string, Bytes, std::less<>>;

  /// `admin` is the destination's, and outlives it. The values of keys that `needs_value` refuses
  /// are read as empty.
  ProgressTopic(client::Admin& admin, Callback<bool(std::string_view key)> needs_value);

  /// Reads what is committed. A missing topic is empty.
  Status read();
  /// The topic to create, if read() has not found one.
  std::optional<client::NewTopic> missing_topic() const;

  /// Null if the last read() did not find the key.
  const Bytes* find(std::string_view key) const;
  /// Those whose key starts with `prefix`, by the rest of the key.
  std::vector<std::pair<std::string_view, ByteView>> under(std::string_view prefix) const;

  /// Without a value it removes the key.
  static Status put(DestinationWriter& writer, std::string_view key, std::optional<ByteView> value);

  /// After read(): makes the writer's transactional id the only one that copies under these names,
  /// by fencing any other that has claimed one of them. Afterwards the table has all that those
  /// have committed.
  Status claim(DestinationWriter& writer, const std::string& id,
               const std::vector<std::string>& copies);

  /// Writes one claim again, which fails if another copy has fenced this one.
  static Status renew_claim(DestinationWriter& writer, const std::string& id,
                            const std::string& copy) {
    return put(writer, claim_prefix(copy) + id, "");
  }

private:
  static std::string claim_prefix(const std::string& copy) { return copy + " claim "; }

  using Change = std::pair<std::string, std::optional<Bytes>>;

  /// Only soon after read(), before compaction can have taken a marker.
  Status read_on();
  Status apply(const client::FetchedBatch& fetched);

  client::Admin& admin_;
  Callback<bool(std::string_view)> needs_value_;
  client::BatchReader reader_;
  bool exists_ = false;
  Entries entries_;
  std::map<ProducerId, std::vector<Change>> uncommitted_;
  Offset read_end_{0};
  Buffer scratch_;
};

} // namespace beck::pipeline
