#include "node.h"

#include "controller/activation.h"
#include "quorum/snapshot.h"

// The life of a node's process.

namespace beck::simulation {
namespace {

constexpr const char* data_path = "/data";
constexpr size_t max_open_files = 16;

} // namespace

Node::Node(Cluster& cluster, NodeId id)
    : cluster_(cluster), stage_(cluster.stage), key_{id, stage_.chance.id()} {}

Node::~Node() {
  is_alive_ = false;
}

void Node::format(const std::optional<quorum::Voters>& voters) {
  disk_ = std::make_unique<test::CrashingDisk>(static_cast<unsigned>(stage_.chance.bits()));
  BECK_INVARIANT(disk_->make_directory(data_path) && disk_->sync_directory("/"));
  if (voters) {
    BECK_INVARIANT(quorum::write_first_voters(*disk_, data_path, *voters, wall_ms()));
  }
  if (!cluster_.plan.has_eligible_leaders) {
    controller::Records records = controller::new_cluster_records();
    std::erase_if(records, [](const metadata::Record& record) {
      return std::get<protocol::FeatureLevelRecord>(record).name ==
             metadata::eligible_leaders_feature;
    });
    BECK_INVARIANT(controller::write_bootstrap(*disk_, data_path, records,
                                               metadata::metadata_version::newest));
  }
  BECK_INVARIANT(disk_->sync_directory(data_path));
}

void Node::start() {
  if (is_alive_) {
    return;
  }
  stage_.trace("node {} starts", id());
  ++life_;
  is_alive_ = has_power_ = true;
  clock_offset_ms_ = stage_.chance.between(0, 1'000'000);
  if (const Status opened = open(); !opened || !is_alive()) {
    die_of(opened ? Error() : opened.error());
    return;
  }
  cluster_.checker.on_open(key_, process_->member(), id().value <= cluster_.plan.controllers());
  run([this] { process_->start(); });
}

Status Node::open() {
  controller::ControllerOptions options = cluster_.plan.options_of(key_);
  // The voters' record then has to be brought up to date.
  if (!options.member.endpoints.empty() && stage_.chance.percent(10)) {
    options.member.endpoints.push_back({"OTHER", "elsewhere", 1});
  }
  BECK_ASSIGN(directory_, storage::DataDirectory::lock(*disk_, data_path, max_open_files));
  process_.emplace(std::move(options), *directory_, static_cast<quorum::World&>(*this),
                   static_cast<controller::MetadataListener&>(*this));
  return process_->open();
}

void Node::run(Task task) {
  if (paused_until_ms_ > 0) {
    backlog_.push_back(std::move(task));
    return;
  }
  task();
  finish_step();
}

Task Node::later(Task task) {
  return [this, life = life_, task = std::move(task)]() mutable {
    if (life == life_) {
      run(std::move(task));
    }
  };
}

void Node::finish_step() {
  const Result<int64_t> due_ms = process_->poll();
  if (!due_ms || !is_alive()) {
    die_of(due_ms ? Error() : due_ms.error());
    return;
  }
  quorum::Member& member = process_->member();
  stage_.trace("    node {}: epoch {}, leader {}, log {}..{} of epoch {}, committed {}, {} voters",
               id(), member.epoch(), member.leader().id, member.log().start(),
               member.log().end().offset, member.log().end().epoch, member.log().committed(),
               member.voters().voters.size());
  cluster_.checker.on_step(key_, member, published_);
  published_.clear();
  if (!leaving_for_ms_ || !member.has_left()) {
    wake_at(*due_ms == INT64_MAX ? *due_ms : std::max(*due_ms, steady_ms() + 1));
    return;
  }
  const Result<bool> closed = member.close();
  closed ? stop(End::kill, *leaving_for_ms_) : die_of(closed.error());
}

/// Only its disk's failure may end a process.
void Node::die_of(const Error& error) {
  stage_.trace("node {} ends: {}", id(), error.message);
  stage_.expect(disk_->has_failed() &&
                    (disk_->is_down() || error.is_from_system_call() || !directory_),
                "node {} fails: {}", id(), error.message);
  stage_.note(disk_->is_down() ? Event::crash_within_step : Event::disk_error, id());
  const End end = stage_.chance.one_of({End::kill, End::power_cut, End::power_cut});
  stop(end, stage_.chance.between(1, cluster_.plan.beat_ms()));
}

void Node::wake_at(int64_t due_ms) {
  if (due_ms >= wake_ms_) {
    return;
  }
  wake_ms_ = due_ms;
  stage_.after(due_ms - steady_ms(), [this, due_ms, life = life_] {
    if (life == life_ && due_ms == wake_ms_) {
      wake_ms_ = INT64_MAX;
      run([] {});
    }
  });
}

void Node::stop(End end, int64_t downtime_ms) {
  stage_.note(end == End::kill ? Event::kill : Event::power_cut, id());
  is_alive_ = false;
  process_.reset();
  directory_.reset();
  backlog_.clear();
  published_.clear();
  leaving_for_ms_.reset();
  paused_until_ms_ = 0;
  wake_ms_ = INT64_MAX;
  has_power_ = end == End::kill;
  has_power_ ? disk_->restart() : disk_->cut_power();
  for (const auto& each : std::exchange(unanswered_, {})) {
    if (const auto call = each.lock(); call && call->done) {
      refuse(call);
    }
  }
  stage_.after(downtime_ms, [this, life = ++life_] {
    if (life == life_) {
      start();
    }
  });
}

void Node::stop_gracefully(int64_t downtime_ms) {
  if (is_alive_) {
    stage_.note(Event::graceful_stop, id());
    run([this, downtime_ms] {
      leaving_for_ms_ = downtime_ms;
      process_->member().leave();
    });
  }
}

void Node::fail_disk(int64_t step, test::CrashingDisk::Fault fault) {
  // An error that the process has lived through so far may still be what ends it.
  if (!disk_->has_failed()) {
    stage_.trace("the disk of node {} will fail in {} steps", id(), step);
    disk_->fail_at(step, fault);
  }
}

void Node::pause(int64_t span_ms) {
  if (!is_alive_ || paused_until_ms_ > 0) {
    return;
  }
  stage_.note(Event::pause, id());
  paused_until_ms_ = stage_.now_ms() + span_ms;
  stage_.after(span_ms, [this] {
    if (paused_until_ms_ == stage_.now_ms()) {
      resume();
    }
  });
}

void Node::resume() {
  paused_until_ms_ = 0;
  while (!backlog_.empty()) {
    Task task = std::move(backlog_.front());
    backlog_.pop_front();
    run(std::move(task));
  }
}

void Node::wipe(int64_t downtime_ms) {
  stop(End::power_cut, downtime_ms);
  stage_.note(Event::wipe, id());
  key_.directory = stage_.chance.id();
  format(std::nullopt);
}

void Node::mend() {
  if (!disk_->has_failed()) {
    disk_->restart();
  }
  resume();
  start();
}

Cluster::Cluster(uint64_t seed, bool is_traced) : stage(seed, is_traced) {
  stage.trace("{}", plan.to_string());
  quorum::Voters voters;
  for (NodeId id(1); id.value <= plan.nodes(); id = id.next()) {
    const Node& added = nodes.emplace_back(*this, id);
    if (id.value <= plan.voters) {
      voters.voters.push_back(quorum::voter_of(added.key(), endpoints_of(id)));
    }
  }
  for (Node& each : nodes) {
    const bool is_founder = plan.kind == QuorumKind::dynamic && each.id().value <= plan.voters;
    each.format(is_founder ? std::optional(voters) : std::nullopt);
    stage.after(stage.chance.between(0, plan.beat_ms() / 2), [&each] { each.start(); });
  }
}

Node& Cluster::likely_leader() {
  const int64_t first = stage.chance.between(0, plan.controllers() - 1);
  for (int64_t step = 0; step < plan.controllers(); ++step) {
    if (Node& each = nodes[(first + step) % plan.controllers()]; each.leads()) {
      return each;
    }
  }
  return nodes[first];
}

} // namespace beck::simulation
