#include "broker/node.h"
#include "net/socket.h"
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

using namespace beck;
using namespace beck::protocol;
using test::must;

namespace {

/// A node with a topic "t" of one partition.
class RunningNode {
public:
  test::FaultyDisk disk;

  explicit RunningNode(Properties settings = {}) {
    settings.insert({{"listeners", "PLAINTEXT://127.0.0.1:0"},
                     {"log.dirs", scratch_.path()},
                     {"num.network.threads", "3"},
                     {"offsets.topic.num.partitions", "2"}});
    node_ = must(broker::Node::start(must(config::NodeConfig::from(settings)), disk));
    must(node_->create_topic("t", 1));
    outcome_ = std::async(std::launch::async, [this] { return node_->run(); });
  }
  ~RunningNode() {
    node_->request_stop();
    CHECK(outcome_.get());
  }

  const Address& address() const { return node_->address(); }

private:
  test::ScratchDirectory scratch_;
  std::unique_ptr<broker::Node> node_;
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
  FetchResponse::PartitionData fetch(Offset offset, int32_t max_wait_ms) {
    FetchRequest request{.max_wait_ms = max_wait_ms, .min_bytes = 1};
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

} // namespace

TEST_CASE("readers on other loops see every writer's records once, in order, hot or cold") {
  constexpr int writers = 3;
  constexpr int batches = 300;
  RunningNode node(Properties{{"log.segment.bytes", "1048576"}});
  SUBCASE("hot") {}
  SUBCASE("cold") {
    node.disk.is_cold = true;
  }
  const auto write = [&](int writer) {
    Client client(node);
    for (int32_t i = 0; i < batches; ++i) {
      const record::BatchOptions options{{}, {}, 0, ProducerId(writer), ProducerEpoch(0), i};
      client.produce(test::batch_of(1, Bytes(i % 10 == 0 ? 30'000 : 10, 'x'), 0, options));
      client.commit(i);
    }
  };
  const auto read = [&] {
    Client client(node);
    std::vector<int32_t> next_sequence(writers);
    for (Offset offset{0}; offset.value < writers * batches;) {
      ByteView records = client.fetch(offset, 60'000).records.view;
      while (const auto batch = *record::take_batch(records)) {
        int32_t& next = next_sequence.at(batch->producer_id().value);
        next += batch->has_valid_crc() && batch->base_offset() == offset &&
                batch->base_sequence() == next;
        offset = batch->next_offset();
      }
    }
    return next_sequence;
  };
  std::future<std::vector<int32_t>> readers[] = {in_background(read), in_background(read)};
  const std::future<void> running[] = {in_background([&] { write(0); }),
                                       in_background([&] { write(1); }),
                                       in_background([&] { write(2); })};
  for (auto& reader : readers) {
    CHECK(reader.get() == std::vector<int32_t>(writers, batches));
  }
}

TEST_CASE("with flush.messages=1 nothing is acknowledged or read before it is synced") {
  RunningNode node(Properties{{"log.flush.interval.messages", "1"}});
  std::unique_lock syncs_are_held(node.disk.sync_gate);
  auto producing = in_background([&] { return Client(node).produce(test::batch_of(1)); });
  Client reader(node);
  // Offset 1 is out of range until the batch has been written.
  while (reader.fetch(Offset(1), 0).error_code != ErrorCode::none) {
    std::this_thread::yield();
  }
  CHECK(reader.fetch(Offset(0), 20).records.size() == 0);
  CHECK(producing.wait_for(std::chrono::seconds(0)) == std::future_status::timeout);
  syncs_are_held.unlock();
  CHECK(producing.get().error_code == ErrorCode::none);
  CHECK(reader.fetch(Offset(0), 0).high_watermark == Offset(1));
}

TEST_CASE("a write that fails half way leaves nothing behind, and the next one succeeds") {
  RunningNode node;
  Client client(node);
  const Buffer batch = test::batch_of(3);
  CHECK(client.produce(batch).base_offset == Offset(0));
  CHECK(client.commit(1) == ErrorCode::none);

  node.disk.is_full = true;
  CHECK(client.produce(test::batch_of(50)).error_code == ErrorCode::kafka_storage_error);
  CHECK(client.commit(2) == ErrorCode::not_coordinator);
  CHECK(client.committed() == Offset(1));

  node.disk.is_full = false;
  CHECK(client.produce(batch).base_offset == Offset(3));
  CHECK(client.fetch(Offset(0), 0).records.view.size() == 2 * batch.size());
  CHECK(client.commit(3) == ErrorCode::none);
}

TEST_CASE("a batch too large to check on a loop is checked on a worker") {
  RunningNode node;
  Client client(node);
  Buffer batch = test::batch_of(20, Bytes(mebibyte, 'x'), 0, {record::Compression::zstd});
  CHECK(client.produce(batch).base_offset == Offset(0));
  store_big_endian(batch.data() + record::layout::record_count, int32_t{21});
  store_big_endian(batch.data() + record::layout::last_offset_delta, int32_t{20});
  record::seal_batch(batch.bytes());
  CHECK(client.produce(batch).error_code == ErrorCode::invalid_record);
}
