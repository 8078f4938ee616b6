#include "coordinator/share/in_flight_records.h"
#include "coordinator/share/share_shard.h"
#include "support/shard_bench.h"

#include <algorithm>
#include <random>

using namespace beck;
using namespace beck::coordinator;
using namespace beck::protocol;
using test::must;

namespace {

const config::GroupConfig limits{.lock_duration_ms = 1000,
                                 .delivery_count_limit = 5,
                                 .max_record_locks = 40,
                                 .allows_renewal = true};

/// One partition's leader and its share coordinator, against a model of who holds each record.
class Simulation {
public:
  explicit Simulation(unsigned seed) : random_(seed) {
    for (Offset first{0}; first.value < 400; first = log_.back().last + 1) {
      first = first + (random_() % 10 == 0 ? 7 : 0); // As compaction leaves it.
      log_.push_back({first, first + static_cast<int64_t>(random_() % 9)});
    }
    must(bench_.ask(
        [&](Effects& effects) { return bench_.shard->initialize(key_, 1, Offset(0), effects); }));
    restart();
  }

  void disturb() {
    const auto choice = random_() % 100;
    const std::string member(1, static_cast<char>('a' + random_() % 4));
    if (choice < 35) {
      acquire(member);
    } else if (choice < 80) {
      acknowledge(member, false);
    } else if (choice < 85) {
      intrude(member);
    } else if (choice < 89) {
      records_->release(member, limits);
      std::erase_if(locks_, [&](const auto& lock) { return lock.second.member == member; });
    } else if (choice < 97) {
      pass(static_cast<int64_t>(random_() % 800));
    } else {
      restart();
    }
    // A kill can fall between a change and its write.
    random_() % 50 == 0 ? restart() : store();
  }

  /// With nothing more going wrong, every record comes to an end.
  void drain() {
    pass(limits.lock_duration_ms);
    for (int round = 0; round < 1000 && records_->start() <= log_.back().last; ++round) {
      acquire("z");
      acknowledge("z", true);
      store();
    }
    restart();
    REQUIRE(records_->start() == log_.back().last + 1);
    for (const BatchSpan& batch : log_) {
      for (Offset offset = batch.first; offset <= batch.last; offset = offset.next()) {
        INFO("offset ", offset.value);
        REQUIRE((finished_.contains(offset) || deliveries_[offset] == limits.delivery_count_limit));
      }
    }
  }

private:
  struct Lock {
    std::string member;
    int64_t deadline_ms = 0;
  };

  void restart() {
    bench_.reload();
    epoch_ = epoch_.next();
    records_.emplace(must(bench_.ask(
        [&](Effects& effects) { return bench_.shard->read_state(key_, epoch_, effects); })));
    locks_.clear();
    unconfirmed_.clear();
  }

  void store() {
    if (auto update = records_->take_update()) {
      update->state_epoch = 1;
      update->leader_epoch = epoch_;
      must(bench_.ask(
          [&](Effects& effects) { return bench_.shard->update(key_, *update, effects); }));
    }
    finished_.merge(unconfirmed_);
  }

  void pass(int64_t span_ms) {
    bench_.pass(span_ms);
    records_->expire(bench_.now_ms, limits);
    std::erase_if(locks_,
                  [&](const auto& lock) { return lock.second.deadline_ms <= bench_.now_ms; });
  }

  void acquire(const std::string& member) {
    const AcquireRequest demand{member, static_cast<int64_t>(1 + random_() % 25),
                                random_() % 2 == 0};
    const auto offer = records_->offer(demand.max_records, limits);
    const auto first =
        offer ? std::ranges::lower_bound(log_, offer->first, {}, &BatchSpan::last) : log_.end();
    if (first == log_.end()) {
      return;
    }
    const std::span batches(first, std::min<size_t>(1 + random_() % 6, log_.end() - first));
    int64_t count = 0;
    for (const auto& run : records_->acquire(demand, batches, limits, bench_.now_ms)) {
      REQUIRE(
          (run.first_offset >= batches.front().first && run.last_offset <= batches.back().last));
      REQUIRE(run.delivery_count <= limits.delivery_count_limit);
      for (Offset offset = run.first_offset; offset <= run.last_offset;
           offset = offset.next(), ++count) {
        INFO("offset ", offset.value);
        REQUIRE(locks_.try_emplace(offset, Lock{member, bench_.now_ms + limits.lock_duration_ms})
                    .second);
        REQUIRE_FALSE(finished_.contains(offset));
        deliveries_[offset] = run.delivery_count;
      }
    }
    REQUIRE((!demand.is_exact || count <= demand.max_records));
  }

