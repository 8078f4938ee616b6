#pragma once

#include "coordinator/streams/tasks.h"

#include <span>

namespace beck::coordinator {

/// A member, which is one thread of a process.
struct StreamThread {
  std::string process;
  AssignedTasks duties;
};

/// Replaces each thread's duties, and moves as few as it can.
///
/// - Every task is active on one thread, and the threads' counts of those differ by one at most.
/// - A task that must move goes to a process that has its state, if a thread there has room.
/// - A stateful task has `standby_replicas` standbys, or as many as there are other processes. No
///   process has a task twice.
/// - No standby could go to a thread that has at least two duties fewer.
void assign_tasks(const Workloads& workloads, int64_t standby_replicas,
                  std::span<StreamThread> threads);

} // namespace beck::coordinator
