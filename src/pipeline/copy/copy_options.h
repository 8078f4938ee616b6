#pragma once

#include "base/child_process.h"
#include "client/producer/producer_settings.h"
#include "pipeline/copy/source_topics.h"

namespace beck::pipeline {

struct DestinationCluster {
  /// Without a transactional id, the copy chooses one.
  client::ProducerSettings settings;
  registry::RegistryClient registry;
  /// Without one, the registry is the topic _schemas, to which nothing can be added.
  bool has_registry_url = false;
};

/// By schema::RecordPart: whether it may have the id of a subject that is not named after its
/// topic. Nothing if the user has not said.
using ForeignIds = std::optional<std::array<bool, 2>>;

/// What to copy, and how.
struct CopyOptions {
  TopicSelection topics;
  /// The destination's names: these, or else the source's after the prefix.
  std::map<std::string, std::string> new_names;
  std::string prefix;
  /// For the topics that it creates, before the source's.
  Properties topic_settings;
  /// Tells apart copies between the same two topics.
  std::string name;

  std::optional<int64_t> since_ms;
  std::string since_text;
  std::optional<int64_t> until_ms;
  bool follows = false;
  /// Null for all records. It outlives the copy.
  client::RecordSelector* selector = nullptr;
  /// The flags that it stands for. A later run must have the same.
  std::string search_text;

  bool places_groups = false;
  bool carries_schemas = true;
  ForeignIds foreign_ids;
  /// A line of shell that the records go through, and what it has in its environment.
  std::string filter;
  Variables filter_variables;
  /// Sends each record to the topic that its headers name. Those without are an error, unless it
  /// skips them.
  bool goes_to_origin = false;
  bool skips_invalid = false;

  /// Allows a destination that has other records, or that would delete the copied ones.
  bool appends = false;
  bool allows_expiry = false;
  bool is_dry_run = false;

  /// For a backup: the settings that its topics had, in place of those that its files have.
  client::SettingsByTopic original_settings;
  /// For a backup: each partition's first record that was left out for now, and its end.
  std::map<TopicPartition, std::pair<Offset, Offset>> unsettled;
  /// Topics that only their name selects.
  std::set<std::string> hidden_topics;
  /// Copies _schemas too if the destination has neither a registry's URL nor schemas of its own.
  bool may_copy_schemas_topic = false;

  /// Whether each record goes to the same partition of one topic, so that offsets can be mapped.
  bool is_one_to_one() const { return filter.empty() && !goes_to_origin; }
};

} // namespace beck::pipeline
