#include "coordinator/streams/task_assignor.h"

namespace beck::coordinator {

namespace {

/// Threads and processes are known by their indexes.
struct Placement {
  TaskId task;
  bool is_stateful = false;
  std::optional<size_t> was_active;
  std::vector<size_t> were_standbys;
  /// The active one comes first.
  std::vector<size_t> holders;
};

/// Counts each thread's duties, and finds the idlest.
class Loads {
public:
  explicit Loads(std::span<const StreamThread> threads) : counts_(threads.size()) {
    std::map<std::string_view, size_t> indexes;
    for (size_t thread = 0; thread < threads.size(); ++thread) {
      process_of_.push_back(
          indexes.try_emplace(threads[thread].process, indexes.size()).first->second);
      processes_.resize(indexes.size());
      processes_[process_of_.back()].threads.emplace(0, thread);
    }
    for (size_t process = 0; process < processes_.size(); ++process) {
      queue_.insert(rank_of(process));
    }
  }

  int64_t count(size_t thread) const { return counts_[thread]; }

  void add(size_t thread, int step) {
    const size_t index = process_of_[thread];
    Process& process = processes_[index];
    queue_.erase(rank_of(index));
    process.threads.erase({counts_[thread], thread});
    counts_[thread] += step;
    process.total += step;
    process.threads.emplace(counts_[thread], thread);
    queue_.insert(rank_of(index));
  }

  size_t idlest_beside(size_t thread) const { return idlest_in(process_of_[thread]); }

  /// In a process that none of `others` is in.
  std::optional<size_t> idlest_apart_from(const std::vector<size_t>& others) const {
    for (const auto& [least, average, process] : queue_) {
      if (const size_t thread = idlest_in(process); is_apart(thread, others)) {
        return thread;
      }
    }
    return std::nullopt;
  }

  bool is_apart(size_t thread, const std::vector<size_t>& others) const {
    return std::ranges::none_of(
        others, [&](size_t other) { return process_of_[other] == process_of_[thread]; });
  }

private:
  struct Process {
    std::set<std::pair<int64_t, size_t>> threads;
    int64_t total = 0;
  };
  /// By its idlest thread, and then by its average one, which spreads work over the processes.
  using Rank = std::tuple<int64_t, double, size_t>;

  size_t idlest_in(size_t process) const { return processes_[process].threads.begin()->second; }

  Rank rank_of(size_t index) const {
    const auto& [threads, total] = processes_[index];
    return {threads.begin()->first,
            static_cast<double>(total) / static_cast<double>(threads.size()), index};
  }

  std::vector<int64_t> counts_;
  std::vector<size_t> process_of_;
  std::vector<Process> processes_;
  std::set<Rank> queue_;
};

class Assignor {
public:
  Assignor(const Workloads& workloads, std::span<const StreamThread> threads) : loads_(threads) {
    std::map<std::string_view, size_t> firsts;
    for (const auto& [id, workload] : workloads) {
      firsts[id] = tasks_.size();
      for (int32_t partition = 0; partition < workload.task_count; ++partition) {
        tasks_.push_back({{id, partition}, workload.is_stateful});
      }
    }
    for (size_t thread = 0; thread < threads.size(); ++thread) {
      for (const auto& [role, task] : threads[thread].duties) {
        const auto found = workloads.find(task.subtopology);
        if (found == workloads.end() || task.partition < 0 ||
            task.partition >= found->second.task_count) {
          continue;
        }
        Placement& known = tasks_[firsts[task.subtopology] + static_cast<size_t>(task.partition)];
        if (role == AssignedTask::Role::active) {
          known.was_active = thread;
        } else {
          known.were_standbys.push_back(thread);
        }
      }
    }
    share_ = std::ssize(tasks_) / std::ssize(threads);
    spare_ = std::ssize(tasks_) % std::ssize(threads);
  }

