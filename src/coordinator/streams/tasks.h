#pragma once

#include "coordinator/group/current_assignment.h"
#include "protocol/api/streams_topology.h"

namespace beck::coordinator {

/// The work of one subtopology on one partition number of its input topics.
struct TaskId {
  std::string subtopology;
  int32_t partition = 0;

  auto operator<=>(const TaskId&) const = default;
};

/// A task as one member has it. An active one processes records; the others only follow its state.
struct AssignedTask {
  /// Like Kafka 4.3, beck assigns no warm-up tasks. It keeps any that it finds in the log.
  enum class Role : uint8_t { active, standby, warmup };

  Role role = Role::active;
  TaskId task;

  auto operator<=>(const AssignedTask&) const = default;
};

using AssignedTasks = std::set<AssignedTask>;
using CurrentTasks = CurrentAssignmentOf<AssignedTask>;

/// What the assignor needs to know of a subtopology.
struct SubtopologySpec {
  int32_t task_count = 0;
  bool is_stateful = false;
};

/// By subtopology.
using Workloads = std::map<std::string, SubtopologySpec>;

protocol::TasksByRole by_role(const AssignedTasks& duties);
AssignedTasks to_duties(const protocol::TasksByRole& tasks);

} // namespace beck::coordinator
