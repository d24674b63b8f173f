import { setImmediate as nextTick, setTimeout as sleep } from 'node:timers/promises';
import * as acp from '@agentclientprotocol/sdk';
import { AwakeTimer, steadyNow } from '../../system/clock';
import { messageOf, Refusal } from '../../system/errors';
import { oneLine, timeSpan } from '../../system/text';
import { classifyFailure } from '../failure';
import { SessionChoices, type SessionOptions } from './choices';
import { findKnownAgent, type KnownAcpAgent } from './known-agents';
import { automaticLogins, loginAdvice } from './login';
import { AcpError, AcpProcess } from './process';
import type { AcpLaunchConfig } from './protocol';

const AUTH_REQUIRED = acp.RequestError.authRequired().code;
/** Standard methods that Vis does not offer. An agent's custom methods just get "not found". */
const NOT_OFFERED = /^(?:fs|terminal|elicitation)\//;
/** An agent may replay a conversation after it has answered the request to load it. */
const REPLAYED_MS = 300;
const EXIT_MS = 1000;

class LoginRequired extends AcpError {}

export interface AcpSessionListener {
  update(update: acp.SessionUpdate): void;
  permission(
    request: acp.RequestPermissionRequest,
    signal: AbortSignal,
  ): Promise<acp.RequestPermissionResponse>;
}

/** `usage` is not yet in the stable protocol. */
export type AcpPromptResponse = acp.PromptResponse & {
  readonly usage?: { readonly totalTokens?: unknown } | null;
};

/** One ACP session in one process of an agent. Every failure is an `AcpError`. */
export class AcpSession {
  readonly process: AcpProcess;
  readonly choices = new SessionChoices();
  id = '';
  private agentInfo: acp.InitializeResponse | undefined;
  private readonly connection: acp.ClientConnection;

  constructor(
    private readonly config: AcpLaunchConfig,
    listener: AcpSessionListener,
  ) {
    const program = (this.process = new AcpProcess(config));
    this.connection = acp
      .client({ name: 'vis' })
      .onNotification('session/update', ({ params: { update, sessionId } }) => {
        if (program.error || (this.id && sessionId !== this.id)) return;
        this.choices.applyUpdate(update);
        listener.update(update);
      })
      .onRequest('session/request_permission', ({ params, signal }) =>
        listener.permission(params, signal),
      )
      .onRequest('*', ({ method }) => this.refuse(method))
      .connect(program.stream);
    void program.failed.then(() => this.connection.close());
    void this.connection.closed.then(async () => {
      const { reason } = this.connection.signal as { reason: unknown };
      if (reason instanceof acp.MessageTooLargeError)
        program.fail(
          new AcpError(`it sent a message of more than ${config.limits.messageBytes / 1e6} MB`),
        );
      await sleep(EXIT_MS);
      program.fail(new AcpError(`it closed its output${program.outputSuffix}`, 'passing'));
    });
  }

  get known(): KnownAcpAgent | undefined {
    return findKnownAgent(this.config.agent.command, this.agentInfo?.agentInfo?.name);
  }

  get acceptsImages(): boolean {
    return this.agentInfo?.agentCapabilities?.promptCapabilities?.image ?? false;
  }

  /** Resumes the agent's session `earlier` if possible, and resolves to whether it did. */
  async open(earlier: string | undefined): Promise<boolean> {
    this.agentInfo = await this.requestInTime<acp.InitializeResponse>('initialize', {
      protocolVersion: acp.PROTOCOL_VERSION,
      clientCapabilities: { auth: { terminal: true }, session: { compaction: {}, notices: {} } },
    } satisfies acp.InitializeRequest);
    const version = this.agentInfo.protocolVersion;
    if (version !== acp.PROTOCOL_VERSION)
      throw new AcpError(
        `it speaks version ${version} of the protocol, and Vis version ${acp.PROTOCOL_VERSION}`,
      );
    try {
      return await this.begin(earlier);
    } catch (error) {
      if (error instanceof LoginRequired && (await this.logIn())) return this.begin(earlier);
      throw error;
    }
  }

  private async logIn(): Promise<boolean> {
    for (const methodId of automaticLogins(this.agentInfo?.authMethods ?? [], this.known)) {
      // The advice on how to log in is of more use than the reason why this attempt failed.
      if (await this.requestInTime('authenticate', { methodId }).catch(() => null)) return true;
    }
    return false;
  }

  private async begin(earlier: string | undefined): Promise<boolean> {
    const params = { cwd: this.config.launch.cwd, mcpServers: [] };
    if (earlier !== undefined && (await this.resume({ ...params, sessionId: earlier })))
      return true;
    const created = await this.requestInTime<acp.NewSessionResponse>('session/new', params);
    if (typeof created.sessionId !== 'string') throw new AcpError('it gave its session no id');
    this.id = created.sessionId;
    this.choices.load(created);
    return false;
  }

