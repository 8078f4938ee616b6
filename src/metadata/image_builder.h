#pragma once

#include "metadata/cluster_image.h"
#include "metadata/record.h"

namespace beck::metadata {

/// Applies the metadata log's records in order. This is the only way that an image changes.
class ImageBuilder {
public:
  ImageBuilder() = default;
  /// Goes on from an image that another builder made.
  explicit ImageBuilder(const ClusterImage& start);

  /// Fails if the record contradicts those before it, after which the builder is of no use.
  Status apply(Offset offset, const Record& record);
  /// Decodes a record's value and applies it.
  Status apply_encoded(Offset offset, ByteView value);

  /// With every record applied, those of an unfinished transaction too.
  const ClusterImage& current() const { return image_; }
  /// The encoded records that leave no trace in an image, such as delegation tokens, in their
  /// order.
  const std::vector<Bytes>& foreign_records() const { return foreign_records_; }
  bool is_in_transaction() const { return before_transaction_ != nullptr; }

  /// An immutable image, without the records of an unfinished transaction.
  std::shared_ptr<const ClusterImage> publish();

private:
  Status replay(const protocol::RegisterBrokerRecord& record);
  Status replay(const protocol::UnregisterBrokerRecord& record);
  Status replay(const protocol::FenceBrokerRecord& record);
  Status replay(const protocol::UnfenceBrokerRecord& record);
  Status replay(const protocol::BrokerRegistrationChangeRecord& record);
  Status replay(const protocol::RegisterControllerRecord& record);
  Status replay(const protocol::ProducerIdsRecord& record);
  Status replay(const protocol::TopicRecord& record);
  Status replay(const protocol::RemoveTopicRecord& record);
  Status replay(const protocol::PartitionRecord& record);
  Status replay(const protocol::PartitionChangeRecord& record);
  Status replay(const protocol::ClearElrRecord& record);
  Status replay(const protocol::ConfigRecord& record);
  Status replay(const protocol::FeatureLevelRecord& record);
  Status replay(const protocol::BeginTransactionRecord& record);
  Status replay(const protocol::EndTransactionRecord& record);
  Status replay(const protocol::AbortTransactionRecord& record);
  // image_policies.cpp
  Status replay(const protocol::AccessControlEntryRecord& record);
  Status replay(const protocol::RemoveAccessControlEntryRecord& record);
  Status replay(const protocol::UserScramCredentialRecord& record);
  Status replay(const protocol::RemoveUserScramCredentialRecord& record);
  Status replay(const protocol::ClientQuotaRecord& record);
  security::Policies& edit_policies();

  Result<Topic*> edit_topic(Uuid id);

  ClusterImage image_;
  /// The image's, while no published one shares them.
  std::shared_ptr<security::Policies> unshared_policies_;
  std::vector<Bytes> foreign_records_;
  std::shared_ptr<const ClusterImage> before_transaction_;
  size_t foreign_count_before_transaction_ = 0;
};

} // namespace beck::metadata
