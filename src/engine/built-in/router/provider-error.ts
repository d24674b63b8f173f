import {
  APICallError,
  InvalidArgumentError,
  InvalidResponseDataError,
  JSONParseError,
  TypeValidationError,
} from '@ai-sdk/provider';
import { Refusal } from '../../system/errors';
import { jsonIn } from './api/json';

/** Why one attempt failed. `unusable` is a model that cannot be asked from here at all. */
export type ProviderErrorKind =
  'overflow' | 'auth' | 'billing' | 'invalid' | 'rate-limit' | 'overloaded' | 'down' | 'unusable';

export class ProviderError extends Error {
  constructor(
    readonly kind: ProviderErrorKind,
    message: string,
    /** The delay that the provider asked for. */
    readonly retryAfterMs?: number,
  ) {
    super(message);
  }
}

/** An error that the provider sent as JSON with status 200. */
export class StreamedError extends Error {
  constructor(readonly body: unknown) {
    super();
  }
}

export const CUT_OFF = 'its reply was cut off';
export const GARBLED = 'its reply was not in the format of its api';

const MAX_MESSAGE_CHARS = 600;

/** Providers share no error code for this, so it is recognised by their messages. */
const OVERFLOW = [
  /(prompt|input) (is )?too long|exceed context limit/i, // Anthropic, Bedrock, Ollama
  /context.(length|window|size).{0,30}exceed|maximum (context|prompt|allowed input) length/i, // OpenAI, vLLM, OpenRouter, xAI
  /(exceeds?|greater than|longer than) the .{0,20}context (length|window|size)/i, // llama.cpp, LM Studio, Ollama, Together
  /context (the )?overflows|reached context length|n_keep.{0,30}n_ctx/i, // LM Studio
  /longer than the maximum model length|reduce the length of the messages/i, // vLLM, Groq
  /input token count.{0,20} exceeds/i, // Gemini
  /exceed(s|ed) (the |model )?(token limit|limit of \d+)/i, // Copilot, Kimi
];
/** OpenAI's 429 for a request larger than the per-minute limit. Waiting does not help. */
const TOO_LARGE = /request too large/i;
/** OpenRouter sends these as a 403, though the key is good. */
const FLAGGED = /moderation|flagged|guardrail/i;
/** OpenAI sends an empty account as a 429, and Anthropic as a 400. */
const BILLING = /insufficient_quota|billing_error|credit balance is too low|api usage limits/i;
/** Gemini sends a bad key as a 400. */
const BAD_KEY = /API_KEY_INVALID|API key not valid|API key expired/i;

/** Classifies an error that an SDK threw or streamed. */
export function toProviderError(thrown: unknown, redact: (text: string) => string): ProviderError {
  const error = ownCause(thrown) ?? thrown;
  const clean = (text: string): string => redact(text).slice(0, MAX_MESSAGE_CHARS);
  if (error instanceof StreamedError) return toProviderError(error.body, redact);
  const message = clean(describe(error));
  if (error instanceof ProviderError)
    return new ProviderError(error.kind, message, error.retryAfterMs);
  if (error instanceof Refusal) return new ProviderError('unusable', message);
  if (InvalidArgumentError.isInstance(error)) return new ProviderError('invalid', message);
  // An SDK gives no data where the stream ended early.
  if (InvalidResponseDataError.isInstance(error))
    return new ProviderError('down', error.data === undefined ? CUT_OFF : GARBLED);
  if (JSONParseError.isInstance(error) || TypeValidationError.isInstance(error))
    return new ProviderError('down', GARBLED);
  if (!APICallError.isInstance(error)) {
    const { code } = Object(error) as { code?: unknown };
    const details = error instanceof Error ? message : JSON.stringify(error);
    return new ProviderError(kindOf(typeof code === 'number' ? code : undefined, details), message);
  }
  const { statusCode: status, responseBody = '' } = error;
  // Anthropic's SDK reports a first event that it cannot parse as the server's response.
  if (/^{"name":"AI_\w+Error"/.test(responseBody)) return new ProviderError('down', GARBLED);
  const kind = kindOf(status, `${message} ${responseBody}`);
  const words = clean(messageIn(responseBody) ?? message);
  const said = status && status >= 400 ? `${status} ${words}`.trim() : words;
  return new ProviderError(kind, said, retryAfterMs(error));
}

/** An SDK wraps what Vis's own transport throws. */
function ownCause(error: unknown): Error | undefined {
  if (error instanceof ProviderError || error instanceof Refusal || error instanceof StreamedError)
    return error;
  return error instanceof Error ? ownCause(error.cause) : undefined;
}

function kindOf(status: number | undefined, text: string): ProviderErrorKind {
  if (status === 402 || BILLING.test(text)) return 'billing';
  if (status === 429) return TOO_LARGE.test(text) ? 'overflow' : 'rate-limit';
  if (status === 413 || OVERFLOW.some((pattern) => pattern.test(text))) return 'overflow';
  if (status === 401 || (status === 403 && !FLAGGED.test(text)) || BAD_KEY.test(text))
    return 'auth';
  if (status === 404) return 'unusable';
  if (status && status >= 400 && status < 500 && status !== 408 && status !== 409) return 'invalid';
  if (/rate.?limit/i.test(text)) return TOO_LARGE.test(text) ? 'overflow' : 'rate-limit';
  return status === 529 || /overloaded|high demand/i.test(text) ? 'overloaded' : 'down';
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

/** The message in an error's body, which an SDK finds only in its own vendor's shape. */
function messageIn(body: string): string | undefined {
  const value = jsonIn(body);
  if (value !== undefined) return describe(value);
  return body.trimStart().startsWith('<') ? undefined : body.trim() || undefined;
}

/** An error in a stream is the provider's own JSON, and no `Error`. */
function describe(error: unknown): string {
  if (typeof error === 'string') return error;
  const fields = Object(error) as Record<string, unknown>;
  const { message, error: inner, detail, cause, metadata } = fields;
  if (typeof message !== 'string')
    return (inner ?? detail) ? describe(inner ?? detail) : JSON.stringify(error);
  // OpenRouter passes on what the provider behind it said.
  const { raw } = Object(metadata) as { raw?: unknown };
  const why = typeof raw === 'string' ? messageIn(raw) : cause instanceof Error && describe(cause);
  return !why || message.includes(why) ? message : `${message}: ${why}`;
}
