#include "base/text.h"
#include "coordinator/streams/topology.h"

#include <ranges>

// How many partitions each internal topic has. An existing topic must match, so these rules are
// Kafka's to the letter: a group must come to the same counts on either broker.

namespace beck::coordinator {

namespace {

using Counts = std::map<std::string, int32_t>;
using Subtopology = Topology::Subtopology;

constexpr ErrorCode invalid_layout = ErrorCode::streams_invalid_topology;

std::string summary_of(const std::vector<std::string>& items) {
  constexpr size_t max_named = 10;
  const size_t named = std::min(items.size(), max_named);
  return fmt::format("{}{}", fmt::join(std::span(items).first(named), ", "),
                     named < items.size() ? fmt::format(" and {} more", items.size() - named) : "");
}

Condition mismatch(const Counts& counts) {
  std::vector<std::string> items;
  for (const auto& [name, count] : counts) {
    items.push_back(fmt::format("{} has {}", name, count));
  }
  return {Condition::incorrectly_partitioned_topics,
          "these topics must have the same number of partitions: " + summary_of(items)};
}

class Planner {
public:
  Planner(const Topology& topology, const metadata::ClusterImage& image)
      : subtopologies_(topology.subtopologies), image_(image) {}

  Result<TopologyLayout> plan() {
    if (auto obstacle = find_missing_sources()) {
      return TopologyLayout{std::move(obstacle)};
    }
    BECK_TRY(size_repartition_topics());
    const Counts fixed_range = narrowest_and_widest_fixed();
    for (const Subtopology& subtopology : subtopologies_) {
      for (const Topology::CopartitionGroup& group : subtopology.copartition_groups) {
        if (auto obstacle = copartition(subtopology, group, fixed_range)) {
          return TopologyLayout{std::move(obstacle)};
        }
      }
    }
    TopologyLayout layout;
    BECK_ASSIGN(layout.workloads, size_tasks_and_changelogs());
    return with_internal_topics(std::move(layout));
  }

private:
  /// What a topic has or, failing that, is to have. 0 if that is not known yet.
  int32_t count_of(const std::string& name) const {
    if (const metadata::Topic* topic = image_.topics.find(name)) {
      return static_cast<int32_t>(topic->partitions.size());
    }
    return planned_count_of(name);
  }

  int32_t planned_count_of(const std::string& name) const {
    const auto found = planned_.find(name);
    return found != planned_.end() ? found->second : 0;
  }

  std::optional<Condition> find_missing_sources() const {
    std::set<std::string> missing;
    for (const Subtopology& subtopology : subtopologies_) {
      std::ranges::copy_if(subtopology.source_topics, std::inserter(missing, missing.end()),
                           [&](const std::string& name) { return count_of(name) == 0; });
    }
    if (missing.empty()) {
      return std::nullopt;
    }
    return Condition{Condition::missing_source_topics,
                     "source topics are missing: " + summary_of({missing.begin(), missing.end()})};
  }

  void feed_readers_of(const std::string& name) {
    if (const auto found = readers_.find(name); found != readers_.end()) {
      fed_.insert(found->second.begin(), found->second.end());
    }
  }

  /// Gives the topics that a subtopology writes the size of its widest input, of those known so
  /// far. Returns whether any is.
  bool size_sinks_of(const Subtopology& subtopology) {
    if (subtopology.source_topics.empty() && !fed_.contains(&subtopology)) {
      return false;
    }
    int32_t widest = 0;
    for (const std::string& name : subtopology.source_topics) {
      widest = std::max(widest, count_of(name));
    }
    for (const Topology::TopicInfo& topic : subtopology.repartition_source_topics) {
      widest = std::max(widest, planned_count_of(topic.name));
    }
    for (const std::string& name : subtopology.repartition_sink_topics) {
      if (planned_.try_emplace(name, widest).second) {
        feed_readers_of(name);
      }
    }
    return true;
  }

  Status size_repartition_topics() {
    std::vector<const Subtopology*> waiting;
    for (const Subtopology& subtopology : subtopologies_) {
      waiting.push_back(&subtopology);
      for (const Topology::TopicInfo& topic : subtopology.repartition_source_topics) {
        readers_[topic.name].push_back(&subtopology);
        if (topic.partitions != 0) {
          planned_[topic.name] = topic.partitions;
          fixed_.insert(topic.name);
        }
      }
    }
    for (const std::string& name : fixed_) {
      feed_readers_of(name);
    }
    while (std::erase_if(waiting, [&](const auto* each) { return size_sinks_of(*each); }) > 0) {
    }
    for (const auto& [name, readers] : readers_) {
      if (!planned_.contains(name)) {
        return failure(invalid_layout,
                       "no records can reach the repartition topic {} from a source", name);
      }
    }
    return {};
  }

