/* Sends, receives and their requests. Messages are counted even while none is recorded, so that the
 * ordinals of both ends agree. */
#include "automatic/pmpi/requests.h"
#include "automatic/pmpi/shapes.h"

#include <stdlib.h>

enum {
    ENDING = PPAML_AS_OF_NOW | PPAML_THEN_STOP
};

static _Atomic bool has_cancelled;

/* ---- Sending ---- */

static struct ppaml_mpi_request send_of(const struct ppaml_mpi_call *call)
{
    return (struct ppaml_mpi_request){
        call->dest < 0 ? NULL : ppaml_mpi_communicator(call->comm), .is_send = true,
        .dest = call->dest, .tag = call->tag,
        .bytes = call->dest < 0 ? 0 : ppaml_mpi_bytes(call->count, call->type)};
}

static struct ppaml_client_message sent(const struct ppaml_mpi_request *send)
{
    return (struct ppaml_client_message){
        {send->number ? PPAML_MESSAGE_ISEND : PPAML_MESSAGE_SEND,
         0,
         (uint32_t)send->dest,
         {(uint32_t)send->tag},
         send->bytes,
         {send->number},
         ppaml_mpi_next_ordinal(send->communicator, true, send->dest, send->tag)},
        send->communicator->name};
}

static void put_send(const struct ppaml_mpi_call *call, const struct ppaml_mpi_request *send)
{
    if (!send->communicator)
        return;
    struct ppaml_client_message message = sent(send);
    ppaml_mpi_put(call, &message, 1, 0, 0);
}

/* It is recorded before the transfer, so that one that hangs is seen. */
static void before_send(struct ppaml_mpi_call *call)
{
    struct ppaml_mpi_request send = send_of(call);
    ppaml_phase_start_sized(call->scratch->phase, send.bytes);
    put_send(call, &send);
}

static void after_isend(struct ppaml_mpi_call *call, bool succeeded)
{
    struct ppaml_mpi_request send = succeeded ? send_of(call) : (struct ppaml_mpi_request){0};
    struct ppaml_client_message message;
    if (send.communicator) {
        send.number = ppaml_mpi_request_number();
        ppaml_mpi_request_add(ppaml_mpi_handle(call, 0), &send);
        message = sent(&send);
    }
    ppaml_mpi_put(call, &message, send.communicator != NULL,
                  (succeeded ? PPAML_WITH_SIZE : 0) | PPAML_THEN_STOP, send.bytes);
}

/* ---- Receiving ---- */

static uintptr_t matched_handle(const struct ppaml_mpi_call *call)
{
    return (uintptr_t)(call->is_fortran ? PMPI_Message_f2c(*(MPI_Fint *)call->message)
                                        : *(MPI_Message *)call->message);
}

static struct ppaml_mpi_communicator *receiving_on(const struct ppaml_mpi_call *call)
{
    struct ppaml_mpi_request probed;
    if (call->message)
        return ppaml_mpi_request_take(matched_handle(call), PPAML_REQUEST_ENDS, &probed)
                   ? probed.communicator
                   : NULL;
    return call->source == MPI_PROC_NULL ? NULL : ppaml_mpi_communicator(call->comm);
}

static void after_mprobe(struct ppaml_mpi_call *call, bool succeeded)
{
    if (succeeded && (!call->flag || *call->flag) && call->source != MPI_PROC_NULL)
        ppaml_mpi_request_add(
            matched_handle(call),
            &(struct ppaml_mpi_request){.communicator = ppaml_mpi_communicator(call->comm)});
    ppaml_mpi_stop(call, succeeded);
}

static uint64_t bytes_in(const MPI_Status *status)
{
    int few = 0;
    MPI_Count many = 0;
    PMPI_Get_count(status, MPI_BYTE, &few);
    if (PPAML_UNLIKELY(few == MPI_UNDEFINED))
        PMPI_Get_elements_x(status, MPI_BYTE, &many);
    return few == MPI_UNDEFINED ? (uint64_t)many : (uint64_t)few;
}

static struct ppaml_client_message received(const struct ppaml_mpi_communicator *communicator,
                                            const MPI_Status *status, uint64_t request)
{
    return (struct ppaml_client_message){
        {request ? PPAML_MESSAGE_IRECV : PPAML_MESSAGE_RECV,
         0,
         (uint32_t)status->MPI_SOURCE,
         {(uint32_t)status->MPI_TAG},
         bytes_in(status),
         {request},
         ppaml_mpi_next_ordinal(communicator, false, status->MPI_SOURCE, status->MPI_TAG)},
        communicator->name};
}

static void before_recv(struct ppaml_mpi_call *call)
{
    call->scratch->communicator = receiving_on(call);
    ppaml_mpi_prepare(call);
    ppaml_mpi_start(call);
}

