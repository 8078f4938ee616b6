#include "controller/activation.h"
#include "metadata/features.h"
#include "protocol/constants.h"
#include "support/fixtures.h"

using namespace beck;
using namespace beck::controller;
using namespace beck::protocol;
using test::must;

namespace {

/// The rules over an image, with every record sent through its encoding.
struct Cluster {
  metadata::ImageBuilder builder;

  Cluster() { apply(must(activate())); }

  const metadata::ClusterImage& image() const { return builder.current(); }
  const metadata::PartitionState& partition() const {
    return image().topics.find("t")->partitions[0];
  }

  Result<controller::Records> activate() {
    return controller::activate(builder, {}, new_cluster_records);
  }
  void apply(const controller::Records& records) {
    for (const metadata::Record& record : records) {
      must(builder.apply_encoded(
          image().end_offset,
          must(metadata::encode_record(record, metadata::metadata_version::newest))));
    }
  }
  template <class Request> typename Request::Response ask(const Request& request) {
    auto decision = decide({image(), {}, "cluster", image().end_offset}, request);
    apply(decision.records);
    return decision.response;
  }
  BrokerHeartbeatRequest start_broker(int32_t id) {
    const BrokerEpoch epoch = ask(BrokerRegistrationRequest{NodeId(id), "cluster"}).broker_epoch;
    const BrokerHeartbeatRequest beat{NodeId(id), epoch, Offset(epoch.value)};
    REQUIRE(!ask(beat).is_fenced);
    return beat;
  }
  void create_topic(int16_t replicas) {
    REQUIRE(ask(CreateTopicsRequest{{{"t", 1, replicas}}}).topics[0].error_code == ErrorCode::none);
  }
};

} // namespace

TEST_CASE("a broker that returns after a kill leads again at once, in a new epoch") {
  Cluster cluster;
  const BrokerHeartbeatRequest first_life = cluster.start_broker(1);
  cluster.create_topic(1);
  CHECK(cluster.partition().leader_epoch == LeaderEpoch(0));
  cluster.start_broker(1);
  CHECK(cluster.partition().leader == NodeId(1));
  CHECK(cluster.partition().leader_epoch > LeaderEpoch(0));
  CHECK(cluster.ask(first_life).error_code == ErrorCode::stale_broker_epoch);
}

TEST_CASE("a broker that stops hands its partitions to one in sync, and the last stays in sync") {
  Cluster cluster;
  std::map<NodeId, BrokerHeartbeatRequest> beats = {{NodeId(1), cluster.start_broker(1)},
                                                    {NodeId(2), cluster.start_broker(2)}};
  cluster.create_topic(2);
  const std::vector<NodeId> replicas = cluster.partition().replicas;
  for (const NodeId heir : {replicas[1], NodeId()}) {
    BrokerHeartbeatRequest& beat = beats[cluster.partition().leader];
    beat.want_shut_down = true;
    CHECK(cluster.ask(beat).should_shut_down);
    CHECK(cluster.partition().leader == heir);
    CHECK(cluster.partition().in_sync == std::vector{replicas[1]});
  }
  cluster.start_broker(replicas[0].value);
  CHECK(!cluster.partition().leader.is_set());
  const Status refused = check_has_no_other_brokers(cluster.builder.current(), NodeId(1));
  CHECK(refused.error().message.find("other brokers") != std::string::npos);
}

TEST_CASE("a partition that Kafka left with only an eligible leader gets it") {
  Cluster cluster;
  cluster.start_broker(1);
  cluster.create_topic(1);
  cluster.apply({PartitionChangeRecord{.partition_id = 0,
                                       .topic_id = cluster.image().topics.find("t")->id,
                                       .isr = std::vector<NodeId>(),
                                       .leader = NodeId(),
                                       .eligible_leader_replicas = std::vector{NodeId(1)}}});
  cluster.start_broker(1);
  CHECK(cluster.partition().leader == NodeId(1));
  CHECK(cluster.partition().in_sync == std::vector{NodeId(1)});
  CHECK(cluster.partition().eligible_leaders.empty());
}

TEST_CASE("blocks of producer ids never overlap, across restarts too") {
  Cluster cluster;
  for (const int64_t first : {0, 1000}) {
    const BrokerEpoch epoch = cluster.start_broker(1).broker_epoch;
    CHECK(cluster.ask(AllocateProducerIdsRequest{NodeId(1), epoch}).producer_id_start.value ==
          first);
  }
}

TEST_CASE("a transaction left open is never published, and the next controller aborts it") {
  Cluster cluster;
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

TEST_CASE("an unregistered broker leaves its partitions to the others") {
  Cluster cluster;
  cluster.start_broker(1);
  cluster.start_broker(2);
  cluster.create_topic(2);
  const NodeId gone = cluster.partition().leader;
  REQUIRE(cluster.ask(UnregisterBrokerRequest{gone}).error_code == ErrorCode::none);
  CHECK(!cluster.image().brokers.contains(gone));
  CHECK(cluster.partition().in_sync == std::vector{cluster.partition().leader});
  CHECK(cluster.partition().leader != gone);
  CHECK(cluster.ask(UnregisterBrokerRequest{gone}).error_code ==
        ErrorCode::broker_id_not_registered);
}

TEST_CASE("a feature changes only to a level that fits the metadata and every broker") {
  Cluster cluster;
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
  cluster.start_broker(1);
  CHECK(!succeeds({{release, 24}}));
  CHECK(cluster.image().feature_level(release) == 23);
}
