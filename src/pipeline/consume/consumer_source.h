#pragma once

#include "client/consumer/subscription.h"
#include "pipeline/reading.h"

namespace beck::pipeline {

/// The records that a job reads, alone or as a member of a consumer group.
struct ConsumerSource {
  client::ConsumerSettings settings;
  client::Subscription subscription;
  StopConditions limits;
};

} // namespace beck::pipeline
