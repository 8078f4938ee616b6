#include "coordinator/runtime.h"
#include "metadata/image_builder.h"
#include "replica/cluster_view.h"
#include "replica/flusher.h"
#include "replica/partition.h"
#include "support/logs.h"
#include "support/turning.h"

using namespace beck;
using namespace beck::coordinator;
using test::must;

namespace {

constexpr NodeId self{1};
constexpr NodeId follower{2};
constexpr Uuid topic_id{1, 1};

/// The last value of each key.
struct Table final : StateMachine {
  std::map<Bytes, Bytes> values;

  Status apply(ByteView key, std::optional<ByteView> value) override {
    values[Bytes(key)] = value.value_or("");
    return {};
  }
  void on_loaded(Effects&) override {}
  void on_timer(const std::string&, Effects&) override {}
};

using Answer = std::shared_ptr<std::optional<Result<Bytes>>>;

/// One shard with a follower that fetches only when it is told to. Both must be in sync.
class Bench {
public:
  int loads = 0;
  int after_commit = 0;

  explicit Bench(int64_t write_timeout_ms = 600'000)
      : runtime_(
            "t",
            [this] {
              ++loads;
              return std::make_unique<Table>();
            },
            write_timeout_ms, loop_, loop_) {
    must(image_.apply(Offset(0), protocol::TopicRecord{"t", topic_id}));
    change(self, 0, {self, follower});
  }

  void change(NodeId leader, int32_t epoch, std::vector<NodeId> in_sync) {
    const Offset offset = image_.current().end_offset;
    must(image_.apply(
        offset, protocol::PartitionRecord{.partition_id = 0,
                                          .topic_id = topic_id,
                                          .replicas = {self, follower},
                                          .isr = std::move(in_sync),
                                          .leader = leader,
                                          .leader_epoch = LeaderEpoch(epoch),
                                          .partition_epoch = static_cast<int32_t>(offset.value)}));
    const auto view = std::make_shared<replica::ClusterView>();
    view->image = image_.publish();
    view->topics.edit("t") = {topic_id, config_, {partition_}};
    partition_->update(view->image->topics.find("t")->partitions[0], self, config_);
    runtime_.follow(view);
  }

  int64_t log_end() const { return partition_->progress()->end_offset.value; }

  void replicate(int64_t end) {
    turn_until([&] { return log_end() >= end; });
    must(partition_->plan_fetch({Offset(end)}, {}, {follower}, true));
  }

  /// With `acts_at_once` the machine goes by the record before that is written.
  Answer put(const Bytes& key, const Bytes& value, bool acts_at_once = false) {
    return ask(key, [=, this](Table& table, Effects& effects) {
      effects.records.push_back({key, value, acts_at_once});
      effects.is_revocable = !acts_at_once;
      effects.after_commit.emplace_back([this] { ++after_commit; });
      must(acts_at_once ? table.apply(key, value) : Status());
      return value;
    });
  }
  Answer get(const Bytes& key) {
    return ask(key, [=](Table& table, Effects&) { return table.values[key]; });
  }

  Result<Bytes> await(const Answer& answer) {
    turn_until([&] { return answer->has_value(); });
    return **answer;
  }
  void turn_until(const auto& is_done) { test::turn_until(loop_, is_done); }
  /// Does all that needs no timer.
  void settle() {
    for (int turn = 0; turn < 10; ++turn) {
      loop_.poll();
    }
  }

private:
  Answer ask(const Bytes& key, auto operate) {
    const Answer answer = std::make_shared<Answer::element_type>();
    Responder<Bytes> responder([answer](Result<Bytes> given) { *answer = std::move(given); });
    runtime_.submit(
        key, Runtime::answering(std::move(responder), [operate](const Runtime::Context& shard,
                                                                Responder<Bytes> to) {
          shard.effects.reply(to, operate(static_cast<Table&>(shard.machine), shard.effects));
        }));
    return answer;
  }

  test::ScratchDirectory scratch_;
  storage::FileCache files_{local_file_system(), 8};
  const Task on_progress_ = [] {};
  net::EventLoop loop_;
  net::Scheduler scheduler_{loop_};
  replica::Flusher flusher_{loop_, scheduler_};
  const storage::Log::Config config_ = test::config_with({{"min.insync.replicas", "2"}});
  const std::shared_ptr<replica::Partition> partition_ = std::make_shared<replica::Partition>(
      TopicPartition{"t", 0}, nullptr,
      storage::Log::create(files_, scratch_ / "t-0", topic_id, LeaderEpoch(0), config_),
      replica::ReplicaServices{loop_, flusher_, scheduler_, on_progress_});
  metadata::ImageBuilder image_;
  Runtime runtime_;
};

} // namespace

TEST_CASE("a coordinator has many writes under way, and answers each once it is replicated") {
  Bench bench;
  const Answer first = bench.put("a", "1");
  const Answer second = bench.put("a", "2");
  const Answer read = bench.get("a");
  bench.turn_until([&] { return bench.log_end() == 2; });
  bench.replicate(1);
  CHECK(must(bench.await(first)) == "1");
  bench.settle();
  CHECK(!second->has_value());
  CHECK(!read->has_value());
  bench.replicate(2);
  CHECK(must(bench.await(read)) == "2");
}

TEST_CASE("a coordinator's write that times out is still followed up once it is replicated") {
  Bench bench(1);
  CHECK(bench.await(bench.put("a", "1")).code() == ErrorCode::coordinator_not_available);
  CHECK(bench.after_commit == 0);
  bench.replicate(1);
  bench.turn_until([&] { return bench.after_commit == 1; });
  CHECK(must(bench.await(bench.get("a"))) == "1");
  CHECK(bench.loads == 1);
}

TEST_CASE("a coordinator in a new epoch tells nothing of its log until that is replicated") {
  Bench bench;
  const Answer write = bench.put("a", "1");
  bench.turn_until([&] { return bench.log_end() == 1; });
  bench.change(self, 1, {self, follower});
  CHECK(bench.await(write).code() == ErrorCode::not_coordinator);
  bench.settle();
  const Answer read = bench.get("a");
  bench.settle();
  CHECK(!read->has_value());
  bench.replicate(1);
  CHECK(must(bench.await(read)) == "1");
  CHECK(bench.after_commit == 0);
}

TEST_CASE("a coordinator that no longer leads sends its clients away") {
  Bench bench;
  const Answer write = bench.put("a", "1");
  bench.turn_until([&] { return bench.log_end() == 1; });
  bench.change(follower, 1, {self, follower});
  CHECK(bench.await(write).code() == ErrorCode::not_coordinator);
  CHECK(bench.await(bench.get("a")).code() == ErrorCode::not_coordinator);
}

TEST_CASE("a coordinator with too few replicas refuses changes, and loads once at most") {
  Bench bench;
  bench.put("a", "old");
  bench.put("other", "kept");
  bench.replicate(2);
  bench.change(self, 0, {self});
  bool acts_at_once = false;
  SUBCASE("of which nothing is left") {}
  SUBCASE("on which it has acted") {
    acts_at_once = true;
  }
  for (int tries = 0; tries < 5; ++tries) {
    CHECK(bench.await(bench.put("a", "new", acts_at_once)).code() ==
          ErrorCode::coordinator_not_available);
  }
  if (const auto read = bench.await(bench.get("a")); acts_at_once) {
    CHECK(read.code() == ErrorCode::coordinator_not_available);
  } else {
    CHECK(must(read) == "old");
  }
  CHECK(must(bench.await(bench.get("other"))) == "kept");
  CHECK(bench.loads == 1);

  bench.change(self, 0, {self, follower});
  while (bench.log_end() == 2) {
    const Answer write = bench.put("other", "new");
    bench.turn_until([&] { return write->has_value() || bench.log_end() == 3; });
  }
  bench.replicate(3);
  CHECK(must(bench.await(bench.get("a"))) == "old");
  CHECK(bench.loads == (acts_at_once ? 2 : 1));
}
