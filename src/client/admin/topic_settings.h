#pragma once

#include "client/admin/topics.h"

namespace beck::client {

/// What another topic must be like to stand in for one.
struct TopicSettings {
  int16_t replication_factor = 1;
  /// Those that are set on the topic.
  Properties own;
  /// Of the broker's defaults, those that decide which records a topic accepts and keeps.
  Properties inherited;

  /// Both kinds.
  Properties all() const;
};

using SettingsByTopic = std::map<std::string, TopicSettings>;

/// An entry for each of `topics`. Settings that the user may not read are left out, with a warning.
Result<SettingsByTopic> describe_settings(Admin& admin, const Topics& topics);

} // namespace beck::client
