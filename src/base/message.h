/* What one MPI call did with one message, or its part in a collective operation. */
#ifndef PPAML_BASE_MESSAGE_H
#define PPAML_BASE_MESSAGE_H

#include <stdbool.h>
#include <stdint.h>

/* These are stored, and are in the order of OTF2's records. */
enum ppaml_message_kind {
    PPAML_MESSAGE_SEND,
    PPAML_MESSAGE_ISEND,
    PPAML_MESSAGE_ISEND_COMPLETE,
    PPAML_MESSAGE_IRECV_REQUEST,
    PPAML_MESSAGE_RECV,
    PPAML_MESSAGE_IRECV,
    PPAML_MESSAGE_TESTED,
    PPAML_MESSAGE_CANCELLED,
    PPAML_MESSAGE_COLLECTIVE_BEGIN,
    PPAML_MESSAGE_COLLECTIVE_END,
    PPAML_MESSAGE_KINDS
};

/* What its kind lacks is 0. */
struct ppaml_message {
    enum ppaml_message_kind kind;
    uint32_t communicator;
    uint32_t peer; /* a rank of the communicator; of a collective, its root or UINT32_MAX */
    union {
        uint32_t tag;
        uint32_t operation; /* an OTF2_CollectiveOp */
    };
    uint64_t bytes; /* of a collective, those sent */
    union {
        uint64_t request;
        uint64_t received_bytes;
    };
    /* From 1, among the messages with its communicator, sender, receiver and tag, or among its
     * communicator's collectives; 0 if not known. It pairs the two ends where a timeline has gaps.
     */
    uint64_t ordinal;
};

static inline bool ppaml_message_has_communicator(enum ppaml_message_kind kind)
{
    return kind == PPAML_MESSAGE_SEND || kind == PPAML_MESSAGE_ISEND ||
           kind == PPAML_MESSAGE_RECV || kind == PPAML_MESSAGE_IRECV ||
           kind == PPAML_MESSAGE_COLLECTIVE_END;
}

#endif
