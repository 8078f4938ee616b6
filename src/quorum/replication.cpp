#include "quorum/replication.h"

#include "quorum/messages.h"
#include "quorum/snapshot.h"

#include <algorithm>

namespace beck::quorum {

using namespace protocol;

namespace {

constexpr int64_t max_response_bytes = 8 * mebibyte;
constexpr int64_t max_fetch_wait_ms = 30'000;

/// Adds what every answer has.
void send_fetch_response(const MemberState& state, const RaftRequest<FetchRequest>& call,
                         FetchResponse::PartitionData entry) {
  entry.log_start_offset = state.log().start();
  entry.current_leader = {state.leader_id(), state.epoch()};
  FetchResponse response{.responses = {{topic_name, storage::metadata_topic_id, {entry}}}};
  tell_address(response, state.leader_id(), state.leader_address_on(call.listener));
  call.done(std::move(response));
}

void refuse_fetch(const MemberState& state, const RaftRequest<FetchRequest>& call, ErrorCode code) {
  send_fetch_response(state, call, {.error_code = code, .high_watermark = Offset()});
}

} // namespace

Offset Replication::high_watermark() const {
  const Offset committed = state_.log().committed();
  return committed > epoch_start_ ? committed : Offset();
}

Status Replication::append(Buffer batch, WhenFull when_full) {
  MetadataLog& log = state_.log();
  if (state_.is_only_voter()) {
    const bool may_buffer = state_.options().buffers_when_disk_is_full;
    BECK_TRY(log.append(std::move(batch), may_buffer ? when_full : WhenFull::fail));
  } else {
    state_.fail_unless(wait_out_descriptors([&] {
      Buffer copy;
      copy.append(batch.view());
      return log.append(std::move(copy), WhenFull::fail);
    }));
    // The followers write it while the leader syncs.
    complete_fetches();
  }
  const std::optional<Error>& fatal_error = state_.fatal_error();
  state_.fail_unless(fatal_error ? Status() : log.sync());
  state_.fail_unless(fatal_error ? Status() : advance_high_watermark());
  return fatal_error ? Status(*fatal_error) : Status();
}

Status Replication::advance_high_watermark() {
  const Offset replicated = progress_.replicated_end(state_.voters(), state_.log().end().offset);
  // A majority can hold an earlier epoch's record, and a later leader still replace it.
  return replicated > epoch_start_ ? state_.log().commit(replicated) : Status();
}

void Replication::serve(const MemberState& state, Replication* replication,
                        RaftRequest<FetchRequest> call) {
  const FetchRequest& request = call.request;
  const FetchRequest::Partition* wanted = entry_in(request.topics);
  if (const Status ours = state.check_cluster(request.cluster_id); !ours || wanted == nullptr) {
    call.done(FetchResponse{.error_code = ours ? ErrorCode::invalid_request : ours.code()});
    return;
  }
  const bool is_valid = request.max_wait_ms >= 0 && wanted->fetch_offset.is_set() &&
                        wanted->last_fetched_epoch.is_set() &&
                        wanted->last_fetched_epoch <= wanted->current_leader_epoch;
  const ErrorCode code =
      is_valid ? state.check_leader_epoch(wanted->current_leader_epoch, replication != nullptr)
               : ErrorCode::invalid_request;
  if (replication == nullptr || code != ErrorCode::none) {
    refuse_fetch(state, call, code);
    return;
  }
  replication->accept_fetch(std::move(call));
}

void Replication::accept_fetch(RaftRequest<FetchRequest> call) {
  const FetchRequest& request = call.request;
  const FetchRequest::Partition& wanted = *entry_in(request.topics);
  const MetadataLog& log = state_.log();
  const int64_t now_ms = state_.now_ms();
  const ReplicaKey replica{std::max(request.replica_id, request.replica_state.replica_id),
                           wanted.replica_directory_id};
  progress_.note_contact(replica, now_ms);
  if (const auto validation = log.validate_fetch({wanted.last_fetched_epoch, wanted.fetch_offset});
      validation.snapshot || validation.divergence) {
    answer_fetch(call);
    return;
  }
  progress_.note_fetch(replica, wanted.fetch_offset, log.end().offset, now_ms);
  const Offset known = wanted.high_watermark >= log.written_end()
                           ? high_watermark()
                           : std::min(wanted.high_watermark, high_watermark());
  const int64_t deadline_ms = now_ms + std::min<int64_t>(request.max_wait_ms, max_fetch_wait_ms);
  fetches_.push_back({std::move(call), known, deadline_ms});
  state_.fail_unless(advance_high_watermark());
}

void Replication::answer_fetch(const RaftRequest<FetchRequest>& call) const {
  const MetadataLog& log = state_.log();
  const FetchRequest::Partition& wanted = *entry_in(call.request.topics);
  const auto validation = log.validate_fetch({wanted.last_fetched_epoch, wanted.fetch_offset});
  FetchResponse::PartitionData entry{.high_watermark =
                                         std::min(high_watermark(), log.written_end())};
  Result<Bytes> records = Bytes();
  if (validation.snapshot) {
    entry.snapshot_id = {validation.snapshot->offset, validation.snapshot->epoch};
  } else if (validation.divergence) {
    entry.diverging_epoch = {validation.divergence->epoch, validation.divergence->offset};
  } else {
    records = log.read(wanted.fetch_offset,
                       std::clamp<int64_t>(call.request.max_bytes, 1, max_response_bytes));
  }
  if (!records) {
    call.done(records.error());
    return;
  }
  entry.records.view = *records;
  send_fetch_response(state_, call, std::move(entry));
}

void Replication::complete_fetches() {
  std::erase_if(fetches_, [this](const DelayedFetch& fetch) {
    const bool is_over =
        entry_in(fetch.call.request.topics)->fetch_offset < state_.log().written_end() ||
        high_watermark() > fetch.known_high_watermark || state_.is_due(fetch.deadline_ms);
    if (is_over) {
      answer_fetch(fetch.call);
    }
    return is_over;
  });
}

void Replication::expire_fetches() {
  for (DelayedFetch& fetch : fetches_) {
    fetch.deadline_ms = state_.now_ms();
  }
}

void Replication::fail_fetches() {
  for (const DelayedFetch& fetch : std::exchange(fetches_, {})) {
    refuse_fetch(state_, fetch.call, ErrorCode::not_leader_or_follower);
  }
}

void Replication::serve(const MemberState& state, Replication* replication,
                        RaftRequest<FetchSnapshotRequest> call) {
  const FetchSnapshotRequest& request = call.request;
  const auto* wanted = entry_in(request.topics);
  if (const Status ours = state.check_cluster(request.cluster_id); !ours || wanted == nullptr) {
    call.done(FetchSnapshotResponse{.error_code = ours ? ErrorCode::invalid_request : ours.code()});
    return;
  }
  FetchSnapshotResponse::PartitionSnapshot entry{
      .error_code = state.check_leader_epoch(wanted->current_leader_epoch, replication != nullptr),
      .current_leader = {state.leader_id(), state.epoch()}};
  Result<SnapshotPart> part = SnapshotPart();
  if (replication != nullptr && entry.error_code == ErrorCode::none) {
    replication->progress_.note_contact({request.replica_id, wanted->replica_directory_id},
                                        state.now_ms());
    const auto& id = wanted->snapshot_id;
    part = read_snapshot_part(state.log().file_system(), state.log().path(),
                              {id.epoch, id.end_offset}, wanted->position,
                              std::clamp<int64_t>(request.max_bytes, 1, max_response_bytes));
    entry.error_code = part.code();
    if (part) {
      entry.snapshot_id = {id.end_offset, id.epoch};
      entry.size = part->snapshot_bytes;
      entry.position = wanted->position;
      entry.unaligned_records.view = part->contents;
    }
  }
  FetchSnapshotResponse response{.topics = {{topic_name, {entry}}}};
  tell_address(response, state.leader_id(), state.leader_address_on(call.listener));
  call.done(std::move(response));
}

} // namespace beck::quorum
