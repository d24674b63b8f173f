import type * as acp from '@agentclientprotocol/sdk';
import { oneLine } from '../../system/text';
import { WAKE_PREFIX } from '../agent';
import type { ChatApprovals } from '../chat/approvals';
import type { ApprovalRequest, ChatPrompt } from '../chat/chat-view';
import type { SeatHook } from '../hook/seat-hook';
import { isAllowedVisCommand } from '../permissions/vis-command';
import { AcpError } from './process';
import type { AcpLaunchConfig } from './protocol';
import type { AcpSession } from './session';
import { approvalRequestOf, commandOf, writesOf } from './tool-calls';
import { isOpen, type TurnLog } from './turn-log';
import type { UsageCounter } from './usage-counter';

const MAX_FOLLOW_UPS = 10;
const ALLOW_AGAIN = 'Allow This Command Until the Agent Stops';
const CANCELLED = { outcome: { outcome: 'cancelled' } } as const;

/** What a turn shares with the seat's other turns. */
export interface AcpTurnContext {
  readonly config: AcpLaunchConfig;
  readonly hook: SeatHook;
  readonly approvals: ChatApprovals;
  readonly counter: UsageCounter;
  /** The exact commands that the user has allowed for as long as the seat lasts. */
  readonly allowedCommands: Set<string>;
  /** Text to send with the next prompt, by subject. */
  readonly pendingContext: Map<'briefing' | 'gate', string>;
}

/** One turn of an ACP agent: its prompt, its tool calls and their permission requests. */
export class AcpTurn {
  readonly stop = new AbortController();
  /** Set once the prompt has been sent. */
  session: AcpSession | undefined;
  /** ACP cannot attach a reason to a denial, so reasons are sent in a follow-up prompt. */
  private readonly reasons = new Set<string>();
  /** The calls that the gate has been asked about. */
  private readonly gated = new Set<string>();
  /** The pending context that was sent, until the agent shows that it has read it. */
  private sentContext: AcpTurnContext['pendingContext'] | undefined;

  constructor(
    private readonly context: AcpTurnContext,
    readonly request: ChatPrompt,
    readonly by: 'user' | 'vis',
    readonly log: TurnLog,
  ) {}

  /** The agent only recognises a slash command if nothing is added to the prompt. */
  async run(session: AcpSession, isCommand: boolean): Promise<acp.StopReason> {
    const { hook, pendingContext, counter } = this.context;
    const { text, images = [] } = this.request;
    const { signal } = this.stop;
    if (signal.aborted) return 'cancelled';
    if (images.length > 0 && !session.acceptsImages)
      throw new AcpError('it does not accept images');
    const prompted = { what: 'prompted', by: this.by } as const;
    if (isCommand) hook.begin(prompted);
    const batch = isCommand ? null : hook.handle(prompted);
    this.sentContext = new Map(isCommand ? [] : pendingContext);
    const shown = [this.sentContext.get('gate'), text, batch].filter(Boolean).join('\n\n');
    const whole = [this.sentContext.get('briefing'), shown].filter(Boolean).join('\n\n');
    // The briefing takes the place of a system prompt, so the chat does not show it.
    this.log.updateTurn({ prompt: shown });
    counter.prompted(session.id);
    this.session = session;
    const imageBlocks = images.map(
      ({ mediaType, data }) => ({ type: 'image', mimeType: mediaType, data }) as const,
    );
    let ended = await this.prompt(session, [{ type: 'text', text: whole }, ...imageBlocks]);
    for (let count = 0; count < MAX_FOLLOW_UPS; count++) {
      if (this.reasons.size === 0 || signal.aborted) break;
      const why = `${WAKE_PREFIX}${[...this.reasons].join('\n\n')}`;
      this.reasons.clear();
      ended = await this.prompt(session, [{ type: 'text', text: why }]);
    }
    return signal.aborted ? 'cancelled' : ended;
  }

  onUpdate(update: acp.SessionUpdate): void {
    if (/^(?:agent_|tool_call|plan$)/.test(update.sessionUpdate)) this.confirmPromptRead();
    if (update.sessionUpdate === 'tool_call' || update.sessionUpdate === 'tool_call_update')
      this.onToolCall(update);
    else this.log.onUpdate(update);
    const { exceededLimit } = this.log;
    if (exceededLimit) this.session?.process.fail(new AcpError(exceededLimit));
  }

