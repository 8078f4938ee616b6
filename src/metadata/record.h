#pragma once

#include "protocol/records/broker_records.h"
#include "protocol/records/cluster_records.h"
#include "protocol/records/controller_records.h"
#include "protocol/records/security_records.h"
#include "protocol/records/topic_records.h"

#include <variant>

// A record of __cluster_metadata has no key. Its value is three varints (the frame's version, 1;
// the type; the type's version) and then the message.

namespace beck::metadata {

using Record =
    std::variant<protocol::RegisterBrokerRecord, protocol::UnregisterBrokerRecord,
                 protocol::FenceBrokerRecord, protocol::UnfenceBrokerRecord,
                 protocol::BrokerRegistrationChangeRecord, protocol::ProducerIdsRecord,
                 protocol::TopicRecord, protocol::RemoveTopicRecord, protocol::PartitionRecord,
                 protocol::PartitionChangeRecord, protocol::ClearElrRecord, protocol::ConfigRecord,
                 protocol::FeatureLevelRecord, protocol::BeginTransactionRecord,
                 protocol::EndTransactionRecord, protocol::AbortTransactionRecord,
                 protocol::RegisterControllerRecord, protocol::AccessControlEntryRecord,
                 protocol::RemoveAccessControlEntryRecord, protocol::UserScramCredentialRecord,
                 protocol::RemoveUserScramCredentialRecord, protocol::ClientQuotaRecord>;

/// In the version that a Kafka at this level of metadata.version reads.
Result<Bytes> encode_record(const Record& record, int16_t level);

/// Nothing for a type that beck does not act on.
Result<std::optional<Record>> decode_record(ByteView value);

/// Whether it is one of those with which Kafka's controller shows that it is alive.
bool is_no_op(ByteView value);

} // namespace beck::metadata
