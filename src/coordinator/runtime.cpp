#include "coordinator/runtime.h"

#include "base/clock.h"
#include "base/logging.h"
#include "base/text.h"
#include "base/throttle.h"
#include "coordinator/shard_loader.h"
#include "record/batch_builder.h"

#include <deque>

namespace beck::coordinator {

namespace {

constexpr int64_t min_timer_pause_ms = 50;
constexpr int64_t max_timer_pause_ms = 2000;

/// As opposed to a fault.
bool is_move(const Error& error) {
  return error.code == ErrorCode::not_leader_or_follower ||
         error.code == ErrorCode::unknown_topic_or_partition;
}

} // namespace

struct Runtime::Shard {
  std::shared_ptr<replica::Partition> partition;
  LeaderEpoch epoch;
  /// Null while it loads.
  std::unique_ptr<StateMachine> machine;
  /// A connection has one request in progress, which bounds both lists.
  std::vector<Operation> waiting_for_load;
  std::deque<std::pair<Offset, Task>> held_replies;
  Offset written{0};
  Offset committed{0};
  /// Where the records that last superseded the log start.
  Offset superseded{0};
  std::map<std::string, int64_t> deadlines;
  /// After failed writes, timers are held back for ever longer. Or one that writes would have the
  /// shard loaded again and again for as long as the disk is full.
  int64_t timer_pause_ms = 0;
  int64_t timers_resume_ms = 0;
  /// Set while an operation runs whose records belong to a transaction.
  std::optional<Writer> writer;

  int32_t index() const { return partition->name().partition; }