  async permission(
    request: acp.RequestPermissionRequest,
    withdrawn: AbortSignal,
  ): Promise<acp.RequestPermissionResponse> {
    const { config, approvals, allowedCommands } = this.context;
    const { cwd, allowed } = config.launch;
    const signal = AbortSignal.any([withdrawn, this.stop.signal]);
    if (signal.aborted) return CANCELLED;
    if (approvals.pending.length >= config.limits.requests) {
      this.session?.process.fail(
        new AcpError(`it asked for more than ${config.limits.requests} permissions at once`),
      );
      return CANCELLED;
    }
    this.confirmPromptRead();
    const call = this.onToolCall(request.toolCall);
    const option = (kind: acp.PermissionOptionKind): acp.PermissionOption | undefined =>
      request.options.find((each) => each.kind === kind);
    const answer = (chosen?: acp.PermissionOption): acp.RequestPermissionResponse =>
      chosen ? { outcome: { outcome: 'selected', optionId: chosen.optionId } } : CANCELLED;
    const deny = (reason?: string): acp.RequestPermissionResponse => {
      this.log.denied(call);
      if (reason) this.log.note(reason);
      if (reason) this.reasons.add(reason);
      return answer(option('reject_once'));
    };

    const isInTitle =
      call.kind === 'execute' && !call.rawInput && this.session?.known?.commandInTitle;
    const command = isInTitle ? call.title : commandOf(call);
    const [once, always] = [option('allow_once'), option('allow_always')];
    if (once && command && isAllowedVisCommand(command, allowed)) return answer(once);
    const asked = approvalRequestOf(call, cwd);
    const named = `"${oneLine(asked.subject, 200)}"`;
    const refusal = this.gate(call);
    if (refusal) return deny(`Vis, and not the user, refused ${named}: ${refusal}`);
    // An agent's own "always" may cover far more than this command, so Vis remembers it itself.
    const isExact = !!once && !!command;
    if (isExact && allowedCommands.has(asked.subject)) return answer(once);
    const verdict = await approvals.ask(
      isExact
        ? { ...asked, always: ALLOW_AGAIN }
        : withOwnAlways(asked, config.agent.name, always, !once),
      signal,
    );
    if (signal.aborted) return CANCELLED;
    if (typeof verdict === 'object')
      return deny(`The user denied ${named}, and said: ${verdict.reason}`);
    if (verdict === 'deny') return deny();
    if (verdict === 'always' && isExact) allowedCommands.add(asked.subject);
    return answer(verdict === 'always' && !isExact ? (always ?? once) : (once ?? always));
  }

  private async prompt(session: AcpSession, blocks: acp.ContentBlock[]): Promise<acp.StopReason> {
    const { approvals, config, counter } = this.context;
    const { silenceMs, toolSilenceMs } = config.limits;
    const allowedSilenceMs = (): number =>
      approvals.pending.length > 0 ? Infinity : this.log.hasToolRunning ? toolSilenceMs : silenceMs;
    const { stopReason, usage } = await session.prompt(blocks, this.stop.signal, allowedSilenceMs);
    counter.answered(
      usage?.totalTokens,
      !!session.known?.countsLastRequest && this.log.hasToolCalls,
    );
    if (stopReason !== 'cancelled') this.confirmPromptRead();
    return stopReason;
  }

  private confirmPromptRead(): void {
    if (!this.sentContext) return;
    for (const subject of this.sentContext.keys()) this.context.pendingContext.delete(subject);
    this.sentContext = undefined;
    this.context.hook.batches.confirm();
  }

  private onToolCall(update: acp.ToolCallUpdate): acp.ToolCallUpdate {
    const { hook, pendingContext, config } = this.context;
    const { call, before } = this.log.tool(update, this.stop.signal.aborted);
    const tool = call.name ?? call.kind ?? 'other';
    if (!before) hook.report({ what: 'tool-started', tool });
    if ((before && !isOpen(before)) || (call.status !== 'completed' && call.status !== 'failed'))
      return call;
    if (call.status === 'completed') hook.noteWritten(writesOf(call, config.launch.cwd));
    // The agent did not ask for permission, so the gate only learns of the write now.
    const refusal =
      call.status === 'completed' && !this.gated.has(call.toolCallId) && this.gate(call);
    if (refusal)
      pendingContext.set('gate', `You changed files that Vis would have refused: ${refusal}`);
    hook.report({ what: 'tool-ended', tool });
    return call;
  }

  private gate(call: acp.ToolCallUpdate): string | null {
    this.gated.add(call.toolCallId);
    return this.context.hook.gate(writesOf(call, this.context.config.launch.cwd));
  }
}

/** Offers the agent's own "always" option, whose scope the protocol does not tell. */
function withOwnAlways(
  request: ApprovalRequest,
  agent: string,
  option: acp.PermissionOption | undefined,
  isOnlyOption: boolean,
): ApprovalRequest {
  if (!option) return { ...request, always: null };
  const scope = `${agent} decides what "${option.name}" covers. It may be all requests of this kind.`;
  if (!isOnlyOption) return { ...request, always: option.name, alwaysScope: scope };
  const only = `This can only be allowed as "${option.name}". ${scope}`;
  const detail = `${request.subject}\n${request.detail}\n${only}`;
  return { ...request, kind: 'tool', detail, always: null };
}
