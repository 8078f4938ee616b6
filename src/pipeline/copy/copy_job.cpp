#include "pipeline/copy/copy_job.h"

#include "base/exit_status.h"
#include "base/logging.h"
#include "base/readable.h"
#include "pipeline/copy/copy_schemas.h"
#include "pipeline/copy/group_placement.h"
#include "pipeline/copy/record_forwarder.h"
#include "pipeline/stop_signals.h"
#include "protocol/topic_name.h"

namespace beck::pipeline {
namespace {

/// A commit holds the records up for a few round trips. So it comes seldom while more are waiting,
/// and soon when none are.
constexpr int64_t busy_commit_interval_ms = 1'000;
constexpr int64_t idle_commit_interval_ms = 100;
/// For a copy that follows its source: how often it looks at the lag, the topics and the groups.
constexpr int64_t look_interval_ms = 1'000;
/// And how often it forgets the offsets of records that have expired.
constexpr int64_t drop_interval_ms = 600'000;
constexpr int64_t copy_tick_ms = 25;

class CopyJob {
public:
  CopyJob(client::Admin& source_admin, SourceCluster& source, client::Admin& destination_admin,
          DestinationCluster& destination, const CopyOptions& options, const CopyEvents& events)
      : source_admin_(source_admin), source_(source), destination_admin_(destination_admin),
        destination_(destination), options_(options), events_(events),
        loop_(source_admin.cluster().loop()), reader_(loop_, source.settings),
        checking_reader_(loop_, source.settings),
        progress_(destination_admin,
                  [&options](std::string_view key) {
                    return options.places_groups || !TopicCopy::is_offsets_key(key);
                  }),
        planner_(source_admin, checking_reader_, destination_admin, progress_, options),
        groups_(source_admin, destination_admin), tick_(loop_),
        is_following_(options.follows ||
                      (options.until_ms > wall_clock_ms() && !source.is_files())) {}

  Result<CopyStatus> run();

private:
  void remark(const std::string& text);
  Status describe(const CopyPlan& plan);
  Status start_writer();
  Status take_up(CopyPlan plan);
  void on_delivered(const client::Delivered& delivered);
  void show_progress();
  void keep_ticking();
  Status copy_records();
  Status forward_until(int64_t deadline_ms);
  Status commit();
  Status place_groups();
  Status drop_expired_offsets(const client::Topics& sources);
  Status look_around();
  Status follow_topics(const client::Topics& sources);
  Status stop_following();

