#pragma once

#include "base/callback.h"
#include "protocol/codec.h"
#include "quorum/voters.h"
#include "record/control_record.h"

// The batches of the metadata log and of its snapshots. The quorum reads the control records, and
// treats the others as opaque values.

namespace beck::quorum {

struct ControlRecord {
  record::ControlType type;
  Bytes value;

  template <class Message>
  static ControlRecord of(record::ControlType type, const Message& message) {
    return {type, *protocol::encode(message, 0)};
  }
};

/// With base offset 0. There must be at least one record.
Buffer build_batch(std::span<const Bytes> values, int64_t now_ms);
Buffer build_batch(std::span<const ControlRecord> records, int64_t now_ms);

/// Raft's cluster configuration: what the control records read so far say of the voters.
struct VoterConfiguration {
  int16_t kraft_version = 0;
  /// At kraft.version 0 the voters are a setting instead.
  std::optional<Voters> voters;
  /// The voters of the last election read.
  std::vector<NodeId> last_election_voters;

  /// The records that state the first two.
  std::vector<ControlRecord> records() const;
};

using ValueVisitor = Callback<Status(Offset, ByteView value)>;

/// Sends each record of an intact batch where it belongs.
Status read_batch(const record::Batch& batch, VoterConfiguration& configuration,
                  const ValueVisitor& on_value);

} // namespace beck::quorum
