#include "support/logs.h"

#include <random>

using namespace beck;
using namespace beck::storage;
using test::must;

namespace {

/// A log that a few producers write transactions to, and what a reader must get of it.
struct History {
  test::ScratchDirectory scratch;
  FileCache files{local_file_system(), 64};
  Log::Config config = test::config_with({{"internal.segment.bytes", "1000"},
                                          {"cleanup.policy", "compact,delete"},
                                          {"min.cleanable.dirty.ratio", "0"},
                                          {"retention.ms", "-1"},
                                          {"delete.retention.ms", "0"}});
  std::unique_ptr<Log> log =
      must(Log::create(files, scratch / "t-0", Uuid{1, 1}, LeaderEpoch(0), config));
  std::map<int64_t, int32_t> sequences;
  std::map<int64_t, std::vector<Offset>> open;
  std::set<Offset> committed;

  /// Each record has a key of its own, so that compaction takes only what was aborted.
  void write(int64_t producer) {
    Buffer batch = test::batch_with({{std::to_string(log->end_offset().value), "v"}}, 1000,
                                    {.attributes = record::attribute::transactional,
                                     .producer_id = ProducerId(producer),
                                     .producer_epoch = ProducerEpoch(0),
                                     .base_sequence = sequences[producer]++});
    open[producer].push_back(must(log->append(batch.bytes(), 1000)).base_offset);
  }

  void end(int64_t producer, bool commits) {
    must(log->append(record::TransactionMarker{ProducerId(producer), ProducerEpoch(0), commits, 0},
                     1000));
    if (commits) {
      committed.insert(open[producer].begin(), open[producer].end());
    }
    open.erase(producer);
  }

  void reopen(bool is_clean) {
    if (is_clean) {
      must(must(log->plan_close()).run());
    }
    const LogHints hints{is_clean, is_clean ? log->end_offset() : log->recovery_point(),
                         log->start_offset()};
    log.reset();
    log = must(Log::open(files, scratch / "t-0", hints, config));
  }

  Offset stable() const { return log->stable_offset(log->end_offset()); }

  /// As a client does: each fetch's list holds from a transaction's start to its producer's marker.
  std::set<Offset> read_from(Offset from) const {
    std::set<Offset> shown;
    while (from < stable()) {
      auto listing = log->aborted().list(from, stable());
      REQUIRE(listing.end > from);
      std::set<ProducerId> aborting;
      test::visit_log(*log, [&](const record::Batch& batch) {
        if (batch.base_offset() < from || batch.base_offset() >= listing.end) {
          return;
        }
        std::erase_if(listing.entries, [&](const AbortedTransactionEntry& entry) {
          return entry.first_offset <= batch.last_offset() &&
                 (aborting.insert(entry.producer_id), true);
        });
        if (batch.is_control() && batch.record_count() > 0) {
          aborting.erase(batch.producer_id());
        } else if (batch.record_count() > 0 && !aborting.contains(batch.producer_id())) {
          shown.insert(batch.base_offset());
        }
      });
      from = listing.end;
    }
    return shown;
  }

  void check_from(Offset from) const {
    Offset first_open = log->end_offset();
    for (const auto& [producer, offsets] : open) {
      first_open = std::min(first_open, offsets.front());
    }
    REQUIRE(stable().value == std::max(first_open, log->start_offset()).value);
    from = std::min(from, stable());
    const bool is_right =
        read_from(from) == std::set(committed.lower_bound(from), committed.lower_bound(stable()));
    REQUIRE(is_right);
  }
};

} // namespace

TEST_CASE("readers get exactly the committed records, through compaction, retention and restarts") {
  for (unsigned seed = 1; seed <= 3; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    const auto below = [&](int64_t limit) { return static_cast<int64_t>(random() % limit); };
    History history;
    for (int step = 0; step < 400; ++step) {
      Log& log = *history.log;
      const int64_t roll = below(100);
      if (roll < 55) {
        history.write(below(3));
      } else if (roll < 90) {
        history.end(below(3), below(2) == 0);
      } else if (roll < 95) {
        must(log.flush());
        must(test::compact(log, 2000 + step));
      } else if (roll < 97) {
        log.advance_start(std::min(log.start_offset() + below(30), log.end_offset()));
        must(must(log.expire_segments(log.end_offset(), 0)).run());
      } else {
        history.reopen(below(2) == 0);
      }
      const Offset start = history.log->start_offset();
      history.check_from(start + below(history.log->end_offset() - start + 1));
    }
  }
}

TEST_CASE_FIXTURE(History, "a read among very many aborted transactions is cut short") {
  for (size_t i = 0; i < 2 * AbortedTransactions::max_listed; ++i) {
    write(1);
    end(1, i % 10 == 0);
  }
  const auto listing = log->aborted().list(Offset(0), stable());
  CHECK(listing.entries.size() == AbortedTransactions::max_listed);
  CHECK(listing.end < stable());
  check_from(Offset(0));
}

TEST_CASE_FIXTURE(History, "a transaction is unstable until its marker is committed") {
  write(1);
  write(1);
  end(1, true);
  CHECK(log->stable_offset(Offset(2)).value == 0);
  CHECK(log->stable_offset(Offset(3)).value == 3);
}

TEST_CASE_FIXTURE(History, "a torn index of aborted transactions is rebuilt") {
  write(1);
  end(1, false);
  reopen(true);
  const std::string path = scratch / "t-0/00000000000000000000.txnindex";
  must(must(local_file_system().open(path, OpenMode::write))->truncate(20));
  reopen(true);
  CHECK(read_from(Offset(0)).empty());
  CHECK(must(read_aborted_transactions(local_file_system(), path)).size() == 1);
}

TEST_CASE_FIXTURE(History,
                  "rebuilding an old index does not reopen a transaction whose marker is gone") {
  must(log->append(test::batch_with({{"first", Bytes(700, 'v')}}).bytes(), 1000));
  write(1);
  must(log->roll());
  // So large that compaction merges this segment with neither of its neighbours.
  must(log->append(test::batch_with({{"large", Bytes(890, 'v')}}).bytes(), 1000));
  end(1, false);
  log->expire_producers(INT64_MAX);
  for (int round = 0; round < 4; ++round) {
    must(log->append(test::batch_with({{"k", "v"}}).bytes(), 1000));
    must(log->roll());
    must(log->flush());
    must(test::compact(*log, 2000 + round));
  }
  test::visit_log(*log, [](const record::Batch& batch) { REQUIRE_FALSE(batch.is_control()); });
  const std::string index = scratch / "t-0/00000000000000000002.index";
  REQUIRE(local_file_system().exists(index));
  reopen(true);
  must(local_file_system().remove(index));
  reopen(true);
  CHECK(stable() == log->end_offset());
}
