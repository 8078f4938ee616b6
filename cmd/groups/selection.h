#pragma once

#include "client/admin/groups.h"
#include "cmd/cli/arguments.h"

// Which cluster, groups and partitions the command line of a group tool selects. A `kind` is
// "consumer", "share" or "streams".

namespace beck::cmd::groups {

/// Kafka's spellings of the items in "stable, empty", if each is one of `names`.
std::optional<std::set<std::string_view>> parse_choices(std::string_view text,
                                                        std::span<const std::string_view> names);

/// As connect_admin, with --timeout.
Result<std::unique_ptr<client::Admin>> connect(const Arguments& arguments);

/// The groups that --group and the operands name.
std::set<std::string> named_groups(const Arguments& arguments);

/// What the --topic flags, or their like, name, each as TOPIC or TOPIC:0,1,2.
struct TopicScope {
  std::set<std::string> whole_topics;
  client::Partitions partitions;

  static Result<TopicScope> read(const Arguments& arguments, std::string_view flag = "topic");

  /// Moves the partitions of those whole topics that exist to `partitions`.
  Status expand(client::Admin& admin);
  /// As expand(), but fails if a topic does not exist.
  Status expand_all(client::Admin& admin);
};

/// The groups of one kind that the cluster has.
Result<std::vector<client::GroupListing>> list_kind(client::Admin& admin, std::string_view kind);

/// Fails unless the groups are either named, or chosen by --all-groups.
Status check_selection(const Arguments& arguments);

/// The groups that are named, or with --all-groups every one of that kind.
Result<std::set<std::string>> select_groups(client::Admin& admin, const Arguments& arguments,
                                            std::string_view kind);

} // namespace beck::cmd::groups
