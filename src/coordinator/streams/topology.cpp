#include "coordinator/streams/topology.h"

#include "base/java_printing.h"
#include "base/siphash.h"
#include "protocol/topic_name.h"

// A topology by itself. What it comes to on a cluster is in topology_layout.cpp.

namespace beck::coordinator {

namespace {

constexpr ErrorCode invalid_topology = ErrorCode::streams_invalid_topology;

Status check_name(const std::string& topic) {
  if (protocol::is_internal_topic(topic)) {
    return failure(invalid_topology, "a topology cannot use the broker's own topic {}", topic);
  }
  const Status checked = protocol::check_topic_name(topic);
  return checked ? Status() : Error{invalid_topology, checked.error().message};
}

Status check_internal_topics(const std::vector<Topology::TopicInfo>& topics, bool are_changelogs) {
  std::set<std::string_view> names;
  for (const Topology::TopicInfo& topic : topics) {
    BECK_TRY(check_name(topic.name));
    if (topic.partitions < 0 || (are_changelogs && topic.partitions != 0)) {
      return failure(invalid_topology, "the {} topic {} cannot ask for {} partitions",
                     are_changelogs ? "changelog" : "repartition", topic.name, topic.partitions);
    }
    std::set<std::string_view> settings;
    for (const auto& [key, value] : topic.topic_configs) {
      settings.insert(key);
    }
    if (!names.insert(topic.name).second || settings.size() != topic.topic_configs.size()) {
      return failure(invalid_topology, "the topic {}, or one of its settings, is listed twice",
                     topic.name);
    }
  }
  return {};
}

Status check_subtopology(const Topology::Subtopology& subtopology) {
  for (const auto* names : {&subtopology.source_topics, &subtopology.repartition_sink_topics}) {
    for (const std::string& name : *names) {
      BECK_TRY(check_name(name));
    }
  }
  BECK_TRY(check_internal_topics(subtopology.repartition_source_topics, false));
  BECK_TRY(check_internal_topics(subtopology.state_changelog_topics, true));
  const auto are_within = [](const std::vector<int16_t>& indexes, const auto& topics) {
    return std::ranges::all_of(indexes,
                               [&](int16_t i) { return i >= 0 && i < std::ssize(topics); });
  };
  for (const Topology::CopartitionGroup& group : subtopology.copartition_groups) {
    if (!are_within(group.source_topics, subtopology.source_topics) ||
        !are_within(group.repartition_source_topics, subtopology.repartition_source_topics)) {
      return failure(invalid_topology, "subtopology {} copartitions a topic that it does not read",
                     subtopology.subtopology_id);
    }
  }
  return {};
}

} // namespace

Status check_topology(const Topology& topology) {
  if (topology.epoch < 0) {
    return failure(invalid_topology, "a topology cannot have the epoch {}", topology.epoch);
  }
  if (topology.subtopologies.size() > max_subtopologies) {
    return failure(invalid_topology, "a topology can have {} subtopologies at most",
                   max_subtopologies);
  }
  std::set<std::string_view> ids;
  for (const Topology::Subtopology& subtopology : topology.subtopologies) {
    if (subtopology.subtopology_id.size() > max_subtopology_id_bytes) {
      return failure(invalid_topology, "a subtopology's id can have {} bytes at most",
                     max_subtopology_id_bytes);
    }
    if (!ids.insert(subtopology.subtopology_id).second) {
      return failure(invalid_topology, "two subtopologies have the id {}",
                     subtopology.subtopology_id);
    }
    BECK_TRY(check_subtopology(subtopology));
  }
  return {};
}

Topology in_order(Topology topology) {
  std::ranges::sort(topology.subtopologies, {}, &Topology::Subtopology::subtopology_id);
  std::vector<std::string_view> ids;
  ids.reserve(topology.subtopologies.size());
  for (const Topology::Subtopology& each : topology.subtopologies) {
    ids.emplace_back(each.subtopology_id);
  }
  Topology ordered{topology.epoch};
  for (const size_t index : java_hash_map_order(ids)) {
    ordered.subtopologies.push_back(std::move(topology.subtopologies[index]));
  }
  return ordered;
}

std::vector<std::string> inputs_of(const Topology::Subtopology& subtopology) {
  std::vector<std::string> names = subtopology.source_topics;
  for (const Topology::TopicInfo& topic : subtopology.repartition_source_topics) {
    names.push_back(topic.name);
  }
  std::ranges::sort(names);
  names.erase(std::ranges::unique(names).begin(), names.end());
  return names;
}

int64_t hash_topics_of(const Topology& topology, const metadata::ClusterImage& image) {
  Bytes facts;
  const auto add = [&](const std::string& name) {
    if (const metadata::Topic* topic = image.topics.find(name)) {
      for (const uint64_t fact : {topic->id.high, topic->id.low, topic->partitions.size()}) {
        append_big_endian(facts, fact);
      }
    }
  };
  for (const Topology::Subtopology& subtopology : topology.subtopologies) {
    std::ranges::for_each(inputs_of(subtopology), add);
    std::ranges::for_each(subtopology.state_changelog_topics, add, &Topology::TopicInfo::name);
  }
  // Kafka hashes differently, which costs a group one epoch when it moves.
  return facts.empty() ? 0 : static_cast<int64_t>(siphash({}, facts)[0]);
}

} // namespace beck::coordinator
