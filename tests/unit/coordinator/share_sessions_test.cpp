#include "coordinator/broker_directory.h"
#include "coordinator/share/share_sessions.h"
#include "metadata/image_builder.h"
#include "protocol/topic_name.h"
#include "replica/flusher.h"
#include "replica/partition.h"
#include "support/logs.h"

using namespace beck;
using namespace beck::coordinator;
using namespace beck::protocol;
using test::must;

namespace {

constexpr NodeId self{1};
constexpr Uuid topic_id{1, 1};
constexpr Uuid state_topic_id{1, 2};

using Answer = std::shared_ptr<std::optional<ShareFetchResponse>>;

/// A broker with ten records for the share group "g". It works only when the test turns the loop,
/// so requests that are sent between two turns arrive together.
class Bench {
public:
  explicit Bench(Properties settings = {}) {
    view_.settings.fixed = std::move(settings);
    view_.fetch_max_bytes = mebibyte;
    must(add_topic("t", topic_id)->append(test::batch_of(10).bytes(), true, 0));
    add_topic(std::string(share_state_topic), state_topic_id);
    publish();
    bool is_ready = false;
    states_.initialize({"g", {topic_id, 0}}, 1, Offset(0),
                       [&](const auto& state) { is_ready = static_cast<bool>(state); });
    REQUIRE(turn_until([&] { return is_ready; }));
  }

  std::weak_ptr<replica::Partition> partition() const {
    return view_.topics.find("t")->partitions[0];
  }

  void delete_topic() {
    view_.topics.find("t")->partitions[0]->retire();
    apply(RemoveTopicRecord{topic_id});
    view_.topics.erase("t");
    publish();
  }

  void begin_next_leader_epoch() {
    apply(PartitionChangeRecord{.partition_id = 0, .topic_id = topic_id, .leader = self});
    publish();
  }

  void lose_state_partition() {
    view_.topics.edit(std::string(share_state_topic)).partitions[0].reset();
    publish();
  }

  /// That of every fetch.
  std::optional<Lifetime> connection{std::in_place};

  Answer open(const std::string& member, int32_t max_wait_ms = 0) {
    const Answer answer = std::make_shared<Answer::element_type>();
    delivery_.fetch(
        {.group_id = "g",
         .member_id = member,
         .max_wait_ms = max_wait_ms,
         .max_records = 10,
         .topics = {{topic_id, {{0}}}}},
        {1, connection->watch()}, [](const auto&, Uuid) { return Status(); },
        [answer](const auto& response) { *answer = response; });
    return answer;
  }

  Answer accept_all(const std::string& member, int32_t session_epoch) {
    const Answer answer = std::make_shared<Answer::element_type>();
    const AcknowledgementBatch all{Offset(0), Offset(9), {acknowledge_type::accept}};
    delivery_.acknowledge({.group_id = "g",
                           .member_id = member,
                           .share_session_epoch = session_epoch,
                           .topics = {{topic_id, {{0, {all}}}}}},
                          [answer](const auto& response) { *answer = response; });
    return answer;
  }

  ShareFetchResponse await(const Answer& answer) {
    REQUIRE(turn_until([&] { return answer->has_value(); }));
    return **answer;
  }

  ShareFetchResponse::Partition await_partition(const Answer& answer) {
    return await(answer).responses.at(0).partitions.at(0);
  }

