#pragma once

#include "inspect/survey.h"

namespace beck::inspect {

/// Does what DeleteRecords does, to every copy of the partition in directories that were locked
/// before the survey, and removes the segments that this empties. An unset offset is the high
/// watermark. Returns the new start. Space is freed before any is needed.
Result<Offset> delete_records(const Survey& survey, const TopicPartition& name, Offset offset);

} // namespace beck::inspect
