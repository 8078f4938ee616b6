#include "support/controller_bench.h"

using namespace beck;
using namespace beck::protocol;
using test::ControllerBench;
using test::must;
using test::nodes;

TEST_CASE("a transaction left open is never published, and the next controller aborts it") {
  ControllerBench cluster;
  cluster.apply({BeginTransactionRecord(), TopicRecord{"t", Uuid{1, 2}}});
  CHECK(cluster.builder.publish()->topics.find("t") == nullptr);
  cluster.apply(must(cluster.activate()));
  CHECK(!cluster.builder.is_in_transaction());
  CHECK(cluster.image().topics.find("t") == nullptr);
}

TEST_CASE("records are written in the version that the directory's level reads") {
  const auto version_at = [](const metadata::Record& record, int16_t level) {
    return int{must(metadata::encode_record(record, level)).at(2)};
  };
  for (const auto& [level, broker, partition] :
       {std::tuple<int16_t, int, int>{7, 1, 0}, {8, 2, 0}, {17, 3, 1}, {23, 3, 2}, {30, 4, 2}}) {
    CHECK(version_at(RegisterBrokerRecord(), level) == broker);
    CHECK(version_at(PartitionRecord(), level) == partition);
  }
  metadata::ImageBuilder builder;
  CHECK(!builder.apply(Offset(0), FeatureLevelRecord{"metadata.version", 31}));
}

TEST_CASE("a feature changes only to a level that fits the metadata and every broker") {
  ControllerBench cluster;
  const std::string release(metadata::metadata_version_feature);
  const std::string eligible(metadata::eligible_leaders_feature);
  const auto succeeds = [&](std::vector<UpdateFeaturesRequest::FeatureUpdateKey> updates) {
    return cluster.ask(UpdateFeaturesRequest{0, std::move(updates)}).error_code == ErrorCode::none;
  };
  cluster.apply({FeatureLevelRecord{release, 22}, FeatureLevelRecord{eligible, 0},
                 ConfigRecord{resource_type::broker, "1", "min.insync.replicas", "3"}});
  CHECK(!succeeds({{eligible, 1}}));
  CHECK(succeeds({{eligible, 1}, {release, 25}}));
  CHECK(cluster.image().configs_of(resource_type::broker, "1").empty());
  CHECK(succeeds({{release, 23, false, 2}}));
  CHECK(!succeeds({{release, 22, false, 2}}));
  BrokerRegistrationRequest older = ControllerBench::registration(1);
  older.features[0].max_supported_version = 23;
  cluster.start_broker(older);
  CHECK(!succeeds({{release, 24}}));
  CHECK(cluster.image().feature_level(release) == 23);
}

TEST_CASE("kraft.version rises only once every other voter has registered, and never falls") {
  ControllerBench cluster;
  cluster.quorum.voters = nodes({3000, 3001});
  const std::string kraft(metadata::kraft_version_feature);
  const UpdateFeaturesRequest upgrade{0, {{kraft, 1}}};
  CHECK(cluster.ask(upgrade).error_code == ErrorCode::invalid_update_version);
  cluster.ask(
      ControllerRegistrationRequest{.controller_id = NodeId(3001), .features = {{kraft, 0, 1}}});
  CHECK(cluster.ask(upgrade).error_code == ErrorCode::none);
  CHECK(cluster.image().feature_level(kraft) == 0);
  cluster.quorum.kraft_version = 1;
  CHECK(cluster.ask(UpdateFeaturesRequest{0, {{kraft, 0, false, 2}}}).error_code ==
        ErrorCode::invalid_update_version);
}
