#pragma once

#include "broker/handler.h"
#include "broker/services.h"

namespace beck::replica {
class DirectoryMoves;
}

namespace beck::storage {
class DataDirectories;
}

namespace beck::broker {

class AutoCreation;
class Forwarder;

/// The parts of a broker that serve the APIs that describe and change the cluster. Any thread may
/// call them.
struct AdminServices : CommonServices {
  Forwarder& controller;
  AutoCreation& auto_creation;
  const storage::DataDirectories& directories;
  replica::DirectoryMoves& moves;
  /// For the part of a request that would hold up a loop.
  Executor& workers;
};

template <class Request> using AdminCall = server::Call<Request, AdminServices>;

} // namespace beck::broker
