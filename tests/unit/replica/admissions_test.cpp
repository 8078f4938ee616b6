#include "replica/admissions.h"
#include "support/fixtures.h"

using namespace beck;
using namespace beck::replica;
using test::must;

namespace {

struct Door {
  Admissions admissions;
  storage::ProducerState producers;

  static TransactionalWrite write(int16_t epoch, bool enrols, int32_t sequence = 0) {
    return {ProducerId(7), ProducerEpoch(epoch), sequence, enrols};
  }
  Ticket issue(const TransactionalWrite& write) {
    return must(admissions.issue(write, producers, 0));
  }
  ErrorCode check(const TransactionalWrite& write, Ticket ticket) const {
    return admissions.check(write, ticket, producers).code();
  }
  void mark(int16_t epoch) {
    const record::TransactionMarker marker{ProducerId(7), ProducerEpoch(epoch), false, 0};
    producers.apply(record::Batch(marker.to_batch(0).view()));
    admissions.note_marker(marker);
  }
};

} // namespace

TEST_CASE_FIXTURE(Door,
                  "a marker between the coordinator's answer and the append voids the ticket") {
  const Ticket stale = issue(write(0, false));
  CHECK(check(write(0, false), stale) == ErrorCode::none);
  mark(0);
  CHECK(check(write(0, false), stale) == ErrorCode::invalid_txn_state);
  const Ticket fresh = issue(write(0, false));
  CHECK(check(write(0, false), stale) == ErrorCode::invalid_txn_state);
  CHECK(check(write(0, false), fresh) == ErrorCode::none);
}

TEST_CASE_FIXTURE(Door, "the marker that begins an epoch does not void that epoch's ticket") {
  const Ticket ticket = issue(write(1, true));
  mark(1);
  CHECK(check(write(1, true), ticket) == ErrorCode::none);
  mark(2);
  CHECK(check(write(1, true), ticket) == ErrorCode::invalid_producer_epoch);
}

TEST_CASE_FIXTURE(Door, "a batch does not overtake one that the coordinator has put off") {
  issue(write(0, false, 5));
  const Ticket ticket = issue(write(0, false, 6));
  CHECK(check(write(0, false, 6), ticket) == ErrorCode::out_of_order_sequence_number);
  CHECK(check(write(0, false, 5), ticket) == ErrorCode::none);
}

TEST_CASE_FIXTURE(Door, "a ticket of an earlier leader epoch has the producer try again") {
  const Ticket earlier = issue(write(1, true));
  admissions.note_new_leader_epoch();
  const Ticket later = issue(write(1, true));
  CHECK(check(write(1, true), earlier) == ErrorCode::not_leader_or_follower);
  CHECK(check(write(1, true), later) == ErrorCode::none);
}

TEST_CASE_FIXTURE(Door, "a late marker of an earlier transaction does not void a ticket") {
  const Ticket ticket = issue(write(2, true));
  mark(1);
  CHECK(check(write(2, true), ticket) == ErrorCode::none);
}

TEST_CASE_FIXTURE(Door, "a batch behind a transaction's first, which was put off, is put off too") {
  issue(write(1, true, 0));
  const Ticket ticket = issue(write(1, true, 1));
  CHECK(check(write(1, true, 1), ticket) == ErrorCode::not_enough_replicas);
}
