#pragma once

#include "config/properties.h"

#include <set>
#include <vector>

// A setting that is unknown is ignored, since it may be a plug-in's or another release's. That is
// not safe for one that was meant to be a setting for security, addresses or directories.

namespace beck::config {

/// In lower case, as a setting's prefix has them.
using ListenerNames = std::set<std::string>;

/// The nearest of the `candidates` of which `name` is a near miss: mistyped, cut short, with a
/// longer last word, with its words in another order, or with one left out.
std::optional<std::string> nearest_resembling(const std::string& name,
                                              std::vector<std::string> candidates);

/// Fails, naming the setting that was meant, if `name` is a near miss of such a setting, or has the
/// prefix of a listener that is not among `listeners`.
Status check_is_no_near_miss(const std::string& name, const ListenerNames& listeners);

/// The same for all that a node is started or formatted with. Nodes may share a file, so a prefix
/// can also be that of another node's listener.
Status check_has_no_near_miss(const Properties& fixed);

} // namespace beck::config