  void place_actives() {
    // Going by partition, a thread that has too many keeps some of each subtopology.
    std::vector<Placement*> by_partition;
    by_partition.reserve(tasks_.size());
    for (Placement& each : tasks_) {
      by_partition.push_back(&each);
    }
    std::ranges::stable_sort(by_partition, {}, [](auto* each) { return each->task.partition; });
    for (Placement* each : by_partition) {
      if (each->was_active) {
        offer(*each, *each->was_active);
      }
    }
    for (Placement* each : by_partition) {
      offer_where_state_is(*each);
    }
    // Going by subtopology, each is dealt out over all the threads.
    for (Placement& each : tasks_) {
      if (each.holders.empty()) {
        give(each, *loads_.idlest_apart_from({}));
      }
    }
  }

  void place_standbys(int64_t replicas) {
    const auto wants_more = [&](const Placement& each) {
      return each.is_stateful && std::ssize(each.holders) <= replicas;
    };
    for (Placement& each : tasks_) {
      for (const size_t thread : former_holders(each)) {
        if (wants_more(each) && loads_.is_apart(thread, each.holders)) {
          give(each, thread);
        }
      }
    }
    for (Placement& each : tasks_) {
      std::optional<size_t> thread;
      while (wants_more(each) && (thread = loads_.idlest_apart_from(each.holders))) {
        give(each, *thread);
      }
    }
    // Each move brings two threads' counts closer, so this ends.
    while (even_out_standbys()) {
    }
  }

  void write_to(std::span<StreamThread> threads) const {
    for (StreamThread& thread : threads) {
      thread.duties.clear();
    }
    for (const Placement& each : tasks_) {
      for (const size_t thread : each.holders) {
        const bool is_active = thread == each.holders.front();
        threads[thread].duties.insert(
            {is_active ? AssignedTask::Role::active : AssignedTask::Role::standby, each.task});
      }
    }
  }

private:
  static std::vector<size_t> former_holders(const Placement& placement) {
    std::vector<size_t> threads = placement.were_standbys;
    if (placement.was_active) {
      threads.push_back(*placement.was_active);
    }
    return threads;
  }

  void give(Placement& placement, size_t thread) {
    placement.holders.push_back(thread);
    loads_.add(thread, 1);
  }

  /// Makes a task active on a thread, unless it is placed already or that would spoil the balance.
  void offer(Placement& placement, size_t thread) {
    const int64_t count = loads_.count(thread);
    if (placement.holders.empty() && (count < share_ || (count == share_ && spare_ > 0))) {
      spare_ -= count == share_ ? 1 : 0;
      give(placement, thread);
    }
  }

  /// The threads of a process share their directory of state.
  void offer_where_state_is(Placement& placement) {
    if (!placement.holders.empty() || !placement.is_stateful) {
      return;
    }
    std::vector<size_t> threads = former_holders(placement);
    std::ranges::stable_sort(threads, {}, [&](size_t thread) { return loads_.count(thread); });
    for (const size_t thread : threads) {
      offer(placement, thread);
    }
    for (const size_t thread : threads) {
      offer(placement, loads_.idlest_beside(thread));
    }
  }

  /// Returns whether it has moved any.
  bool even_out_standbys() {
    bool has_moved = false;
    for (Placement& each : tasks_) {
      for (size_t left = each.holders.size() - 1; left > 0; --left) {
        const size_t holder = each.holders[1];
        each.holders.erase(each.holders.begin() + 1);
        loads_.add(holder, -1);
        const size_t idlest = *loads_.idlest_apart_from(each.holders);
        const bool moves = loads_.count(idlest) < loads_.count(holder);
        give(each, moves ? idlest : holder);
        has_moved |= moves;
      }
    }
    return has_moved;
  }

  Loads loads_;
  std::vector<Placement> tasks_;
  /// Every thread gets `share_` active tasks, and `spare_` more of them may yet get one more.
  int64_t share_ = 0;
  int64_t spare_ = 0;
};

} // namespace

void assign_tasks(const Workloads& workloads, int64_t standby_replicas,
                  std::span<StreamThread> threads) {
  if (threads.empty()) {
    return;
  }
  Assignor assignor(workloads, threads);
  assignor.place_actives();
  assignor.place_standbys(standby_replicas);
  assignor.write_to(threads);
}

} // namespace beck::coordinator
