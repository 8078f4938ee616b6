#pragma once

#include "parser.h"

namespace beck::fuzz {

/// For each file of a small, sound data directory, parsers that put their input in its place. They
/// then use the directory as a broker does, or as the offline tools do.
Target data_directory_parsers();

/// The encoded records of a cluster with one broker and one topic.
std::vector<Bytes> cluster_records();

/// Sets a producer snapshot's CRC.
Bytes sealed_snapshot(ByteView contents);

} // namespace beck::fuzz
