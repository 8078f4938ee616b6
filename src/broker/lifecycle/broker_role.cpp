#include "broker/lifecycle/broker_role.h"

#include "base/logging.h"
#include "broker/api_table.h"
#include "broker/lifecycle/clean_stop.h"

namespace beck::broker {
namespace {

constexpr size_t disk_threads = 4;
constexpr size_t request_threads = 4;
constexpr int64_t max_default_loops = 8;
constexpr int64_t max_loops = 256;
/// How long a broker that stops waits for the controller to move its leaders.
constexpr int64_t max_hand_over_ms = 30'000;
constexpr int64_t silent_hand_over_ms = 3000;
/// The same when no broker is left to take them, and perhaps no quorum either.
constexpr int64_t max_last_word_ms = 500;
/// And then for its own view to show that, so that clients are told where to go.
constexpr int64_t max_view_lag_ms = 1'000;

int64_t loop_count(const config::BrokerSettings& settings) {
  return settings.fixed.contains("num.network.threads")
             ? std::min(settings.number("num.network.threads"), max_loops)
             : std::clamp<int64_t>(std::thread::hardware_concurrency(), 1, max_default_loops);
}

} // namespace

BrokerRole::BrokerRole(MainLoop& main, const config::NodeConfig& config, const Identity& identity,
                       storage::DataDirectories& directories, SharedLimits& limits,
                       security::ClientSecurity to_brokers, size_t max_connections)
    : main_(main), config_(config), settings_{.fixed = config.settings}, identity_(identity),
      directories_(directories), limits_(limits), to_brokers_(std::move(to_brokers)),
      max_connections_(max_connections), disk_workers_("beck-disk", disk_threads),
      request_workers_("beck-requests", request_threads),
      follower_(
          metadata_queue_,
          [this](const auto& earlier, auto image) { return make_view(earlier, std::move(image)); },
          [this] {
            main_.loop.post([this] {
              if (const Status member = registration_->follow(*follower_.view()->image); !member) {
                main_.fail(member.error());
              }
            });
          }) {}

void BrokerRole::wire(controller::Channel& controller) {
  forwarder_ = std::make_unique<Forwarder>(controller, metadata_queue_);
  registration_ = std::make_unique<Registration>(main_.loop, controller, follower_, config_,
                                                 identity_, directories_, led_epochs_);
  reports_ = std::make_unique<ControllerReports>(
      main_.loop, controller, *registration_,
      [this](const auto& directory, const Error& cause) { give_up(directory, cause); });
  const replica::ReplicaServices background{
      .disk = disk_workers_,
      .flusher = flusher_,
      .scheduler = scheduler_,
      .on_progress = on_progress_,
      .reports = reports_.get(),
      .max_lag_ms = settings_.number("replica.lag.time.max.ms"),
      .syncs_acks_all = settings_.flag("acks.all.fsync"),
      .retention_delay_ms = retention_delay_ms(settings_),
      .first_retention_delay_ms = first_retention_delay_ms(settings_)};
  replicas_ = std::make_unique<replica::LocalReplicas>(identity_.node_id, config_.settings,
                                                       directories_, background);
  fetchers_ =
      std::make_unique<replica::ReplicaFetchers>(identity_.node_id, disk_workers_, to_brokers_);
  moves_ = std::make_unique<replica::DirectoryMoves>(metadata_queue_, directories_, background);
  housekeeping_ =
      std::make_unique<Housekeeping>(scheduler_, metadata_queue_, follower_, *replicas_, flusher_);
  coordinators_ = std::make_unique<Coordinators>(
      identity_.node_id, settings_, to_brokers_,
      Coordinators::Threads{coordinator_thread_.loop(), shard_loader_, request_workers_},
      [this] { return producer_ids_->take(); });
}

/// On the metadata queue.
MetadataFollower::View BrokerRole::make_view(const replica::ClusterView& earlier,
                                             std::shared_ptr<const metadata::ClusterImage> image) {
  if (earlier.image->brokers.empty()) {
    moves_->recover(*image);
  }
  if (config_.is_lone && !config_.is_closed() && image->has_broker_besides(identity_.node_id)) {
    replicas_->set_fixed_settings(config_.settings_among_brokers);
  }
  led_epochs_.note(earlier, *image);
  auto view = replicas_->apply(std::move(image));
  leader_rate_.set_rate(view->settings.number("leader.replication.throttled.rate"));
  if (!config_.is_closed()) {
    fetchers_->follow(*view, registration_->epoch());
  }
  moves_->follow(*view);
  coordinators_->follow(earlier, view);
  return view;
}

/// The controller moves the leaders of a failed directory once a heartbeat names it (KIP-858).
void BrokerRole::give_up(const storage::DataDirectory& directory, const Error& cause) {
  const Error error =
      cause.within(fmt::format("the data directory {} has failed", directory.path()));
  if (&directory == &directories_.for_metadata() ||
      std::ranges::all_of(directories_.for_partitions(), &storage::DataDirectory::has_failed)) {
    main_.fail(error);
    return;
  }
  log_error("{}; its replicas are offline until the broker restarts", error.message);
  metadata_queue_.post([this, &directory, error] { replicas_->fail_directory(directory, error); });
  registration_->beat_now();
}

Status BrokerRole::join(controller::Channel& controller, std::vector<BoundListener> listeners,
                        const Callback<Status()>& check_wanted) {
  wire(controller);
  const auto wait_for = [&](const auto& is_met, int64_t limit_ms) {
    return main_.wait_until(
        [&] {
          if (config_.is_closed() && registration_->trouble()) {
            main_.fail(*registration_->trouble());
          } else if (check_wanted && !config_.is_closed()) {
            if (const Status wanted = check_wanted(); !wanted) {
              main_.fail(wanted.error());
            }
          }
          return is_met() || main_.fatal_error;
        },
        config_.is_closed() ? INT64_MAX : limit_ms);
  };
  const auto wait_for_epoch_after = [&](BrokerEpoch earlier) -> Status {
    const int64_t limit_ms = settings_.number("initial.broker.registration.timeout.ms");
    BECK_ASSIGN(const bool is_registered,
                wait_for([&] { return registration_->epoch() > earlier; }, limit_ms));
    if (!is_registered) {
      return failure("cannot join the cluster within {} ms: {}", limit_ms,
                     registration_->trouble() ? registration_->trouble()->message
                                              : "no controller has answered");
    }
    producer_ids_ =
        std::make_unique<ProducerIds>(*forwarder_, identity_.node_id, registration_->epoch());
    return {};
  };
  BECK_TRY(wait_for_epoch_after(BrokerEpoch()));
  BECK_TRY(directories_.mark_in_use());
  const CleanStop last_stop(directories_);
  follower_.start_publishing(identity_.node_id, registration_->epoch());
  BECK_TRY(wait_for([&] { return !follower_.view()->image->brokers.empty(); }, INT64_MAX));
  if (const Status intact = last_stop.check(*follower_.view(), identity_.node_id); !intact) {
    log_warning("this broker stopped cleanly, but {}; it registers again as one that may have lost "
                "records, so that a more complete replica leads",
                intact.error().message);
    registration_->revoke_clean_stop();
    BECK_TRY(wait_for_epoch_after(registration_->epoch()));
  }
  // Other brokers come to fetch as soon as this one leads. With none, clients wait until it does.
  const bool is_alone =
      config_.is_closed() ||
      (config_.is_lone && !follower_.view()->image->has_broker_besides(identity_.node_id));
  if (!is_alone) {
    BECK_TRY(serve(std::exchange(listeners, {})));
    // So that producers can start while the controllers are away.
    producer_ids_->when_stocked([] {});
  }
  registration_->ask_to_serve();
  BECK_TRY(wait_for([&] { return !is_shown_fenced(); }, INT64_MAX));
  return is_alone ? serve(std::exchange(listeners, {})) : Status();
}

Status BrokerRole::serve(std::vector<BoundListener> listeners) {
  for (BoundListener& listener : listeners) {
    BECK_TRY(listener.set_listening(true));
    listener.is_for_nodes =
        listeners.size() > 1 && listener.config.name == config::inter_broker_listener(settings_);
  }
  fetch_sessions_ = std::make_unique<FetchSessions>(
      settings_.number("max.incremental.fetch.session.cache.slots"));
  services_ = std::make_unique<Services>(Services{identity_.node_id,
                                                  identity_.cluster_id,
                                                  follower_,
                                                  *forwarder_,
                                                  coordinators_->groups,
                                                  coordinators_->share_states,
                                                  coordinators_->share_delivery,
                                                  coordinators_->transactions,
                                                  coordinators_->share_persister,
                                                  coordinators_->verifier,
                                                  coordinators_->log_ends,
                                                  coordinators_->auto_creation,
                                                  *producer_ids_,
                                                  *fetch_sessions_,
                                                  *housekeeping_,
                                                  directories_,
                                                  request_workers_,
                                                  scheduler_,
                                                  *moves_,
                                                  leader_rate_});
  Frontend frontend{
      limits_, [this] { return follower_.view()->image; },
      [this](Arrival arrival, ByteView frame) {
        dispatch(served_apis(), Envelope{std::move(arrival), *services_}, frame);
      },
      [this](uint64_t connection) { coordinators_->share_delivery.on_disconnect(connection); },
      true};
  server_ = std::make_unique<Server>(main_.loop, std::move(listeners), std::move(frontend),
                                     Server::Options{"beck-clients", loop_count(settings_),
                                                     identity_.node_id, config_.settings,
                                                     max_connections_});
  housekeeping_->start(!config_.is_closed());
  return {};
}

bool BrokerRole::is_shown_fenced() const {
  const auto view = follower_.view();
  const auto own = view->image->brokers.find(identity_.node_id);
  return own == view->image->brokers.end() || own->second.fenced;
}

bool BrokerRole::has_heirs() const {
  return std::ranges::any_of(follower_.view()->image->brokers, [this](const auto& entry) {
    const auto& [id, broker] = entry;
    return id != identity_.node_id && !broker.fenced && !broker.in_controlled_shutdown;
  });
}

/// Being fenced also spares whoever starts here next, Kafka too, from waiting out this broker's
/// session.
void BrokerRole::leave() {
  const bool is_alone = registration_->is_lone();
  if (is_alone) {
    server_->stop();
  } else if (!hands_over_) {
    return;
  }
  registration_->ask_to_leave();
  const int64_t start_ms = steady_clock_ms();
  const auto& trouble = registration_->trouble();
  const auto is_over = [&] {
    return registration_->may_leave() ||
           (trouble && trouble->code != ErrorCode::request_timed_out) ||
           (!is_alone && !has_heirs() && steady_clock_ms() - start_ms >= max_last_word_ms);
  };
  const Result<bool> is_prompt = main_.wait_until(is_over, silent_hand_over_ms);
  if (is_prompt && !*is_prompt && !is_alone) {
    log_warning("waiting up to {} s for the controller to move this broker's leaders; SIGQUIT in "
                "place of SIGTERM does not wait",
                max_hand_over_ms / 1000);
  }
  if (!main_.wait_until(is_over,
                        config_.is_closed() ? INT64_MAX : max_hand_over_ms - silent_hand_over_ms)) {
    return;
  }
  if (registration_->may_leave()) {
    log_info("the controller has let this broker go");
    static_cast<void>(main_.wait_until([&] { return is_shown_fenced(); }, max_view_lag_ms));
  } else if (is_alone || has_heirs()) {
    log_warning("stopping without the controller's consent: {}",
                trouble ? trouble->message : "it has not answered");
  }
}

void BrokerRole::end_threads() {
  if (server_) {
    server_->stop();
  }
  request_workers_.finish();
  if (housekeeping_) {
    housekeeping_->stop();
  }
  metadata_queue_.finish();
  if (moves_) {
    moves_->stop();
    fetchers_->stop();
  }
  coordinator_thread_.join();
  shard_loader_.finish();
  disk_workers_.finish();
  flush_threads_.finish();
}

} // namespace beck::broker
