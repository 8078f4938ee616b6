#include "quorum/other_leader_search.h"

#include "quorum/messages.h"
#include "record/batch.h"

#include <algorithm>

namespace beck::quorum {

using namespace protocol;

namespace {

constexpr int64_t questions_per_fetch_timeout = 4;

std::optional<int64_t> time_of_first(ByteView batches) {
  const auto batch = record::take_batch(batches);
  if (!batch) {
    return std::nullopt;
  }
  const std::optional<record::Batch>& whole = *batch;
  return whole ? std::optional(whole->max_timestamp()) : std::nullopt;
}

} // namespace

int64_t OtherLeaderSearch::poll() {
  if (!options_.searches_for_rivals || !member_.leads() || !member_.is_only_voter()) {
    servers_.clear();
    return INT64_MAX;
  }
  int64_t next_ms = INT64_MAX;
  for (const Address& address : options_.bootstrap) {
    if (address == address_in(options_.endpoints, options_.listener_name)) {
      continue;
    }
    Server& server =
        servers_.try_emplace(address, Server{.next_question_ms = world_.steady_ms()}).first->second;
    if (world_.steady_ms() >= server.next_question_ms) {
      ask(address, server);
    }
    next_ms = std::min(next_ms, server.next_question_ms);
  }
  return next_ms;
}

std::vector<OtherLeaderSearch::OtherLeader> OtherLeaderSearch::rivals() const {
  std::vector<OtherLeader> found;
  for (const auto& [address, server] : servers_) {
    if (server.rival) {
      found.push_back(*server.rival);
    }
  }
  return found;
}

void OtherLeaderSearch::ask(const Address& address, Server& server) {
  const int64_t now_ms = world_.steady_ms();
  // An answer brings this forward. None comes if the member abandons its requests.
  server.next_question_ms = now_ms + 3 * options_.tuning.request_timeout_ms;
  const FetchRequest::Partition first_batch{.current_leader_epoch = server.epoch,
                                            .last_fetched_epoch = LeaderEpoch(0)};
  world_.send(
      address,
      RaftRequest<FetchRequest>{
          {.cluster_id = server.is_foreign ? std::nullopt : std::optional(options_.cluster_id),
           .max_bytes = 1,
           .topics = {{topic_name, storage::metadata_topic_id, {first_batch}}}},
          [this, address, now_ms](const auto& answer) { on_answer(address, now_ms, answer); }});
}

void OtherLeaderSearch::on_answer(const Address& address, int64_t asked_ms,
                                  const Result<FetchResponse>& answer) {
  const auto found = servers_.find(address);
  if (found == servers_.end()) {
    return;
  }
  Server& server = found->second;
  const int64_t now_ms = world_.steady_ms();
  const int64_t timeout_ms = options_.tuning.fetch_timeout_ms;
  const int64_t next_ms = now_ms + std::max<int64_t>(timeout_ms / questions_per_fetch_timeout, 1);
  if (answer && answer->error_code == ErrorCode::inconsistent_cluster_id && !server.is_foreign) {
    server = {.is_foreign = true, .next_question_ms = now_ms};
    return;
  }
  const auto* entry = answer ? entry_in(answer->responses) : nullptr;
  if (entry == nullptr) {
    server = {.next_question_ms = next_ms};
    return;
  }
  // Only the leader of the epoch that a fetch names answers it without an error.
  const auto [leader, epoch] = entry->current_leader;
  const bool is_other = leader.is_set() && (leader != options_.self.id || server.is_foreign);
  if (entry->error_code != ErrorCode::none || !is_other) {
    server = {.epoch = std::max(epoch, LeaderEpoch(0)),
              .is_foreign = server.is_foreign,
              .next_question_ms = epoch > server.epoch ? now_ms : next_ms};
    return;
  }
  server.next_question_ms = next_ms;
  const int64_t since_ms = server.leading_since_ms.value_or(now_ms);
  server.leading_since_ms = since_ms;
  // The leader of an earlier epoch may be this quorum's last, until it misses its majority.
  if (server.is_foreign || epoch >= member_.epoch() || asked_ms - since_ms >= 2 * timeout_ms) {
    server.rival =
        OtherLeader{.leader = leader,
                    .address = address,
                    .seen_for_ms = now_ms - since_ms,
                    .is_older = !server.is_foreign && began_earlier(entry->records.view)};
  }
}

/// A log whose first batch has given way to a snapshot cannot be dated.
bool OtherLeaderSearch::began_earlier(ByteView first_batches) const {
  const MetadataLog& log = member_.log();
  const Result<Bytes> own = log.start() == Offset(0) ? log.read(Offset(0), 1) : Bytes();
  const auto own_ms = own ? time_of_first(*own) : std::nullopt;
  const auto other_ms = time_of_first(first_batches);
  return own_ms && other_ms && *other_ms < *own_ms;
}

} // namespace beck::quorum
