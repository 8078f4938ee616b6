#include "base/clock.h"
#include "base/logging.h"
#include "base/text.h"
#include "base/warning_limiter.h"
#include "coordinator/runtime_shard.h"
#include "coordinator/shard_loader.h"

// Loading shards and running operations on them. See also runtime_writing.cpp.

namespace beck::coordinator {

namespace {

constexpr int64_t min_timer_pause_ms = 50;
constexpr int64_t max_timer_pause_ms = 2000;
/// Each may hold state that is in no log, so past this the shard is loaded again.
constexpr size_t max_barred_subjects = 10'000;

bool has_enough_replicas(const metadata::PartitionState& state, const config::LogConfig& config) {
  return std::ssize(state.in_sync) >=
         std::min<int64_t>(config.min_insync_replicas, std::ssize(state.replicas));
}

/// Drops `answers`, and with them the Responders that they hold.
template <class Answers> void refuse_as_unavailable(Answers& answers) {
  const Refusal refusal(ErrorCode::coordinator_not_available);
  answers = Answers();
}

} // namespace

int32_t shard_of(std::string_view key, size_t shard_count) {
  const int32_t hash = java_hash_code(key);
  return static_cast<int32_t>((hash == INT32_MIN ? 0 : std::abs(hash)) % shard_count);
}

void Runtime::follow(std::shared_ptr<const replica::ClusterView> view) {
  loop_.post([this, view = std::move(view)] { update_shards(*view); });
}

void Runtime::update_shards(const replica::ClusterView& view) {
  cluster_.emplace(view.image, view.settings);
  const metadata::Topic* topic = view.image->topics.find(topic_);
  shards_.resize(topic != nullptr ? topic->partitions.size() : 0);
  for (int32_t index = 0; index < std::ssize(shards_); ++index) {
    const replica::HostedTopic& hosted = *view.topics.find(topic_);
    const auto& partition = hosted.partitions[index];
    const metadata::PartitionState& state = topic->partitions[index];
    const ShardPointer& shard = shards_[index];
    if (!partition || !partition->is_leader()) {
      shards_[index].reset();
      continue;
    }
    if (!shard || shard->partition != partition || shard->epoch != state.leader_epoch) {
      load({partition, state.leader_epoch});
    }
    shard->has_enough_replicas = has_enough_replicas(state, *hosted.config);
    shard->is_replicated = state.replicas.size() > 1;
  }
}

void Runtime::load(const Shard& like) {
  const auto shard = std::make_shared<Shard>(
      Shard{like.partition, like.epoch, like.has_enough_replicas, like.is_replicated});
  shards_[shard->index()] = shard;
  auto finish = while_current(shard, [this](const ShardPointer& alive, auto machine, auto end) {
    on_loaded(alive, std::move(machine), end);
  });
  worker_.post([this, partition = shard->partition, wanted = std::weak_ptr(shard), finish] {
    if (wanted.expired()) {
      return;
    }
    auto machine = factory_();
    const Result<Offset> end = load_shard(*partition, *machine);
    loop_.post([finish = finish, machine = std::move(machine), end]() mutable {
      finish(std::move(machine), end);
    });
  });
}

void Runtime::on_loaded(const ShardPointer& shard, std::unique_ptr<StateMachine> machine,
                        const Result<Offset>& end) {
  const bool is_between_logs = !end && is_move(end.error()) && shard->partition->is_leader();
  if (is_between_logs ||
      (!end && (end.error().is_from_system_call() || storage::is_retired(end.error())))) {
    // That passes, and a system call that failed may yet succeed. Requests wait for it.
    const int64_t retry_delay_ms = is_between_logs ? min_timer_pause_ms : 1000;
    scheduler_.after(retry_delay_ms,
                     while_current(shard, [this, cause = end.error()](const ShardPointer& alive) {
                       reload(*alive, cause);
                     }));
    return;
  }
  if (!end) {
    if (!is_move(end.error())) {
      log_error("cannot load {}: {}", shard->partition->name(), end.error().message);
    }
    shards_[shard->index()].reset();
    return;
  }
  shard->machine = std::move(machine);
  shard->written = *end;
  shard->timers_resume_ms = steady_clock_ms() + shard->timer_pause_ms;
  await_commit(shard);
  run(shard, std::nullopt,
      [](const ShardPointer& loaded, Effects& effects) { loaded->machine->on_loaded(effects); });
  for (const auto& resume : std::exchange(shard->waiting_for_load, {})) {
    resume(shard);
  }
}

void Runtime::reload(const Shard& shard, const Error& cause) {
  static WarningLimiter throttle;
  if (!is_move(cause) && throttle.allows()) {
    log_warning("reloading {}: {}", shard.partition->name(), cause.message);
  }
  const int32_t index = shard.index();
  const int64_t pause_ms =
      std::clamp(2 * shard.timer_pause_ms, min_timer_pause_ms, max_timer_pause_ms);
  load(shard);
  shards_[index]->timer_pause_ms = pause_ms;
}

Runtime::ShardPointer Runtime::shard_for(std::string_view subject) const {
  return shards_.empty() ? nullptr : shards_[shard_of(subject, shards_.size())];
}

void Runtime::submit(std::string subject, Operation operation) {
  loop_.post([this, subject = std::move(subject), operation = std::move(operation)]() mutable {
    run(shard_for(subject), subject,
        [operation = std::move(operation)](const ShardPointer& shard, Effects& effects) {
          operation(*shard->machine, effects);
        });
  });
}

void Runtime::submit(std::string subject, const Writer& writer,
                     Callback<void(StateMachine&, Effects&, const Status&)> operation) {
  auto step = [writer, operation = std::move(operation)](const ShardPointer& shard,
                                                         Effects& effects) {
    // Markers are written on this loop too, so the verdict holds until the append.
    shard->writer = writer;
    operation(*shard->machine, effects,
              shard->partition->check_verification({writer.id, writer.epoch}, writer.ticket));
  };
  loop_.post([this, subject = std::move(subject), step = std::move(step)]() mutable {
    run(shard_for(subject), subject, std::move(step));
  });
}

void Runtime::write_marker(int32_t index, const record::TransactionMarker& marker,
                           Responder<void> responder) {
  auto step = [this, marker, responder = std::move(responder)](const ShardPointer& shard,
                                                               Effects& effects) mutable {
    const auto written = shard->partition->append(marker, effects.wall_ms);
    if (written) {
      shard->machine->end_transaction(marker.producer_id, marker.commits);
      note_written(shard, *written);
    }
    effects.reply(responder, written ? Status() : written.error());
  };
  loop_.post([this, index, step = std::move(step)]() mutable {
    if (index >= 0 && index < std::ssize(shards_)) {
      run(ShardPointer(shards_[index]), std::nullopt, std::move(step));
    }
  });
}

void Runtime::submit_to_all(Callback<Operation()> make) {
  loop_.post([this, make = std::move(make)] {
    for (const ShardPointer& shard : std::vector(shards_)) {
      if (shard) {
        run(shard, std::nullopt, [operation = make()](const ShardPointer& one, Effects& effects) {
          operation(*one->machine, effects);
        });
      }
    }
  });
}

void Runtime::run(const ShardPointer& shard, const std::optional<std::string>& subject, Step step) {
  if (!shard || shards_[shard->index()] != shard) {
    return;
  }
  if (shard->partition->leader().second != shard->epoch) {
    return; // The view that says so is on its way, and another leader may have written meanwhile.
  }
  if (!shard->machine) {
    shard->waiting_for_load.emplace_back(
        [this, subject, step = std::move(step)](const ShardPointer& loaded) mutable {
          run(loaded, subject, std::move(step));
        });
    return;
  }
  if (subject && shard->barred.contains(*subject)) {
    refuse_as_unavailable(step);
    return;
  }
  Effects effects{wall_clock_ms(), steady_clock_ms(), &*cluster_, shard->epoch};
  const Offset start = shard->written;
  step(shard, effects);
  const Status written = write(shard, effects);
  shard->writer.reset();
  if (written) {
    if (effects.supersedes_log) {
      prune(*shard, start, effects);
    }
    hold(shard, effects);
  } else if (written.code() == ErrorCode::not_enough_replicas &&
             shard->barred.size() < max_barred_subjects) {
    if (!effects.is_revocable || shard->written != start) {
      shard->barred.insert(subject.value_or(""));
    }
    refuse_as_unavailable(effects.replies);
    note_starvation(shard);
  } else {
    reload(*shard, written.error());
    return;
  }
  for (auto& [key, deadline_ms] : effects.wake_ups) {
    set_timer(shard, std::move(key), deadline_ms, effects.steady_ms);
  }
}

void Runtime::set_timer(const ShardPointer& shard, std::string key, int64_t deadline_ms,
                        int64_t now_ms) {
  deadline_ms = std::max(deadline_ms, shard->timers_resume_ms);
  const auto [entry, is_new] = shard->deadlines.try_emplace(key, deadline_ms);
  if (!is_new && entry->second <= deadline_ms) {
    return;
  }
  entry->second = deadline_ms;
  const auto fire = [this, key = std::move(key), deadline_ms](const ShardPointer& alive) {
    const auto found = alive->deadlines.find(key);
    if (found != alive->deadlines.end() && found->second == deadline_ms) {
      alive->deadlines.erase(found);
      run(alive, alive->machine->subject_of(key),
          [&](const ShardPointer& due, Effects& effects) { due->machine->on_timer(key, effects); });
    }
  };
  scheduler_.after(deadline_ms - now_ms, while_current(shard, fire));
}

} // namespace beck::coordinator
