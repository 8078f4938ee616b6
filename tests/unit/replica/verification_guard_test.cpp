#include "replica/verification_guard.h"
#include "support/fixtures.h"

using namespace beck;
using namespace beck::replica;
using test::must;

namespace {

struct Verifier {
  TransactionVerifications verifications;
  storage::ProducerState producers;

  static TransactionalWrite write(int16_t epoch, bool adds_partition, int32_t sequence = 0) {
    return {ProducerId(7), ProducerEpoch(epoch), sequence, adds_partition};
  }
  VerificationGuard start(const TransactionalWrite& write) {
    return must(verifications.start(write, producers, 0));
  }
  ErrorCode check(const TransactionalWrite& write, VerificationGuard guard) const {
    return verifications.check(write, guard, producers).code();
  }
  void mark(int16_t epoch) {
    const record::TransactionMarker marker{ProducerId(7), ProducerEpoch(epoch), false, 0};
    producers.apply(record::Batch(marker.to_batch(0).view()));
    verifications.note_marker(marker);
  }
};

} // namespace

TEST_CASE_FIXTURE(Verifier,
                  "a marker between the coordinator's answer and the append voids the guard") {
  const VerificationGuard stale = start(write(0, false));
  CHECK(check(write(0, false), stale) == ErrorCode::none);
  mark(0);
  CHECK(check(write(0, false), stale) == ErrorCode::invalid_txn_state);
  const VerificationGuard fresh = start(write(0, false));
  CHECK(check(write(0, false), stale) == ErrorCode::invalid_txn_state);
  CHECK(check(write(0, false), fresh) == ErrorCode::none);
}

TEST_CASE_FIXTURE(Verifier, "the marker that begins an epoch does not void that epoch's guard") {
  const VerificationGuard guard = start(write(1, true));
  mark(1);
  CHECK(check(write(1, true), guard) == ErrorCode::none);
  mark(2);
  CHECK(check(write(1, true), guard) == ErrorCode::invalid_producer_epoch);
}

TEST_CASE_FIXTURE(Verifier, "a batch does not overtake one that the coordinator has put off") {
  start(write(0, false, 5));
  const VerificationGuard guard = start(write(0, false, 6));
  CHECK(check(write(0, false, 6), guard) == ErrorCode::out_of_order_sequence_number);
  CHECK(check(write(0, false, 5), guard) == ErrorCode::none);
}

TEST_CASE_FIXTURE(Verifier, "a guard of an earlier leader epoch has the producer try again") {
  const VerificationGuard earlier = start(write(1, true));
  verifications.note_new_leader_epoch();
  const VerificationGuard later = start(write(1, true));
  CHECK(check(write(1, true), earlier) == ErrorCode::not_leader_or_follower);
  CHECK(check(write(1, true), later) == ErrorCode::none);
}

TEST_CASE_FIXTURE(Verifier, "a late marker of an earlier transaction does not void a guard") {
  const VerificationGuard guard = start(write(2, true));
  mark(1);
  CHECK(check(write(2, true), guard) == ErrorCode::none);
}

TEST_CASE_FIXTURE(Verifier,
                  "a batch behind a transaction's first, which was put off, is put off too") {
  start(write(1, true, 0));
  const VerificationGuard guard = start(write(1, true, 1));
  CHECK(check(write(1, true, 1), guard) == ErrorCode::not_enough_replicas);
}