  bool turn_until(const auto& is_done) {
    const auto is_late = std::make_shared<bool>();
    scheduler_.after(10'000, [is_late] { *is_late = true; });
    while (!is_done() && !*is_late) {
      loop_.run_once();
    }
    return is_done();
  }

private:
  void apply(const metadata::Record& record) {
    must(image_.apply(image_.current().end_offset, record));
  }

  std::shared_ptr<replica::Partition> add_topic(const std::string& name, Uuid id) {
    apply(TopicRecord{name, id});
    apply(PartitionRecord{
        .partition_id = 0, .topic_id = id, .leader = self, .leader_epoch = LeaderEpoch(0)});
    const auto config = test::config_with({});
    const auto partition = std::make_shared<replica::Partition>(
        TopicPartition{name, 0}, nullptr,
        storage::Log::create(files_, scratch_ / (name + "-0"), id, LeaderEpoch(0), config),
        replica::ReplicaServices{loop_, flusher_, scheduler_, on_progress_});
    partition->update(
        {.replicas = {self}, .in_sync = {self}, .leader = self, .leader_epoch = LeaderEpoch(0)},
        self, config);
    view_.topics.edit(name) = {id, config, {partition}};
    return partition;
  }

  void publish() {
    const replica::ClusterView earlier{.image = std::exchange(view_.image, image_.publish())};
    const auto view = std::make_shared<replica::ClusterView>(
        replica::ClusterView{.image = view_.image,
                             .settings = view_.settings,
                             .fetch_max_bytes = view_.fetch_max_bytes,
                             .topics = view_.topics.share()});
    peers_.follow(view);
    states_.follow(earlier, view);
    delivery_.follow(view);
  }

  test::ScratchDirectory scratch_;
  storage::FileCache files_{local_file_system(), 8};
  const Task on_progress_ = [] {};
  net::EventLoop loop_;
  net::Scheduler scheduler_{loop_};
  replica::Flusher flusher_{loop_, scheduler_};
  metadata::ImageBuilder image_;
  replica::ClusterView view_;
  ShareCoordinator states_{view_.settings, loop_, loop_};
  BrokerDirectory peers_{self, view_.settings, loop_};
  SharePersister persister_{peers_, states_};
  ShareSessions delivery_{self, loop_, loop_, persister_};
};

} // namespace

TEST_CASE("a share group confirms a repeated acceptance only if the first is stored") {
  Bench bench;
  REQUIRE(bench.await_partition(bench.open("a")).acquired_records.size() == 1);
  const Answer first = bench.accept_all("a", 1);
  const Answer repeated = bench.accept_all("a", 2);
  ErrorCode expected = ErrorCode::none;
  SUBCASE("it is") {}
  SUBCASE("it is not") {
    bench.lose_state_partition();
    expected = ErrorCode::not_leader_or_follower;
  }
  CHECK(bench.await_partition(first).acknowledge_error_code == expected);
  CHECK(bench.await_partition(repeated).acknowledge_error_code == expected);
}

TEST_CASE("an acceptance from an earlier leader epoch does not call the partition unknown") {
  Bench bench;
  REQUIRE(bench.await_partition(bench.open("a")).acquired_records.size() == 1);
  bench.begin_next_leader_epoch();
  CHECK(bench.await_partition(bench.accept_all("a", 1)).acknowledge_error_code ==
        ErrorCode::invalid_record_state);
}

TEST_CASE("a fetch is answered when its topic is deleted while the share group's state loads") {
  Bench bench;
  const Answer early = bench.open("a");
  bench.delete_topic();
  const Answer late = bench.open("b");
  CHECK(bench.await_partition(late).error_code == ErrorCode::unknown_topic_id);
  CHECK(bench.await_partition(early).error_code == ErrorCode::unknown_topic_id);
}

TEST_CASE("a share group with sessions lets go of a deleted partition") {
  Bench bench;
  bench.await(bench.open("a"));
  const auto partition = bench.partition();
  bench.delete_topic();
  CHECK(bench.turn_until([&] { return partition.expired(); }));
}

TEST_CASE("a share group's fetch that gets no session is not kept for as long as it asks") {
  Bench bench(Properties{{"group.share.max.share.sessions", "1"}});
  bench.await(bench.open("a"));
  CHECK(bench.await(bench.open("b", INT32_MAX)).error_code ==
        ErrorCode::share_session_limit_reached);
}

TEST_CASE("a share session is not opened once its connection has closed") {
  Bench bench(Properties{{"group.share.max.share.sessions", "1"}});
  const Answer late = bench.open("a");
  bench.connection.emplace();
  CHECK(bench.await(late).error_code == ErrorCode::share_session_not_found);
  CHECK(bench.await_partition(bench.open("b")).acquired_records.size() == 1);
}
