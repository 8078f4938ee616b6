#include "pipeline/produce/transaction_end.h"

namespace beck::pipeline {
namespace {

/// Unlike after any other failure, sending the input again may write it twice.
constexpr int exit_unknown_outcome = 3;

} // namespace

void TransactionEnd::commit() {
  if (std::exchange(has_begun_, true)) {
    return;
  }
  producer_.commit([this](const Status& committed) {
    if (committed) {
      on_ended_({});
    } else if (producer_.transaction()->is_in_doubt()) {
      on_ended_(unknown_outcome(committed.error()));
    } else {
      roll_back(committed.error().within("cannot commit"));
    }
  });
}

void TransactionEnd::abort(const Error& cause) {
  if (!std::exchange(has_begun_, true)) {
    roll_back(cause);
  }
}

void TransactionEnd::roll_back(const Error& cause) {
  producer_.abort([this, cause](const Status& aborted) {
    Error outcome = cause;
    outcome.message += aborted ? fmt::format("; transaction '{}' was aborted", id_) : left_open();
    if (!aborted && aborted.code() != cause.code) {
      outcome.message += ": " + aborted.error().message;
    }
    on_ended_(outcome);
  });
}

Status TransactionEnd::cut_short(const Error& reason) const {
  const client::Transaction& transaction = *producer_.transaction();
  if (transaction.is_committed()) {
    return {};
  }
  if (transaction.is_in_doubt()) {
    return unknown_outcome(reason);
  }
  Error outcome = reason;
  outcome.message += left_open();
  return outcome;
}

std::string TransactionEnd::left_open() const {
  return fmt::format("; transaction '{}' is not committed, and may stay open until its timeout",
                     id_);
}

Error TransactionEnd::unknown_outcome(const Error& reason) const {
  return {.message = fmt::format("transaction '{}' may or may not be committed: {}; see 'beck "
                                 "transactions describe {}' before sending the input again",
                                 id_, reason.message, id_),
          .cause = ExitStatus(exit_unknown_outcome)};
}

} // namespace beck::pipeline
