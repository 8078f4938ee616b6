#include "replica/flusher.h"
#include "replica/partition.h"
#include "support/faulty_disk.h"
#include "support/logs.h"

#include <future>

using namespace beck;
using test::must;

namespace {

/// A leader with a segment for each batch. Its background work runs when the test turns the loop.
struct Leader {
  test::ScratchDirectory scratch;
  test::FaultyDisk disk;
  storage::FileCache files{disk, 4};
  net::EventLoop loop;
  net::Scheduler scheduler{loop};
  replica::Flusher flusher{loop, scheduler};
  const Task on_progress = [] {};
  const std::shared_ptr<replica::Partition> partition = std::make_shared<replica::Partition>(
      TopicPartition{"t", 0}, nullptr,
      storage::Log::create(files, scratch / "t-0", Uuid{1, 2}, LeaderEpoch(0),
                           test::config_with({})),
      replica::ReplicaServices{loop, flusher, scheduler, on_progress});

  void configure(Properties overrides) const {
    constexpr NodeId self{1};
    overrides.insert({{"internal.segment.bytes", "100"}, {"retention.ms", "-1"}});
    partition->update(
        {.replicas = {self}, .in_sync = {self}, .leader = self, .leader_epoch = LeaderEpoch(0)},
        self, test::config_with(overrides));
  }
  void append() const { must(partition->append(test::batch_of(2).bytes(), true, 0)); }
  bool is_synced() const { return partition->progress()->recovery_point > Offset(0); }
};

} // namespace

TEST_CASE("a lowered flush.ms does not wait for the deadline that the old one set") {
  Leader leader;
  leader.configure({{"flush.ms", "3600000"}});
  leader.append();
  leader.loop.poll();
  CHECK_FALSE(leader.is_synced());

  leader.configure({{"flush.ms", "1"}});
  bool is_late = false;
  leader.scheduler.after(10'000, [&] { is_late = true; });
  while (!leader.is_synced() && !is_late) {
    leader.loop.run_once();
  }
  CHECK(leader.is_synced());
}

TEST_CASE("records that are deleted while others are being removed go at once too") {
  Leader leader;
  leader.configure({});
  for (int i = 0; i < 3; ++i) {
    leader.append();
  }
  const std::string second_segment = leader.scratch / "t-0/00000000000000000002.log";
  REQUIRE(leader.disk.exists(second_segment));
  leader.disk.after_removal = [&] {
    const auto delete_more = [&] { return leader.partition->delete_records(Offset(4)); };
    must(std::async(std::launch::async, delete_more).get());
  };
  must(leader.partition->delete_records(Offset(2)));
  CHECK_FALSE(leader.disk.exists(second_segment));
}