  async choose(id: string, value: string): Promise<void> {
    const choice = this.choices.all.find((each) => each.id === id);
    const values = choice?.options.map((option) => option.value) ?? [];
    if (!choice || !values.includes(value)) {
      const offered = choice ? `It has: ${oneLine(values.join(', '), 200)}.` : 'It offers none.';
      throw new Refusal(`${this.config.agent.name} has no ${id} "${value}". ${offered}`);
    }
    const [method, params] = choice.request(value);
    const { configOptions } = await this.requestInTime<SessionOptions>(method, {
      ...params,
      sessionId: this.id,
    });
    this.choices.set(id, value);
    this.choices.load({ configOptions });
  }

  /** `allowedSilenceMs` returns how long the agent may currently be silent. */
  async prompt(
    prompt: acp.ContentBlock[],
    signal: AbortSignal,
    allowedSilenceMs: () => number,
  ): Promise<AcpPromptResponse> {
    const { process: program, config } = this;
    const { cancelMs, silenceMs } = config.limits;
    let cancelling: AwakeTimer | undefined;
    const cancel = (): void => {
      this.connection.agent.notify('session/cancel', { sessionId: this.id }).catch(() => undefined);
      const error = new AcpError(
        `it did not stop within ${timeSpan(cancelMs)} of being interrupted`,
      );
      cancelling = new AwakeTimer(cancelMs, () => program.fail(error));
    };
    // Ticks are counted, so that time in which the machine sleeps is not taken for silence.
    const tickMs = silenceMs / 20;
    let [lastSeenAt, silent] = [program.lastMessageAt, 0];
    const watchdog = setInterval(() => {
      silent =
        lastSeenAt !== program.lastMessageAt || allowedSilenceMs() === Infinity
          ? 0
          : silent + tickMs;
      lastSeenAt = program.lastMessageAt;
      if (silent < allowedSilenceMs()) return;
      const message = `it sent nothing for ${timeSpan(allowedSilenceMs())}${program.outputSuffix}`;
      program.fail(new AcpError(message, 'passing'));
    }, tickMs);
    signal.addEventListener('abort', cancel);
    try {
      return await this.request<AcpPromptResponse>('session/prompt', {
        sessionId: this.id,
        prompt,
      });
    } catch (error) {
      // The agent may only notice a new login after a restart.
      if (error instanceof LoginRequired) program.fail(error);
      throw error;
    } finally {
      signal.removeEventListener('abort', cancel);
      cancelling?.cancel();
      clearInterval(watchdog);
      // Updates that came just before the answer are still on their way to the listener.
      await nextTick();
    }
  }

  private async resume(params: acp.LoadSessionRequest): Promise<boolean> {
    const { loadSession, sessionCapabilities } = this.agentInfo?.agentCapabilities ?? {};
    const method = sessionCapabilities?.resume ? 'session/resume' : loadSession && 'session/load';
    const resumed =
      method &&
      (await this.requestInTime<SessionOptions>(method, params).catch((error: unknown) => {
        if (this.process.error || error instanceof LoginRequired) throw error;
        return null;
      }));
    if (!resumed) return false;
    this.id = params.sessionId;
    this.choices.load(resumed);
    const until = steadyNow() + this.config.limits.answerMs;
    while (steadyNow() < Math.min(this.process.lastMessageAt + REPLAYED_MS, until))
      await sleep(REPLAYED_MS / 3);
    return true;
  }

  private async requestInTime<Response>(method: string, params: object): Promise<Response> {
    const { process: program, config } = this;
    const { answerMs } = config.limits;
    const message = `it did not answer ${method} within ${timeSpan(answerMs)}`;
    const timer = new AwakeTimer(answerMs, () =>
      program.fail(new AcpError(message + program.outputSuffix)),
    );
    return this.request<Response>(method, params).finally(() => timer.cancel());
  }

  private async request<Response>(method: string, params: object): Promise<Response> {
    try {
      return (
        (await this.connection.agent.request<Response | null>(method, params)) ?? ({} as Response)
      );
    } catch (error) {
      if (!(error instanceof acp.RequestError) || this.connection.signal.aborted)
        throw await this.process.failed;
      const data = error.data === undefined ? '' : ` ${JSON.stringify(error.data)}`;
      const whole = messageOf(error) + data;
      const summary = oneLine(whole, 300);
      if (error.code === AUTH_REQUIRED) {
        const how = loginAdvice(this.config.agent, this.agentInfo?.authMethods ?? [], this.known);
        throw new LoginRequired(
          `it needs a login. ${how} Then send it a message. It said: ${summary}`,
        );
      }
      // Some agents use their provider's HTTP status as the code.
      const { failure, limitEnds } = classifyFailure(`${error.code} ${whole}`, Date.now());
      throw new AcpError(summary, failure, limitEnds);
    }
  }

  private refuse(method: string): never {
    if (NOT_OFFERED.test(method) && !this.known?.asksAnyway?.includes(method))
      this.process.fail(
        new AcpError(`it asked for ${oneLine(method, 80)}, which Vis did not offer`),
      );
    throw acp.RequestError.methodNotFound(method);
  }
}
