#pragma once

#include "controller/activation.h"
#include "protocol/constants.h"
#include "support/fixtures.h"

namespace beck::test {

using Nodes = std::vector<NodeId>;

inline Nodes nodes(std::initializer_list<int32_t> ids) {
  return {ids.begin(), ids.end()};
}

/// The controller's rules over an image, with every record sent through its encoding. What names no
/// partition concerns the first of the topic "t".
struct ControllerBench {
  metadata::ImageBuilder builder;
  controller::BrokerHeartbeats sessions;
  controller::QuorumStatus quorum{NodeId(3000)};
  int64_t now_ms = 0;

  /// With the brokers from 1 to this running.
  explicit ControllerBench(int32_t brokers = 0) {
    apply(must(activate()));
    for (int32_t id = 1; id <= brokers; ++id) {
      start_broker(id);
    }
  }

  const metadata::ClusterImage& image() const { return builder.current(); }
  const metadata::Topic& topic() const { return *image().topics.find("t"); }
  const metadata::PartitionState& partition() const { return topic().partitions[0]; }
  const metadata::Broker& broker(int32_t id) const { return image().brokers.at(NodeId(id)); }

  controller::DecisionContext situation() const {
    return {.image = image(),
            .settings = image().settings_of(quorum.self, {}),
            .cluster_id = "cluster",
            .next_offset = image().end_offset,
            .sessions = sessions,
            .quorum = quorum};
  }
  Result<controller::Records> activate() {
    return controller::activate(builder, {}, controller::new_cluster_records);
  }
  void apply(const controller::Records& records) {
    for (const Bytes& value :
         must(controller::encode_records(records, metadata::metadata_version::newest))) {
      must(builder.apply_encoded(image().end_offset, value));
    }
    sessions.follow(image());
  }
  template <class Request> typename Request::Response ask(const Request& request) {
    if constexpr (std::same_as<Request, protocol::BrokerHeartbeatRequest>) {
      sessions.note_heartbeat(image(), request, now_ms);
    }
    auto decision = controller::decide(situation(), request);
    apply(decision.records);
    return decision.response;
  }

  /// Of a new run, after an unclean stop.
  static protocol::BrokerRegistrationRequest registration(int32_t id) {
    protocol::BrokerRegistrationRequest request{.broker_id = NodeId(id),
                                                .cluster_id = "cluster",
                                                .incarnation_id = Uuid::random(),
                                                .rack = std::nullopt,
                                                .log_dirs = {{1, static_cast<uint64_t>(id)}}};
    for (const metadata::Feature& feature : metadata::features) {
      request.features.push_back({std::string(feature.name), feature.oldest, feature.newest});
    }
    return request;
  }
  /// From one that has seen the whole log.
  protocol::BrokerHeartbeatRequest heartbeat(int32_t id) const {
    return {NodeId(id), broker(id).broker_epoch, image().end_offset - 1};
  }
  void start_broker(const protocol::BrokerRegistrationRequest& request) {
    REQUIRE(ask(request).error_code == ErrorCode::none);
    unfence(request.broker_id.value);
  }
  void start_broker(int32_t id) { start_broker(registration(id)); }
  void unfence(int32_t id) { REQUIRE(!ask(heartbeat(id)).is_fenced); }
  /// As when its session runs out.
  void fence(int32_t id) {
    apply(controller::fence(situation(), broker(id)));
    sessions = {};
    sessions.begin(image(), now_ms);
  }
  protocol::BrokerHeartbeatResponse ask_to_stop(int32_t id) {
    protocol::BrokerHeartbeatRequest request = heartbeat(id);
    request.want_shut_down = true;
    return ask(request);
  }

  void create_topic(const Nodes& replicas) {
    const protocol::CreateTopicsRequest request{{{"t", -1, -1, {{0, replicas}}}}};
    REQUIRE(ask(request).topics[0].error_code == ErrorCode::none);
  }
  void configure(const std::string& name, const std::string& value) {
    const protocol::IncrementalAlterConfigsRequest request{
        {{protocol::resource_type::topic, "t", {{name, protocol::config_operation::set, value}}}}};
    REQUIRE(ask(request).responses[0].error_code == ErrorCode::none);
  }
  /// From its leader, with the right epochs.
  protocol::AlterPartitionRequest proposal(const Nodes& in_sync) const {
    const metadata::PartitionState& state = partition();
    protocol::AlterPartitionRequest::PartitionData data{.leader_epoch = state.leader_epoch,
                                                        .partition_epoch = state.partition_epoch};
    for (const NodeId id : in_sync) {
      data.new_isr_with_epochs.push_back({id, broker(id.value).broker_epoch});
    }
    return {state.leader, broker(state.leader.value).broker_epoch, {{topic().id, {data}}}};
  }
  ErrorCode propose(const protocol::AlterPartitionRequest& request) {
    const protocol::AlterPartitionResponse response = ask(request);
    return response.topics.empty() ? response.error_code
                                   : response.topics[0].partitions[0].error_code;
  }
  void set_in_sync(const Nodes& in_sync) { REQUIRE(propose(proposal(in_sync)) == ErrorCode::none); }
};

} // namespace beck::test
