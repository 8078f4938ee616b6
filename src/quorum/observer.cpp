#include "quorum/observer.h"

#include "base/logging.h"
#include "protocol/topic_name.h"
#include "storage/partition_metadata.h"

#include <algorithm>

namespace beck::quorum {
namespace {

using protocol::FetchRequest;
using protocol::FetchResponse;
using protocol::FetchSnapshotRequest;
using protocol::FetchSnapshotResponse;

constexpr int32_t max_wait_ms = 500;
constexpr int32_t max_fetch_bytes = 8 * mebibyte;
constexpr int64_t max_snapshot_bytes = 2048 * mebibyte;
constexpr int64_t first_backoff_ms = 10;
constexpr int64_t max_backoff_ms = 200;
/// An election takes less than this, and is no cause for a warning.
constexpr int64_t quiet_outage_ms = 3000;

std::string describe_refusal(ErrorCode code) {
  switch (code) {
  case ErrorCode::fenced_leader_epoch:
  case ErrorCode::not_leader_or_follower:
    return "is not the active controller, or has only just become that";
  case ErrorCode::unknown_leader_epoch:
    return "is behind this broker's copy of the metadata log; if every controller is, stop the "
           "broker and remove its __cluster_metadata-0";
  case ErrorCode::unknown_topic_id:
    return "is a broker, not a controller";
  default:
    return fmt::format("answers {}", error_name(code));
  }
}

} // namespace

Observer::Observer(net::EventLoop& loop, Options options, ObservedLog& log)
    : loop_(loop), options_(std::move(options)), log_(log),
      settings_{.client_id = fmt::format("raft-client-{}", options_.node_id),
                .request_timeout_ms = options_.request_timeout_ms,
                .connection_setup_timeout_ms = options_.request_timeout_ms},
      backoff_(first_backoff_ms, max_backoff_ms), timer_(loop) {
  note_voters();
  turn_to(std::nullopt, "");
}

template <class Request> void Observer::ask(Request request, auto handle) {
  const auto on_answer = [this, handle](const Result<typename Request::Response>& response) {
    if (!response) {
      turn_to(std::nullopt, response.error().message);
    } else if (response->error_code == ErrorCode::inconsistent_cluster_id) {
      options_.on_failure(failure("the controller at {} is not of the cluster {}, for which this "
                                  "broker's directories are formatted",
                                  connection_->address().to_string(), options_.cluster_id));
    } else if (const Status handled = handle(*response); !handled) {
      options_.on_failure(handled.error().within("cannot follow the metadata log"));
    }
  };
  connection_->send(std::move(request), on_answer, {.extra_wait_ms = max_wait_ms});
}

void Observer::fetch() {
  const storage::EpochOffset end = log_.end();
  epoch_ = std::max(epoch_, end.epoch);
  const FetchRequest::Partition wanted{.current_leader_epoch = epoch_,
                                       .fetch_offset = end.offset,
                                       .last_fetched_epoch = end.epoch,
                                       .replica_directory_id = options_.directory_id,
                                       .high_watermark = log_.committed()};
  ask(FetchRequest{.cluster_id = options_.cluster_id,
                   .replica_id = options_.node_id,
                   .replica_state = {options_.node_id},
                   .max_wait_ms = leader_ == connection_->address() ? max_wait_ms : 0,
                   .max_bytes = max_fetch_bytes,
                   .topics = {{std::string(protocol::metadata_topic),
                               storage::metadata_topic_id,
                               {wanted}}}},
      [this](const FetchResponse& response) { return on_fetched(response); });
}

Status Observer::on_fetched(const FetchResponse& response) {
  const Address asked = connection_->address();
  if (response.responses.size() != 1 || response.responses[0].partitions.size() != 1) {
    turn_to(std::nullopt,
            fmt::format("{} answers {}", asked.to_string(), error_name(response.error_code)));
    return {};
  }
  const FetchResponse::PartitionData& answer = response.responses[0].partitions[0];
  for (const auto& node : response.node_endpoints) {
    options_.voters[node.node_id] = {node.host, static_cast<uint16_t>(node.port)};
  }
  if (answer.error_code != ErrorCode::none) {
    const auto named = options_.voters.find(answer.current_leader.leader_id);
    const bool is_news = answer.current_leader.leader_epoch > epoch_;
    const bool is_lead = named != options_.voters.end() &&
                         answer.current_leader.leader_epoch >= epoch_ &&
                         (is_news || named->second != asked);
    epoch_ = std::max(epoch_, answer.current_leader.leader_epoch);
    if (is_news) {
      backoff_.reset();
    }
    turn_to(is_lead ? std::optional(named->second) : std::nullopt,
            fmt::format("{} {}", asked.to_string(), describe_refusal(answer.error_code)));
    return {};
  }
  if (std::exchange(leader_, asked) != asked) {
    log_info("the active controller is at {}", asked.to_string());
    options_.on_leader(asked);
  } else if (steady_clock_ms() - last_heard_ms_ > quiet_outage_ms) {
    log_info("the controller at {} answers again", asked.to_string());
  }
  last_heard_ms_ = steady_clock_ms();
  if (answer.snapshot_id.end_offset.is_set()) {
    partial_snapshot_.clear();
    fetch_snapshot({answer.snapshot_id.epoch, answer.snapshot_id.end_offset});
    return {};
  }
  if (answer.diverging_epoch.end_offset.is_set()) {
    BECK_TRY(log_.truncate({answer.diverging_epoch.epoch, answer.diverging_epoch.end_offset}));
  } else if (Status appended = log_.append(answer.records.view, epoch_); !appended) {
    // Even for a full disk: a broker that cannot hear of elections must not stay unfenced.
    if (!is_out_of_descriptors(appended.error())) {
      return appended;
    }
    turn_to(asked, appended.error().message);
    return {};
  } else {
    BECK_TRY(log_.commit(answer.high_watermark));
    note_voters();
  }
  backoff_.reset();
  fetch();
  return {};
}

void Observer::fetch_snapshot(storage::EpochOffset snapshot) {
  const FetchSnapshotRequest::PartitionSnapshot wanted{0,
                                                       epoch_,
                                                       {snapshot.offset, snapshot.epoch},
                                                       std::ssize(partial_snapshot_),
                                                       options_.directory_id};
  ask(FetchSnapshotRequest{options_.cluster_id,
                           options_.node_id,
                           max_fetch_bytes,
                           {{std::string(protocol::metadata_topic), {wanted}}}},
      [this, snapshot](const FetchSnapshotResponse& response) {
        return on_snapshot_part(snapshot, response);
      });
}

Status Observer::on_snapshot_part(storage::EpochOffset snapshot,
                                  const FetchSnapshotResponse& response) {
  const bool is_one = response.topics.size() == 1 && response.topics[0].partitions.size() == 1;
  const auto* part = is_one ? response.topics[0].partitions.data() : nullptr;
  if (part == nullptr || part->error_code != ErrorCode::none ||
      part->position != std::ssize(partial_snapshot_) || part->unaligned_records.view.empty()) {
    // The next fetch tells who leads now, and which snapshot that has.
    turn_to(connection_->address(), "its snapshot has gone");
    return {};
  }
  if (part->size > max_snapshot_bytes) {
    return failure("its snapshot has {} bytes, and beck reads up to {}", part->size,
                   max_snapshot_bytes);
  }
  partial_snapshot_ += part->unaligned_records.view;
  if (std::ssize(partial_snapshot_) < part->size) {
    fetch_snapshot(snapshot);
    return {};
  }
  BECK_TRY(log_.install(snapshot, std::exchange(partial_snapshot_, {})));
  fetch();
  return {};
}

void Observer::note_voters() {
  const auto& voters = log_.membership().voters;
  if (!voters) {
    return;
  }
  for (const auto& voter : voters->voters) {
    for (const auto& endpoint : voter.endpoints) {
      if (endpoint.name == options_.listener_name) {
        options_.voters[voter.voter_id] = {endpoint.host, endpoint.port};
      }
    }
  }
}

void Observer::turn_to(std::optional<Address> address, std::string_view cause) {
  if (steady_clock_ms() - last_heard_ms_ > quiet_outage_ms && warnings_.allows()) {
    log_warning("cannot follow the controllers: {}", cause);
  }
  if (!address) {
    // Those that it was started with may all have been replaced since.
    std::vector<Address> candidates = options_.bootstrap;
    for (const auto& [id, voter] : options_.voters) {
      if (std::ranges::count(candidates, voter) == 0) {
        candidates.push_back(voter);
      }
    }
    if (connection_ && candidates[next_candidate_ % candidates.size()] == connection_->address()) {
      ++next_candidate_;
    }
    address = candidates[next_candidate_++ % candidates.size()];
  }
  timer_.start(connection_ ? backoff_.next_ms() : 0, [this, next = *address] {
    connection_.emplace(loop_, next, settings_);
    fetch();
  });
}

} // namespace beck::quorum
