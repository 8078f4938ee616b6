#pragma once

#include "client/admin/topic_settings.h"
#include "client/consumer/consumer_settings.h"
#include "client/consumer/subscription.h"
#include "registry/client/registry_client.h"

// What a copy or a backup reads: a cluster, and some of its topics.

namespace beck::pipeline {

/// A live cluster, or data directories behind a local one.
struct SourceCluster {
  client::ConsumerSettings settings;
  registry::RegistryClient registry;
  /// Whether that is a server, as opposed to the topic _schemas.
  bool has_registry_url = false;

  bool is_files() const { return settings.client.local_cluster != nullptr; }
};

struct TopicSelection {
  std::vector<std::string> names;
  /// With neither names nor a pattern, all topics are meant.
  std::shared_ptr<const client::TopicPattern> pattern;
  std::string pattern_text;

  bool is_everything() const { return names.empty() && !pattern; }
  /// Only its name selects one of the coordinators' topics, _schemas, or a copy's progress.
  bool includes(const std::string& topic) const;
  /// The selected topics that exist, and those of `also` that do.
  Result<client::Topics> list(client::Admin& admin, std::set<std::string> also = {}) const;
  /// Fails for a name that is not among `found`.
  Status check_names(client::Admin& admin, const client::Topics& found) const;
};

Result<std::string> cluster_id_of(client::Admin& admin);

} // namespace beck::pipeline
