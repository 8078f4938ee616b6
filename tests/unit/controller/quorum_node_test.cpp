#include "controller/quorum_node.h"
#include "support/controller_bench.h"
#include "support/crashing_disk.h"

using namespace beck;
using namespace beck::protocol;
using test::ControllerBench;
using test::must;

namespace {

/// Node 1 as the only voter, on a clock that the test moves.
struct LoneController final : quorum::World, controller::MetadataListener {
  test::CrashingDisk disk{1};
  std::unique_ptr<storage::DataDirectory> directory =
      must(storage::DataDirectory::lock(disk, "/data", 5));
  std::optional<controller::QuorumNode> node;
  int64_t now_ms = 0;

  LoneController() { must(start(false)); }

  Status start(bool is_closed) {
    node.emplace(controller::ControllerOptions{.member = {.cluster_id = "cluster",
                                                          .self = {NodeId(1), Uuid{1, 1}},
                                                          .copy_kind = quorum::CopyKind::only_copy,
                                                          .forms_own_quorum = true,
                                                          .buffers_when_disk_is_full = true,
                                                          .searches_for_rivals = false},
                                               .accepts_other_nodes = !is_closed,
                                               .refuses_cluster_directory = true,
                                               .checks_cluster_features = false,
                                               .checks_broker_features = !is_closed,
                                               .may_fence_own_broker = false,
                                               .runs_periodic_elections = !is_closed},
                 *directory, *this, *this);
    BECK_TRY(node->open());
    node->start();
    BECK_TRY(node->poll());
    return {};
  }
  template <class Request> typename Request::Response ask(const Request& request) {
    Result<typename Request::Response> answer = failure("there is no answer");
    node->handle(controller::AnyControllerRequest(controller::ControllerRequest<Request>{
        request, [&](auto given) { answer = std::move(given); }}));
    must(node->poll());
    return must(std::move(answer));
  }
  BrokerHeartbeatRequest start_broker(int32_t id) {
    const BrokerEpoch epoch = ask(ControllerBench::registration(id)).broker_epoch;
    const BrokerHeartbeatRequest heartbeat{NodeId(id), epoch, Offset(epoch.value)};
    REQUIRE(!ask(heartbeat).is_fenced);
    return heartbeat;
  }
  /// With a poll whenever one is due.
  void pass(int64_t span_ms) {
    for (const int64_t end_ms = now_ms + span_ms; now_ms < end_ms; must(node->poll())) {
      now_ms = std::min(must(node->poll()), end_ms);
    }
  }
  bool is_active(int32_t id) const { return node->image()->is_active(NodeId(id)); }

  int64_t steady_ms() const override { return now_ms; }
  int64_t wall_ms() const override { return now_ms; }
  uint64_t random_bits() override { return 0; }
  Uuid random_id() override { return Uuid::random(); }
  void send(const Address&, quorum::AnyRaftRequest) override { FAIL("it has nobody to ask"); }
  void abandon_requests() override {}
  void run_in_background(Task, Task) override {}
  void on_commit(Offset, std::shared_ptr<const metadata::ClusterImage>) override {}
};

} // namespace

TEST_CASE("a broker is fenced after nine seconds of silence, unless it is in the same process") {
  LoneController cluster;
  cluster.start_broker(1);
  cluster.start_broker(2);
  const BrokerHeartbeatRequest heartbeat = cluster.start_broker(3);
  cluster.pass(9000);
  CHECK(cluster.is_active(2));
  cluster.ask(heartbeat);
  cluster.pass(9000 / 8);
  CHECK(cluster.is_active(1));
  CHECK(!cluster.is_active(2));
  CHECK(cluster.is_active(3));
}

TEST_CASE("the time for which a controller was away does not count against a broker") {
  LoneController cluster;
  cluster.start_broker(2);
  cluster.now_ms += 60'000;
  SUBCASE("paused") {}
  SUBCASE("down") {
    must(cluster.start(false));
  }
  cluster.pass(9000);
  CHECK(cluster.is_active(2));
  cluster.pass(9000 / 8);
  CHECK(!cluster.is_active(2));
}

TEST_CASE("a lone node refuses a directory whose topics have replicas on other brokers") {
  LoneController cluster;
  cluster.start_broker(1);
  cluster.start_broker(2);
  must(cluster.start(true));
  must(cluster.start(false));
  REQUIRE(cluster.ask(CreateTopicsRequest{{{"t", 1, 2}}}).topics[0].error_code == ErrorCode::none);
  CHECK(cluster.start(true).error().message.find("other brokers") != std::string::npos);
}
