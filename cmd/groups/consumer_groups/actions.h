#pragma once

#include "client/admin/groups.h"
#include "cmd/cli/arguments.h"
#include "cmd/cli/failures.h"

namespace beck::cmd::consumer_groups {

Status list(const Arguments& arguments, Output& output);
Status describe(const Arguments& arguments, Output& output);
Status watch(const Arguments& arguments, Output& output);
Status wait(const Arguments& arguments, Output& output);
Status delete_groups(const Arguments& arguments, Output& output);
Status delete_offsets(const Arguments& arguments, Output& output);
Status reset_offsets(const Arguments& arguments, Output& output);

/// Kafka's spellings of the items in "stable, empty", if each is one of `names`.
std::optional<std::set<std::string_view>> parse_choices(std::string_view text,
                                                        std::span<const std::string_view> names);

/// As connect_admin, with --timeout.
Result<std::unique_ptr<client::Admin>> connect(const Arguments& arguments);

/// Those of --group and the operands.
std::set<std::string> named_groups(const Arguments& arguments);

/// What the --topic flags, or their like, name, each as TOPIC or TOPIC:0,1,2.
struct TopicScope {
  std::set<std::string> whole_topics;
  client::Partitions partitions;

  static Result<TopicScope> read(const Arguments& arguments, std::string_view flag = "topic");

  /// Moves the partitions of those whole topics that exist to `partitions`.
  Status expand(client::Admin& admin);
  /// The same, but it fails if one does not exist.
  Status expand_all(client::Admin& admin);
};

/// The least width of the columns that hold names.
constexpr size_t name_width = 15;

} // namespace beck::cmd::consumer_groups
