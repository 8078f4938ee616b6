#include "protocol/instances/instantiate.h"

namespace beck::protocol {

BECK_TRANSACTION_MESSAGES(BECK_INSTANTIATE_CODEC)

} // namespace beck::protocol
