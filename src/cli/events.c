#include "cli/commands.h"

#include <stddef.h>

const struct ppaml_command ppaml_command_events = {"events", "", "", NULL};
