import { type Attributes, defaultTextMapGetter, ROOT_CONTEXT, SpanStatusCode, type Tracer } from '@opentelemetry/api';
import type { W3CTraceContextPropagator } from '@opentelemetry/core';

export interface Span {
  /** What to pass on, so that later work joins this trace. */
  traceparent?: string;
  end(error?: string): void;
}

const TRACEPARENT = /^00-[0-9a-f]{32}-[0-9a-f]{16}-[0-9a-f]{2}$/;

let exporting: { tracer: Tracer; propagator: W3CTraceContextPropagator } | undefined;

/** Exports spans when OpenTelemetry's own variables name an endpoint. Answers with a function that flushes them. */
export async function startTracing(service: string): Promise<() => Promise<void>> {
  if (!process.env.OTEL_EXPORTER_OTLP_ENDPOINT && !process.env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT)
    return async () => {};
  const { BasicTracerProvider, BatchSpanProcessor } = await import('@opentelemetry/sdk-trace-base');
  const { OTLPTraceExporter } = await import('@opentelemetry/exporter-trace-otlp-http');
  const { resourceFromAttributes } = await import('@opentelemetry/resources');
  const { W3CTraceContextPropagator } = await import('@opentelemetry/core');
  const provider = new BasicTracerProvider({
    resource: resourceFromAttributes({ 'service.name': `countersign-${service}` }),
    spanProcessors: [new BatchSpanProcessor(new OTLPTraceExporter())],
  });
  exporting = { tracer: provider.getTracer('countersign'), propagator: new W3CTraceContextPropagator() };
  return () => provider.shutdown();
}

/** Without an exporter a span costs nothing, and a well-formed `traceparent` passes through unchanged. */
export function startSpan(name: string, parent: string | undefined, attributes?: Attributes): Span {
  const traceparent = parent !== undefined && TRACEPARENT.test(parent) ? parent : undefined;
  if (!exporting) return { traceparent, end: () => {} };
  const context = exporting.propagator.extract(ROOT_CONTEXT, { traceparent }, defaultTextMapGetter);
  const span = exporting.tracer.startSpan(name, { attributes }, context);
  const { traceId, spanId, traceFlags } = span.spanContext();
  return {
    traceparent: `00-${traceId}-${spanId}-0${traceFlags & 1}`,
    end(message) {
      if (message !== undefined) span.setStatus({ code: SpanStatusCode.ERROR, message });
      span.end();
    },
  };
}
