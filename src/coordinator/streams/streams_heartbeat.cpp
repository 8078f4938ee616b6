#include "base/text.h"
#include "coordinator/streams/streams_group.h"

// Checking a heartbeat of a streams group, and answering it.

namespace beck::coordinator {

using namespace protocol;

namespace {

using Heartbeat = StreamsGroup::Heartbeat;

constexpr ErrorCode invalid_request = ErrorCode::invalid_request;

/// The parts of the protocol that Kafka 4.3 refuses too.
Status check_is_supported(const Heartbeat& request) {
  if (request.instance_id) {
    return failure(invalid_request,
                   "a streams group has no static members; unset group.instance.id");
  }
  if (request.task_offsets || request.task_end_offsets ||
      (request.warmup_tasks && !request.warmup_tasks->empty())) {
    return failure(invalid_request,
                   "a streams group has no warm-up tasks, and takes no offsets of tasks");
  }
  const auto has_pattern = [](const auto& each) { return !each.source_topic_regex.empty(); };
  if (request.topology && std::ranges::any_of(request.topology->subtopologies, has_pattern)) {
    return failure(invalid_request,
                   "a streams group takes source topics by name, and not by pattern");
  }
  return {};
}

Status check_fits(const StreamsChange& change, std::string_view what) {
  // That leaves room for the strings that later heartbeats may add to a profile.
  constexpr size_t max_bytes = 768 * kibibyte;
  const size_t bytes = encode_change(change).size();
  return bytes <= max_bytes ? Status()
                            : failure(invalid_request, "{} takes {} bytes, and the limit is {}",
                                      what, bytes, max_bytes);
}

/// A field that is left out has not changed.
StreamsMemberMetadata updated(StreamsMemberMetadata profile, const Heartbeat& request,
                              const RequestOrigin& sender) {
  profile.rack_id = request.rack_id ? request.rack_id : profile.rack_id;
  profile.user_endpoint = request.user_endpoint ? request.user_endpoint : profile.user_endpoint;
  profile.process_id = request.process_id.value_or(profile.process_id);
  profile.topology_epoch = request.topology ? request.topology->epoch : profile.topology_epoch;
  profile.client_id = sender.client_id;
  profile.client_host = sender.client_host;
  if (request.rebalance_timeout_ms != -1) {
    profile.rebalance_timeout_ms = request.rebalance_timeout_ms;
  }
  if (request.client_tags) {
    // Kafka could not load a key that is there twice.
    std::vector<KeyValue>& tags = profile.client_tags = *request.client_tags;
    std::ranges::stable_sort(tags, {}, &KeyValue::key);
    tags.erase(std::ranges::unique(tags, {}, &KeyValue::key).begin(), tags.end());
  }
  return profile;
}

Status check_tasks_exist(const AssignedTasks& duties, const Workloads& workloads) {
  for (const auto& [role, task] : duties) {
    const auto found = workloads.find(task.subtopology);
    if (found == workloads.end() || task.partition < 0 ||
        task.partition >= found->second.task_count) {
      return failure(invalid_request, "the topology has no task {}_{}", task.subtopology,
                     task.partition);
    }
  }
  return {};
}

/// Bounds the memory that the tasks take once each has its subtopology's id.
Status check_task_lists(const Heartbeat& request) {
  int64_t count = 0;
  for (const auto* tasks : {&*request.active_tasks, &*request.standby_tasks}) {
    for (const auto& [subtopology, partitions] : *tasks) {
      count += std::ssize(partitions);
      if (subtopology.size() > max_subtopology_id_bytes || count > 2 * max_tasks) {
        return failure(invalid_request, "the member claims tasks that no topology can have");
      }
    }
  }
  return {};
}

} // namespace

Status StreamsGroup::check(const Heartbeat& request) {
  BECK_TRY(request.topology ? check_topology(*request.topology) : Status());
  BECK_TRY(check_is_supported(request));
  if (trim(request.member_id).empty() || trim(request.group_id).empty() ||
      (request.rack_id && trim(*request.rack_id).empty())) {
    return failure(invalid_request, "the ids of the group, member and rack cannot be empty");
  }
  // A group keeps a copy for each task of the process.
  constexpr size_t max_process_id_bytes = 255;
  if (request.process_id && request.process_id->size() > max_process_id_bytes) {
    return failure(invalid_request, "a process id can have {} bytes at most", max_process_id_bytes);
  }
  if (request.member_epoch < leaving_epoch) {
    return failure(invalid_request, "a member cannot have the epoch {}", request.member_epoch);
  }
  const bool says_tasks = request.active_tasks.has_value();
  if (request.standby_tasks.has_value() != says_tasks ||
      request.warmup_tasks.has_value() != says_tasks) {
    return failure(invalid_request, "a member lists its tasks in all three roles, or in none");
  }
  BECK_TRY(says_tasks ? check_task_lists(request) : Status());
  if (request.client_tags) {
    const std::optional profile = updated({}, request, {});
    BECK_TRY(
        check_fits({request.group_id, request.member_id, profile}, "the member's description"));
  }
  if (request.member_epoch != joining_epoch) {
    return request.topology ? failure(invalid_request, "only a member that joins gives a topology")
                            : Status();
  }
  if (request.rebalance_timeout_ms == -1 || !request.topology || !says_tasks ||
      !request.active_tasks->empty() || !request.standby_tasks->empty()) {
    return failure(invalid_request,
                   "a member joins with a rebalance timeout, a topology and empty lists of tasks");
  }
  return check_fits({request.group_id, "", request.topology}, "the topology");
}

Status StreamsGroup::configure_topology(const Topology& topology,
                                        const metadata::ClusterImage& image) {
  if (configured_topology_ && configured_topology_->image_offset == image.end_offset) {
    return {};
  }
  if (const int64_t hash = hash_topics_of(topology, image);
      !configured_topology_ || configured_topology_->topics_hash != hash) {
    BECK_TRY(configured_topology_ ? Status() : check_topology(topology)); // It may be from the log.
    BECK_ASSIGN(TopologyLayout layout, lay_out(topology, image));
    configured_topology_ = {std::move(layout), hash};
  }
  configured_topology_->image_offset = image.end_offset;
  return {};
}

Result<CurrentTasks::Owned> StreamsGroup::validate_heartbeat(const Heartbeat& request,
                                                             const Effects& effects) {
  CurrentTasks::Owned owned;
  if (request.active_tasks) {
    owned = to_duties({*request.active_tasks, *request.standby_tasks});
  }
  const metadata::ClusterImage& image = effects.cluster->image();
  if (request.member_epoch == joining_epoch) {
    BECK_TRY(check_room(members_, request.member_id, effects));
    const Topology given = in_order(*request.topology);
    // One with an older topology is let in, and told so.
    if (topology_ && given.epoch >= topology_->epoch &&
        (given.epoch != topology_->epoch || given.subtopologies != topology_->subtopologies)) {
      return failure(invalid_request,
                     "the group has another topology, which cannot change; delete the "
                     "group or choose another application.id");
    }
    BECK_TRY(configure_topology(topology_ ? *topology_ : given, image));
    return owned;
  }
  BECK_TRY(members_.at(request.member_id).current.check_heartbeat(request.member_epoch, owned));
  BECK_TRY(configure_topology(*topology_, image));
  if (owned && !configured_topology_->layout.obstacle) {
    BECK_TRY(check_tasks_exist(*owned, configured_topology_->layout.workloads));
  }
  return owned;
}

void StreamsGroup::admit(const Heartbeat& request, const RequestOrigin& sender, Effects& effects) {
  const config::GroupConfig& config = effects.cluster->config_of(id_);
  if (is_empty() && !delayed_until_ms_ && config.initial_rebalance_delay_ms > 0) {
    set_deadline(delayed_until_ms_.emplace(), config.initial_rebalance_delay_ms, effects);
  }
  const auto known = members_.find(request.member_id);
  const bool is_new = known == members_.end();
  StreamsMemberMetadata profile =
      updated(is_new ? StreamsMemberMetadata{std::nullopt, std::nullopt} : known->second.profile,
              request, sender);
  const bool has_changed = is_new || profile != known->second.profile;
  // First, since Kafka cannot describe a group that has none.
  if (!topology_) {
    write("", *request.topology, effects);
  }
  if (has_changed) {
    write(request.member_id, std::move(profile), effects);
  }
  StreamsEpoch next{
      epoch_.epoch + 1, configured_topology_->topics_hash,
      configured_topology_->layout.obstacle ? -1 : topology_->epoch,
      std::vector<KeyValue>{{"num.standby.replicas", std::to_string(config.standby_replicas)}}};
  if (has_changed || next.metadata_hash != epoch_.metadata_hash ||
      next.validated_topology_epoch != epoch_.validated_topology_epoch ||
      next.last_assignment_configs != epoch_.last_assignment_configs) {
    write("", std::move(next), effects);
  }
  set_deadline(members_.at(request.member_id).session_deadline_ms,
               config.streams.session_timeout_ms, effects);
}

std::vector<Condition> StreamsGroup::conditions_of(const Member& member,
                                                   std::optional<Condition> delay) const {
  std::vector<Condition> conditions;
  if (member.profile.topology_epoch < topology_->epoch) {
    conditions.push_back({Condition::stale_topology,
                          fmt::format("the member's topology is of epoch {}, and the group's of {}",
                                      member.profile.topology_epoch, topology_->epoch)});
  }
  if (delay) {
    conditions.push_back(*std::move(delay));
  }
  if (configured_topology_->layout.obstacle) {
    conditions.push_back(*configured_topology_->layout.obstacle);
  }
  if (shutdown_asked_by_) {
    constexpr size_t max_quoted = 200;
    conditions.push_back({Condition::shutdown_application,
                          fmt::format("member {} has failed, and asks the application to shut down",
                                      shutdown_asked_by_->substr(0, max_quoted))});
  }
  return conditions;
}

Result<StreamsGroup::Outcome>
StreamsGroup::heartbeat(const Heartbeat& request, const RequestOrigin& sender, Effects& effects) {
  const std::string& id = request.member_id;
  const bool is_joining = request.member_epoch == joining_epoch;
  if (!is_joining && (!members_.contains(id) || !topology_)) {
    return failure(ErrorCode::unknown_member_id, "the group has no such member");
  }
  const bool is_leaving = request.member_epoch == leaving_epoch;
  BECK_ASSIGN(const auto owned,
              is_leaving ? CurrentTasks::Owned() : validate_heartbeat(request, effects));
  if (request.shutdown_application && !shutdown_asked_by_) {
    shutdown_asked_by_ = id;
  }
  if (is_leaving) {
    remove_member(id, effects);
    return Outcome{{.member_id = id, .member_epoch = leaving_epoch}};
  }

  const bool is_founding = !topology_;
  admit(request, sender, effects);
  std::optional<Condition> delay = assign_if_due(effects);
  const Member& member = members_.at(id);
  const CurrentTasks::Units before = member.current.assigned;
  reconcile(id, owned, effects);

  Answer answer{.member_id = id,
                .member_epoch = member.current.epoch,
                .heartbeat_interval_ms =
                    static_cast<int32_t>(limits(effects).heartbeat_interval_ms),
                .status = conditions_of(member, std::move(delay))};
  // Kafka leaves a member that has lost an answer without its new tasks until the next change.
  const bool lacks_tasks = owned && !std::ranges::includes(*owned, to_set(before));
  const bool tells_tasks = is_joining || lacks_tasks || member.current.assigned != before;
  if (tells_tasks) {
    TasksByRole tasks = by_role(to_set(member.current.assigned));
    answer.active_tasks = std::move(tasks.active_tasks);
    answer.standby_tasks = std::move(tasks.standby_tasks);
    answer.warmup_tasks = std::move(tasks.warmup_tasks);
  }
  const bool has_moved_endpoint = tells_tasks && member.profile.user_endpoint;
  endpoints_epoch_ += has_moved_endpoint && !is_founding ? 1 : 0;
  answer.endpoint_information_epoch = endpoints_epoch_;
  if (has_moved_endpoint || request.endpoint_information_epoch != endpoints_epoch_) {
    answer.partitions_by_user_endpoint = endpoints(effects.cluster->image());
  }
  return Outcome{std::move(answer), configured_topology_->layout.missing_topics};
}

} // namespace beck::coordinator