/* `send` is the other half of an MPI_Sendrecv, or has no bytes and no communicator. */
static void end_receive(struct ppaml_mpi_call *call, const struct ppaml_mpi_request *send)
{
    const struct ppaml_mpi_communicator *communicator = call->scratch->communicator;
    MPI_Status status = ppaml_mpi_status(call, 0);
    struct ppaml_client_message message = {0};
    if (communicator)
        message = received(communicator, &status, 0);
    uint64_t bytes = send->bytes + (communicator ? message.message.bytes : bytes_in(&status));
    if (send->communicator) {
        struct ppaml_client_message first = sent(send);
        ppaml_mpi_put(call, &first, 1, PPAML_WITH_SIZE, bytes);
    }
    ppaml_mpi_put(call, &message, communicator != NULL,
                  (send->communicator ? 0 : PPAML_WITH_SIZE) | ENDING, bytes);
}

static void after_recv(struct ppaml_mpi_call *call, bool succeeded)
{
    if (succeeded)
        end_receive(call, &(struct ppaml_mpi_request){0});
    else
        ppaml_mpi_stop(call, succeeded);
}

static void after_sendrecv(struct ppaml_mpi_call *call, bool succeeded)
{
    if (!succeeded) {
        ppaml_mpi_stop(call, succeeded);
        return;
    }
    struct ppaml_mpi_request send = send_of(call);
    end_receive(call, &send);
}

static void before_irecv(struct ppaml_mpi_call *call)
{
    call->scratch->communicator = receiving_on(call);
    ppaml_mpi_start(call);
}

static struct ppaml_client_message about_request(enum ppaml_message_kind kind, uint64_t number)
{
    return (struct ppaml_client_message){.message = {.kind = kind, .request = number}};
}

static void after_irecv(struct ppaml_mpi_call *call, bool succeeded)
{
    struct ppaml_mpi_request receive = {.communicator =
                                            succeeded ? call->scratch->communicator : NULL};
    if (receive.communicator) {
        receive.number = ppaml_mpi_request_number();
        ppaml_mpi_request_add(ppaml_mpi_handle(call, 0), &receive);
    }
    struct ppaml_client_message message =
        about_request(PPAML_MESSAGE_IRECV_REQUEST, receive.number);
    ppaml_mpi_put(call, &message, receive.communicator != NULL, PPAML_THEN_STOP, 0);
}

/* ---- Persistent requests ---- */

static void keep_persistent(struct ppaml_mpi_call *call, struct ppaml_mpi_request request)
{
    request.is_persistent = true;
    if (request.communicator)
        ppaml_mpi_request_add(ppaml_mpi_handle(call, 0), &request);
}

static void after_send_init(struct ppaml_mpi_call *call, bool succeeded)
{
    if (succeeded)
        keep_persistent(call, send_of(call));
    ppaml_mpi_stop(call, succeeded);
}

static void after_recv_init(struct ppaml_mpi_call *call, bool succeeded)
{
    if (succeeded)
        keep_persistent(call, (struct ppaml_mpi_request){.communicator = receiving_on(call)});
    ppaml_mpi_stop(call, succeeded);
}

/* ---- Calls with many messages ---- */

/* A call's size comes before its messages, so they are gathered. */
struct batch {
    size_t count;
    bool is_sized;
    uint64_t bytes;
    struct ppaml_client_message *messages, few[PPAML_FEW_REQUESTS];
};

static void begin_batch(struct batch *batch, const struct ppaml_mpi_call *call)
{
    int most = ppaml_mpi_request_count(call);
    batch->count = batch->bytes = batch->is_sized = 0;
    batch->messages = PPAML_LIKELY(most <= PPAML_FEW_REQUESTS)
                          ? batch->few
                          : calloc((size_t)most, sizeof *batch->few);
}

static void add_to_batch(struct batch *batch, struct ppaml_client_message message)
{
    batch->is_sized |= ppaml_message_has_communicator(message.message.kind);
    batch->bytes += message.message.bytes;
    if (batch->messages)
        batch->messages[batch->count++] = message;
}

static void end_batch(struct batch *batch, const struct ppaml_mpi_call *call, unsigned also)
{
    if (batch->count)
        ppaml_mpi_put(call, batch->messages, batch->count,
                      (batch->is_sized ? PPAML_WITH_SIZE : 0) | also, batch->bytes);
    else
        ppaml_phase_stop(call->scratch->phase);
    if (batch->messages != batch->few)
        free(batch->messages);
}

static void before_requests(struct ppaml_mpi_call *call)
{
    ppaml_mpi_prepare(call);
    ppaml_mpi_start(call);
}

