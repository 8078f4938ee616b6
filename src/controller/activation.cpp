#include "controller/activation.h"

#include "metadata/features.h"
#include "protocol/constants.h"

namespace beck::controller {
namespace {

Status check_is_runnable(const metadata::ClusterImage& image) {
  const int16_t level = image.feature_level(metadata::metadata_version_feature);
  if (level < metadata::metadata_version::oldest) {
    return failure("its metadata.version is {}; upgrade it with Kafka to 3.3-IV3 ({}) or later",
                   level, metadata::metadata_version::oldest);
  }
  return {};
}

} // namespace

Status check_has_no_other_brokers(const metadata::ClusterImage& image, NodeId self) {
  for (const metadata::Topic* topic : image.all_topics()) {
    for (const metadata::PartitionState& state : topic->partitions) {
      if (state.replicas != std::vector{self}) {
        return failure("the topic {} has replicas on other brokers, and this would be a lone node; "
                       "to join them, set process.roles=broker",
                       topic->name);
      }
    }
  }
  return {};
}

Records new_cluster_records() {
  Records records;
  for (const metadata::Feature& feature : metadata::features) {
    // The quorum keeps its own level, in a control record.
    if (feature.name != metadata::kraft_version_feature) {
      records.emplace_back(protocol::FeatureLevelRecord{std::string(feature.name), feature.newest});
    }
  }
  return records;
}

Result<Records> activate(metadata::ImageBuilder& builder, const config::BrokerSettings& settings,
                         const Callback<Result<Records>()>& bootstrap) {
  Records records;
  if (builder.is_in_transaction()) {
    records.emplace_back(protocol::AbortTransactionRecord{"the controller restarted"});
  }
  metadata::ImageBuilder outcome(*builder.publish());
  if (outcome.current().feature_levels.empty() && outcome.current().brokers.empty()) {
    BECK_ASSIGN(const Records first, bootstrap());
    for (const metadata::Record& record : first) {
      BECK_TRY(outcome.apply(Offset(0), record));
      records.push_back(record);
    }
    if (outcome.current().feature_level(metadata::eligible_leaders_feature) > 0) {
      const std::string name = "min.insync.replicas";
      records.emplace_back(
          protocol::ConfigRecord{protocol::resource_type::broker, "", name, settings.text(name)});
    }
  }
  BECK_TRY(check_is_runnable(outcome.current()));
  return records;
}

} // namespace beck::controller
