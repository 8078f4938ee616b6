#include "controller/embedded_controller.h"

#include "base/clock.h"
#include "controller/activation.h"
#include "metadata/features.h"
#include "metadata/image_records.h"
#include "quorum/snapshot.h"

namespace beck::controller {
namespace {

using quorum::WhenFull;

/// A full disk must not keep the broker from starting or stopping.
template <class Request>
constexpr WhenFull when_full_for = std::same_as<Request, protocol::BrokerRegistrationRequest> ||
                                           std::same_as<Request, protocol::BrokerHeartbeatRequest>
                                       ? WhenFull::keep_in_memory
                                       : WhenFull::fail;

/// Half of what Kafka's quorum will fetch at once.
constexpr size_t max_batch_bytes = 4 * mebibyte;

std::string bootstrap_path(const std::string& data_directory) {
  return data_directory + "/bootstrap.checkpoint";
}

Result<std::vector<Bytes>> encode_all(const Records& records, int16_t level) {
  std::vector<Bytes> values;
  for (const metadata::Record& record : records) {
    BECK_ASSIGN(values.emplace_back(), metadata::encode_record(record, level));
  }
  return values;
}

Result<Records> read_bootstrap(FileSystem& file_system, const std::string& data_directory) {
  const std::string path = bootstrap_path(data_directory);
  if (!file_system.exists(path)) {
    return new_cluster_records();
  }
  Records records;
  quorum::Membership unused;
  BECK_TRY(quorum::read_snapshot(file_system, path, unused, [&](Offset, ByteView value) -> Status {
    BECK_ASSIGN(auto record, metadata::decode_record(value));
    if (!record) {
      return failure("it was formatted with credentials or other records that beck cannot use");
    }
    records.push_back(*std::move(record));
    return {};
  }));
  return records;
}

} // namespace

Status EmbeddedController::format(FileSystem& file_system, const std::string& data_directory,
                                  const quorum::VoterIdentity& self) {
  BECK_TRY(quorum::LoneVoter::format(file_system, data_directory, self));
  BECK_ASSIGN(const auto values,
              encode_all(new_cluster_records(), metadata::metadata_version::newest));
  return quorum::write_snapshot(file_system, bootstrap_path(data_directory), LeaderEpoch(0), {},
                                values, wall_clock_ms());
}

Result<std::unique_ptr<EmbeddedController>>
EmbeddedController::start(Options options, storage::DataDirectory& directory,
                          quorum::LoneVoter::Threads threads, MetadataListener& listener) {
  std::unique_ptr<EmbeddedController> controller(
      new EmbeddedController(std::move(options), threads.loop, listener));
  EmbeddedController& self = *controller;
  BECK_ASSIGN(self.voter_,
              quorum::LoneVoter::open(
                  directory, self.options_.node_id, threads,
                  [&self](Offset offset, ByteView value) {
                    return self.builder_.apply_encoded(offset, value);
                  },
                  [&self](const Result<Offset>& committed) { self.on_commit(committed); },
                  [&] {
                    return check_has_no_other_brokers(self.builder_.current(),
                                                      self.options_.node_id);
                  }));
  self.snapshot_limits_ = quorum::SnapshotLimits::from({.fixed = self.options_.settings});
  BECK_TRY(self.activate(directory));
  return controller;
}

Status EmbeddedController::activate(const storage::DataDirectory& directory) {
  BECK_ASSIGN(Records records, controller::activate(builder_, {.fixed = options_.settings}, [&] {
                return read_bootstrap(directory.file_system(), directory.path());
              }));
  BECK_TRY(write(std::move(records), WhenFull::keep_in_memory));
  publish();
  return {};
}

void EmbeddedController::publish() {
  hold([this, image = builder_.publish()] { listener_.on_commit(image->end_offset, image); });
}

void EmbeddedController::send(AnyExchange exchange) {
  loop_.post([this, exchange = std::move(exchange)]() mutable {
    waiting_.push_back(std::move(exchange));
    handle_waiting();
  });
}

/// A lone node has no followers, so its broker proposes nothing.
template <> void EmbeddedController::handle(Exchange<protocol::AlterPartitionRequest> exchange) {
  exchange.done(Error{ErrorCode::invalid_request});
}

void EmbeddedController::handle_waiting() {
  for (; !waiting_.empty() && !voter_->is_syncing(); waiting_.pop_front()) {
    std::visit([this](auto& each) { handle(std::move(each)); }, waiting_.front());
  }
}

template <class Request> void EmbeddedController::handle(Exchange<Request> exchange) {
  const metadata::ClusterImage& image = builder_.current();
  Situation situation{image, image.settings_of(options_.node_id, options_.settings),
                      options_.cluster_id, voter_->end_offset()};
  const auto& voters = voter_->voters();
  situation.quorum = {options_.node_id, voter_->epoch(), kraft_version(),
                      voters ? &*voters : nullptr, wall_clock_ms()};
  auto decision = decide(situation, exchange.request);
  const bool changes_anything = !decision.records.empty();
  if (const Status written = write(std::move(decision.records), when_full_for<Request>); !written) {
    exchange.done(written.error());
    return;
  }
  if (changes_anything) {
    publish();
  }
  hold([done = std::move(exchange.done), response = std::move(decision.response)]() mutable {
    done(std::move(response));
  });
}

Status EmbeddedController::write(Records records, WhenFull when_full) {
  const int16_t level = builder_.current().feature_level(metadata::metadata_version_feature);
  BECK_ASSIGN(std::vector<Bytes> values, encode_all(records, level));
  size_t total_bytes = 0;
  for (const Bytes& value : values) {
    total_bytes += value.size();
  }
  if (total_bytes <= max_batch_bytes) {
    return records.empty() ? Status() : write_batch(records, values, when_full);
  }

  // A batch is atomic by itself. Several need a transaction around them (KIP-868).
  if (level >= metadata::metadata_version::transactions) {
    records.insert(records.begin(), protocol::BeginTransactionRecord());
    records.emplace_back(protocol::EndTransactionRecord());
    BECK_ASSIGN(values, encode_all(records, level));
  }
  for (ptrdiff_t first = 0, end = 0; first < std::ssize(records); first = end) {
    for (size_t bytes = 0; end < std::ssize(records) && bytes < max_batch_bytes; ++end) {
      bytes += values[end].size();
    }
    Status written = write_batch(std::span(records).subspan(first, end - first),
                                 std::span(values).subspan(first, end - first), when_full);
    if (!written) {
      if (first > 0) {
        options_.on_failure(written.error());
      }
      return written;
    }
  }
  return {};
}

Status EmbeddedController::write_batch(std::span<const metadata::Record> records,
                                       std::span<const Bytes> values, WhenFull when_full) {
  const Offset first_offset = voter_->end_offset();
  BECK_TRY(voter_->append(values, when_full));
  for (size_t i = 0; i < records.size(); ++i) {
    BECK_INVARIANT(builder_.apply(first_offset + static_cast<int64_t>(i), records[i]));
  }
  return {};
}

void EmbeddedController::hold(Task release) {
  if (committed_ >= voter_->end_offset() && held_.empty()) {
    release();
  } else {
    held_.push_back({voter_->end_offset(), std::move(release)});
  }
}

void EmbeddedController::on_commit(const Result<Offset>& committed) {
  if (!committed) {
    options_.on_failure(committed.error());
    return;
  }
  committed_ = std::max(committed_, *committed);
  while (!held_.empty() && held_.front().until <= committed_) {
    const Task release = std::move(held_.front().release);
    held_.pop_front();
    release();
  }
  snapshot_if_due();
  handle_waiting();
}

void EmbeddedController::snapshot_if_due() {
  if (builder_.is_in_transaction() || !voter_->wants_snapshot(snapshot_limits_)) {
    return;
  }
  voter_->take_snapshot([image = builder_.publish(), foreign = builder_.foreign_records()] {
    return metadata::encode_image(*image, foreign);
  });
}

} // namespace beck::controller
