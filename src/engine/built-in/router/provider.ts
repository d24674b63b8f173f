import { setTimeout as sleep } from 'node:timers/promises';
import type { Config, ProviderConfig } from '../../config/config';
import { type ConfigVariables, expandEach, secretsOf } from '../../config/variables';
import { untilAborted } from '../../system/abort';
import { Refusal } from '../../system/errors';
import { callOptions } from './api/call-options';
import { connect } from './api/connect';
import { isOllama, withLoadedWindow } from './api/ollama';
import { type RawReply, type RawRequest, readReply } from './api/read-reply';
import { type BreakerState, CircuitBreaker } from './breaker';
import { type ConfiguredModel, configuredModel } from './catalog';
import { keyOf } from './keys/key';
import { KeyCommand } from './keys/key-command';
import type { Redactor } from './keys/redactor';
import { ProviderError, toProviderError } from './provider-error';
import type { RouterHost, StreamingModel } from './types';
import { UnsupportedOptions } from './unsupported-options';

export interface ProviderOptions {
  /** `~/.vis`. */
  readonly home: string;
  readonly env: ConfigVariables;
  readonly host?: RouterHost;
  readonly now: () => number;
  /** A monotonic clock, for measuring intervals. */
  readonly elapsed: () => number;
  readonly redactor: Redactor;
}

export interface ProviderMetrics {
  readonly id: string;
  readonly breaker: BreakerState;
  readonly failuresInARow: number;
  readonly requests: number;
  readonly failures: number;
  /** Forced refreshes of its key, inside the window. */
  readonly refreshes: number;
  readonly refreshBreaker: 'open' | 'closed';
}

type Limits = Config['router'];

/** One configured provider: its key, its health, and the retries that are worth making with it. */
export class ModelProvider {
  readonly candidates: readonly ConfiguredModel[];
  readonly breaker: CircuitBreaker;
  /** What last counted against its breaker. */
  lastError?: ProviderError;
  private readonly keyCommand?: KeyCommand;
  private readonly unsupported = new UnsupportedOptions();
  private requests = 0;
  private failures = 0;

  constructor(
    readonly config: ProviderConfig,
    private readonly options: ProviderOptions,
  ) {
    this.candidates = config.models.map((model) => configuredModel(config, model));
    this.breaker = new CircuitBreaker(options.elapsed);
    if (config.api_key_command) {
      this.keyCommand = new KeyCommand(config.api_key_command, options, options.elapsed);
    }
  }

  /** Why the provider should be skipped right now, if it should. */
  skipReason(limits: Limits): string | undefined {
    const { state, failures, secondsLeft } = this.breaker;
    if (state === 'open') {
      return `it failed ${failures} times in a row (${this.lastError?.message}), and is skipped for ${secondsLeft} s`;
    }
    const pressure = this.keyCommand?.pressure(limits.refresh);
    return pressure?.open
      ? `it refused ${pressure.refreshes} keys from its api_key_command in ${limits.refresh.window_seconds} s`
      : undefined;
  }

  /** Rejects with a `ProviderError`, or with the reason of the request's signal. */
  async ask(candidate: ConfiguredModel, request: RawRequest, limits: Limits): Promise<RawReply> {
    const delays = [...limits.rate_limit.delays_seconds];
    let remainingWaitMs = limits.rate_limit.max_wait_seconds * 1000;
    let refreshed = false;
    for (;;) {
      const sent = this.unsupported.apply(candidate.info.id, request);
      const outcome = await this.attempt(candidate, sent, limits);
      if (!(outcome instanceof ProviderError)) {
        this.breaker.succeed();
        if (isOllama(this.config) && !candidate.model.context_window)
          candidate.info = await withLoadedWindow(this.config.base_url ?? '', candidate.info);
        return outcome;
      }
      if (this.unsupported.learn(candidate.info.id, sent, outcome)) continue;
      if (outcome.kind === 'auth' && this.keyCommand && !refreshed && !this.skipReason(limits)) {
        refreshed = true;
        continue;
      }
      const delay = outcome.kind === 'rate-limit' ? delays.shift() : undefined;
      const waitMs = delay === undefined ? Infinity : (outcome.retryAfterMs ?? delay * 1000);
      if (waitMs > remainingWaitMs) {
        if (isTransient(outcome)) {
          this.breaker.fail(limits.breaker);
          this.lastError = outcome;
        }
        throw outcome;
      }
      remainingWaitMs -= waitMs;
      const text = `${candidate.info.id} is rate-limited, retrying in ${Math.ceil(waitMs / 1000)} s`;
      request.onEvent?.({ type: 'notice', text });
      await sleep(waitMs, undefined, { signal: request.signal }).catch(() =>
        request.signal?.throwIfAborted(),
      );
    }
  }

  metrics(limits: Limits): ProviderMetrics {
    const pressure = this.keyCommand?.pressure(limits.refresh);
    return {
      id: this.config.id,
      breaker: this.breaker.state,
      failuresInARow: this.breaker.failures,
      requests: this.requests,
      failures: this.failures,
      refreshes: pressure?.refreshes ?? 0,
      refreshBreaker: pressure?.open ? 'open' : 'closed',
    };
  }

  private async attempt(
    candidate: ConfiguredModel,
    request: RawRequest,
    limits: Limits,
  ): Promise<RawReply | ProviderError> {
    const { api } = this.config;
    let key = '';
    this.requests += 1;
    try {
      if (api !== 'vscode')
        key = await untilAborted(
          keyOf(this.config, api, this.options, this.keyCommand),
          request.signal,
        );
      this.options.redactor.learn(key);
      if (/[^ -~]/.test(key))
        throw new Refusal('Its key holds a line break, a curly quote or the like. Enter it again.');
      const open = (alive: () => void): StreamingModel =>
        this.model(candidate.model.name, key, request, alive);
      return await readReply(open, callOptions(candidate, request), request, limits);
    } catch (error) {
      request.signal?.throwIfAborted();
      this.failures += 1;
      const providerError = toProviderError(error, this.options.redactor.redact);
      if (providerError.kind === 'auth') await this.keyCommand?.discard(key);
      return providerError;
    }
  }

  private model(
    name: string,
    key: string,
    { extraBody = {}, headers: added }: RawRequest,
    alive: () => void,
  ): StreamingModel {
    const { api, base_url: url, extra_body } = this.config;
    const { host, env } = this.options;
    if (api === 'vscode') {
      if (!host?.editorModel)
        throw new Refusal("VS Code's own models answer only inside the editor.");
      return host.editorModel(name);
    }
    const headers = { ...expandEach(this.config.headers, env), ...added };
    for (const secret of secretsOf({ ...this.config, api_key: '', headers }))
      this.options.redactor.learn(secret);
    return connect({ api, url, key, headers, alive, extraBodies: [extra_body, extraBody] }, name);
  }
}

/** Whether the error is on the provider's side and may go away. */
export function isTransient({ kind }: ProviderError): boolean {
  return kind === 'rate-limit' || kind === 'overloaded' || kind === 'down';
}
