#include "pipeline/share/remaining_records.h"

#include <doctest/doctest.h>

namespace beck::pipeline {
namespace {

/// A member of a group that has offsets 10 to 14 of one partition to read.
struct SharingMember {
  const TopicPartition name{"jobs", 0};
  RemainingRecords remaining{client::LogRanges{{name, {Offset(10), Offset(15)}}}};

  void take(int64_t offset) { remaining.on_taken(name, {.offset = Offset(offset)}); }
  void accept(int64_t offset) { remaining.on_let_go({.offset = Offset(offset)}, false); }
  void release(int64_t offset) { remaining.on_let_go({.offset = Offset(offset)}, true); }
  void hear(int64_t start, std::optional<int64_t> lag) {
    remaining.on_group_offsets({{name, {.start = Offset(start), .lag = lag}}});
  }
};

TEST_CASE_FIXTURE(SharingMember, "a released record remains, and one beyond the end never does") {
  take(10);
  take(11);
  take(15);
  CHECK(remaining.count() == 3);
  accept(10);
  release(11);
  release(15);
  CHECK(remaining.count() == 4);
  CHECK(!remaining.holds_any());
}

TEST_CASE_FIXTURE(SharingMember, "the group's start offset tells what other members finished") {
  hear(13, 100);
  CHECK(remaining.count() == 2);
  hear(-1, std::nullopt);
  CHECK(remaining.count() == 2);
  hear(20, 100);
  CHECK(!remaining.has_any_in(name));
}

TEST_CASE_FIXTURE(SharingMember, "nothing remains when a member holds all of the group's lag") {
  take(10);
  take(11);
  hear(10, 3);
  CHECK(remaining.count() == 1);
  hear(10, 2);
  CHECK(remaining.count() == 0);
  release(10);
  CHECK(remaining.count() == 1);
}

TEST_CASE_FIXTURE(SharingMember, "a record that comes again while it is held counts once") {
  take(10);
  take(10);
  CHECK(remaining.count() == 4);
}

TEST_CASE_FIXTURE(SharingMember, "after a lost acknowledgement only the group's word counts") {
  take(10);
  take(11);
  accept(10);
  remaining.on_acknowledgements_lost();
  CHECK(remaining.count() == 4);
}

} // namespace
} // namespace beck::pipeline
