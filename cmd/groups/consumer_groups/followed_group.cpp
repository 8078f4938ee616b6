#include "cmd/groups/consumer_groups/followed_group.h"

#include "cmd/cli/admin_connection.h"

namespace beck::cmd::groups::consumer_groups {
namespace {

/// Each look gives up soon, so that a lost broker cannot carry a wait far past its deadline.
constexpr const char* look_timeout_ms = "2000";

} // namespace

Result<FollowedGroup> FollowedGroup::from(const Arguments& arguments) {
  BECK_ASSIGN(TopicScope scope, TopicScope::read(arguments));
  BECK_ASSIGN(auto admin,
              arguments.has("timeout")
                  ? connect(arguments)
                  : connect_admin(arguments, {{"default.api.timeout.ms", look_timeout_ms},
                                              {"request.timeout.ms", look_timeout_ms}}));
  client::Admin& connected = *admin;
  return FollowedGroup{std::move(admin), client::LagCounter(connected),
                       *named_groups(arguments).begin(), std::move(scope)};
}

Result<Backlogs> FollowedGroup::measure(int64_t enough) {
  TopicScope expanded = scope;
  BECK_TRY(expanded.expand(*admin));
  if (!expanded.whole_topics.empty()) {
    if (!all_topics) {
      BECK_ASSIGN(all_topics, client::list_topics(*admin));
    }
    return client::missing_topic(*expanded.whole_topics.begin(), *all_topics);
  }
  BECK_ASSIGN(Backlogs backlog, client::measure_backlog(*admin, group, expanded.partitions));
  if (backlog.empty()) {
    return failure(ErrorCode::group_id_not_found, "group '{}' has no offsets and no partitions",
                   group);
  }
  counter.count(backlog, enough);
  return backlog;
}

bool may_pass(const Error& error) {
  return client::is_transient(error.code) || error.code == ErrorCode::group_id_not_found ||
         error.code == ErrorCode::unknown_topic_or_partition;
}

} // namespace beck::cmd::groups::consumer_groups
