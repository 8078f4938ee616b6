#include "protocol/instances/instantiate.h"

namespace beck::protocol {

BECK_DATA_MESSAGES(BECK_INSTANTIATE_CODEC)

} // namespace beck::protocol
