#include "pipeline/copy/copy_planner.h"

#include "base/clock.h"
#include "base/readable.h"
#include "base/siphash.h"
#include "client/admin/log_ranges.h"
#include "protocol/topic_name.h"

#include <fmt/ranges.h>

namespace beck::pipeline {
namespace {

namespace offset_query = protocol::offset_query;

/// A topic that is made anew is another one. Brokers before Kafka 2.8 have only its name.
std::string identity_of(const client::TopicDescription& topic, std::string_view cluster_id) {
  return topic.id.is_set() ? topic.id.to_string() : fmt::format("{}:{}", cluster_id, topic.name);
}

client::Partitions source_partitions_of(const TopicCopies& copies) {
  client::Partitions partitions;
  for (const auto& [name, copy] : copies) {
    for (size_t index = 0; index < copy.source.partitions.size(); ++index) {
      partitions.insert(copy.source_partition(index));
    }
  }
  return partitions;
}

} // namespace

Status CopyPlanner::identify_clusters() {
  BECK_ASSIGN(source_id_, cluster_id_of(source_));
  BECK_ASSIGN(const std::string destination_id, cluster_id_of(destination_));
  // Clusters that were formatted from one example share an id, so the addresses count too.
  is_one_cluster_ = source_id_ == destination_id &&
                    std::ranges::any_of(source_.nodes(),
                                        [&](const auto& node) {
                                          return destination_.nodes().contains(node.first) &&
                                                 destination_.nodes().at(node.first) == node.second;
                                        }) &&
                    !is_files();
  return {};
}

std::string CopyPlanner::transactional_id() const {
  const std::set names(options_.topics.names.begin(), options_.topics.names.end());
  const Hash128 hash = siphash(
      {}, fmt::format("{} {} {} {} {} {} {}", source_id_, names, options_.topics.pattern_text,
                      options_.new_names, options_.prefix, options_.name, options_.goes_to_origin));
  return fmt::format("beck-copy-{:016x}", hash[0]);
}

Result<client::Topics> CopyPlanner::list_sources(bool adds_schemas_topic) {
  const TopicSelection& selection = options_.topics;
  std::set<std::string> also;
  if (adds_schemas_topic) {
    also.emplace(protocol::schemas_topic);
  }
  BECK_ASSIGN(client::Topics topics, selection.list(source_, also));
  const bool is_first = !std::exchange(has_listed_, true);
  BECK_TRY(is_first ? selection.check_names(source_, topics) : Status());
  std::set<std::string> passed_over = options_.hidden_topics;
  // Or a pattern would go on to match the copies, and the copies of those.
  for (const auto& [name, topic] : topics) {
    if (is_one_cluster_ && destination_of(name) != name) {
      passed_over.insert(destination_of(name));
    }
  }
  std::erase_if(topics, [&](const auto& entry) {
    return passed_over.contains(entry.first) &&
           std::ranges::count(selection.names, entry.first) == 0;
  });
  for (const auto& [old_name, new_name] : options_.new_names) {
    if (is_first && !topics.contains(old_name) &&
        !(options_.follows && selection.includes(old_name))) {
      return failure("'{}' is to be renamed, but is not among the topics to copy", old_name);
    }
  }
  return topics;
}

std::string CopyPlanner::destination_of(const std::string& source) const {
  if (const auto renamed = options_.new_names.find(source); renamed != options_.new_names.end()) {
    return renamed->second;
  }
  return source == protocol::schemas_topic ? source : options_.prefix + source;
}

Status CopyPlanner::name_destinations(CopyPlan& plan, const client::Topics& sources) {
  for (const auto& [name, topic] : sources) {
    TopicCopy& copy = plan.copies[name] = {.source = topic};
    if (options_.goes_to_origin) {
      continue;
    }
    copy.destination = destination_of(name);
    BECK_TRY(protocol::check_topic_name(copy.destination));
    if (protocol::is_internal_topic(copy.destination) ||
        copy.destination == protocol::copy_progress_topic) {
      return failure("topic '{}' is not one that records can be copied into", copy.destination);
    }
    if (is_one_cluster_ && sources.contains(copy.destination)) {
      return failure("topic '{}' would be both read and written; give the copy a new name, or "
                     "another cluster with --to",
                     copy.destination);
    }
    const std::string& first =
        sources_by_destination_.emplace(copy.destination, name).first->second;
    if (first != name) {
      return failure("both '{}' and '{}' would go into topic '{}'", first, name, copy.destination);
    }
  }
  return {};
}

Result<client::Topics> CopyPlanner::find_destinations(CopyPlan& plan) {
  std::set<std::string> names;
  for (const auto& [name, copy] : plan.copies) {
    names.insert(copy.destination);
  }
  names.erase("");
  BECK_ASSIGN(client::Topics existing, client::list_topics(destination_, names));
  for (auto& [name, copy] : plan.copies) {
    const auto found = existing.find(copy.destination);
    if (found != existing.end() || options_.goes_to_origin) {
      copy.key =
          fmt::format("{}>{}/{}", identity_of(copy.source, source_id_),
                      options_.goes_to_origin ? "" : identity_of(found->second, ""), options_.name);
    }
    // The same topic behind another listener.
    if (found != existing.end() && copy.source.id.is_set() && found->second.id == copy.source.id &&
        !is_files()) {
      return failure("the source and the destination are the same topic '{}'", name);
    }
  }
  return existing;
}

Result<CopyPlan> CopyPlanner::plan(const client::Topics& sources) {
  CopyPlan plan;
  BECK_TRY(name_destinations(plan, sources));
  BECK_ASSIGN(const client::Topics existing, find_destinations(plan));
  BECK_TRY(progress_.read());
  BECK_TRY(place_in_source(plan));
  if (options_.goes_to_origin) {
    BECK_TRY(check_letters_are_unsent(plan));
    return plan;
  }
  BECK_TRY(check_are_empty(plan, existing));
  // A real run can tell its own records from others' only once it has fenced its twin.
  BECK_TRY(options_.is_dry_run ? check_nobody_wrote_since(plan) : Status());
  BECK_ASSIGN(client::SettingsByTopic settings, client::describe_settings(source_, sources));
  for (auto& [name, copy] : plan.copies) {
    const auto original = options_.original_settings.find(name);
    copy.settings =
        original != options_.original_settings.end() ? original->second : settings[name];
  }
  std::vector<LimitCheck> checks;
  BECK_TRY(plan_topics(plan, existing, checks));
  BECK_TRY(check_limits(source_, reader_, checks, stable_ends_, options_.until_ms));
  return plan;
}

Status CopyPlanner::plan_topics(CopyPlan& plan, const client::Topics& existing,
                                std::vector<LimitCheck>& checks) {
  BECK_ASSIGN(const client::SettingsByTopic present,
              client::describe_settings(destination_, existing));
  std::optional<client::TopicDefaults> defaults;
  for (auto& [name, copy] : plan.copies) {
    const auto count = static_cast<int32_t>(copy.partitions.size());
    LimitCheck check{.copy = &copy,
                     .source = TopicLimits::of(copy.settings.all()),
                     .is_new = !existing.contains(copy.destination)};
    Properties settings;
    if (check.is_new) {
      if (!defaults) {
        BECK_ASSIGN(defaults, client::describe_topic_defaults(destination_, copy.destination));
      }
      PlannedTopic planned =
          plan_topic(copy.destination, count, copy.settings, *defaults, destination_.nodes().size(),
                     name == protocol::schemas_topic ? Properties() : options_.topic_settings);
      for (const std::string& setting : planned.left_out) {
        plan.remarks.insert(
            fmt::format("topic '{}' is created without {}", copy.destination, setting));
      }
      settings = planned.topic.configs;
      settings.insert(defaults->settings.begin(), defaults->settings.end());
      plan.new_topics.push_back(std::move(planned.topic));
    } else {
      settings = present.at(copy.destination).all();
      BECK_TRY(check_partitions(
          plan, copy, static_cast<int32_t>(existing.at(copy.destination).partitions.size())));
    }
    check.destination = TopicLimits::of(settings);
    copy.retention_ms = options_.allows_expiry ? TopicLimits::none : check.destination.retention_ms;
    copy.restamp_ms = check.source.compacts
                          ? std::max<int64_t>(check.source.tombstone_retention_ms / 10, 60'000)
                          : TopicLimits::none;
    for (size_t index = 0; !is_files() && index < copy.partitions.size(); ++index) {
      const CopyPosition& position = copy.partitions[index].position;
      if (position.copied_ms != 0 &&
          position.next.offset < stable_ends_.at(copy.source_partition(index))) {
        if (auto remark =
                check.source.missed_tombstones(name, wall_clock_ms() - position.copied_ms)) {
          plan.remarks.insert(*std::move(remark));
        }
      }
    }
    // Nothing expires from files.
    if (is_files()) {
      check.source.retention_ms = check.source.retention_bytes = TopicLimits::none;
    }
    if (options_.allows_expiry) {
      check.destination.retention_ms = check.destination.retention_bytes = TopicLimits::none;
    }
    if (!options_.filter.empty()) {
      // What the filter will print cannot be known, but it usually keeps the timestamps.
      check.destination = {.retention_ms = check.destination.retention_ms};
    } else if (check.destination.compacts && !check.source.compacts && !options_.allows_expiry) {
      return failure("topic '{}' is compacted and its source is not, so it would keep only the "
                     "last record of each key; nothing was written. Give --allow-expired if that "
                     "is meant",
                     copy.destination);
    }
    check.destination.replaces_timestamps &=
        !options_.topic_settings.contains("message.timestamp.type");
    checks.push_back(check);
  }
  return {};
}

Status CopyPlanner::check_partitions(CopyPlan& plan, const TopicCopy& copy, int32_t count) const {
  const auto wanted = static_cast<int32_t>(copy.partitions.size());
  if (!options_.filter.empty() || count == wanted) {
    return {};
  }
  if (count > wanted) {
    plan.remarks.insert(
        fmt::format("topic '{}' has {} partitions and its source has {}, so a "
                    "producer will put a key in another partition than the copy does",
                    copy.destination, count, wanted));
  } else if (copy.is_resumed) {
    plan.growth[copy.destination] = wanted;
  } else {
    return failure("topic '{0}' has {1} and its source has {2}; nothing was written. Run 'beck "
                   "topics alter {0} --partitions {2}' on the destination",
                   copy.destination, counted(count, "partition"), wanted);
  }
  return {};
}

bool CopyPlanner::must_be_alone(const TopicCopy& copy) const {
  return copy.source.name == protocol::schemas_topic ||
         (options_.is_one_to_one() && !options_.appends);
}

Error CopyPlanner::other_records_error(const std::string& destination) const {
  const std::string& source = sources_by_destination_.at(destination);
  return failure("topic '{}' has records that did not come from this source's '{}'; nothing was "
                 "written. {}",
                 destination, source,
                 source == protocol::schemas_topic
                     ? "Give the URL of the destination's Schema Registry instead"
                     : "Choose another name, or give --append to write after them");
}

Status CopyPlanner::check_are_empty(CopyPlan& plan, const client::Topics& existing) {
  client::Offsets from;
  for (const auto& [name, topic] : existing) {
    const TopicCopy& copy = plan.copies.at(sources_by_destination_.at(name));
    for (size_t index = 0;
         !copy.is_resumed && must_be_alone(copy) && index < topic.partitions.size(); ++index) {
      from[copy.destination_partition(index)] = Offset(0);
    }
  }
  BECK_ASSIGN(const client::Partitions mixed, find_other_records(destination_, from));
  for (const TopicPartition& name : mixed) {
    const std::string& source = sources_by_destination_.at(name.topic);
    if (source != protocol::schemas_topic || options_.topics.includes(source)) {
      return other_records_error(name.topic);
    }
    plan.copies.erase(source);
  }
  return {};
}

Status CopyPlanner::check_letters_are_unsent(const CopyPlan& plan) const {
  for (const auto& [name, copy] : plan.copies) {
    const std::string as_destination = fmt::format(">{}/", identity_of(copy.source, ""));
    if (!copy.is_resumed && !options_.since_ms && !options_.appends &&
        std::ranges::any_of(progress_.under(""), [&](const auto& entry) {
          return TopicCopy::is_offsets_key(entry.first) &&
                 entry.first.find(as_destination) != std::string_view::npos;
        })) {
      return failure("topic '{}' is a copy or was restored, so its records may have been sent back "
                     "before. Give --since TIME for the newer ones, or --append for all",
                     name);
    }
  }
  return {};
}

Status CopyPlanner::check_nobody_wrote_since(const CopyPlan& plan) {
  client::Offsets from;
  for (const auto& [name, copy] : plan.copies) {
    for (size_t index = 0; copy.is_resumed && must_be_alone(copy) && index < copy.partitions.size();
         ++index) {
      const CopyPosition& position = copy.partitions[index].position;
      if (position.written.is_set() &&
          (options_.follows ||
           position.next.offset < stable_ends_.at(copy.source_partition(index)))) {
        from[copy.destination_partition(index)] = position.written;
      }
    }
  }
  BECK_ASSIGN(const client::Partitions mixed, find_other_records(destination_, from));
  return mixed.empty() ? Status() : other_records_error(mixed.begin()->topic);
}

Status CopyPlanner::prepare_destination(CopyPlan& plan) {
  if (const auto progress = progress_.missing_topic()) {
    const Status created = client::create_topic(destination_, *progress);
    BECK_TRY(created.code() == ErrorCode::topic_already_exists ? Status() : created);
  }
  BECK_TRY(client::create_topics(destination_, plan.new_topics));
  BECK_TRY(client::grow_topics(destination_, plan.growth));
  return destination_.retry([&]() -> Status {
    BECK_TRY(plan.new_topics.empty() ? client::Topics() : find_destinations(plan));
    for (const auto& [name, copy] : plan.copies) {
      if (copy.key.empty()) {
        return failure(ErrorCode::leader_not_available, "topic '{}' was created, and is not there",
                       copy.destination);
      }
    }
    return {};
  });
}

Status CopyPlanner::place_in_source(CopyPlan& plan) {
  const client::Partitions partitions = source_partitions_of(plan.copies);
  BECK_ASSIGN(const auto starts,
              client::list_all_offsets(source_, partitions, offset_query::earliest));
  BECK_ASSIGN(const auto high_watermarks,
              client::list_all_offsets(source_, partitions, offset_query::latest));
  BECK_ASSIGN(stable_ends_, client::list_all_offsets(source_, partitions, offset_query::latest,
                                                     protocol::isolation::read_committed));
  BECK_ASSIGN(client::Offsets since,
              options_.since_ms ? client::list_all_offsets(source_, partitions, *options_.since_ms,
                                                           protocol::isolation::read_committed)
                                : starts);
  const bool has_end =
      is_files() || (!options_.follows && options_.until_ms.value_or(0) <= wall_clock_ms());
  plan.offset_count = plan.held_back_count = 0;
  for (auto& [topic, copy] : plan.copies) {
    BECK_TRY(copy.load(progress_, options_.places_groups));
    const std::string last_since_text =
        copy.partitions.empty() ? "" : copy.partitions.front().position.since_text;
    for (size_t index = 0; index < copy.partitions.size(); ++index) {
      const TopicPartition name = copy.source_partition(index);
      PartitionCopy& partition = copy.partitions[index];
      const Offset end = stable_ends_.at(name);
      partition.start = std::max(starts.at(name), Offset(0));
      partition.end = has_end ? end : client::ReadRange::no_end;
      BECK_TRY(check_can_go_on(copy, index, std::max(end, high_watermarks.at(name))));
      if (has_end && end < high_watermarks.at(name)) {
        plan.held_back_count += high_watermarks.at(name) - end;
        plan.remarks.insert(fmt::format("{} is copied only up to offset {}, where a transaction "
                                        "is open; see 'beck transactions'",
                                        name, end));
      }
      place_partition(plan, copy, index, since[name].is_set() ? since[name] : end, last_since_text);
      plan.offset_count += std::max<int64_t>(end - partition.position.next.offset, 0);
    }
  }
  return {};
}

UnsettledRange CopyPlanner::unsettled_range_of(const TopicPartition& name) const {
  const auto found = options_.unsettled.find(name);
  return found == options_.unsettled.end() ? UnsettledRange() : found->second;
}

Status CopyPlanner::check_can_go_on(const TopicCopy& copy, size_t index, Offset source_end) const {
  const CopyPosition& position = copy.partitions[index].position;
  const TopicPartition name = copy.source_partition(index);
  if (position.next.offset > source_end) {
    return failure("{} was copied up to offset {}, and now ends at {}. If it has lost records or "
                   "was made anew, start afresh with --name and --append",
                   name, position.next.offset, source_end);
  }
  if (position.latest_ms >= options_.until_ms.value_or(INT64_MAX) &&
      name.topic != protocol::schemas_topic) {
    return failure("topic '{}' already has records up to {}, which is not before --until; nothing "
                   "was written. Choose another name",
                   copy.destination, iso_time(position.latest_ms));
  }
  if (position.next.offset.is_set() && position.search_text != options_.search_text) {
    return failure("an earlier copy of '{}' chose {}, and going on from there would miss records; "
                   "nothing was written. "
                   "Give the same flags, or start afresh with --name",
                   name.topic,
                   position.search_text.empty() ? "all records"
                                                : "records by " + position.search_text);
  }
  const Offset missing = position.unsettled.first;
  if (missing.is_set() && missing < position.next.offset &&
      position.unsettled != unsettled_range_of(name)) {
    return failure("topic '{}' was restored from a backup that lacked the transaction then open at "
                   "offset {} of {}, and cannot take its records in order now; nothing was "
                   "written. Delete the topic first, or choose another name",
                   copy.destination, missing, name);
  }
  return {};
}

// A time such as "1h" means a later offset with each run, so the progress outranks the same text.
void CopyPlanner::place_partition(CopyPlan& plan, TopicCopy& copy, size_t index, Offset since,
                                  const std::string& last_since_text) const {
  PartitionCopy& partition = copy.partitions[index];
  CopyPosition& position = partition.position;
  const bool is_new_start = !copy.is_resumed || last_since_text != options_.since_text;
  position.search_text = options_.search_text;
  position.unsettled = unsettled_range_of(copy.source_partition(index));
  if (!position.next.offset.is_set()) {
    position.first = position.next.offset = is_new_start ? since : partition.start;
    position.since_ms = is_new_start ? options_.since_ms.value_or(0) : 0;
  } else if (is_new_start && options_.since_ms && since > position.next.offset) {
    plan.remarks.insert(fmt::format("the copy of '{}' skips ahead to --since {}", copy.source.name,
                                    options_.since_text));
    position.next = {since};
    position.since_ms = *options_.since_ms;
  } else if (is_new_start && since < position.first) {
    plan.remarks.insert(fmt::format("the copy of '{}' into '{}' began at a later --since, and goes "
                                    "on without the records before that",
                                    copy.source.name, copy.destination));
  }
  if (options_.since_ms &&
      std::exchange(position.since_text, options_.since_text) != options_.since_text) {
    partition.stored_next = {};
  }
  if (position.next.offset < partition.start) {
    plan.remarks.insert(fmt::format("{} has deleted the offsets {} to {} before they were copied",
                                    copy.source_partition(index), position.next.offset,
                                    partition.start - 1));
    position.next = {partition.start};
  }
}

Status CopyPlanner::place(CopyPlan& plan, bool is_exactly_once) {
  BECK_TRY(place_in_source(plan));
  client::Partitions targets;
  for (const auto& [name, copy] : plan.copies) {
    for (size_t index = 0; options_.is_one_to_one() && index < copy.partitions.size(); ++index) {
      targets.insert(copy.destination_partition(index));
    }
  }
  BECK_ASSIGN(const auto ends,
              client::list_all_offsets(destination_, targets, offset_query::latest));
  for (const auto& [name, end] : ends) {
    Offset& written = plan.copies.at(sources_by_destination_.at(name.topic))
                          .partitions[name.partition]
                          .position.written;
    if (written > end) {
      return failure("{} of the destination held copied records up to offset {}, and now ends at "
                     "{}. Copy into another topic, or start afresh with --name",
                     name, written, end);
    }
    written = written.is_set() ? written : end;
  }
  // Without transactions, records after the last known one may be the copy's own.
  return is_exactly_once ? check_nobody_wrote_since(plan) : Status();
}

} // namespace beck::pipeline
