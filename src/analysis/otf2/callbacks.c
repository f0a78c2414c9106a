#include "analysis/otf2/callbacks.h"

_Static_assert(sizeof(OTF2_MetricValue) == sizeof(uint64_t), "values are passed as their bits");

/* The parameters with which libotf2 begins every callback. */
#define EVENT_HEAD                                                                 \
    OTF2_LocationRef location, OTF2_TimeStamp tick, uint64_t position, void *data, \
        OTF2_AttributeList *attributes

PPAML_INLINE OTF2_CallbackCode outcome(struct ppaml_events *events, int status)
{
    if (PPAML_LIKELY(status == 0))
        return OTF2_CALLBACK_SUCCESS;
    events->status = status;
    return OTF2_CALLBACK_INTERRUPT;
}

static PPAML_NOINLINE void take_each_attribute(struct ppaml_events *events,
                                               const OTF2_AttributeList *attributes)
{
    for (uint32_t i = 0; i < OTF2_AttributeList_GetNumberOfElements(attributes); i++) {
        struct ppaml_evt_attribute attribute;
        OTF2_AttributeValue value;
        OTF2_AttributeList_GetAttributeByIndex(attributes, i, &attribute.reference, &attribute.type,
                                               &value);
        attribute.value = attribute.type == OTF2_TYPE_UINT64 ? value.uint64 : value.regionRef;
        ppaml_events_attribute(events, attribute);
    }
}

PPAML_INLINE void take_attributes(struct ppaml_events *events, const OTF2_AttributeList *attributes)
{
    if (OTF2_AttributeList_GetNumberOfElements(attributes))
        take_each_attribute(events, attributes);
}

/* ---- Calls ---- */

PPAML_INLINE OTF2_CallbackCode transition(struct ppaml_events *events, uint64_t tick,
                                          const OTF2_AttributeList *attributes, bool entering,
                                          enum ppaml_reference kind, uint32_t reference)
{
    take_attributes(events, attributes);
    return outcome(events, ppaml_events_transition(events, tick, entering, kind, reference,
                                                   events->stack->metric_count));
}

static OTF2_CallbackCode on_enter(EVENT_HEAD, OTF2_RegionRef region)
{
    return transition(data, tick, attributes, true, PPAML_REF_REGION, region);
}

static OTF2_CallbackCode on_leave(EVENT_HEAD, OTF2_RegionRef region)
{
    return transition(data, tick, attributes, false, PPAML_REF_REGION, region);
}

static OTF2_CallbackCode on_context_enter(EVENT_HEAD, OTF2_CallingContextRef context,
                                          uint32_t unwind_distance)
{
    return transition(data, tick, attributes, true, PPAML_REF_CONTEXT, context);
}

static OTF2_CallbackCode on_context_leave(EVENT_HEAD, OTF2_CallingContextRef context)
{
    return transition(data, tick, attributes, false, PPAML_REF_CONTEXT, context);
}

static OTF2_CallbackCode on_metric(EVENT_HEAD, OTF2_MetricRef class, uint8_t count,
                                   const OTF2_Type *types, const OTF2_MetricValue *values)
{
    return outcome(data,
                   ppaml_events_metric(data, tick, class, count, types, (const void *)values));
}

static OTF2_CallbackCode on_unsigned(EVENT_HEAD, OTF2_ParameterRef parameter, uint64_t value)
{
    take_attributes(data, attributes);
    return outcome(data, ppaml_events_parameter(data, tick, parameter, value));
}

static OTF2_CallbackCode on_signed(EVENT_HEAD, OTF2_ParameterRef parameter, int64_t value)
{
    if (value < 0)
        return outcome(data, ppaml_events_skip(data, tick, PPAML_SKIPPED_PARAMETERS));
    return on_unsigned(location, tick, position, data, attributes, parameter, (uint64_t)value);
}

static OTF2_CallbackCode on_flush(EVENT_HEAD, OTF2_TimeStamp end_tick)
{
    return outcome(data, ppaml_events_flush(data, tick, end_tick));
}

static OTF2_CallbackCode on_switch(EVENT_HEAD, OTF2_MeasurementMode mode)
{
    return outcome(data, ppaml_events_switch(data, tick, mode == OTF2_MEASUREMENT_OFF));
}

static OTF2_CallbackCode on_sample(EVENT_HEAD, OTF2_CallingContextRef context,
                                   uint32_t unwind_distance, OTF2_InterruptGeneratorRef generator)
{
    return outcome(data, ppaml_events_skip(data, tick, PPAML_SKIPPED_SAMPLES));
}

/* ---- Messages ---- */

static OTF2_CallbackCode take_message(struct ppaml_events *events, uint64_t tick,
                                      const OTF2_AttributeList *attributes,
                                      struct ppaml_message message)
{
    take_attributes(events, attributes);
    return outcome(events, ppaml_events_message(events, tick, message));
}

