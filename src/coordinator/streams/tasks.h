#pragma once

#include "coordinator/group/holding.h"
#include "protocol/api/streams_topology.h"

namespace beck::coordinator {

/// The work of one subtopology on one partition number of its input topics.
struct TaskId {
  std::string subtopology;
  int32_t partition = 0;

  auto operator<=>(const TaskId&) const = default;
};

/// A task as one member has it. An active one processes records; the others only follow its state.
struct Duty {
  /// Like Kafka 4.3, beck assigns no warm-up tasks. It keeps any that it finds in the log.
  enum class Role : uint8_t { active, standby, warmup };

  Role role = Role::active;
  TaskId task;

  auto operator<=>(const Duty&) const = default;
};

using Duties = std::set<Duty>;
using TaskHolding = HoldingOf<Duty>;

/// What the assignor needs to know of a subtopology.
struct Workload {
  int32_t task_count = 0;
  bool is_stateful = false;
};

/// By subtopology.
using Workloads = std::map<std::string, Workload>;

protocol::TasksByRole by_role(const Duties& duties);
Duties to_duties(const protocol::TasksByRole& tasks);

} // namespace beck::coordinator
