#include "coordinator/streams/task_assignor.h"
#include "support/fixtures.h"

#include <random>

using namespace beck;
using namespace beck::coordinator;

namespace {

using Threads = std::vector<StreamThread>;
using Role = AssignedTask::Role;

std::set<TaskId> tasks_of(const StreamThread& thread, Role role) {
  std::set<TaskId> tasks;
  for (const AssignedTask& duty : thread.duties) {
    if (duty.role == role) {
      tasks.insert(duty.task);
    }
  }
  return tasks;
}

void check_placement(const Workloads& workloads, int64_t replicas, const Threads& threads) {
  std::map<TaskId, int64_t> actives;
  std::map<TaskId, std::set<std::string>> hosts;
  std::set<std::string> processes;
  std::set<size_t> active_counts;
  for (const StreamThread& thread : threads) {
    processes.insert(thread.process);
    active_counts.insert(tasks_of(thread, Role::active).size());
    for (const auto& [role, task] : thread.duties) {
      actives[task] += role == Role::active ? 1 : 0;
      REQUIRE(hosts[task].insert(thread.process).second);
    }
  }
  REQUIRE(*active_counts.rbegin() - *active_counts.begin() <= 1);
  size_t total = 0;
  for (const auto& [id, workload] : workloads) {
    const int64_t copies = workload.is_stateful ? std::min(replicas + 1, std::ssize(processes)) : 1;
    for (TaskId task{id, 0}; task.partition < workload.task_count; ++task.partition, ++total) {
      REQUIRE(actives[task] == 1);
      REQUIRE(std::ssize(hosts[task]) == copies);
    }
  }
  REQUIRE(hosts.size() == total);
  for (const StreamThread& busy : threads) {
    for (const TaskId& task : tasks_of(busy, Role::standby)) {
      REQUIRE(std::ranges::none_of(threads, [&](const StreamThread& idle) {
        return idle.duties.size() + 2 <= busy.duties.size() &&
               (idle.process == busy.process || !hosts[task].contains(idle.process));
      }));
    }
  }
}

/// The most active tasks that any balanced assignment could leave where they are.
int64_t most_that_can_stay(const Workloads& workloads, const Threads& threads) {
  int64_t total = 0;
  for (const auto& [id, workload] : workloads) {
    total += workload.task_count;
  }
  const int64_t share = total / std::ssize(threads);
  int64_t staying = 0;
  int64_t over = 0;
  for (const StreamThread& thread : threads) {
    const int64_t count = std::ranges::count_if(tasks_of(thread, Role::active), [&](auto& task) {
      return task.partition < workloads.at(task.subtopology).task_count;
    });
    staying += std::min(count, share);
    over += count > share ? 1 : 0;
  }
  return staying + std::min(over, total % std::ssize(threads));
}

int64_t count_stayed(const Threads& before, const Threads& after) {
  int64_t count = 0;
  for (size_t i = 0; i < before.size(); ++i) {
    count += std::ranges::count_if(after[i].duties, [&](const AssignedTask& duty) {
      return duty.role == Role::active && before[i].duties.contains(duty);
    });
  }
  return count;
}

} // namespace

TEST_CASE("tasks are placed evenly, and move no more than they must") {
  for (unsigned seed = 0; seed < 60; ++seed) {
    INFO("seed ", seed);
    std::mt19937 random(seed);
    Workloads workloads;
    Threads threads;
    int64_t replicas = seed % 3;
    for (int step = 0; step < 25; ++step) {
      INFO("step ", step);
      const auto choice = random() % 10;
      if (threads.size() < 2 || choice < 4) {
        threads.push_back({std::to_string(random() % 4)});
      } else if (choice < 6) {
        threads.erase(threads.begin() + static_cast<ptrdiff_t>(random() % threads.size()));
      } else if (choice < 9) {
        workloads[std::to_string(random() % 4)] = {static_cast<int32_t>(1 + random() % 9),
                                                   random() % 3 != 0};
      } else {
        replicas = static_cast<int64_t>(random() % 3);
      }
      const Threads before = threads;
      assign_tasks(workloads, replicas, threads);
      check_placement(workloads, replicas, threads);
      REQUIRE(count_stayed(before, threads) == most_that_can_stay(workloads, before));

      Threads again = threads;
      assign_tasks(workloads, replicas, again);
      REQUIRE(std::ranges::equal(again, threads, {}, &StreamThread::duties, &StreamThread::duties));
    }
  }
}

TEST_CASE("the tasks of a process that is gone go to their standbys") {
  const Workloads workloads = {{"0", {3, true}}};
  Threads threads = {{"a", {{Role::active, {"0", 0}}}},
                     {"b", {{Role::standby, {"0", 2}}}},
                     {"c", {{Role::standby, {"0", 1}}}}};
  assign_tasks(workloads, 1, threads);
  CHECK(tasks_of(threads[1], Role::active) == std::set<TaskId>{{"0", 2}});
  CHECK(tasks_of(threads[2], Role::active) == std::set<TaskId>{{"0", 1}});
}

TEST_CASE("a task that must leave its thread stays in its process if it can") {
  const Workloads workloads = {{"0", {3, true}}};
  Threads threads = {{"other"}, {"p", {{Role::active, {"0", 0}}, {Role::active, {"0", 1}}}}, {"p"}};
  assign_tasks(workloads, 0, threads);
  CHECK(tasks_of(threads[2], Role::active) == std::set<TaskId>{{"0", 1}});
}

TEST_CASE("few tasks are spread over processes, and each subtopology over the threads") {
  Threads threads = {{"a"}, {"a"}, {"a"}, {"b"}, {"b"}, {"b"}};
  assign_tasks({{"0", {2, false}}}, 0, threads);
  CHECK(threads[0].duties.size() + threads[1].duties.size() + threads[2].duties.size() == 1);

  threads = {{"a"}, {"b"}};
  assign_tasks({{"0", {2, false}}, {"1", {2, true}}}, 0, threads);
  CHECK(tasks_of(threads[0], Role::active) == std::set<TaskId>{{"0", 0}, {"1", 0}});
}
