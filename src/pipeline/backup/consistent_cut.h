#pragma once

#include "client/admin/topics.h"
#include "client/consumer/batch_reader.h"
#include "pipeline/backup/transaction_history.h"

namespace beck::pipeline {

using Cuts = std::map<TopicPartition, PartitionCut>;

/// Where a backup of these topics is to end: with all that was committed before the call, and with
/// no part of a transaction whose other parts it lacks. It blocks. `reader` reads uncommitted
/// records.
Result<Cuts> find_consistent_cut(client::Admin& admin, client::BatchReader& reader,
                                 const client::Topics& topics);

} // namespace beck::pipeline