/* Open MPI may give a persistent request a new handle when it starts. */
static void after_start(struct ppaml_mpi_call *call, bool succeeded)
{
    const uintptr_t *handles = call->scratch->saved_handles;
    struct batch batch;
    begin_batch(&batch, call);
    for (int i = 0; succeeded && handles && i < ppaml_mpi_request_count(call); i++) {
        struct ppaml_mpi_request request;
        uintptr_t handle = ppaml_mpi_handle(call, i);
        if (handle != handles[i] &&
            ppaml_mpi_request_take(handles[i], PPAML_REQUEST_IS_FREED, &request))
            ppaml_mpi_request_add(handle, &request);
        if (ppaml_mpi_request_take(handle, PPAML_REQUEST_STARTS, &request))
            add_to_batch(&batch, request.is_send
                                     ? sent(&request)
                                     : about_request(PPAML_MESSAGE_IRECV_REQUEST, request.number));
    }
    end_batch(&batch, call, PPAML_THEN_STOP);
}

/* The request at this place has completed, with the nth status. */
static void take_completed(struct batch *batch, const struct ppaml_mpi_call *call, int place,
                           int nth)
{
    struct ppaml_mpi_request request;
    if (place < 0 || place >= ppaml_mpi_request_count(call) ||
        !ppaml_mpi_request_take(call->scratch->saved_handles[place], PPAML_REQUEST_ENDS,
                                &request) ||
        !request.number)
        return;
    MPI_Status status = ppaml_mpi_status(call, nth);
    int is_cancelled = false;
    if (PPAML_UNLIKELY(has_cancelled))
        PMPI_Test_cancelled(&status, &is_cancelled);
    if (is_cancelled || request.is_send)
        add_to_batch(batch, about_request(is_cancelled ? PPAML_MESSAGE_CANCELLED
                                                       : PPAML_MESSAGE_ISEND_COMPLETE,
                                          request.number));
    else
        add_to_batch(batch, received(request.communicator, &status, request.number));
}

static void take_all_completed(struct batch *batch, const struct ppaml_mpi_call *call)
{
    int first = call->is_fortran;
    if (call->flag && !*call->flag)
        return;
    if (call->index) {
        take_completed(batch, call, *call->index - first, 0);
        return;
    }
    int count = call->outcount ? *call->outcount : ppaml_mpi_request_count(call);
    for (int nth = 0; nth < count; nth++)
        take_completed(batch, call, call->outcount ? call->indices[nth] - first : nth, nth);
}

/* Those whose handles MPI has taken back, without saying what became of them. */
static void forget_freed(const struct ppaml_mpi_call *call)
{
    struct ppaml_mpi_request request;
    for (int i = 0; i < ppaml_mpi_request_count(call); i++)
        if (ppaml_mpi_handle(call, i) == (uintptr_t)MPI_REQUEST_NULL)
            ppaml_mpi_request_take(call->scratch->saved_handles[i], PPAML_REQUEST_IS_FREED,
                                   &request);
}

static void after_complete(struct ppaml_mpi_call *call, bool succeeded)
{
    struct batch batch;
    begin_batch(&batch, call);
    if (call->scratch->saved_handles && succeeded)
        take_all_completed(&batch, call);
    else if (call->scratch->saved_handles)
        forget_freed(call);
    end_batch(&batch, call, ENDING);
}

static void before_cancel(struct ppaml_mpi_call *call)
{
    has_cancelled = true;
    ppaml_mpi_start(call);
}

static void after_release(struct ppaml_mpi_call *call, bool succeeded)
{
    forget_freed(call);
    ppaml_mpi_stop(call, succeeded);
}

const struct ppaml_mpi_shape ppaml_shape_send = {before_send, ppaml_mpi_stop};
const struct ppaml_mpi_shape ppaml_shape_recv = {before_recv, after_recv};
const struct ppaml_mpi_shape ppaml_shape_sendrecv = {before_recv, after_sendrecv};
const struct ppaml_mpi_shape ppaml_shape_isend = {ppaml_mpi_start, after_isend};
const struct ppaml_mpi_shape ppaml_shape_irecv = {before_irecv, after_irecv};
const struct ppaml_mpi_shape ppaml_shape_send_init = {ppaml_mpi_start, after_send_init};
const struct ppaml_mpi_shape ppaml_shape_recv_init = {ppaml_mpi_start, after_recv_init};
const struct ppaml_mpi_shape ppaml_shape_mprobe = {ppaml_mpi_start, after_mprobe};
const struct ppaml_mpi_shape ppaml_shape_start = {before_requests, after_start};
const struct ppaml_mpi_shape ppaml_shape_complete = {before_requests, after_complete};
const struct ppaml_mpi_shape ppaml_shape_release = {before_requests, after_release};
const struct ppaml_mpi_shape ppaml_shape_cancel = {before_cancel, ppaml_mpi_stop};
