#pragma once

#include "inspect/check/examination.h"

namespace beck::inspect {

/// Carries out an examination's plan, on directories that were locked before it was made.
///
/// No byte is dropped or overwritten before it is in a durable "*.beck-saved" file at the top of
/// its data directory; `on_saved` gets those paths. Wherever it stops, a new examination finds what
/// is left to do. All writes go through `files`.
Status repair(const Examination& examination, FileSystem& files,
              const Callback<void(const std::string&)>& on_saved);

} // namespace beck::inspect
