import { APICallError, InvalidArgumentError } from '@ai-sdk/provider';
import { Refusal } from '../../system/errors';

/** Why one attempt failed. `unusable` is a model that cannot be asked from here at all. */
export type FaultKind =
  'overflow' | 'auth' | 'billing' | 'invalid' | 'rate-limit' | 'overloaded' | 'down' | 'unusable';

export class Fault extends Error {
  constructor(
    readonly kind: FaultKind,
    message: string,
    /** How long the provider asked to be left alone. */
    readonly retryAfterMs?: number,
  ) {
    super(message);
  }
}

const MAX_MESSAGE_CHARS = 600;

const OVERFLOW = [
  /prompt is too long|exceed context limit/i, // Anthropic
  /context_length_exceeded|maximum context length|exceeds the context window/i, // OpenAI, vLLM
  /input token count.{0,20} exceeds/i, // Gemini
  /exceeds? the available context size|context (length|window|size).{0,30}exceed/i, // llama.cpp
  /exceeds (the )?(token limit|limit of \d+)/i, // Copilot
];
/** OpenAI sends an empty account as a 429, and Anthropic as a 400. */
const BILLING = /insufficient_quota|billing_error|credit balance is too low|api usage limits/i;
/** Gemini sends a bad key as a 400. */
const BAD_KEY = /API_KEY_INVALID|API key not valid|API key expired/i;

/** Sorts whatever an SDK threw or streamed. */
export function faultOf(error: unknown, redact: (text: string) => string): Fault {
  const message = redact(describe(error)).slice(0, MAX_MESSAGE_CHARS);
  if (error instanceof Fault) return new Fault(error.kind, message, error.retryAfterMs);
  if (error instanceof Refusal) return new Fault('unusable', message);
  if (InvalidArgumentError.isInstance(error)) return new Fault('invalid', message);
  if (!APICallError.isInstance(error)) {
    const details = error instanceof Error ? message : JSON.stringify(error);
    return new Fault(kindOf(undefined, details), message);
  }
  const { statusCode: status, responseBody = '' } = error;
  const kind = kindOf(status, `${message} ${responseBody}`);
  const said = status && status >= 400 ? `${status} ${message}`.trim() : message;
  return new Fault(kind, said, retryAfterMs(error));
}

function kindOf(status: number | undefined, text: string): FaultKind {
  if (status === 402 || BILLING.test(text)) return 'billing';
  if (status === 429) return 'rate-limit';
  if (status === 413 || OVERFLOW.some((pattern) => pattern.test(text))) return 'overflow';
  if (status === 401 || status === 403 || BAD_KEY.test(text)) return 'auth';
  if (status === 404) return 'unusable';
  if (status && status >= 400 && status < 500 && status !== 408 && status !== 409) return 'invalid';
  if (/rate.?limit/i.test(text)) return 'rate-limit';
  return status === 529 || status === 503 || /overloaded/i.test(text) ? 'overloaded' : 'down';
}

function retryAfterMs({
  responseHeaders = {},
  responseBody = '',
}: APICallError): number | undefined {
  const header = responseHeaders['retry-after'] || undefined;
  const geminiSeconds = /"retryDelay":\s*"([\d.]+)s"/.exec(responseBody)?.[1];
  const wait = [
    Number(responseHeaders['retry-after-ms']),
    Number(header) * 1000,
    Date.parse(header ?? '') - Date.now(),
    Number(geminiSeconds) * 1000,
  ].find(Number.isFinite);
  return wait === undefined ? undefined : Math.max(0, wait);
}

/** An error in a stream is the provider's own JSON, and no `Error`. */
function describe(error: unknown): string {
  const { message, error: inner, cause } = Object(error) as Record<string, unknown>;
  if (typeof message !== 'string') return inner ? describe(inner) : JSON.stringify(error);
  const why = cause instanceof Error ? describe(cause) : '';
  return message.includes(why) ? message : `${message}: ${why}`;
}