  void acknowledge(const std::string& member, bool accepts_all) {
    using namespace acknowledge_type;
    constexpr int8_t types[] = {accept, accept, release, release, release, reject, renew};
    std::vector<AcknowledgementBatch> batches;
    for (auto lock = locks_.begin(); lock != locks_.end();) {
      const Offset offset = lock->first;
      if (lock->second.member != member || (!accepts_all && random_() % 8 == 0)) {
        ++lock;
        continue;
      }
      const int8_t type = accepts_all ? accept : types[random_() % std::size(types)];
      if (batches.empty() || batches.back().last_offset + 1 != offset) {
        batches.push_back({offset});
      }
      batches.back().last_offset = offset;
      batches.back().acknowledge_types.push_back(type);
      if (type == accept || type == reject) {
        unconfirmed_.insert(offset);
      }
      lock->second.deadline_ms = bench_.now_ms + limits.lock_duration_ms;
      lock = type == renew ? std::next(lock) : locks_.erase(lock);
    }
    must(check_acknowledgements(batches, true));
    must(records_->acknowledge(member, batches, limits, bench_.now_ms));
  }

  void intrude(const std::string& member) {
    const auto lock = std::ranges::find_if(
        locks_, [&](const auto& each) { return each.second.member != member; });
    if (lock != locks_.end()) {
      const AcknowledgementBatch batches[] = {
          {lock->first, lock->first, {acknowledge_type::accept}}};
      REQUIRE(records_->acknowledge(member, batches, limits, bench_.now_ms).code() ==
              ErrorCode::invalid_record_state);
    }
  }

  std::mt19937 random_;
  test::ShardBench<ShareShard> bench_{
      [] { return std::make_unique<ShareShard>(ShareShard::Limits{7, 2000}); }};
  const ShareKey key_{"g", {bench_.set_topic("t", 1), 0}};
  std::vector<BatchSpan> log_;
  LeaderEpoch epoch_;
  std::optional<InFlightRecords> records_;

  std::map<Offset, Lock> locks_;
  std::map<Offset, int64_t> deliveries_;
  std::set<Offset> unconfirmed_;
  std::set<Offset> finished_;
};

} // namespace

TEST_CASE("no record is locked twice, none comes again once confirmed, and all come to an end") {
  for (unsigned seed = 0; seed < 40; ++seed) {
    INFO("seed ", seed);
    Simulation simulation(seed);
    for (int step = 0; step < 500; ++step) {
      INFO("step ", step);
      simulation.disturb();
    }
    simulation.drain();
  }
}

TEST_CASE("a write that a later one has overtaken does not take the start back") {
  test::ShardBench<ShareShard> bench(
      [] { return std::make_unique<ShareShard>(ShareShard::Limits{10, 60'000}); });
  const ShareKey key{"group", {bench.set_topic("queue", 1), 0}};
  const auto start_after_write = [&](int64_t start) {
    const ShareUpdate update{.state_epoch = 1, .start_offset = Offset(start)};
    must(bench.ask([&](Effects& effects) { return bench.shard->update(key, update, effects); }));
    bench.reload();
    return must(bench.ask([&](Effects& effects) { return bench.shard->summarise(key, effects); }))
        .start_offset.value;
  };
  must(bench.ask(
      [&](Effects& effects) { return bench.shard->initialize(key, 1, Offset(0), effects); }));
  CHECK(start_after_write(300) == 300);
  CHECK(start_after_write(100) == 300);
  CHECK(start_after_write(301) == 301);
}