  void release_replies() {
    while (!held_replies.empty() && held_replies.front().first <= committed) {
      const Task reply = std::move(held_replies.front().second);
      held_replies.pop_front();
      reply();
    }
  }
};

int32_t shard_of(std::string_view key, size_t shard_count) {
  const int32_t hash = java_hash_code(key);
  return static_cast<int32_t>((hash == INT32_MIN ? 0 : std::abs(hash)) % shard_count);
}

template <class Function>
auto Runtime::while_current(const ShardPointer& shard, Function function) {
  return [weak = std::weak_ptr(shard), function = std::move(function)](auto&&... args) mutable {
    if (const ShardPointer alive = weak.lock()) {
      function(alive, std::forward<decltype(args)>(args)...);
    }
  };
}

void Runtime::follow(std::shared_ptr<const replica::ClusterView> view) {
  loop_.post([this, view = std::move(view)] { update_shards(*view); });
}

void Runtime::update_shards(const replica::ClusterView& view) {
  cluster_.emplace(view.image, view.settings);
  const metadata::Topic* topic = view.image->topics.find(topic_);
  shards_.resize(topic != nullptr ? topic->partitions.size() : 0);
  for (int32_t index = 0; index < std::ssize(shards_); ++index) {
    const auto& partition = view.topics.find(topic_)->partitions[index];
    const LeaderEpoch epoch = topic->partitions[index].leader_epoch;
    const ShardPointer& shard = shards_[index];
    if (!partition || !partition->is_leader()) {
      shards_[index].reset();
    } else if (!shard || shard->partition != partition || shard->epoch != epoch) {
      load(index, partition, epoch);
    }
  }
}

void Runtime::load(int32_t index, std::shared_ptr<replica::Partition> partition,
                   LeaderEpoch epoch) {
  const auto shard = shards_[index] = std::make_shared<Shard>(Shard{partition, epoch});
  auto finish = while_current(shard, [this](const ShardPointer& alive, auto machine, auto end) {
    on_loaded(alive, std::move(machine), end);
  });
  worker_.post([this, partition = std::move(partition), finish] {
    auto machine = factory_();
    const Result<Offset> end = load_shard(*partition, *machine);
    loop_.post([finish = finish, machine = std::move(machine), end]() mutable {
      finish(std::move(machine), end);
    });
  });
}

void Runtime::on_loaded(const ShardPointer& shard, std::unique_ptr<StateMachine> machine,
                        const Result<Offset>& end) {
  if (!end && end.error().system_code != 0) {
    // A system call that failed may yet succeed, and requests wait for that.
    constexpr int64_t retry_delay_ms = 1000;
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
  run(shard, [](StateMachine& loaded, Effects& effects) { loaded.on_loaded(effects); });
  for (Operation& operation : std::exchange(shard->waiting_for_load, {})) {
    run(shard, std::move(operation));
  }
}

void Runtime::reload(const Shard& shard, const Error& cause) {
  static Throttle throttle;
  if (!is_move(cause) && throttle.allows()) {
    log_warning("reloading {}: {}", shard.partition->name(), cause.message);
  }
  const int32_t index = shard.index();
  const int64_t pause_ms =
      std::clamp(2 * shard.timer_pause_ms, min_timer_pause_ms, max_timer_pause_ms);
  load(index, shard.partition, shard.epoch);
  shards_[index]->timer_pause_ms = pause_ms;
}

void Runtime::submit(std::string key, Operation operation) {
  loop_.post([this, key = std::move(key), operation = std::move(operation)]() mutable {
    if (!shards_.empty()) {
      run(ShardPointer(shards_[shard_of(key, shards_.size())]), std::move(operation));
    }
  });
}

void Runtime::submit_step(int32_t index, Callback<void(const ShardPointer&, Effects&)> step) {
  loop_.post([this, index, step = std::move(step)]() mutable {
    if (index >= 0 && index < std::ssize(shards_)) {
      run(ShardPointer(shards_[index]),
          [this, index, step = std::move(step)](StateMachine&, Effects& effects) {
            step(shards_[index], effects);
          });
    }
  });
}

void Runtime::submit(int32_t index, const Writer& writer,
                     Callback<void(StateMachine&, Effects&, const Status&)> operation) {
  submit_step(index, [writer, operation = std::move(operation)](const ShardPointer& shard,
                                                                Effects& effects) {
    // Markers are written on this loop too, so the verdict holds until the append.
    shard->writer = writer;
    operation(*shard->machine, effects,
              shard->partition->check_ticket({writer.id, writer.epoch}, writer.ticket));
  });
}

void Runtime::write_marker(int32_t index, const record::TransactionMarker& marker,
                           Responder<void> responder) {
  submit_step(index, [this, marker, responder = std::move(responder)](const ShardPointer& shard,
                                                                      Effects& effects) mutable {
    const auto written = shard->partition->append(marker, effects.wall_ms);
    if (written) {
      shard->machine->end_transaction(marker.producer_id, marker.commits);
      note_written(shard, *written);
    }
    effects.reply(responder, written ? Status() : written.error());
  });
}

void Runtime::submit_to_all(Operation operation) {
  loop_.post([this, shared = std::make_shared<Operation>(std::move(operation))] {
    for (const ShardPointer& shard : std::vector(shards_)) {
      run(shard,
          [shared](StateMachine& machine, Effects& effects) { (*shared)(machine, effects); });
    }
  });
}

void Runtime::run(const ShardPointer& shard, Operation operation) {
  if (!shard || shards_[shard->index()] != shard) {
    return;
  }
  if (!shard->machine) {
    shard->waiting_for_load.push_back(std::move(operation));
    return;
  }
  Effects effects{wall_clock_ms(), steady_clock_ms(), &*cluster_, shard->epoch};
  const Offset start = shard->written;
  operation(*shard->machine, effects);
  if (const Status written = write(shard, effects); !written) {
    reload(*shard, written.error());
    return;
  }
  shard->writer.reset();
  if (effects.supersedes_log) {
    prune(*shard, start);
  }
  for (auto& [key, deadline_ms] : effects.wake_ups) {
    set_timer(shard, std::move(key), deadline_ms, effects.steady_ms);
  }
  for (Task& reply : effects.replies) {
    shard->held_replies.emplace_back(shard->written, std::move(reply));
  }
  shard->release_replies();
}

Status Runtime::write(const ShardPointer& shard, const Effects& effects) {
  for (std::span<const Record> rest = effects.records; !rest.empty();) {
    size_t count = 1;
    for (size_t bytes = rest[0].size();
         count < rest.size() && bytes + rest[count].size() <= max_atomic_bytes;) {
      bytes += rest[count++].size();
    }
    BECK_TRY(write_batch(shard, rest.first(count), effects.wall_ms));
    rest = rest.subspan(count);
  }
  return {};
}

Status Runtime::write_batch(const ShardPointer& shard, std::span<const Record> records,
                            int64_t now_ms) {
  record::BatchBuilder builder;
  for (const Record& record : records) {
    builder.append({now_ms, record.key, record.value});
  }
  const std::optional<Writer>& writer = shard->writer;
  Buffer batch = std::move(builder).finish(
      writer ? record::BatchOptions{.attributes = record::attribute::transactional,
                                    .producer_id = writer->id,
                                    .producer_epoch = writer->epoch,
                                    .base_sequence = 0}
             : record::BatchOptions());
  BECK_ASSIGN(const auto written,
              shard->partition->append_own(batch.bytes(), now_ms,
                                           writer ? writer->ticket : replica::Ticket()));
  StateMachine& machine = *shard->machine;
  for (const Record& record : records) {
    BECK_INVARIANT(record.is_applied ||
                   (writer ? machine.apply_pending(writer->id, record.key, record.value)
                           : machine.apply(record.key, record.value)));
  }
  note_written(shard, written);
  return {};
}

void Runtime::note_written(const ShardPointer& shard, const replica::Written& written) {
  shard->written = written.place.next_offset;
  shard->timer_pause_ms = 0;
  if (written.is_done) {
    shard->committed = shard->written;
  } else {
    await_commit(shard);
  }
}

void Runtime::await_commit(const ShardPointer& shard) {
  auto finish =
      while_current(shard, [this, end = shard->written](const ShardPointer& alive, Status outcome) {
        if (!outcome) {
          reload(*alive, outcome.error());
          return;
        }
        alive->committed = std::max(alive->committed, end);
        alive->release_replies();
      });
  shard->partition->await_commit(shard->written, [&loop = loop_, finish](const Status& outcome) {
    loop.post([finish = finish, outcome]() mutable { finish(outcome); });
  });
}

void Runtime::prune(Shard& shard, Offset start) {
  // One round behind, so that what takes the old records' place has long been on disk.
  worker_.post([partition = shard.partition, before = std::exchange(shard.superseded, start)] {
    if (const auto pruned = partition->delete_records(before);
        !pruned && !is_move(pruned.error())) {
      log_warning("cannot prune {}: {}", partition->name(), pruned.error().message);
    }
  });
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
      run(alive, [&](StateMachine& machine, Effects& effects) { machine.on_timer(key, effects); });
    }
  };
  scheduler_.after(deadline_ms - now_ms, while_current(shard, fire));
}

} // namespace beck::coordinator
