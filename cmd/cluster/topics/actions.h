#pragma once

#include "client/admin/topics.h"
#include "cmd/cli/arguments.h"
#include "cmd/cli/failures.h"

namespace beck::cmd::topics {

Status create(const Arguments& arguments, Output& output);
Status alter(const Arguments& arguments, Output& output);
Status remove(const Arguments& arguments, Output& output);
Status describe(const Arguments& arguments, Output& output);

/// The list for a person's window, with each topic's partitions, records and size.
void print_overview(client::Admin& admin, const client::Topics& topics, Output& output);

bool names_topics(const Arguments& arguments);
bool is_listing(const Arguments& arguments);

/// The topics that --topic and the operands name, or else all. A name or pattern that matches
/// nothing is a failure, unless the action is to list or --if-exists was given.
///
/// In --topic, a plain name means that topic alone. To alter or delete, it does so even if there is
/// no such topic, and internal topics are left out unless an operand names them.
Result<client::Topics> select_topics(client::Admin& admin, const Arguments& arguments,
                                     Failures& failures);

} // namespace beck::cmd::topics
