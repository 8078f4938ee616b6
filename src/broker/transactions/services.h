#pragma once

#include "broker/handler.h"
#include "broker/services.h"

namespace beck::coordinator {
class GroupCoordinator;
class TransactionCoordinator;
} // namespace beck::coordinator

namespace beck::broker {

class AutoCreation;
class ProducerIds;

/// The parts of a broker that serve the APIs of transactions and of producer ids. Any thread may
/// call them.
struct TransactionServices : CommonServices {
  coordinator::TransactionCoordinator& transactions;
  /// It writes the markers in __consumer_offsets.
  coordinator::GroupCoordinator& groups;
  ProducerIds& producer_ids;
  AutoCreation& auto_creation;
};

template <class Request> using TransactionCall = server::Call<Request, TransactionServices>;

} // namespace beck::broker
