#pragma once

#include "metadata/cluster_image.h"

namespace beck::metadata {

/// The encoded records that build this image from nothing: the contents of its snapshot.
Result<std::vector<Bytes>> encode_image(const ClusterImage& image,
                                        std::span<const Bytes> foreign_records = {});

} // namespace beck::metadata
