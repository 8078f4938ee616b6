#include "quorum/lone_voter.h"
#include "quorum/snapshot.h"
#include "support/crash_scenarios.h"
#include "support/fixtures.h"

using namespace beck;
using namespace beck::quorum;
using test::must;

namespace {

struct ManualExecutor final : Executor {
  std::deque<Task> tasks;

  void post(Task task) override { tasks.push_back(std::move(task)); }
  void run_all() {
    for (; !tasks.empty(); tasks.pop_front()) {
      tasks.front()();
    }
  }
};

/// The state is the list of all values, so a snapshot holds every one.
class VoterScenario {
public:
  VoterScenario(test::CrashingDisk& disk, unsigned seed) : disk_(disk), random_(seed) {
    must(disk.make_directory("/data"));
    must(disk.sync_directory("/"));
    must(LoneVoter::format(disk, "/data", {NodeId(1), Uuid{1, 2}, "C", {"localhost", 1}}));
    must(disk.sync_directory("/data"));
  }

  void run() {
    has_failed_ = !recover();
    for (int turn = 0; turn < 14 && !has_failed_ && !disk_.is_down(); ++turn) {
      for (auto count = 1 + random_() % 3; count > 0 && !has_failed_; --count) {
        const Bytes values[] = {std::to_string(random_())};
        if (voter_->append(values, WhenFull::fail)) {
          written_.push_back(values[0]);
          ends_.push_back(voter_->end_offset());
        }
      }
      threads_.run_all();
      if (!has_failed_ && voter_->wants_snapshot({.max_bytes = 350})) {
        voter_->take_snapshot(
            [values = written_]() -> Result<std::vector<Bytes>> { return values; });
      }
    }
    threads_.run_all();
  }

  Status recover() {
    threads_.tasks.clear();
    voter_.reset();
    recovered_.clear();
    BECK_ASSIGN(directory_, storage::DataDirectory::lock(disk_, "/data", 5));
    const auto on_value = [this](Offset, ByteView value) {
      recovered_.emplace_back(value);
      return Status();
    };
    const auto on_commit = [this](const Result<Offset>& end) {
      has_failed_ |= !end;
      committed_ = has_failed_ ? committed_ : *end;
    };
    BECK_ASSIGN(voter_,
                LoneVoter::open(*directory_, NodeId(1), {threads_, threads_}, on_value, on_commit));
    return {};
  }

  void check() {
    must(recover());
    REQUIRE(voter_->kraft_version() == 1);
    REQUIRE(std::ssize(recovered_) >= std::ranges::upper_bound(ends_, committed_) - ends_.begin());
    REQUIRE(recovered_.size() <= written_.size());
    REQUIRE(std::equal(recovered_.begin(), recovered_.end(), written_.begin()));
  }

  bool has_everything() const { return recovered_ == written_; }

private:
  test::CrashingDisk& disk_;
  std::mt19937 random_;
  std::unique_ptr<storage::DataDirectory> directory_;
  ManualExecutor threads_;
  std::unique_ptr<LoneVoter> voter_;
  bool has_failed_ = false;

  std::vector<Bytes> written_;
  std::vector<Offset> ends_;
  Offset committed_{0};
  std::vector<Bytes> recovered_;
};

} // namespace

TEST_CASE("a fault at any step of a metadata append or snapshot loses no committed record") {
  const test::WithoutWarnings quiet;
  for (const unsigned seed : test::crash_seeds()) {
    CHECK(test::fail_at_every_step<VoterScenario>(seed) > 150);
  }
}

TEST_CASE("two snapshots are kept, and the older stands in for a damaged newer one") {
  const test::WithoutWarnings quiet;
  test::CrashingDisk disk(1);
  VoterScenario scenario(disk, 1);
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