  client::Admin& source_admin_;
  SourceCluster& source_;
  client::Admin& destination_admin_;
  DestinationCluster& destination_;
  const CopyOptions& options_;
  const CopyEvents& events_;
  net::EventLoop& loop_;
  client::BatchReader reader_;
  client::BatchReader checking_reader_;
  ProgressTopic progress_;
  CopyPlanner planner_;
  GroupPlacement groups_;
  std::unique_ptr<SchemaCarrier> schemas_;
  std::optional<DestinationWriter> writer_;
  std::optional<RecordForwarder> forwarder_;
  TopicCopies copies_;
  std::map<std::string, TopicCopy*, std::less<>> by_destination_;
  std::set<std::string> remarks_;
  std::string transactional_id_;
  net::Timer tick_;
  bool is_following_;
  int64_t committed_ms_ = 0;
  int64_t next_look_ms_ = 0;
  int64_t dropped_ms_ = steady_clock_ms();
  int64_t seen_answers_ = 0;
  int64_t held_back_ = 0;
  CopyStatus status_;
};

void CopyJob::remark(const std::string& text) {
  if (remarks_.insert(text).second) {
    if (events_.progress != nullptr) {
      events_.progress->clear();
    }
    events_.on_remark(text);
  }
}

Status CopyJob::describe(const CopyPlan& plan) {
  BECK_TRY(client::validate_new_topics(destination_admin_, plan.new_topics));
  for (const client::NewTopic& topic : plan.new_topics) {
    std::string text = fmt::format("would create topic '{}' with {}", topic.name,
                                   counted(*topic.partitions, "partition"));
    for (const auto& [name, value] : topic.configs) {
      text += fmt::format(", {}={}", name, value);
    }
    remark(text);
  }
  for (const auto& [topic, count] : plan.growth) {
    remark(fmt::format("would grow topic '{}' to {} partitions", topic, count));
  }
  status_.topics = std::ssize(plan.copies);
  status_.lag = plan.offset_count;
  return {};
}

Status CopyJob::start_writer() {
  client::ProducerSettings settings = destination_.settings;
  transactional_id_ = settings.transactional_id.value_or(planner_.transactional_id());
  settings.transactional_id = transactional_id_;
  settings.may_create_topics = false;
  BECK_ASSIGN(auto lack, drop_missing_features(destination_admin_, settings));
  const auto start = [&] {
    return writer_
        .emplace(loop_, destination_admin_, settings,
                 [this](const client::Delivered& delivered) { on_delivered(delivered); })
        .start();
  };
  Status started = start();
  if (started.code() == ErrorCode::transactional_id_authorization_failed) {
    lack = fmt::format("no ACL lets this user WRITE the transactional id '{}'", transactional_id_);
    settings.transactional_id.reset();
    started = start();
  }
  BECK_TRY(started);
  if (lack) {
    status_.is_exactly_once = false;
    remark(fmt::format("the destination has no transactions, since {}. This copy is at least "
                       "once: after a failure some records may be there twice",
                       *lack));
  }
  forwarder_.emplace(loop_, options_, copies_, *writer_, schemas_.get());
  return {};
}

Status CopyJob::take_up(CopyPlan plan) {
  for (const auto& [name, copy] : plan.copies) {
    BECK_TRY(schemas_ ? schemas_->carry_topic(name, copy.destination) : Status());
    if (schemas_ && schemas_->changes_keys_of(name) && copy.partitions.size() > 1) {
      remark(fmt::format("the keys of '{}' get other schema ids, so a producer will put a key in "
                         "another partition than the copy does; see 'man beck-copy'",
                         copy.destination));
    }
  }
  BECK_TRY(writer_ ? Status() : start_writer());
  BECK_TRY(planner_.prepare_destination(plan));
  std::map<std::string, int32_t> partitions = {{std::string(protocol::copy_progress_topic), 1}};
  std::vector<std::string> keys;
  for (const auto& [name, copy] : plan.copies) {
    keys.push_back(copy.key);
    if (!options_.goes_to_origin) {
      partitions[copy.destination] =
          options_.filter.empty() ? static_cast<int32_t>(copy.partitions.size()) : 1;
    }
  }
  BECK_TRY(writer_->await_topics(partitions));
  BECK_TRY(progress_.claim(*writer_, transactional_id_, keys));
  BECK_TRY(planner_.place(plan, writer_->is_transactional()));
  // The ends have moved on, and so may the registry.
  BECK_TRY(schemas_ ? schemas_->list_source() : Status());
  for (const std::string& text : plan.remarks) {
    remark(text);
  }
  for (auto& [name, planned] : plan.copies) {
    TopicCopy& copy = copies_[name] = std::move(planned);
    by_destination_[copy.destination] = &copy;
    status_.is_resumed = status_.is_resumed || copy.is_resumed;
    groups_.load(copy, progress_);
    BECK_TRY(copy.drop_expired_offsets(*writer_));
    for (size_t index = 0; index < copy.partitions.size(); ++index) {
      const PartitionCopy& partition = copy.partitions[index];
      reader_.assign(copy.source_partition(index), {partition.position.next, partition.end});
    }
  }
  status_.lag += plan.offset_count;
  held_back_ = plan.held_back_count;
  // The starts are committed before any record, so that a later run knows the topics as its own.
  return commit();
}

void CopyJob::on_delivered(const client::Delivered& delivered) {
  const auto copy = by_destination_.find(delivered.partition.topic);
  if (!options_.is_one_to_one() || copy == by_destination_.end()) {
    return;
  }
  PartitionCopy& partition = copy->second->partitions[delivered.partition.partition];
  Offset& written = partition.position.written;
  const Offset base_offset = delivered.base_offset.is_set() ? delivered.base_offset : written;
  if (base_offset < written) {
    writer_->fail(failure("{} of the destination has lost records that were copied into it",
                          delivered.partition));
    return;
  }
  partition.offsets.add(delivered.tags, base_offset);
  written = base_offset + std::ssize(delivered.tags);
}

Status CopyJob::commit() {
  BECK_TRY(forwarder_->finish());
  BECK_TRY(writer_->flush());
  for (auto& [name, copy] : copies_) {
    for (size_t index = 0; index < copy.partitions.size(); ++index) {
      client::Position& next = copy.partitions[index].position.next;
      next = reader_.position_of(copy.source_partition(index));
      // A backup's epochs need not end where its source's did, from which a copy may go on.
      next.epoch = source_.is_files() ? LeaderEpoch() : next.epoch;
    }
    BECK_TRY(copy.store(*writer_));
  }
  BECK_TRY(writer_->commit());
  committed_ms_ = steady_clock_ms();
  const RecordForwarder::Totals& totals = forwarder_->totals();
  status_.topics = std::ssize(copies_);
  status_.read_records = totals.read_records;
  status_.written_records = totals.written_records;
  status_.skipped_records = totals.skipped_records;
  return {};
}

Status CopyJob::place_groups() {
  if (!options_.places_groups) {
    return {};
  }
  BECK_TRY(groups_.place(copies_, *writer_));
  for (const auto& [group, why] : groups_.unplaced()) {
    remark(fmt::format("group '{}' is left where it is: {}", group, why));
  }
  status_.placed_groups = std::ssize(groups_.placed());
  status_.unplaced_groups = std::ssize(groups_.unplaced());
  return {};
}

Status CopyJob::follow_topics(const client::Topics& sources) {
  client::Topics changed;
  for (const auto& [name, topic] : sources) {
    const auto known = copies_.find(name);
    if (known == copies_.end() || topic.partitions.size() > known->second.partitions.size()) {
      changed[name] = topic;
    }
  }
  if (changed.empty()) {
    return {};
  }
  BECK_ASSIGN(CopyPlan plan, planner_.plan(changed));
  BECK_TRY(schemas_ ? schemas_->list_source() : Status());
  return take_up(std::move(plan));
}

Status CopyJob::drop_expired_offsets(const client::Topics& sources) {
  if (!options_.places_groups || steady_clock_ms() < dropped_ms_ + drop_interval_ms) {
    return {};
  }
  dropped_ms_ = steady_clock_ms();
  for (const auto& [name, start] :
       client::peek_offsets(source_admin_, sources, client::partitions_of(sources),
                            protocol::offset_query::earliest)) {
    copies_.at(name.topic).partitions[name.partition].start = start;
  }
  for (auto& [name, copy] : copies_) {
    BECK_TRY(copy.drop_expired_offsets(*writer_));
  }
  return writer_->commit();
}

Status CopyJob::look_around() {
  // The filter runs before the transaction begins, since that has a time limit.
  BECK_TRY(forwarder_->finish());
  // An idle copy would otherwise never hear that another has fenced it.
  if (!copies_.empty() && writer_->is_transactional()) {
    BECK_TRY(ProgressTopic::renew_claim(*writer_, transactional_id_, copies_.begin()->second.key));
  }
  BECK_TRY(commit());
  BECK_ASSIGN(const client::Topics sources, planner_.list_sources(false));
  BECK_TRY(follow_topics(sources));
  const client::Partitions partitions = client::partitions_of(sources);
  const client::Offsets ends =
      client::peek_offsets(source_admin_, sources, partitions, protocol::offset_query::latest);
  BECK_TRY(drop_expired_offsets(sources));
  BECK_TRY(place_groups());
  for (const auto& [name, copy] : copies_) {
    if (!sources.contains(name)) {
      remark(fmt::format("topic '{}' is gone from the source", name));
    }
  }
  // A lag that leaves a partition out could send someone over too early.
  if (ends.size() == partitions.size()) {
    status_.lag = 0;
    for (const auto& [name, end] : ends) {
      status_.lag += std::max<int64_t>(end - reader_.position_of(name).offset, 0);
    }
    events_.on_status(status_);
  }
  return {};
}

Status CopyJob::stop_following() {
  client::Partitions partitions;
  for (const auto& [name, copy] : copies_) {
    for (size_t index = 0; index < copy.partitions.size(); ++index) {
      partitions.insert(copy.source_partition(index));
    }
  }
  BECK_ASSIGN(const client::Offsets ends,
              client::list_all_offsets(source_admin_, partitions, protocol::offset_query::latest,
                                       protocol::isolation::read_committed));
  for (const auto& [name, end] : ends) {
    Offset& own = copies_.at(name.topic).partitions[name.partition].end;
    own = std::min(own, std::max(end, reader_.position_of(name).offset));
    reader_.end_at(name, own);
  }
  is_following_ = false;
  return {};
}

Status CopyJob::forward_until(int64_t deadline_ms) {
  while (status_.signal == 0 && !forwarder_->is_full() && steady_clock_ms() < deadline_ms) {
    const auto fetched = reader_.next();
    if (!fetched) {
      break;
    }
    // Only a copy that follows, or did, reads records that are newer than its list of schemas.
    if (schemas_ && (options_.follows || options_.until_ms) &&
        std::exchange(seen_answers_, reader_.answer_count()) != reader_.answer_count()) {
      schemas_->expect_new_schemas();
    }
    BECK_ASSIGN(const Offset end, forwarder_->forward(*fetched));
    if (end.is_set()) {
      const TopicPartition& name = *fetched->partition;
      reader_.end_at(name, copies_.at(name.topic).partitions[name.partition].end = end);
    }
  }
  return writer_->status();
}

Status CopyJob::copy_records() {
  for (int64_t last_read_ms = 0; status_.signal == 0;) {
    const int64_t read_before = forwarder_->totals().read_bytes;
    const int64_t due_ms = committed_ms_ + busy_commit_interval_ms;
    BECK_TRY(forward_until(due_ms));
    const int64_t now_ms = steady_clock_ms();
    last_read_ms = forwarder_->totals().read_bytes > read_before ? now_ms : last_read_ms;
    const bool has_paused = is_following_ && last_read_ms >= committed_ms_ &&
                            now_ms >= committed_ms_ + idle_commit_interval_ms &&
                            reader_.is_caught_up();
    if (is_following_ && options_.until_ms && *options_.until_ms <= wall_clock_ms()) {
      BECK_TRY(stop_following());
    } else if (!is_following_ && reader_.is_at_end()) {
      break;
    } else if (is_following_ && now_ms >= next_look_ms_) {
      const Status looked = look_around();
      BECK_TRY(writer_->status() && client::is_transient(looked.code()) ? Status() : looked);
      if (!looked) {
        client::report_wait(client::awaited_after(looked.error()));
      }
      // Many groups must not keep the records waiting.
      next_look_ms_ = steady_clock_ms() + std::clamp(steady_clock_ms() - now_ms, look_interval_ms,
                                                     10 * look_interval_ms);
    } else if (now_ms >= due_ms || has_paused || forwarder_->is_full()) {
      BECK_TRY(commit());
    } else {
      BECK_TRY(reader_.wait());
    }
  }
  BECK_TRY(commit());
  status_.lag = is_following_ ? status_.lag : reader_.remaining() + held_back_;
  return status_.signal == 0 || is_following_ ? place_groups() : Status();
}

void CopyJob::keep_ticking() {
  tick_.start(copy_tick_ms, [this] { keep_ticking(); });
}

void CopyJob::show_progress() {
  events_.progress->start("copied", [this, total = status_.lag] {
    ProgressDisplay::State state{forwarder_->totals().read_records,
                                 forwarder_->totals().read_bytes};
    if (is_following_) {
      state.lag = status_.lag;
    } else if (total > 0) {
      state.share_done = 1 - static_cast<double>(reader_.remaining()) / static_cast<double>(total);
    }
    return state;
  });
}

Result<CopyStatus> CopyJob::run() {
  BECK_TRY(planner_.identify_clusters());
  const bool adds_schemas =
      options_.may_copy_schemas_topic && options_.carries_schemas && !destination_.has_registry_url;
  BECK_ASSIGN(const client::Topics sources, planner_.list_sources(adds_schemas));
  if (sources.empty() && !is_following_ && options_.topics.pattern) {
    return failure("no topic matches the pattern");
  }
  BECK_ASSIGN(CopyPlan plan, planner_.plan(sources));
  BECK_ASSIGN(schemas_, choose_schema_carrier(source_, destination_, options_,
                                              planner_.is_one_cluster(), plan));
  if (options_.is_dry_run) {
    for (const std::string& text : plan.remarks) {
      remark(text);
    }
    BECK_TRY(describe(plan));
    return status_;
  }
  Status outcome = take_up(std::move(plan));
  if (outcome && schemas_ && options_.topics.is_everything()) {
    outcome = schemas_->carry_the_rest();
  }
  if (outcome) {
    const StopSignals signals(loop_, [this](int number) {
      // Nothing is lost by a kill, so a second signal need not wait for the commit.
      if (std::exchange(status_.signal, number) != 0) {
        forwarder_->kill_filter();
        std::_Exit(signal_exit_status(number));
      }
      if (!options_.filter.empty()) {
        remark("stopping once the filter has ended; a second signal stops both at once");
      }
    });
    keep_ticking();
    if (events_.progress != nullptr) {
      show_progress();
    }
    outcome = copy_records();
  }
  if (!outcome && writer_) {
    writer_->abort();
  }
  if (events_.progress != nullptr) {
    events_.progress->stop();
  }
  BECK_TRY(outcome);
  return status_;
}

} // namespace

Result<CopyStatus> run_copy_job(client::Admin& source_admin, SourceCluster& source,
                                client::Admin& destination_admin, DestinationCluster& destination,
                                const CopyOptions& options, const CopyEvents& events) {
  return CopyJob(source_admin, source, destination_admin, destination, options, events).run();
}

} // namespace beck::pipeline
