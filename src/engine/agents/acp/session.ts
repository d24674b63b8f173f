import { setImmediate as nextTick, setTimeout as sleep } from 'node:timers/promises';
import * as acp from '@agentclientprotocol/sdk';
import { steadyNow } from '../../system/clock';
import { messageOf, Refusal } from '../../system/errors';
import { oneLine, timeSpan } from '../../system/text';
import { failureOf } from '../terminal/vendor';
import { SessionChoices, type SessionOptions } from './choices';
import { findKnownAgent, type KnownAcpAgent } from './known-agents';
import { AcpError, AcpProcess } from './process';
import type { AcpLaunchConfig } from './protocol';

const AUTH_REQUIRED = acp.RequestError.authRequired().code;
/** Standard methods that Vis does not offer. An agent's custom methods just get "not found". */
const NOT_OFFERED = /^(?:fs|terminal|elicitation)\//;
/** An agent may replay a conversation after it has answered the request to load it. */
const REPLAYED_MS = 300;
const EXIT_MS = 1000;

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
    const place = { cwd: this.config.launch.cwd, mcpServers: [] };
    if (earlier !== undefined && (await this.resume({ ...place, sessionId: earlier }))) return true;
    const made = await this.requestInTime<acp.NewSessionResponse>('session/new', place);
    if (typeof made.sessionId !== 'string') throw new AcpError('it gave its session no id');
    this.id = made.sessionId;
    this.choices.load(made);
    return false;
  }

  async choose(id: string, value: string): Promise<void> {
    const choice = this.choices.all.find((each) => each.id === id);
    const values = choice?.options.map((option) => option.value) ?? [];
    if (!choice || !values.includes(value)) {
      const has = choice ? `It has: ${oneLine(values.join(', '), 200)}.` : 'It offers none.';
      throw new Refusal(`${this.config.agent.name} has no ${id} "${value}". ${has}`);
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
    let cancelling: NodeJS.Timeout | undefined;
    const cancel = (): void => {
      this.connection.agent.notify('session/cancel', { sessionId: this.id }).catch(() => undefined);
      const fault = new AcpError(
        `it did not stop within ${timeSpan(cancelMs)} of being interrupted`,
      );
      cancelling = setTimeout(() => program.fail(fault), cancelMs);
    };
    // Ticks are counted, so that time in which the machine sleeps is not taken for silence.
    const beatMs = silenceMs / 20;
    let [heardAt, silent] = [program.lastMessageAt, 0];
    const watch = setInterval(() => {
      silent =
        heardAt !== program.lastMessageAt || allowedSilenceMs() === Infinity ? 0 : silent + beatMs;
      heardAt = program.lastMessageAt;
      if (silent < allowedSilenceMs()) return;
      const message = `it sent nothing for ${timeSpan(allowedSilenceMs())}${program.outputSuffix}`;
      program.fail(new AcpError(message, 'passing'));
    }, beatMs);
    signal.addEventListener('abort', cancel);
    try {
      return await this.request<AcpPromptResponse>('session/prompt', {
        sessionId: this.id,
        prompt,
      });
    } finally {
      signal.removeEventListener('abort', cancel);
      clearTimeout(cancelling);
      clearInterval(watch);
      // Updates that came just before the answer are still on their way to the listener.
      await nextTick();
    }
  }

  private async resume(params: acp.LoadSessionRequest): Promise<boolean> {
    const { loadSession, sessionCapabilities } = this.agentInfo?.agentCapabilities ?? {};
    const method = sessionCapabilities?.resume ? 'session/resume' : loadSession && 'session/load';
    const offer =
      method &&
      (await this.requestInTime<SessionOptions>(method, params).catch((error: unknown) => {
        if (this.process.error) throw error;
        return null;
      }));
    if (!offer) return false;
    this.id = params.sessionId;
    this.choices.load(offer);
    const until = steadyNow() + this.config.limits.answerMs;
    while (steadyNow() < Math.min(this.process.lastMessageAt + REPLAYED_MS, until))
      await sleep(REPLAYED_MS / 3);
    return true;
  }

  private async requestInTime<Response>(method: string, params: object): Promise<Response> {
    const { process: program, config } = this;
    const { answerMs } = config.limits;
    const message = `it did not answer ${method} within ${timeSpan(answerMs)}`;
    const timer = setTimeout(
      () => program.fail(new AcpError(message + program.outputSuffix)),
      answerMs,
    );
    return this.request<Response>(method, params).finally(() => clearTimeout(timer));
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
      const said = oneLine(messageOf(error) + data, 300);
      if (error.code !== AUTH_REQUIRED) throw new AcpError(said, failureOf(said));
      // The agent may only notice a new login after a restart.
      const fault = new AcpError(
        `it needs a login. ${this.howToLogIn()} Then send it a message. It said: ${said}`,
      );
      this.process.fail(fault);
      throw fault;
    }
  }

  private howToLogIn(): string {
    const { command, args } = this.config.agent;
    const ways = (this.agentInfo?.authMethods ?? []).map((method) => {
      if (!('type' in method)) return method.description ?? method.name;
      const variables = Object.entries(method.env ?? {}).map((each) => each.join('='));
      return `Run "${[...variables, command, ...args, ...(method.args ?? [])].join(' ')}" in a terminal`;
    });
    const told = ways.length > 0 && `${oneLine(ways.join('; or: '), 400).replace(/\.$/, '')}.`;
    return this.known?.login ?? (told || `Run "${command}" in a terminal and log in.`);
  }

  private refuse(method: string): never {
    if (NOT_OFFERED.test(method) && !this.known?.asksAnyway?.includes(method))
      this.process.fail(
        new AcpError(`it asked for ${oneLine(method, 80)}, which Vis did not offer`),
      );
    throw acp.RequestError.methodNotFound(method);
  }
}
