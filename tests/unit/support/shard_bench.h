#pragma once

#include "coordinator/cluster_context.h"
#include "coordinator/state_machine.h"
#include "metadata/image_builder.h"
#include "support/fixtures.h"

#include <algorithm>

namespace beck::test {

/// Plays the runtime for one shard, on a clock that moves only when told.
template <class Shard> class ShardBench {
public:
  std::unique_ptr<Shard> shard;
  std::vector<coordinator::Record> log;
  std::optional<coordinator::ClusterContext> cluster;
  int64_t now_ms = 1;

  explicit ShardBench(Callback<std::unique_ptr<Shard>()> make, Properties settings = {})
      : make_(std::move(make)), settings_(std::move(settings)) {
    cluster.emplace(image_.publish(), config::BrokerSettings{.fixed = settings_});
    reload();
  }

  /// Creates the topic, or grows it.
  Uuid set_topic(const std::string& name, int32_t partitions) {
    const auto apply = [&](const metadata::Record& record) {
      must(image_.apply(image_.current().end_offset, record));
    };
    if (image_.current().topics.find(name) == nullptr) {
      apply(protocol::TopicRecord{
          name, Uuid{1, static_cast<uint64_t>(image_.current().end_offset.value)}});
    }
    const Uuid id = image_.current().topics.find(name)->id;
    for (int32_t index = 0; index < partitions; ++index) {
      apply(protocol::PartitionRecord{index, id});
    }
    cluster.emplace(image_.publish(), config::BrokerSettings{.fixed = settings_});
    return id;
  }

  void set_feature(const std::string& name, int16_t level) {
    must(image_.apply(image_.current().end_offset, protocol::FeatureLevelRecord{name, level}));
    cluster.emplace(image_.publish(), config::BrokerSettings{.fixed = settings_});
  }

  /// Leaves only the last record of each key.
  void compact() {
    std::set<Bytes> seen;
    std::ranges::reverse(log);
    std::erase_if(log, [&](const auto& record) { return !seen.insert(record.key).second; });
    std::ranges::reverse(log);
  }

  void reload() {
    timers_.clear();
    shard = make_();
    for (const coordinator::Record& record : log) {
      must(shard->apply(record.key, record.value));
    }
    run([&](coordinator::Effects& effects) { shard->on_loaded(effects); });
  }

  void run(const auto& operation) {
    coordinator::Effects effects{now_ms, now_ms, &*cluster};
    operation(effects);
    if (effects.supersedes_log) {
      log.clear();
    }
    for (const coordinator::Record& record : effects.records) {
      must(record.is_applied ? Status() : shard->apply(record.key, record.value));
      log.push_back(record);
    }
    for (const auto& [key, deadline_ms] : effects.wake_ups) {
      const auto timer = timers_.try_emplace(key, deadline_ms).first;
      timer->second = std::min(timer->second, deadline_ms);
    }
    for (const Task& task : effects.after_commit) {
      task();
    }
    for (const auto& reply : effects.replies) {
      reply({});
    }
  }

  /// run(), for an operation that returns its answer.
  auto ask(const auto& operation) {
    std::optional<std::invoke_result_t<decltype(operation), coordinator::Effects&>> answer;
    run([&](coordinator::Effects& effects) { answer = operation(effects); });
    return *std::move(answer);
  }

  void pass(int64_t span_ms) {
    const int64_t end_ms = now_ms + span_ms;
    while (true) {
      const auto first =
          std::ranges::min_element(timers_, {}, [](const auto& timer) { return timer.second; });
      if (first->second > end_ms) {
        break;
      }
      const auto due = timers_.extract(first);
      now_ms = std::max(now_ms, due.mapped());
      run([&](coordinator::Effects& effects) { shard->on_timer(due.key(), effects); });
    }
    now_ms = end_ms;
  }

private:
  Callback<std::unique_ptr<Shard>()> make_;
  Properties settings_;
  metadata::ImageBuilder image_;
  std::map<std::string, int64_t> timers_;
};

} // namespace beck::test
