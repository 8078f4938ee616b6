#pragma once

#include "controller/channel.h"
#include "metadata/image_builder.h"
#include "quorum/lone_voter.h"

#include <deque>

namespace beck::controller {

/// The controller of a lone node, called in-process. It runs the rules of decisions.h over a quorum
/// of one: it appends their records, applies them, and holds every answer, a read's too, until all
/// that came before it is committed. Apart from send(), it belongs to its loop.
class EmbeddedController final : public Channel {
public:
  struct Options {
    std::string cluster_id;
    NodeId node_id;
    Properties settings;
    /// The metadata log cannot be synced, so the node must stop.
    Callback<void(const Error&)> on_failure;
  };

  /// Writes what a new cluster starts from.
  static Status format(FileSystem& file_system, const std::string& data_directory,
                       const quorum::VoterIdentity& self);

  /// Reads the metadata log and takes charge of it. The listener hears of it from the loop.
  static Result<std::unique_ptr<EmbeddedController>> start(Options options,
                                                           storage::DataDirectory& directory,
                                                           quorum::LoneVoter::Threads threads,
                                                           MetadataListener& listener);

  void send(AnyExchange exchange) override;

  int16_t kraft_version() const override { return voter_->kraft_version(); }
  Result<bool> close() override { return voter_->close(); }

private:
  struct Held {
    Offset until;
    Task release;
  };

  EmbeddedController(Options options, Executor& loop, MetadataListener& listener)
      : options_(std::move(options)), loop_(loop), listener_(listener) {}

  Status activate(const storage::DataDirectory& directory);
  void handle_waiting();
  template <class Request> void handle(Exchange<Request> exchange);
  /// Appends and applies all of the records, or none.
  Status write(Records records, quorum::WhenFull when_full);
  Status write_batch(std::span<const metadata::Record> records, std::span<const Bytes> values,
                     quorum::WhenFull when_full);
  void hold(Task release);
  void publish();
  void on_commit(const Result<Offset>& committed);
  void snapshot_if_due();

  Options options_;
  Executor& loop_;
  MetadataListener& listener_;
  std::unique_ptr<quorum::LoneVoter> voter_;
  metadata::ImageBuilder builder_;
  quorum::SnapshotLimits snapshot_limits_;
  Offset committed_{0};
  /// Requests that came during a sync.
  std::deque<AnyExchange> waiting_;
  std::deque<Held> held_;
};

} // namespace beck::controller
