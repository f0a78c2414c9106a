/* Records what an MPI call did. Async-signal-safe. */
#ifndef PPAML_RECORD_MESSAGES_H
#define PPAML_RECORD_MESSAGES_H

#include "record/client.h"

/* See ppaml_client_services.put_messages. */
void ppaml_messages_put(const ppaml_phase_t *handle, const struct ppaml_client_message *messages,
                        size_t count, unsigned also, uint64_t size);

#endif
