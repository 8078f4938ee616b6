#include "quorum/batches.h"

#include "record/batch_builder.h"

namespace beck::quorum {
namespace {

using record::ControlType;

Status read_control_record(const record::Record& record, VoterConfiguration& configuration) {
  const ByteView value = record.value.value_or("");
  const auto type = record::control_type_of(record);
  if (type == ControlType::kraft_version) {
    BECK_ASSIGN(const auto level, protocol::decode<protocol::KRaftVersionRecord>(value, 0));
    configuration.kraft_version = level.kraft_version;
  } else if (type == ControlType::kraft_voters) {
    BECK_ASSIGN(Voters voters, protocol::decode<Voters>(value, 0));
    if (voters.voters.empty()) {
      return failure(ErrorCode::corrupt_message, "a record of the voters names none");
    }
    configuration.voters = std::move(voters);
  } else if (type == ControlType::leader_change) {
    BECK_ASSIGN(const auto change, protocol::decode<protocol::LeaderChangeMessage>(
                                       value, ByteReader(value).read<protocol::Version>()));
    configuration.last_election_voters.clear();
    for (const auto& voter : change.voters) {
      configuration.last_election_voters.push_back(voter.voter_id);
    }
  }
  return {};
}

} // namespace

Buffer build_batch(std::span<const Bytes> values, int64_t now_ms) {
  record::BatchBuilder builder;
  for (const Bytes& value : values) {
    builder.append({.timestamp = now_ms, .value = value});
  }
  return std::move(builder).finish();
}

Buffer build_batch(std::span<const ControlRecord> records, int64_t now_ms) {
  record::BatchBuilder builder;
  for (const ControlRecord& each : records) {
    builder.append({now_ms, record::control_key(each.type), each.value});
  }
  return std::move(builder).finish({.attributes = record::attribute::control});
}

std::vector<ControlRecord> VoterConfiguration::records() const {
  if (!voters) {
    return {};
  }
  return {ControlRecord::of(ControlType::kraft_version,
                            protocol::KRaftVersionRecord{.kraft_version = kraft_version}),
          ControlRecord::of(ControlType::kraft_voters, *voters)};
}

Status read_batch(const record::Batch& batch, VoterConfiguration& configuration,
                  const ValueVisitor& on_value) {
  Buffer scratch;
  BECK_ASSIGN(auto reader, record::RecordReader::open(batch, scratch));
  for (record::Record record; reader.next(record);) {
    BECK_TRY(batch.is_control() ? read_control_record(record, configuration)
                                : on_value(record.offset, record.value.value_or("")));
  }
  return reader.finish();
}

} // namespace beck::quorum
