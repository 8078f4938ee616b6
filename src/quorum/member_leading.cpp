#include "base/logging.h"
#include "quorum/member.h"
#include "quorum/messages.h"
#include "quorum/snapshot.h"

#include <algorithm>

// Writing the log, serving it, and finding what is committed.

namespace beck::quorum {

using namespace protocol;

namespace {

constexpr int64_t max_answer_bytes = 8 * mebibyte;
constexpr int64_t max_fetch_wait_ms = 30'000;

} // namespace

Member::Reign& Member::reign() {
  BECK_INVARIANT(reign_);
  return *reign_;
}

const Member::Reign& Member::reign() const {
  BECK_INVARIANT(reign_);
  return *reign_;
}

Status Member::take_office() {
  enter(Role::leader, INT64_MAX);
  reign_ = Reign{log_.end().offset, Progress(options_.self, world_.steady_ms())};
  reported_leader_.reset();
  log_.begin_epoch(state_.epoch);
  log_info("this is the active controller, in epoch {}", state_.epoch);

  LeaderChangeMessage change{0, options_.self.id};
  for (const Voter& voter : voters().voters) {
    change.voters.push_back({voter.voter_id});
    if (granted_.contains(voter.voter_id)) {
      change.granting_voters.push_back({voter.voter_id});
    }
  }
  std::vector records{ControlRecord::of(record::ControlType::leader_change, change)};
  // The first leader copies the voters from the formatter's snapshot into the log.
  const Voter* recorded = find_voter(voters(), options_.self.id);
  if (log_.membership().voters && is_voter(voters(), options_.self) &&
      (log_.voters_end() == Offset(0) || !are_alike(*recorded, own_entry()))) {
    const Membership mended{log_.membership().kraft_version, with_voter(voters(), own_entry())};
    std::ranges::move(mended.records(), std::back_inserter(records));
  }
  return append_batch(build_batch(records, world_.wall_ms()), WhenFull::keep_in_memory);
}

void Member::lead() {
  // Half as long again as a follower waits, so that a slow round does not end an epoch.
  const int64_t patience_ms = tuning_.fetch_timeout_ms * 3 / 2;
  if (!is_only_voter() &&
      is_due(reign().progress.supported_ms(voters(), world_.steady_ms()) + patience_ms)) {
    log_warning("a majority of the voters has not fetched for {} ms", patience_ms);
    resign();
    return;
  }
  watch_voter_change();
  if (!is_voter(voters(), options_.self) && log_.voters_end() <= high_watermark()) {
    resign();
    return;
  }
  answer_fetches();
  announce_reign();
}

void Member::end_reign() {
  if (!reign_) {
    return;
  }
  finish_voter_change(failure(ErrorCode::not_leader_or_follower, "the leader has changed"));
  const std::vector<WaitingFetch> fetches = std::move(reign().fetches);
  reign_.reset();
  for (const WaitingFetch& fetch : fetches) {
    answer(fetch.exchange, ErrorCode::not_leader_or_follower);
  }
}

/// Unset until a record of this epoch is committed.
Offset Member::high_watermark() const {
  return reign_ && log_.committed() > reign_->start ? log_.committed() : Offset();
}

Status Member::append(std::span<const Bytes> values, WhenFull when_full) {
  return append_batch(build_batch(values, world_.wall_ms()), when_full);
}

Status Member::append_batch(Buffer batch, WhenFull when_full) {
  if (is_only_voter()) {
    const bool is_lone = options_.keeping == Keeping::original;
    BECK_TRY(log_.append(std::move(batch), is_lone ? when_full : WhenFull::fail));
  } else {
    note(wait_out_descriptors([&] {
      Buffer copy;
      copy.append(batch.view());
      return log_.append(std::move(copy), WhenFull::fail);
    }));
    // The followers write it while the leader syncs.
    answer_fetches();
  }
  note(failure_ ? Status() : log_.sync());
  note(failure_ ? Status() : advance_high_watermark());
  return failure_ ? Status(*failure_) : Status();
}

Status Member::advance_high_watermark() {
  const Offset replicated = reign().progress.replicated_end(voters(), log_.end().offset);
  // A majority can hold an earlier epoch's record, and a later leader still replace it.
  return replicated > reign().start ? log_.commit(replicated) : Status();
}

void Member::answer_fetches() {
  std::erase_if(reign().fetches, [this](const WaitingFetch& fetch) {
    const bool is_over =
        entry_in(fetch.exchange.request.topics)->fetch_offset < log_.written_end() ||
        high_watermark() > fetch.known_high_watermark || is_due(fetch.deadline_ms);
    if (is_over) {
      answer(fetch.exchange, ErrorCode::none);
    }
    return is_over;
  });
}

void Member::answer(const Exchange<FetchRequest>& exchange, ErrorCode code) {
  FetchResponse::PartitionData entry{.error_code = code,
                                     .high_watermark = Offset(),
                                     .log_start_offset = log_.start(),
                                     .current_leader = {state_.leader, state_.epoch}};
  Result<Bytes> records = Bytes();
  if (code == ErrorCode::none) {
    const FetchRequest::Partition& wanted = *entry_in(exchange.request.topics);
    const auto sequel = log_.sequel_to({wanted.last_fetched_epoch, wanted.fetch_offset});
    entry.high_watermark = std::min(high_watermark(), log_.written_end());
    if (sequel.snapshot) {
      entry.snapshot_id = {sequel.snapshot->offset, sequel.snapshot->epoch};
    } else if (sequel.divergence) {
      entry.diverging_epoch = {sequel.divergence->epoch, sequel.divergence->offset};
    } else {
      records = log_.read(wanted.fetch_offset,
                          std::clamp<int64_t>(exchange.request.max_bytes, 1, max_answer_bytes));
    }
  }
  if (!records) {
    exchange.done(records.error());
    return;
  }
  entry.records.view = *records;
  FetchResponse response{.responses = {{topic_name, storage::metadata_topic_id, {entry}}}};
  tell_address(response, state_.leader, leader_address_on(exchange.listener));
  exchange.done(std::move(response));
}

void Member::serve(Exchange<FetchRequest> exchange) {
  const FetchRequest& request = exchange.request;
  const FetchRequest::Partition* wanted = entry_in(request.topics);
  if (const Status ours = check_cluster(request.cluster_id); !ours || wanted == nullptr) {
    exchange.done(FetchResponse{.error_code = ours ? ErrorCode::invalid_request : ours.code()});
    return;
  }
  const bool is_sensible = request.max_wait_ms >= 0 && wanted->fetch_offset.is_set() &&
                           wanted->last_fetched_epoch.is_set() &&
                           wanted->last_fetched_epoch <= wanted->current_leader_epoch;
  const ErrorCode code =
      is_sensible ? check_leads(wanted->current_leader_epoch) : ErrorCode::invalid_request;
  if (code != ErrorCode::none) {
    answer(exchange, code);
    return;
  }
  const int64_t now_ms = world_.steady_ms();
  const ReplicaKey replica{std::max(request.replica_id, request.replica_state.replica_id),
                           wanted->replica_directory_id};
  reign().progress.note_contact(replica, now_ms);
  if (const auto sequel = log_.sequel_to({wanted->last_fetched_epoch, wanted->fetch_offset});
      sequel.snapshot || sequel.divergence) {
    answer(exchange, ErrorCode::none);
    return;
  }
  reign().progress.note_fetch(replica, wanted->fetch_offset, log_.end().offset, now_ms);
  const Offset known = wanted->high_watermark >= log_.written_end()
                           ? high_watermark()
                           : std::min(wanted->high_watermark, high_watermark());
  const int64_t deadline_ms = now_ms + std::min<int64_t>(request.max_wait_ms, max_fetch_wait_ms);
  reign().fetches.push_back({std::move(exchange), known, deadline_ms});
  note(advance_high_watermark());
}

void Member::serve(Exchange<FetchSnapshotRequest> exchange) {
  const FetchSnapshotRequest& request = exchange.request;
  const auto* wanted = entry_in(request.topics);
  if (const Status ours = check_cluster(request.cluster_id); !ours || wanted == nullptr) {
    exchange.done(
        FetchSnapshotResponse{.error_code = ours ? ErrorCode::invalid_request : ours.code()});
    return;
  }
  FetchSnapshotResponse::PartitionSnapshot entry{.error_code =
                                                     check_leads(wanted->current_leader_epoch),
                                                 .current_leader = {state_.leader, state_.epoch}};
  Result<SnapshotPart> part = SnapshotPart();
  if (entry.error_code == ErrorCode::none) {
    reign().progress.note_contact({request.replica_id, wanted->replica_directory_id},
                                  world_.steady_ms());
    const auto& id = wanted->snapshot_id;
    part = read_snapshot_part(log_.file_system(), log_.path(), {id.epoch, id.end_offset},
                              wanted->position,
                              std::clamp<int64_t>(request.max_bytes, 1, max_answer_bytes));
    entry.error_code = part.code();
    if (part) {
      entry.snapshot_id = {id.end_offset, id.epoch};
      entry.size = part->snapshot_bytes;
      entry.position = wanted->position;
      entry.unaligned_records.view = part->contents;
    }
  }
  FetchSnapshotResponse response{.topics = {{topic_name, {entry}}}};
  tell_address(response, state_.leader, leader_address_on(exchange.listener));
  exchange.done(std::move(response));
}

DescribeQuorumResponse Member::describe() const {
  const int64_t now_ms = world_.wall_ms();
  const auto state_of = [&](const ReplicaKey& replica) -> DescribeQuorumResponse::ReplicaState {
    if (replica.covers(options_.self)) {
      return {replica.id, replica.directory, log_.end().offset, now_ms, now_ms};
    }
    const auto on_the_wall = [&](std::optional<int64_t> steady_ms) {
      return steady_ms ? now_ms - (world_.steady_ms() - *steady_ms) : -1;
    };
    const Progress::Follower follower = reign().progress.of(replica);
    return {replica.id, replica.directory, follower.end, on_the_wall(follower.fetched_ms),
            on_the_wall(follower.caught_up_ms)};
  };
  DescribeQuorumResponse response;
  DescribeQuorumResponse::PartitionData quorum{
      .leader_id = state_.leader, .leader_epoch = state_.epoch, .high_watermark = high_watermark()};
  for (const Voter& voter : voters().voters) {
    quorum.current_voters.push_back(state_of(key_of(voter)));
    response.nodes.push_back({voter.voter_id});
    for (const auto& [name, host, port] : voter.endpoints) {
      response.nodes.back().listeners.push_back({name, host, port});
    }
  }
  for (const auto& [replica, follower] : reign().progress.followers()) {
    if (!is_voter(voters(), replica) && follower.fetched_ms) {
      quorum.observers.push_back(state_of(replica));
    }
  }
  response.topics = {{topic_name, {std::move(quorum)}}};
  return response;
}

} // namespace beck::quorum
