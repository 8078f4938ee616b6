#include "client/consumer/fetcher.h"

#include "base/clock.h"
#include "base/logging.h"
#include "client/consumer/answers.h"
#include "client/consumer/truncation_check.h"

namespace beck::client {
namespace {

using protocol::FetchResponse;
using TruncationCheck = AssignedPartition::TruncationCheck;
namespace offset_query = protocol::offset_query;

/// From this version on, the answer to a fetch tells of a truncation.
constexpr protocol::Version diverging_epoch_version = 12;
/// By its id a topic is told from an earlier one of its name. Later versions only serve replicas.
constexpr protocol::Version fetch_by_id_version = 13;
/// However many brokers share fetch.max.bytes, each is asked for this much.
constexpr int32_t min_share_bytes = 256 * kibibyte;

void name_topics(FetchResponse& response, const std::vector<PartitionHandle>& asked) {
  std::map<Uuid, std::string_view> names;
  for (const PartitionHandle& partition : asked) {
    names.emplace(partition->asked_topic_id, partition->name.topic);
  }
  for (auto& topic : response.responses) {
    if (topic.topic_id.is_set()) {
      topic.topic = names[topic.topic_id];
    }
  }
}

} // namespace

Fetcher::Fetcher(Cluster& cluster, MetadataTracker& metadata, const ConsumerSettings& settings,
                 FetchQueue& queue, const Bounds& bounds, Events events)
    : cluster_(cluster), metadata_(metadata), settings_(settings), queue_(queue), bounds_(bounds),
      events_(std::move(events)), timer_(cluster.loop()) {}

AssignedPartition& Fetcher::assign(const TopicPartition& name, Start start) {
  unassign(name);
  AssignedPartition& partition = *(partitions_[name] = std::make_shared<AssignedPartition>());
  partition.name = name;
  if (name.topic != bounds_.own_topic) {
    const bool is_new = bounds_.added_partitions.contains(name) ||
                        (first_partitions_ && !first_partitions_->contains(name));
    start = start.is_given() ? start : is_new ? start_of_new_partitions() : bounds_.start;
    partition.until_ms = bounds_.until_ms;
  }
  partition.fetched.offset = partition.taken.offset = start.offset;
  partition.is_start_untried = start.offset.is_set();
  if (const auto known = ends_.find(name); known != ends_.end()) {
    partition.end = known->second;
  } else {
    partition.wants_end = stops_at_end_;
  }
  if (start.is_given()) {
    partition.start_query = start.query.value_or(offset_query::earliest);
    partition.tail_count = start.tail_count;
    partition.nearest_start = start.nearest;
    partition.since_ms = start.query >= 0 ? *start.query : INT64_MIN;
  } else {
    reset_offset(partition, "it has no committed offset");
  }
  wake();
  return partition;
}

void Fetcher::note_first_partitions(const std::set<TopicPartition>& all) {
  if (!first_partitions_) {
    first_partitions_ = all;
  }
}

Start Fetcher::start_of_new_partitions() const {
  const Start& start = bounds_.start;
  const bool counts_from_end = start.is_given()
                                   ? start.tail_count || start.query == offset_query::latest
                                   : settings_.offset_reset.kind == OffsetReset::Kind::latest;
  return counts_from_end ? Start{.query = offset_query::earliest} : start;
}

void Fetcher::stop_at_end(const std::set<TopicPartition>& all) {
  stops_at_end_ = true;
  for (const auto& [name, partition] : partitions_) {
    partition->wants_end = true;
  }
  for (const TopicPartition& name : all) {
    if (!partitions_.contains(name)) {
      AssignedPartition& probe = *end_lookups_.emplace_back(std::make_shared<AssignedPartition>());
      probe.name = name;
      probe.wants_end = true;
    }
  }
  wake();
}

void Fetcher::unassign(const TopicPartition& name) {
  if (const auto removed = partitions_.extract(name)) {
    removed.mapped()->is_revoked = true;
  }
}

void Fetcher::wake() {
  if (!std::exchange(is_woken_, true)) {
    cluster_.loop().post(lifetime_.guard([this] { run_round(); }));
  }
}

void Fetcher::run_round() {
  is_woken_ = false;
  const int64_t now_ms = steady_clock_ms();
  int64_t next_round_ms = INT64_MAX;
  struct Work {
    Batch to_look_up;
    Batch to_check;
    Batch to_fetch;
  };
  std::map<NodeId, Work> by_leader;
  std::erase_if(end_lookups_, [](const PartitionHandle& probe) { return !probe->wants_end; });
  Batch all;
  for (const auto& [name, partition] : partitions_) {
    all.push_back(partition);
  }
  // A request may name a partition only once.
  std::ranges::copy_if(end_lookups_, std::back_inserter(all),
                       [&](const auto& probe) { return !partitions_.contains(probe->name); });
  for (const PartitionHandle& partition : all) {
    const TopicPartition& name = partition->name;
    const bool is_fetched =
        partition->fetched.offset >= partition->end && !partition->has_unverified_start();
    if (partition->is_revoked || (!partition->needs_lookup() && is_fetched)) {
      continue;
    }
    const NodeId leader = metadata_.leader_of(name).id;
    Work& work = by_leader[leader];
    if (partition->is_paused) {
      continue;
    }
    if (partition->retry_at_ms > now_ms) {
      next_round_ms = std::min(next_round_ms, partition->retry_at_ms);
    } else if (!cluster_.brokers().contains(leader)) {
      partition->last_error = failure("{} has no leader", name);
      // A topic that has gone from a pattern's matches is not worth asking after.
      if (metadata_.find(name.topic) != nullptr) {
        metadata_.refresh();
      }
    } else if (!partition->has_request) {
      Batch& to_read = partition->needs_truncation_check() ? work.to_check : work.to_fetch;
      (partition->needs_lookup() ? work.to_look_up : to_read).push_back(partition);
    }
  }
  for (auto& [leader, work] : by_leader) {
    if (!work.to_look_up.empty()) {
      look_up(*cluster_.connection_to(leader), work.to_look_up);
    }
    if (!work.to_check.empty()) {
      check_truncation(*cluster_.connection_to(leader), work.to_check);
    }
    BrokerConnection* connection = cluster_.connection_to(leader, ConnectionKind::data);
    if (!work.to_fetch.empty() && connection->unanswered() == 0 && queue_.has_room()) {
      fetch(*connection, std::move(work.to_fetch), by_leader.size());
    }
  }
  if (next_round_ms != INT64_MAX) {
    timer_.start(next_round_ms - now_ms, [this] { wake(); });
  }
}

void Fetcher::fetch(BrokerConnection& connection, Batch batch, size_t leader_count) {
  // Files have no round trip to hide, and each of their answers is copied twice.
  const int32_t total = std::min<int32_t>(settings_.fetch_max_bytes,
                                          settings_.client.local_cluster ? mebibyte : INT32_MAX);
  protocol::FetchRequest request{.max_wait_ms = settings_.fetch_max_wait_ms,
                                 .min_bytes = settings_.fetch_min_bytes,
                                 .max_bytes = std::max(total / static_cast<int32_t>(leader_count),
                                                       std::min(total, min_share_bytes)),
                                 .isolation_level = settings_.reads_committed};
  protocol::Version version = fetch_by_id_version;
  // A broker fills its answer in the order asked.
  std::ranges::stable_sort(batch, {}, &AssignedPartition::last_served);
  for (const PartitionHandle& partition : batch) {
    const TopicPartition& name = partition->name;
    const Uuid id = metadata_.find(name.topic)->id;
    partition->asked_topic_id = id;
    version = id.is_set() ? version : fetch_by_id_version - 1;
    if (request.topics.empty() || request.topics.back().topic != name.topic) {
      request.topics.push_back({.topic = name.topic, .topic_id = id});
    }
    request.topics.back().partitions.push_back(
        {.partition = name.partition,
         .current_leader_epoch = metadata_.leader_of(name).epoch,
         .fetch_offset = partition->fetched.offset,
         .last_fetched_epoch = partition->fetched.epoch,
         .partition_max_bytes = std::min(settings_.max_partition_fetch_bytes, partition_limit_)});
    partition->has_request = true;
  }
  auto on_response = [this, &connection, batch = std::move(batch)](Result<FetchResponse> response) {
    if (response) {
      name_topics(*response, batch);
      const auto served = connection.version_of(protocol::FetchRequest::schema);
      for (const PartitionHandle& partition : batch) {
        partition->must_ask_about_truncation = served && *served < diverging_epoch_version;
      }
    }
    on_fetched(connection, batch, response);
  };
  connection.send(std::move(request), lifetime_.guard(std::move(on_response)),
                  {.newest = version, .extra_wait_ms = settings_.fetch_max_wait_ms});
}

void Fetcher::on_fetched(BrokerConnection& connection, const Batch& batch,
                         const Result<FetchResponse>& response) {
  const std::vector<FetchResponse::FetchableTopicResponse> none;
  auto answers = index_answers(response ? response->responses : none,
                               &FetchResponse::FetchableTopicResponse::topic);
  std::vector<FetchQueue::Piece> pieces;
  for (const PartitionHandle& partition : batch) {
    partition->has_request = false;
    const auto* answer = answers[partition->name];
    if (!response) {
      on_failure(*partition, response.error());
    } else if (response->error_code != ErrorCode::none) {
      on_failure(*partition, broker_error(response->error_code, "the broker refused"));
    } else if (answer == nullptr) {
      // A broker that throttles a fetch answers for no partition, and stops reading for a while.
      partition->retry_at_ms = steady_clock_ms() + settings_.client.retry_backoff_ms;
    } else if (auto piece = accept(partition, *answer)) {
      piece->storage = connection.retain_response();
      pieces.push_back(*std::move(piece));
    }
  }
  queue_.push(std::move(pieces));
  // The next fetch goes out before these records are handled, so that the two overlap.
  run_round();
  events_.on_fetched();
}

std::optional<FetchQueue::Piece> Fetcher::accept(const PartitionHandle& partition,
                                                 const FetchResponse::PartitionData& answer) {
  if (partition->is_revoked) {
    return std::nullopt;
  }
  const Uuid earlier_id = std::exchange(partition->topic_id, partition->asked_topic_id);
  if (earlier_id.is_set() && partition->topic_id.is_set() && earlier_id != partition->topic_id) {
    return start_over(partition);
  }
  const Position from = partition->fetched;
  // The end may no longer be there to be reached. A new leader's high watermark can also lag for a
  // while, which a lookup waits out (KIP-207).
  if (answer.error_code == ErrorCode::offset_out_of_range ||
      (answer.error_code == ErrorCode::none && answer.high_watermark < partition->end)) {
    partition->wants_end = stops_at_end_;
  }
  if (std::exchange(partition->truncation_check, TruncationCheck::none) != TruncationCheck::done &&
      partition->can_check_truncation() && may_follow_truncation(answer, from)) {
    partition->truncation_check = TruncationCheck::wanted;
    return std::nullopt;
  }
  if (answer.error_code == ErrorCode::offset_out_of_range) {
    const std::string why = fmt::format("offset {} is out of range", from.offset);
    if (partition->has_unverified_start()) {
      partition->taken = {};
    }
    partition->is_start_untried = false;
    reset_offset(*partition, why);
    if (settings_.offset_reset.kind != OffsetReset::Kind::none && !bounds_.never_goes_back) {
      log_warning(
          "{}: {}; going on from {}", partition->name, why,
          partition->missed_offset.is_set() ? "the first record that is left after it, or the end"
          : partition->start_query == offset_query::earliest ? "the first record that is left"
                                                             : "where auto.offset.reset says");
    }
    return std::nullopt;
  }
  if (answer.error_code != ErrorCode::none) {
    on_failure(*partition, broker_error(answer.error_code, "the broker refused"));
    return std::nullopt;
  }
  partition->last_error.reset();
  const bool is_held =
      settings_.reads_committed && answer.last_stable_offset < answer.high_watermark;
  partition->readable_end = is_held ? answer.last_stable_offset : answer.high_watermark;
  if (const Offset open = is_held ? answer.last_stable_offset : Offset();
      open != partition->open_transaction.offset) {
    partition->open_transaction = {open, steady_clock_ms()};
  }
  if (std::exchange(partition->is_start_untried, false) && from.offset > partition->end) {
    return std::nullopt;
  }
  FetchQueue::Piece piece{partition, from, answer.records.view};
  if (settings_.reads_committed && answer.aborted_transactions) {
    piece.aborted = *answer.aborted_transactions;
  }
  if (partition->tail_search) {
    search_tail(partition, std::move(piece));
    return std::nullopt;
  }
  // A new leader lacks records that the old one gave (KIP-320).
  if (const Offset kept = answer.diverging_epoch.end_offset; kept.is_set()) {
    return cut_back(partition, kept);
  }
  const Result<Position> after = position_after(answer.records.view, from);
  if (after && after->offset == from.offset) {
    return std::nullopt;
  }
  if (after) {
    partition->fetched = *after;
  } else {
    // The queue reports the damage, after the records that came before it.
    partition->retry_at_ms = INT64_MAX;
  }
  partition->last_served = ++serving_count_;
  return piece;
}

std::optional<FetchQueue::Piece> Fetcher::start_over(const PartitionHandle& partition) {
  if (bounds_.never_goes_back) {
    refuse_to_go_back(*partition, "its topic was deleted and made anew");
    return std::nullopt;
  }
  if (stops_at_end_ && partition->has_end()) {
    partition->has_lost_end = partition->wants_end = true;
    return std::nullopt;
  }
  log_warning("the topic of {} was made anew; going on from its start", partition->name);
  partition->tail_search.reset();
  partition->fetched = {Offset(0), {}};
  return FetchQueue::Piece{partition, partition->fetched};
}

void Fetcher::on_failure(AssignedPartition& partition, const Error& error) {
  if (partition.is_revoked) {
    return;
  }
  partition.last_error = error.within("cannot read " + to_string(partition.name));
  if (error.code == ErrorCode::topic_authorization_failed) {
    partition.last_error->message += "; an ACL must let this user READ the topic";
  }
  if (is_retriable(error.code) && error.code != ErrorCode::corrupt_message) {
    partition.retry_at_ms = steady_clock_ms() + settings_.client.retry_backoff_ms;
    partition.truncation_check = TruncationCheck::wanted; // The leader may be another by then.
    metadata_.refresh();
  } else {
    partition.retry_at_ms = INT64_MAX;
    events_.on_error(*partition.last_error);
  }
}

} // namespace beck::client
