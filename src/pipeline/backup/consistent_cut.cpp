#include "pipeline/backup/consistent_cut.h"

#include "base/clock.h"
#include "base/logging.h"
#include "client/admin/log_offsets.h"
#include "client/admin/transactions.h"

#include <algorithm>
#include <fmt/ranges.h>

namespace beck::pipeline {
namespace {

/// How long a marker is taken to need at most, if the coordinator cannot be asked.
constexpr int64_t longest_marker_delay_ms = 2'000;
constexpr int64_t longest_search_ms = 15'000;
/// The records between the samples are read after each series, which is twice as long as the last.
constexpr int32_t longest_series = 64;

class CutSearch {
public:
  CutSearch(client::Admin& admin, client::BatchReader& reader, const client::Topics& topics)
      : admin_(admin), reader_(reader), topics_(topics),
        partitions_(client::partitions_of(topics)) {}

  Result<Cuts> run();

private:
  int32_t last_round() const { return static_cast<int32_t>(sample_times_ms_.size()) - 1; }
  Status sample();
  Status read_to_last_sample();
  TransactionHistory::OpenTransactions ask_coordinators();

  client::Admin& admin_;
  client::BatchReader& reader_;
  const client::Topics& topics_;
  const client::Partitions partitions_;
  /// The round in which each partition first had each end.
  std::map<TopicPartition, std::map<Offset, int32_t>> rounds_;
  std::vector<int64_t> sample_times_ms_;
  client::Offsets read_ends_;
  TransactionHistory history_;
};

Status CutSearch::sample() {
  // One round trip, unless a leader has moved.
  client::Offsets ends =
      client::peek_offsets(admin_, topics_, partitions_, protocol::offset_query::latest);
  if (ends.size() != partitions_.size()) {
    BECK_ASSIGN(ends,
                client::list_all_offsets(admin_, partitions_, protocol::offset_query::latest));
  }
  sample_times_ms_.push_back(steady_clock_ms());
  for (const auto& [name, end] : ends) {
    rounds_[name].emplace(end, last_round());
  }
  return {};
}

Status CutSearch::read_to_last_sample() {
  client::ReadRanges ranges;
  for (auto& [name, read_end] : read_ends_) {
    const Offset end = std::max(rounds_.at(name).rbegin()->first, read_end);
    ranges[name] = {{std::exchange(read_end, end)}, end};
  }
  return reader_.read(ranges, [this](const client::FetchedBatch& fetched) -> Result<bool> {
    const auto& rounds = rounds_.at(*fetched.partition);
    if (const auto round = rounds.upper_bound(fetched.batch.base_offset()); round != rounds.end()) {
      history_.add(*fetched.partition, fetched.batch, round->second);
    }
    return true;
  });
}

// Kafka before 3.0 cannot be asked, and any leaves out the ids that the user may not describe.
TransactionHistory::OpenTransactions CutSearch::ask_coordinators() {
  TransactionHistory::OpenTransactions open;
  const auto listed =
      client::list_transactions(admin_, {.state_filters = {"Ongoing", "PrepareCommit"}});
  for (const auto& [id, listing] :
       listed ? *listed : std::map<std::string, client::TransactionListing>()) {
    (listing.state == "Ongoing" ? open.undecided : open.committing).insert(listing.producer_id);
  }
  const int64_t quiet_since_ms = steady_clock_ms() - longest_marker_delay_ms;
  open.quiet_round = static_cast<int32_t>(
      std::ranges::upper_bound(sample_times_ms_, quiet_since_ms) - sample_times_ms_.begin() - 1);
  return open;
}

Result<Cuts> CutSearch::run() {
  BECK_ASSIGN(read_ends_,
              client::list_all_offsets(admin_, partitions_, protocol::offset_query::latest,
                                       protocol::isolation::read_committed));
  BECK_TRY(sample());
  Cuts cuts;
  for (const auto& [name, stable] : read_ends_) {
    cuts[name] = {.stable = stable,
                  .high_watermark = std::max(rounds_.at(name).begin()->first, stable)};
  }
  const int64_t deadline_ms = steady_clock_ms() + longest_search_ms;
  for (int32_t series = 1;; series = std::min(2 * series, longest_series)) {
    for (int32_t count = 1; count < series && steady_clock_ms() < deadline_ms; ++count) {
      BECK_TRY(sample());
    }
    const auto open = history_.has_open_transactions() ? ask_coordinators()
                                                       : TransactionHistory::OpenTransactions();
    BECK_TRY(sample());
    BECK_TRY(read_to_last_sample());
    const std::set<ProducerId> unproven = history_.choose(last_round(), open);
    if (!unproven.empty() && steady_clock_ms() < deadline_ms) {
      client::run_for(admin_.cluster().loop(), series == longest_series ? longest_series : 0);
      continue;
    }
    if (!unproven.empty()) {
      log_warning("the transactions of the producers {} could not be told apart for certain, so "
                  "the last of each may be incomplete until the next run",
                  fmt::join(unproven, ", "));
    }
    history_.apply_to(cuts);
    return cuts;
  }
}

} // namespace

Result<Cuts> find_consistent_cut(client::Admin& admin, client::BatchReader& reader,
                                 const client::Topics& topics) {
  return CutSearch(admin, reader, topics).run();
}

} // namespace beck::pipeline
