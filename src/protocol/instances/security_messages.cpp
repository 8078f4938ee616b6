#include "protocol/instances/instantiate.h"

namespace beck::protocol {

BECK_SECURITY_MESSAGES(BECK_INSTANTIATE_CODEC)

} // namespace beck::protocol
