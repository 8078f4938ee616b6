#include "coordinator/streams/tasks.h"

namespace beck::coordinator {

using namespace protocol;

namespace {

/// In the order of AssignedTask::Role.
constexpr std::vector<TaskIds> TasksByRole::* lists[] = {
    &TasksByRole::active_tasks, &TasksByRole::standby_tasks, &TasksByRole::warmup_tasks};

} // namespace

TasksByRole by_role(const AssignedTasks& duties) {
  TasksByRole tasks;
  for (const auto& [role, task] : duties) {
    std::vector<TaskIds>& list = tasks.*lists[static_cast<size_t>(role)];
    if (list.empty() || list.back().subtopology_id != task.subtopology) {
      list.push_back({task.subtopology});
    }
    list.back().partitions.push_back(task.partition);
  }
  return tasks;
}

AssignedTasks to_duties(const TasksByRole& tasks) {
  AssignedTasks duties;
  for (size_t role = 0; role < std::size(lists); ++role) {
    for (const auto& [subtopology, partitions] : tasks.*lists[role]) {
      for (const int32_t partition : partitions) {
        duties.insert({static_cast<AssignedTask::Role>(role), {subtopology, partition}});
      }
    }
  }
  return duties;
}

} // namespace beck::coordinator
