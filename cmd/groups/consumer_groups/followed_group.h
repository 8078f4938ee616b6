#pragma once

#include "client/admin/lag_counter.h"
#include "cmd/groups/consumer_groups/actions.h"
#include "cmd/groups/selection.h"

namespace beck::cmd::groups::consumer_groups {

using Backlogs = std::vector<client::Backlog>;

/// The one group whose lag `wait` or `describe --watch` follows, as far as --topic narrows it.
struct FollowedGroup {
  std::unique_ptr<client::Admin> admin;
  client::LagCounter counter;
  std::string group;
  TopicScope scope;
  /// For suggesting a name. They are listed once, since a cluster may have very many.
  std::optional<client::Topics> all_topics;

  static Result<FollowedGroup> from(const Arguments& arguments);

  /// A group with nothing to measure is an error rather than one that has caught up. It counts
  /// only until it has found more than `enough` records.
  Result<Backlogs> measure(int64_t enough = INT64_MAX);
};

/// Whether to measure again: the group or its topic may yet appear, and a broker come back.
bool may_pass(const Error& error);

} // namespace beck::cmd::groups::consumer_groups
