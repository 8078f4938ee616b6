#include "controller/activation.h"

#include "base/clock.h"
#include "protocol/constants.h"
#include "quorum/snapshot.h"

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

std::string bootstrap_path(const std::string& data_directory) {
  return data_directory + "/bootstrap.checkpoint";
}

} // namespace

Result<std::vector<Bytes>> encode_records(const Records& records, int16_t level) {
  std::vector<Bytes> values;
  for (const metadata::Record& record : records) {
    BECK_ASSIGN(values.emplace_back(), metadata::encode_record(record, level));
  }
  return values;
}

Result<Records> read_bootstrap(FileSystem& file_system, const std::string& data_directory) {
  const std::string path = bootstrap_path(data_directory);
  if (!file_system.exists(path)) {
    return new_cluster_records();
  }
  Records records;
  quorum::VoterConfiguration unused;
  BECK_TRY(quorum::read_snapshot(file_system, path, unused, [&](Offset, ByteView value) -> Status {
    BECK_ASSIGN(auto record, metadata::decode_record(value));
    if (!record) {
      return failure("it was formatted with credentials or other records that beck cannot use");
    }
    records.push_back(*std::move(record));
    return {};
  }));
  return records;
}

Status write_bootstrap(FileSystem& file_system, const std::string& data_directory,
                       const Records& records, int16_t level) {
  BECK_ASSIGN(const auto values, encode_records(records, level));
  return quorum::write_snapshot(file_system, bootstrap_path(data_directory), LeaderEpoch(0), {},
                                values, wall_clock_ms());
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
    records.emplace_back(protocol::AbortTransactionRecord{"the controller has changed"});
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
          protocol::ConfigRecord{protocol::resource_type::broker, "", name,
                                 std::to_string(settings.get(config::key::min_insync_replicas))});
    }
  }
  BECK_TRY(check_is_runnable(outcome.current()));
  return records;
}

} // namespace beck::controller
