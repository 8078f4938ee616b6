#include "base/heap.h"

#include "base/bytes.h"

#include <malloc.h>

namespace beck {

void keep_freed_memory() {
#ifdef __GLIBC__
  ::mallopt(M_MMAP_THRESHOLD, 16 * mebibyte);
  ::mallopt(M_TRIM_THRESHOLD, 32 * mebibyte);
#endif
}

} // namespace beck
