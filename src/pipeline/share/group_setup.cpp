#include "pipeline/share/group_setup.h"

#include "base/standard_streams.h"
#include "base/text.h"
#include "client/admin/configs.h"
#include "client/admin/groups.h"
#include "client/admin/share_groups.h"
#include "client/admin/unlisted_topic.h"
#include "pipeline/before_reading.h"
#include "pipeline/share/group_bounds.h"

namespace beck::pipeline {
namespace {

constexpr const char* reset_setting = "share.auto.offset.reset";
constexpr const char* isolation_setting = "share.isolation.level";

Result<client::SkippedRecords> skipped_by(client::Admin& admin,
                                          const Result<client::Topics>& topics,
                                          const Result<client::ShareOffsets>& offsets) {
  BECK_TRY(topics);
  BECK_TRY(offsets);
  return client::count_skipped_records(admin, *topics, [&](const TopicPartition& name) {
    return !offsets->contains(name) || !offsets->at(name).start.is_set();
  });
}

/// The steps of set_up_share_group(), on what the cluster said at its start.
class GroupSetup {
public:
  GroupSetup(client::Admin& admin, ShareSource& source)
      : admin_(admin), source_(source), group_(source.settings.group_id),
        resource_{protocol::resource_type::group, group_},
        offsets_(client::fetch_share_offsets(admin, group_)) {
    // It takes a right on the group that a member need not have.
    if (auto described = client::describe_config(admin, resource_)) {
      config_ = *std::move(described);
    }
  }

  Status run(const ShareSetupOptions& options);

private:
  void read_limit(std::string_view name, int32_t& limit) const;
  bool is_set_on_group(std::string_view name) const;
  bool set_if_new(const char* name, const char* value);
  /// Whether the group reads only committed records afterwards.
  bool choose_isolation(bool wants_committed);
  Result<client::Topics> list_topics();
  Status check_exist(const client::Topics& topics);
  Status move_to_beginning(const client::Topics& topics);
  void explain_start_at_end();

  client::Admin& admin_;
  ShareSource& source_;
  const std::string& group_;
  const client::ConfigResource resource_;
  const Result<client::ShareOffsets> offsets_;
  client::Config config_;
};

Status GroupSetup::run(const ShareSetupOptions& options) {
  using Kind = client::OffsetReset::Kind;
  read_limit("share.delivery.count.limit", source_.delivery_limit);
  read_limit("share.partition.max.record.locks", source_.max_record_locks);
  auto reset = client::OffsetReset::parse(client::value_in(config_, reset_setting))
                   .value_or(client::OffsetReset());
  if (!options.starts_at_beginning && !options.stops_at_end) {
    if (reset.kind == Kind::latest) {
      explain_start_at_end();
    }
    choose_isolation(options.wants_committed);
    return {};
  }
  BECK_ASSIGN(const client::Topics topics, list_topics());
  BECK_TRY(options.stops_at_end ? check_exist(topics) : Status());
  // Once it has start offsets, the group is no longer new to a member that starts beside this one.
  const bool reads_committed = choose_isolation(options.wants_committed);
  if (reset.kind != Kind::earliest &&
      (options.starts_at_beginning || !is_set_on_group(reset_setting))) {
    BECK_TRY(move_to_beginning(topics));
    reset = {.kind = Kind::earliest};
  } else if (reset.kind == Kind::latest) {
    explain_start_at_end();
  }
  if (options.stops_at_end) {
    BECK_ASSIGN(source_.remaining,
                find_remaining_records(admin_, group_, topics, reset, reads_committed));
  }
  return {};
}

void GroupSetup::read_limit(std::string_view name, int32_t& limit) const {
  limit = parse_number<int32_t>(client::value_in(config_, name)).value_or(limit);
}

bool GroupSetup::is_set_on_group(std::string_view name) const {
  const client::ConfigEntry* entry = client::find_entry(config_, name);
  return entry != nullptr && client::is_set_on(resource_, *entry);
}

bool GroupSetup::set_if_new(const char* name, const char* value) {
  return client::find_entry(config_, name) != nullptr && offsets_ && offsets_->empty() &&
         client::alter_config(admin_, resource_, {.set = {{name, value}}});
}

bool GroupSetup::choose_isolation(bool wants_committed) {
  if (client::value_in(config_, isolation_setting) == "read_committed") {
    return true;
  }
  if (!wants_committed || is_set_on_group(isolation_setting)) {
    return false;
  }
  if (set_if_new(isolation_setting, "read_committed")) {
    return true;
  }
  source_.transaction_refusal =
      failure("it is part of a transaction, and group '{}' may get aborted records too. Run 'beck "
              "configs alter --group {} --add-config {}=read_committed', or give --allow-aborted",
              group_, group_, isolation_setting);
  return false;
}

Result<client::Topics> GroupSetup::list_topics() {
  return client::list_topics(admin_, {{source_.topics.begin(), source_.topics.end()}});
}

Status GroupSetup::check_exist(const client::Topics& topics) {
  for (const std::string& name : source_.topics) {
    if (!topics.contains(name)) {
      BECK_ASSIGN(const client::Topics all, client::list_topics(admin_));
      return client::why_unlisted(admin_, name, all);
    }
  }
  return {};
}

/// Start offsets leave the group's settings alone, but only an empty group can be given them, and
/// only for topics that exist.
Status GroupSetup::move_to_beginning(const client::Topics& topics) {
  BECK_ASSIGN(const bool is_moved, start_at_beginning(admin_, group_, topics));
  if (is_moved && topics.size() == source_.topics.size()) {
    return {};
  }
  const Status set =
      is_set_on_group(reset_setting)
          ? failure("it has {}={}", reset_setting, client::value_in(config_, reset_setting))
          : client::alter_config(admin_, resource_, {.set = {{reset_setting, "earliest"}}});
  if (!set) {
    return failure("cannot start group '{}' at the beginning: {}. {} first, or set its {}=earliest",
                   group_, set.error().message, is_moved ? "Create the topic" : "Stop its members",
                   reset_setting);
  }
  source_.has_set_earliest = true;
  return {};
}

void GroupSetup::explain_start_at_end() {
  const auto topics = list_topics();
  const auto skipped = skipped_by(admin_, topics, offsets_);
  print_skipped_by_group(skipped, group_, "share-groups");
  // The group learns of a new topic only after its first records have been written.
  const bool awaits_topic = skipped && skipped->count == 0 &&
                            topics->size() < source_.topics.size() &&
                            !source_.settings.may_create_topics;
  source_.has_set_earliest = awaits_topic && set_if_new(reset_setting, "earliest");
  if (awaits_topic && !source_.has_set_earliest) {
    print_notice(fmt::format("a topic does not exist yet, and group '{}' may skip its first "
                             "records; create it first, or set share.auto.offset.reset=earliest",
                             group_));
  }
}

} // namespace

Status set_up_share_group(ShareSource& source, const ShareSetupOptions& options) {
  BECK_ASSIGN(const auto admin, connect_before_reading(source.settings.client));
  BECK_TRY(client::check_has_group_kind(*admin, "share"));
  return GroupSetup(*admin, source).run(options);
}

Status undo_earliest(const client::ShareSettings& settings) {
  BECK_ASSIGN(const auto admin, connect_before_reading(settings.client));
  BECK_ASSIGN(const auto offsets, client::fetch_share_offsets(*admin, settings.group_id));
  return !offsets.empty()
             ? Status()
             : client::alter_config(*admin, {protocol::resource_type::group, settings.group_id},
                                    {.remove = {reset_setting}});
}

} // namespace beck::pipeline
