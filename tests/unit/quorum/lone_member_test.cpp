#include "quorum/member.h"
#include "quorum/snapshot.h"
#include "support/crash_scenarios.h"
#include "support/fixtures.h"

using namespace beck;
using namespace beck::quorum;
using test::must;
using Fault = test::CrashingDisk::Fault;

namespace {

/// A member that is the only voter. Its state is the list of all values, so a snapshot holds every
/// one.
class LoneScenario final : World, StateMachine {
public:
  LoneScenario(test::CrashingDisk& disk, unsigned seed) : disk_(disk), random_(seed) {
    must(disk.make_directory("/data"));
    must(disk.sync_directory("/"));
    must(write_first_voters(disk, "/data", {.voters = {voter_of(self, endpoints_)}}, 0));
    must(disk.sync_directory("/data"));
  }

  void run() {
    bool is_up = static_cast<bool>(recover());
    for (int turn = 0; turn < 14 && is_up && !disk_.is_down(); ++turn) {
      for (auto count = 1 + random_() % 3; count > 0 && is_up; --count) {
        static_cast<void>(append(WhenFull::fail));
        is_up = static_cast<bool>(member_->poll());
      }
      for (; is_up && !background_.empty(); background_.pop_front()) {
        background_.front()();
      }
    }
  }

  Status recover() {
    background_.clear();
    member_.reset();
    applied_.clear();
    BECK_ASSIGN(directory_, storage::DataDirectory::lock(disk_, "/data", 5));
    member_.emplace(MemberOptions{.self = self,
                                  .copy_kind = CopyKind::only_copy,
                                  .forms_own_quorum = true,
                                  .buffers_when_disk_is_full = true,
                                  .searches_for_rivals = false,
                                  .listener_name = "C",
                                  .endpoints = endpoints_,
                                  .snapshots = {.max_bytes = 350}},
                    *directory_, static_cast<StateMachine&>(*this), static_cast<World&>(*this));
    BECK_TRY(member_->open());
    member_->start();
    BECK_TRY(member_->poll());
    return {};
  }

  void check() {
    must(recover());
    REQUIRE(member_->leads());
    REQUIRE(member_->log().configuration().kraft_version == 1);
    REQUIRE(applied_.size() >= acknowledged_);
    REQUIRE(applied_.size() <= written_.size());
    REQUIRE(std::equal(applied_.begin(), applied_.end(), written_.begin()));
  }

  Status append(WhenFull when_full) {
    const Bytes values[] = {std::to_string(random_())};
    const Offset end = member_->log().end().offset;
    Status appended = member_->append(values, when_full);
    // If only the sync has failed, it may or may not last.
    if (member_->log().end().offset > end) {
      written_.push_back(values[0]);
    }
    acknowledged_ = appended ? written_.size() : acknowledged_;
    return appended;
  }

  Member& member() { return *member_; }
  bool has_everything() const { return applied_ == written_; }

private:
  static constexpr ReplicaKey self{NodeId(1), Uuid{1, 2}};

  int64_t steady_ms() const override { return 0; }
  int64_t wall_ms() const override { return 0; }
  uint64_t random_bits() override { return 0; }
  Uuid random_id() override { return {}; }
  void send(const Address&, AnyRaftRequest) override { FAIL("it has nobody to ask"); }
  void abandon_requests() override {}
  void run_in_background(Task work, Task then) override {
    background_.push_back(std::move(work));
    background_.push_back(std::move(then));
  }

  void reset() override { applied_.clear(); }
  Status apply(Offset, ByteView value) override {
    applied_.emplace_back(value);
    return {};
  }
  Status publish(Offset) override { return {}; }
  Encoder encoder() override {
    return [values = applied_]() -> Result<std::vector<Bytes>> { return values; };
  }

  const Endpoints endpoints_{{"C", "localhost", 1}};
  test::CrashingDisk& disk_;
  std::mt19937 random_;
  std::unique_ptr<storage::DataDirectory> directory_;
  std::optional<Member> member_;
  std::deque<Task> background_;

  std::vector<Bytes> written_;
  size_t acknowledged_ = 0;
  std::vector<Bytes> applied_;
};

} // namespace

TEST_CASE("a fault at any step of a metadata append or snapshot loses no committed record") {
  const test::WithoutWarnings quiet;
  for (const unsigned seed : test::crash_seeds()) {
    CHECK(test::fail_at_every_step<LoneScenario>(seed) > 150);
  }
}

TEST_CASE("segments that could not be removed leave no hole in the metadata log") {
  const test::WithoutWarnings quiet;
  for (int64_t step = 0;; ++step) {
    INFO("step ", step);
    test::CrashingDisk disk(1);
    LoneScenario scenario(disk, 1);
    disk.fail_at(step, Fault::io_error);
    scenario.run();
    if (!disk.has_failed()) {
      break;
    }
    scenario.check();
    const MetadataLog& log = scenario.member().log();
    for (Offset offset = log.start(); offset < log.end().offset;) {
      const Bytes bytes = must(log.read(offset, 1));
      REQUIRE((!bytes.empty() && record::Batch(bytes).base_offset() == offset));
      offset = record::Batch(bytes).next_offset();
    }
  }
}

TEST_CASE("a full disk refuses a lone voter's append, or keeps it in memory until there is room") {
  const test::WithoutWarnings quiet;
  test::CrashingDisk disk(1);
  LoneScenario scenario(disk, 1);
  must(scenario.recover());
  const MetadataLog& log = scenario.member().log();
  const Offset end = log.end().offset;

  disk.fail_at(0, Fault::no_space);
  CHECK(is_disk_full(scenario.append(WhenFull::fail).error()));
  CHECK(log.end().offset == end);
  disk.fail_at(0, Fault::no_space);
  must(scenario.append(WhenFull::keep_in_memory));
  CHECK(log.committed() == end + 1);
  CHECK(log.written_end() == end);

  SUBCASE("the next append writes it") {
    must(scenario.append(WhenFull::fail));
  }
  SUBCASE("closing writes it") {
    CHECK(must(scenario.member().close()));
  }
  disk.cut_power();
  must(scenario.recover());
  CHECK(scenario.has_everything());
}

TEST_CASE("two snapshots are kept, and the older stands in for a damaged newer one") {
  const test::WithoutWarnings quiet;
  test::CrashingDisk disk(1);
  LoneScenario scenario(disk, 1);
  scenario.run();
  const std::string directory = quorum::log_directory("/data");
  const auto snapshots = must(list_snapshots(disk, directory));
  REQUIRE(snapshots.size() == 2);
  CHECK_FALSE(disk.exists(directory + "/00000000000000000000.log"));
  const auto damage = [&](size_t index) {
    const std::string path = snapshot_path(directory, snapshots[index]);
    must(must(disk.open(path, OpenMode::write))->write_at(200, "damage"));
  };

  damage(1);
  SUBCASE("one") {
    must(scenario.recover());
    CHECK(scenario.has_everything());
    CHECK(must(list_snapshots(disk, directory)).size() == 1);
  }
  SUBCASE("with both damaged it refuses, and moves neither") {
    damage(0);
    CHECK(scenario.recover().code() == ErrorCode::corrupt_message);
    CHECK(must(list_snapshots(disk, directory)) == snapshots);
  }
}
