#pragma once

#include "client/producer/producer.h"

namespace beck::pipeline {

/// Ends a producer's transaction, and puts the outcome as the command reports it. Only the first
/// call of commit() or abort() counts.
class TransactionEnd {
public:
  /// `producer` outlives it.
  TransactionEnd(client::Producer& producer, std::string id, client::Done<> on_ended)
      : producer_(producer), id_(std::move(id)), on_ended_(std::move(on_ended)) {}

  bool has_begun() const { return has_begun_; }
  void commit();
  void abort(const Error& cause);
  /// What to report when there is no waiting for the end.
  Status cut_short(const Error& reason) const;

private:
  void roll_back(const Error& cause);
  std::string left_open() const;
  Error unknown_outcome(const Error& reason) const;

  client::Producer& producer_;
  const std::string id_;
  client::Done<> on_ended_;
  bool has_begun_ = false;
};

} // namespace beck::pipeline
