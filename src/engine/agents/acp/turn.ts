import type * as acp from '@agentclientprotocol/sdk';
import { oneLine } from '../../system/text';
import { WAKE_PREFIX } from '../agent';
import { Batches } from '../batches';
import type { Approvals } from '../chat/approvals';
import type { Prompt } from '../chat/chat-view';
import type { SeatHook } from '../hook/seat-hook';
import { seatFolder } from '../seat-folder';
import type { Ledger } from './ledger';
import { isOwnCommand } from './own-command';
import { Fault } from './program';
import type { Charge } from './protocol';
import type { Session } from './session';
import { askedOf, commandOf, writesOf } from './tool-calls';
import { isOpen, type TurnLog } from './turn-log';

const MAX_FOLLOW_UPS = 10;
const CANCELLED = { outcome: { outcome: 'cancelled' } } as const;

/** What a turn shares with the seat's other turns. */
export interface Seating {
  readonly charge: Charge;
  readonly hook: SeatHook;
  readonly approvals: Approvals;
  readonly ledger: Ledger;
  /** What the model is to read with its next prompt, by subject. */
  readonly owed: Map<'briefing' | 'gate', string>;
}

/** One turn: its prompt with all that travels in it, its tool calls, and their permissions. */
export class Turn {
  readonly stop = new AbortController();
  /** Set while the agent has the prompt. */
  session: Session | undefined;
  private readonly batches: Batches;
  /** A refusal carries no words, so these follow in a prompt of their own. */
  private readonly reasons = new Set<string>();
  /** The calls that the gate has been asked about. */
  private readonly gated = new Set<string>();
  /** What was owed, until the agent shows that it has read it. */
  private carried: Seating['owed'] | undefined;

  constructor(
    private readonly seating: Seating,
    readonly request: Prompt,
    readonly by: 'user' | 'vis',
    readonly log: TurnLog,
  ) {
    this.batches = new Batches(seatFolder(seating.charge.launch.folder).batches);
  }

  /** A slash command is known to the agent only if it stands alone. */
  async run(session: Session, isCommand: boolean): Promise<acp.StopReason> {
    const { hook, owed, ledger } = this.seating;
    const { text, images = [] } = this.request;
    const { signal } = this.stop;
    if (signal.aborted) return 'cancelled';
    if (images.length > 0 && !session.takesImages) throw new Fault('it takes no images');
    const prompted = { what: 'prompted', by: this.by } as const;
    if (isCommand) hook.begin(prompted);
    const batch = isCommand ? null : hook.take(prompted);
    this.carried = new Map(isCommand ? [] : owed);
    const news = [this.carried.get('gate'), text, batch].filter(Boolean).join('\n\n');
    const whole = [this.carried.get('briefing'), news].filter(Boolean).join('\n\n');
    // The briefing stands in for a system prompt, which no chat shows.
    this.log.describe({ prompt: news });
    ledger.prompted(session.id);
    this.session = session;
    const pictures = images.map(
      ({ mediaType, data }) => ({ type: 'image', mimeType: mediaType, data }) as const,
    );
    let ended = await this.prompt(session, [{ type: 'text', text: whole }, ...pictures]);
    for (
      let count = 0;
      this.reasons.size > 0 && !signal.aborted && count < MAX_FOLLOW_UPS;
      count++
    ) {
      const why = `${WAKE_PREFIX}${[...this.reasons].join('\n\n')}`;
      this.reasons.clear();
      ended = await this.prompt(session, [{ type: 'text', text: why }]);
    }
    return signal.aborted ? 'cancelled' : ended;
  }

  /** After a failure: what the model may never have read is offered again. */
  giveBack(): void {
    for (const id of this.batches.list('handed')) this.batches.move(id, 'handed', 'ready');
  }

  follow(update: acp.SessionUpdate): void {
    if (/^(?:agent_|tool_call|plan$)/.test(update.sessionUpdate)) this.heard();
    if (update.sessionUpdate === 'tool_call' || update.sessionUpdate === 'tool_call_update')
      this.tool(update);
    else this.log.follow(update);
    const { excess } = this.log;
    if (excess) this.session?.program.fail(new Fault(excess));
  }

  async permission(
    request: acp.RequestPermissionRequest,
    withdrawn: AbortSignal,
  ): Promise<acp.RequestPermissionResponse> {
    const { charge, approvals } = this.seating;
    const { cwd, allowed } = charge.launch;
    const signal = AbortSignal.any([withdrawn, this.stop.signal]);
    if (signal.aborted) return CANCELLED;
    if (approvals.pending.length >= charge.limits.requests) {
      this.session?.program.fail(
        new Fault(`it asked for more than ${charge.limits.requests} permissions at once`),
      );
      return CANCELLED;
    }
    this.heard();
    const call = this.tool(request.toolCall);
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
    if (once && command && isOwnCommand(command, allowed)) return answer(once);
    const asked = askedOf(call, cwd);
    const named = `"${oneLine(asked.subject, 200)}"`;
    const refusal = this.gate(call);
    if (refusal) return deny(`Vis, and not the user, refused ${named}: ${refusal}`);
    // Where it offers no single leave, the user must know that theirs will stand.
    const standing =
      !once &&
      always &&
      ({
        kind: 'tool',
        detail: `${asked.subject}\n${asked.detail}\nThis can only be allowed as "${always.name}".`,
      } as const);
    const verdict = await approvals.ask(
      { ...asked, ...standing, always: always?.name ?? null },
      signal,
    );
    if (signal.aborted) return CANCELLED;
    if (typeof verdict === 'object')
      return deny(`The user denied ${named}, and said: ${verdict.reason}`);
    return verdict === 'deny'
      ? deny()
      : answer(verdict === 'always' ? (always ?? once) : (once ?? always));
  }

  private async prompt(session: Session, blocks: acp.ContentBlock[]): Promise<acp.StopReason> {
    const { approvals, charge, ledger } = this.seating;
    const { silenceMs, toolSilenceMs } = charge.limits;
    const patience = (): number =>
      approvals.pending.length > 0 ? Infinity : this.log.hasToolRunning ? toolSilenceMs : silenceMs;
    const { stopReason, usage } = await session.prompt(blocks, this.stop.signal, patience);
    ledger.answered(usage?.totalTokens);
    if (stopReason !== 'cancelled') this.heard();
    return stopReason;
  }

  private heard(): void {
    if (!this.carried) return;
    for (const subject of this.carried.keys()) this.seating.owed.delete(subject);
    this.carried = undefined;
    this.batches.confirm();
  }

  private tool(update: acp.ToolCallUpdate): acp.ToolCallUpdate {
    const { hook, owed, charge } = this.seating;
    const { call, before } = this.log.tool(update);
    const tool = call.name ?? call.kind ?? 'other';
    if (!before) hook.report({ what: 'tool-started', tool });
    if ((before && !isOpen(before)) || (call.status !== 'completed' && call.status !== 'failed'))
      return call;
    if (call.status === 'completed') hook.noteWritten(writesOf(call, charge.launch.cwd));
    // It asked nobody, so the gate learns of the write only now.
    const refusal =
      call.status === 'completed' && !this.gated.has(call.toolCallId) && this.gate(call);
    if (refusal) owed.set('gate', `You changed files that Vis would have refused: ${refusal}`);
    hook.report({ what: 'tool-ended', tool });
    return call;
  }

  private gate(call: acp.ToolCallUpdate): string | null {
    this.gated.add(call.toolCallId);
    return this.seating.hook.gate(writesOf(call, this.seating.charge.launch.cwd));
  }
}
