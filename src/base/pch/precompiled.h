// The headers that nearly every file needs, compiled once. Files still include what they use.
#include "base/callback.h"
#include "base/clock.h"
#include "base/file_system.h"
#include "base/ids.h"
#include "base/logging.h"
#include "base/result.h"
#include "base/text.h"
#include "base/uuid.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <charconv>
#include <cstring>
#include <deque>
#include <fmt/format.h>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <unordered_map>
#include <variant>
#include <vector>
