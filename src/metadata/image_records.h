#pragma once

#include "metadata/cluster_image.h"
#include "protocol/records/security_records.h"

namespace beck::metadata {

/// The encoded records that build this image from nothing: the contents of its snapshot.
Result<std::vector<Bytes>> encode_image(const ClusterImage& image,
                                        std::span<const Bytes> foreign_records = {});

protocol::AccessControlEntryRecord record_of(Uuid id, const security::Acl& acl);
protocol::UserScramCredentialRecord record_of(const std::string& user,
                                              security::ScramMechanism mechanism,
                                              const security::ScramKeys& keys);
/// Without a value it removes the quota.
protocol::ClientQuotaRecord record_of(const security::QuotaEntity& entity, const std::string& key,
                                      std::optional<double> value);

} // namespace beck::metadata
