#pragma once

namespace beck {

/// For a tool that takes and frees buffers of a few megabytes over and over. The allocator then
/// keeps what is freed, where it would give it back and fault it in again for each batch.
void keep_freed_memory();

} // namespace beck