  /// All the topics of fixed size agree if these do.
  Counts narrowest_and_widest_fixed() const {
    if (fixed_.empty()) {
      return {};
    }
    const auto [narrowest, widest] = std::ranges::minmax_element(
        fixed_, {}, [&](const std::string& name) { return count_of(name); });
    return {{*narrowest, count_of(*narrowest)}, {*widest, count_of(*widest)}};
  }

  /// Topics that are joined have one size: that of the sources among them, or else that of the
  /// topology's repartition topics of fixed size, or else the largest.
  std::optional<Condition> copartition(const Subtopology& subtopology,
                                       const Topology::CopartitionGroup& group,
                                       const Counts& fixed_range) {
    Counts deciding;
    Counts following;
    const auto add = [&](const std::string& name) {
      (readers_.contains(name) ? following : deciding)[name] = count_of(name);
    };
    for (const int16_t index : group.source_topics) {
      add(subtopology.source_topics[static_cast<size_t>(index)]);
    }
    for (const int16_t index : group.repartition_source_topics) {
      add(subtopology.repartition_source_topics[static_cast<size_t>(index)].name);
    }
    if (deciding.empty() && following.empty()) {
      return std::nullopt;
    }
    if (deciding.empty()) {
      deciding = fixed_range;
    }
    std::ranges::copy_if(following, std::inserter(deciding, deciding.end()),
                         [&](const auto& each) { return fixed_.contains(each.first); });
    const int32_t count =
        std::ranges::max((deciding.empty() ? following : deciding) | std::views::values);
    if (std::ranges::any_of(deciding, [&](const auto& each) { return each.second != count; })) {
      return mismatch(deciding);
    }
    for (const auto& [name, before] : following) {
      planned_[name] = count;
    }
    return std::nullopt;
  }

  Result<Workloads> size_tasks_and_changelogs() {
    Workloads workloads;
    int64_t total = 0;
    for (const Subtopology& subtopology : subtopologies_) {
      int32_t widest = 0;
      for (const std::string& name : inputs_of(subtopology)) {
        widest = std::max(widest, count_of(name));
      }
      if (widest == 0) {
        return failure(invalid_layout, "subtopology {} reads no topic", subtopology.subtopology_id);
      }
      for (const Topology::TopicInfo& topic : subtopology.state_changelog_topics) {
        planned_[topic.name] = widest;
      }
      workloads[subtopology.subtopology_id] = {widest, !subtopology.state_changelog_topics.empty()};
      total += widest;
    }
    if (total > max_tasks) {
      return failure(invalid_layout, "the topology has {} tasks, and the limit is {}", total,
                     max_tasks);
    }
    return workloads;
  }

  TopologyLayout with_internal_topics(TopologyLayout layout) const {
    std::map<std::string, const Topology::TopicInfo*> topics;
    for (const Subtopology& each : subtopologies_) {
      for (const auto* some : {&each.repartition_source_topics, &each.state_changelog_topics}) {
        for (const Topology::TopicInfo& topic : *some) {
          topics[topic.name] = &topic;
        }
      }
    }
    std::vector<std::string> missing;
    for (const auto& [name, topic] : topics) {
      const int32_t count = topic->partitions != 0 ? topic->partitions : planned_.at(name);
      layout.internal_partition_counts[name] = count;
      if (image_.topics.find(name) == nullptr) {
        const int16_t factor = topic->replication_factor;
        layout.missing_topics.push_back({name, count, factor != 0 ? factor : int16_t{-1}});
        for (const auto& [key, value] : topic->topic_configs) {
          layout.missing_topics.back().configs.push_back({key, value});
        }
        missing.push_back(name);
      } else if (count_of(name) != count) {
        return {Condition{Condition::incorrectly_partitioned_topics,
                          fmt::format("the topic {} has {} partitions, and the topology needs {}",
                                      name, count_of(name), count)}};
      }
    }
    if (!missing.empty()) {
      layout.obstacle = {Condition::missing_internal_topics,
                         "internal topics are missing: " + summary_of(missing)};
    }
    return layout;
  }

  const std::vector<Subtopology>& subtopologies_;
  const metadata::ClusterImage& image_;
  /// Of each repartition topic.
  std::map<std::string, std::vector<const Subtopology*>> readers_;
  /// Those that read a repartition topic whose size is known.
  std::set<const Subtopology*> fed_;
  /// The repartition topics whose size the application has chosen.
  std::set<std::string> fixed_;
  Counts planned_;
};

} // namespace

Result<TopologyLayout> lay_out(const Topology& topology, const metadata::ClusterImage& image) {
  return Planner(topology, image).plan();
}

} // namespace beck::coordinator
