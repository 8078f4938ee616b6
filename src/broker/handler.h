#pragma once

#include "server/call.h"

namespace beck::broker {

/// Each API's handler defines this in its family's folder, usually in a file of its name.
/// api_table.cpp lists them. It is called on the connection's loop, where it must not block.
template <class Request, class Services> void handle(server::Call<Request, Services> call);

template <class Request> using Refusal = std::optional<typename Request::Response>;

/// Each family's guards define this for the APIs that api_table.cpp lists as guarded. It runs
/// before the handler, unless the caller may do anything. It refuses the whole call, or takes out
/// of the request what is not allowed and sets the call's `amend`.
template <class Request, class Services>
Refusal<Request> guard(server::Call<Request, Services>& call);

/// Sets the error code and message of a response, or of an entry in one.
void set_error(auto& entry, const Error& error) {
  entry.error_code = error.code;
  if constexpr (requires { entry.error_message; }) {
    if (!error.message.empty()) {
      entry.error_message = error.message;
    }
  }
}

/// The value, or a response or entry that is only the error.
template <class Entry> Entry or_error(Result<Entry> outcome) {
  if (outcome) {
    return *std::move(outcome);
  }
  Entry entry;
  set_error(entry, outcome.error());
  return entry;
}

} // namespace beck::broker
