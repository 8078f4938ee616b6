#include "replica/local_replicas.h"

#include "base/logging.h"
#include "base/worker_pool.h"
#include "protocol/constants.h"

#include <algorithm>

namespace beck::replica {
namespace {

/// With more written logs than this, one sync of the whole file system is quicker at shutdown.
constexpr ptrdiff_t max_logs_synced_singly = 64;

void warn_if_failed(const Status& status) {
  if (!status) {
    log_warning("{}", status.error().message);
  }
}

} // namespace

std::shared_ptr<const ClusterView>
LocalReplicas::apply(std::shared_ptr<const metadata::ClusterImage> image) {
  const bool is_first = !view_;
  const auto earlier = is_first ? std::make_shared<metadata::ClusterImage>() : view_->image;
  const auto view = std::make_shared<ClusterView>();
  view->image = std::move(image);
  view->settings = view->image->settings_of(self_, fixed_settings_);
  view->fetch_max_bytes = view->settings.number("fetch.max.bytes");
  const metadata::ClusterImage& now = *view->image;

  std::set<std::string> changed;
  bool has_removals = false;
  now.topics.for_each_change(earlier->topics, [&](const std::string& name, const auto* before,
                                                  const metadata::Topic* after) {
    if (before != nullptr && (after == nullptr || after->id != before->id)) {
      remove_topic(name);
      has_removals = true;
    }
    changed.insert(name);
  });
  now.topic_configs.for_each_change(
      earlier->topic_configs,
      [&](const std::string& name, const auto*, const auto*) { changed.insert(name); });
  if (is_first || now.broker_configs != earlier->broker_configs) {
    default_config_ =
        std::make_shared<config::LogConfig>(config::LogConfig::resolve(view->settings, {}));
    now.topics.for_each([&](const std::string& name, const auto&) { changed.insert(name); });
  }
  if (is_first) {
    set_strays_aside(now);
  } else if (has_removals) {
    // Before the name can be used again, so that the new topic inherits no offsets.
    clean_up();
  }

  std::vector<Opening> openings;
  for (const std::string& name : changed) {
    if (const metadata::Topic* topic = now.topics.find(name)) {
      update_topic(*view, *topic, openings);
    }
  }
  open_all(openings);
  view->topics = topics_.share();
  view_ = view;
  if (is_first) {
    clean_up();
  }
  return view;
}

void LocalReplicas::remove_topic(const std::string& name) {
  for (const auto& partition : topics_.find(name)->partitions) {
    if (partition) {
      partition->retire();
      warn_if_failed(directory_.discard(partition->name()));
    }
  }
  topics_.erase(name);
}

void LocalReplicas::set_strays_aside(const metadata::ClusterImage& image) {
  const auto names = directory_.list_partitions();
  if (!names) {
    warn_if_failed(names.error());
    return;
  }
  for (const TopicPartition& name : *names) {
    const metadata::Topic* topic = image.topics.find(name.topic);
    if (topic == nullptr || name.partition >= std::ssize(topic->partitions)) {
      warn_if_failed(directory_.set_aside(name));
    }
  }
}

void LocalReplicas::clean_up() {
  warn_if_failed(write_checkpoints());
  background_.disk.post(
      [&directory = directory_] { warn_if_failed(directory.remove_discarded()); });
}

void LocalReplicas::update_topic(const ClusterView& view, const metadata::Topic& topic,
                                 std::vector<Opening>& openings) {
  const Properties& overrides = view.image->configs_of(protocol::resource_type::topic, topic.name);
  HostedTopic& hosted = topics_.edit(topic.name);
  hosted.id = topic.id;
  hosted.config = overrides.empty() ? default_config_
                                    : std::make_shared<config::LogConfig>(
                                          config::LogConfig::resolve(view.settings, overrides));
  hosted.partitions.resize(topic.partitions.size());
  for (int32_t index = 0; index < std::ssize(topic.partitions); ++index) {
    const metadata::PartitionState& state = topic.partitions[index];
    if (const auto& partition = hosted.partitions[index]) {
      partition->update(state, self_, hosted.config);
    } else if (std::ranges::count(state.replicas, self_) > 0) {
      openings.push_back({&topic, index, &hosted});
    }
  }
}

void LocalReplicas::open_all(const std::vector<Opening>& openings) {
  WorkerPool workers("beck-open", std::max(1U, std::thread::hardware_concurrency()));
  for (const Opening& opening : openings) {
    workers.post([this, &opening] {
      const auto& [topic, index, hosted] = opening;
      const metadata::PartitionState& state = topic->partitions[index];
      const TopicPartition name{topic->name, index};
      auto log = directory_.open_log(name, topic->id, state.leader_epoch, hosted->config);
      // What was recovered may have been acknowledged as durable, so it must be before it is
      // served.
      if (log && hosted->config->flush_messages != INT64_MAX) {
        if (const Status flushed = (*log)->flush(); !flushed) {
          log = flushed.error();
        }
      }
      hosted->partitions[index] = std::make_shared<Partition>(name, std::move(log), background_);
      hosted->partitions[index]->update(state, self_, hosted->config);
    });
  }
}

Status LocalReplicas::write_checkpoints() {
  const storage::Checkpoints& earlier = directory_.checkpoints();
  storage::Checkpoints checkpoints;
  const auto note = [&](Partition& partition) {
    const TopicPartition& name = partition.name();
    const auto progress = partition.progress();
    if (!progress) {
      checkpoints.copy_from(earlier, name);
      return;
    }
    checkpoints.recovery_points[name] = progress->recovery_point;
    checkpoints.high_watermarks[name] = progress->high_watermark;
    if (progress->start_offset > Offset(0)) {
      checkpoints.start_offsets[name] = progress->start_offset;
    }
  };
  for_each_partition(topics_, note);
  return directory_.write_checkpoints(std::move(checkpoints));
}

Status LocalReplicas::close(BrokerEpoch broker_epoch) {
  if (!view_) {
    return {};
  }
  Status outcome;
  bool has_offline = false;
  std::vector<std::pair<Partition*, storage::Flush>> flushes;
  for_each_partition(topics_, [&](Partition& partition) {
    if (!partition.progress()) {
      has_offline = true;
    } else if (auto flush = partition.plan_close()) {
      flushes.emplace_back(&partition, *std::move(flush));
    } else {
      outcome = flush.error();
    }
  });
  const auto has_work = [](const auto& each) { return !each.second.files.empty(); };
  const bool syncs_at_once = std::ranges::count_if(flushes, has_work) > max_logs_synced_singly;
  if (syncs_at_once) {
    BECK_TRY(directory_.file_system().sync_everything(directory_.path()));
  }
  for (const auto& [partition, flush] : flushes) {
    BECK_TRY(syncs_at_once ? Status() : flush.run());
    partition->finish_close(flush);
  }
  BECK_TRY(write_checkpoints());
  return outcome && !has_offline ? directory_.mark_clean(broker_epoch) : outcome;
}

} // namespace beck::replica