#define MESSAGE(name, ...)               \
    take_message(data, tick, attributes, \
                 (struct ppaml_message){.kind = PPAML_MESSAGE_##name, __VA_ARGS__})
#define ENVELOPE_PARAMETERS uint32_t peer, OTF2_CommRef communicator, uint32_t tag, uint64_t bytes
#define ENVELOPE .peer = peer, .communicator = communicator, .tag = tag, .bytes = bytes

static OTF2_CallbackCode on_send(EVENT_HEAD, ENVELOPE_PARAMETERS)
{
    return MESSAGE(SEND, ENVELOPE);
}

static OTF2_CallbackCode on_recv(EVENT_HEAD, ENVELOPE_PARAMETERS)
{
    return MESSAGE(RECV, ENVELOPE);
}

static OTF2_CallbackCode on_isend(EVENT_HEAD, ENVELOPE_PARAMETERS, uint64_t request)
{
    return MESSAGE(ISEND, ENVELOPE, .request = request);
}

static OTF2_CallbackCode on_irecv(EVENT_HEAD, ENVELOPE_PARAMETERS, uint64_t request)
{
    return MESSAGE(IRECV, ENVELOPE, .request = request);
}

static OTF2_CallbackCode on_isend_complete(EVENT_HEAD, uint64_t request)
{
    return MESSAGE(ISEND_COMPLETE, .request = request);
}

static OTF2_CallbackCode on_irecv_request(EVENT_HEAD, uint64_t request)
{
    return MESSAGE(IRECV_REQUEST, .request = request);
}

static OTF2_CallbackCode on_tested(EVENT_HEAD, uint64_t request)
{
    return MESSAGE(TESTED, .request = request);
}

static OTF2_CallbackCode on_cancelled(EVENT_HEAD, uint64_t request)
{
    return MESSAGE(CANCELLED, .request = request);
}

static OTF2_CallbackCode on_collective_begin(EVENT_HEAD)
{
    return MESSAGE(COLLECTIVE_BEGIN, .request = 0);
}

static OTF2_CallbackCode on_collective_end(EVENT_HEAD, OTF2_CollectiveOp operation,
                                           OTF2_CommRef communicator, uint32_t root, uint64_t sent,
                                           uint64_t received)
{
    return MESSAGE(COLLECTIVE_END, .operation = operation, .communicator = communicator,
                   .peer = root, .bytes = sent, .received_bytes = received);
}

OTF2_EvtReaderCallbacks *ppaml_events_callbacks(const struct ppaml_trace *trace)
{
    OTF2_EvtReaderCallbacks *callbacks = OTF2_EvtReaderCallbacks_New();
    if (!callbacks)
        return NULL;
    OTF2_EvtReaderCallbacks_SetEnterCallback(callbacks, on_enter);
    OTF2_EvtReaderCallbacks_SetLeaveCallback(callbacks, on_leave);
    OTF2_EvtReaderCallbacks_SetCallingContextEnterCallback(callbacks, on_context_enter);
    OTF2_EvtReaderCallbacks_SetCallingContextLeaveCallback(callbacks, on_context_leave);
    OTF2_EvtReaderCallbacks_SetCallingContextSampleCallback(callbacks, on_sample);
    OTF2_EvtReaderCallbacks_SetMetricCallback(callbacks, on_metric);
    OTF2_EvtReaderCallbacks_SetParameterUnsignedIntCallback(callbacks, on_unsigned);
    OTF2_EvtReaderCallbacks_SetParameterIntCallback(callbacks, on_signed);
    OTF2_EvtReaderCallbacks_SetMeasurementOnOffCallback(callbacks, on_switch);
    /* libotf2's own flush records come before the event that caused them, and overlap it. */
    if (trace->ours)
        OTF2_EvtReaderCallbacks_SetBufferFlushCallback(callbacks, on_flush);
    OTF2_EvtReaderCallbacks_SetMpiSendCallback(callbacks, on_send);
    OTF2_EvtReaderCallbacks_SetMpiRecvCallback(callbacks, on_recv);
    OTF2_EvtReaderCallbacks_SetMpiIsendCallback(callbacks, on_isend);
    OTF2_EvtReaderCallbacks_SetMpiIrecvCallback(callbacks, on_irecv);
    OTF2_EvtReaderCallbacks_SetMpiIsendCompleteCallback(callbacks, on_isend_complete);
    OTF2_EvtReaderCallbacks_SetMpiIrecvRequestCallback(callbacks, on_irecv_request);
    OTF2_EvtReaderCallbacks_SetMpiRequestTestCallback(callbacks, on_tested);
    OTF2_EvtReaderCallbacks_SetMpiRequestCancelledCallback(callbacks, on_cancelled);
    OTF2_EvtReaderCallbacks_SetMpiCollectiveBeginCallback(callbacks, on_collective_begin);
    OTF2_EvtReaderCallbacks_SetMpiCollectiveEndCallback(callbacks, on_collective_end);
    return callbacks;
}
