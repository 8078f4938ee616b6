#pragma once

#include "net/socket.h"
#include "node/node.h"
#include "protocol/api/fetch.h"
#include "protocol/api/find_coordinator.h"
#include "protocol/api/offset_commit.h"
#include "protocol/api/offset_fetch.h"
#include "protocol/api/produce.h"
#include "protocol/framing.h"
#include "support/faulty_disk.h"
#include "support/fixtures.h"

#include <fcntl.h>
#include <future>
#include <sys/socket.h>

// A whole node on its threads, for what needs a disk that misbehaves, or many clients at once.

namespace beck::test {

using namespace protocol;

/// A node with a topic "t" of one partition.
class RunningNode {
public:
  FaultyDisk disk;

  explicit RunningNode(Properties settings = {}) {
    settings.insert({{"listeners", "PLAINTEXT://127.0.0.1:0"},
                     {"log.dirs", scratch_.path()},
                     {"num.network.threads", "3"},
                     {"offsets.topic.num.partitions", "2"}});
    node_ = must(node::Node::start(must(config::NodeConfig::from(settings)), disk));
    must(node_->create_topic("t", 1));
    outcome_ = std::async(std::launch::async, [this] { return node_->run(); });
  }
  ~RunningNode() {
    node_->request_stop();
    CHECK(outcome_.get());
  }

  const Address& address() const { return node_->address(); }

private:
  ScratchDirectory scratch_;
  std::unique_ptr<node::Node> node_;
  std::future<Status> outcome_;
};

/// A blocking connection. It aborts on a failure, as any thread may use it.
class Client {
public:
  explicit Client(const RunningNode& node) : socket_(*net::start_connecting(node.address())) {
    fcntl(socket_.number(), F_SETFL, 0);
  }

  template <class Request> typename Request::Response ask(const Request& request, Version version) {
    const Bytes frame = encode_request(request, version, 1, "test")->bytes;
    BECK_INVARIANT(send(socket_.number(), frame.data(), frame.size(), 0) == std::ssize(frame));
    receive(load_big_endian<int32_t>(receive(sizeof(int32_t)).data()));
    return *decode_response<typename Request::Response>(received_, version, 1);
  }
  ProduceResponse::PartitionProduceResponse produce(const Buffer& batch) {
    const ProduceRequest request{{}, -1, 30'000, {{"t", Uuid(), {{0, {batch.view()}}}}}};
    return ask(request, 9).responses.at(0).partition_responses.at(0);
  }
  /// The records last until the next request.
  FetchResponse::PartitionData fetch(Offset offset, int32_t max_wait_ms,
                                     int8_t isolation_level = 0) {
    FetchRequest request{
        .max_wait_ms = max_wait_ms, .min_bytes = 1, .isolation_level = isolation_level};
    request.topics = {{"t", Uuid(), {{.fetch_offset = offset, .partition_max_bytes = 50'000}}}};
    return ask(request, 12).responses.at(0).partitions.at(0);
  }
  ErrorCode commit(int64_t offset) {
    ask(FindCoordinatorRequest{"g"}, 3);
    const OffsetCommitRequest request{.group_id = "g",
                                      .topics = {{"t", {}, {{0, Offset(offset)}}}}};
    return ask(request, 8).topics.at(0).partitions.at(0).error_code;
  }
  Offset committed() {
    const OffsetFetchRequest request{"g", std::vector<OffsetFetchRequest::Topic>{{"t", {0}}}};
    return ask(request, 7).topics.at(0).partitions.at(0).committed_offset;
  }

private:
  const Bytes& receive(size_t count) {
    received_.resize(count);
    BECK_INVARIANT(recv(socket_.number(), received_.data(), count, MSG_WAITALL) ==
                   std::ssize(received_));
    return received_;
  }

  Descriptor socket_;
  Bytes received_;
};

template <class Function> auto in_background(Function function) {
  return std::async(std::launch::async, std::move(function));
}

} // namespace beck::test
