/** Phase tracing into OTF2. Start with {@link ExplicitlyConfiguredTracer}. */
package com.galois.ppaml.tracer;
