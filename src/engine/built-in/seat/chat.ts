import type { ModelInfo, Router } from '../router/router';
import type { Runtime } from '../runtime';
import type { SessionStore } from '../sessions/store';
import type { TurnEvent } from '../turn/request';
import { Signal, type Subscription } from '../../system/signal';
import type { BuiltInAgent } from './built-in-agent';
import type {
  ChatAction,
  ChatSource,
  ChatUpdate,
  ChatControls,
  StepDraft,
} from '../../agents/chat/chat-view';
import { UpdateBatcher } from '../../agents/chat/update-batcher';
import { replyWithoutAgent } from '../../agents/chat/server';
import { handleChatAction } from './actions';

const FOLDED = 'Older steps were folded to fit the context.';

/** One session as a view needs it: all of it once, and then what changes. It need not have a seat. */
export class BuiltInChat implements ChatSource {
  readonly updates = new Signal<ChatUpdate[]>();
  agent?: BuiltInAgent;
  private readonly store: SessionStore;
  private readonly subscriptions: Subscription[];
  /** By session, while it is in a turn. */
  private readonly live = new Map<string, { turn: number; draft: StepDraft }>();
  private readonly warnings = new Map<number, string[]>();
  private readonly batcher = new UpdateBatcher((updates) => this.updates.emit(updates));
  private router: Router;

  /** `root` is the workspace whose settings apply. */
  constructor(
    private readonly runtime: Runtime,
    root: string,
    readonly session: string,
  ) {
    this.store = runtime.store;
    this.router = runtime.settings(root).router;
    this.subscriptions = [
      runtime.changes.on(() => {
        this.router = runtime.settings(root).router;
        this.sessionChanged(session);
        this.controlsChanged();
      }),
    ];
  }

  seat(agent: BuiltInAgent): void {
    this.agent = agent;
    this.subscriptions.push(
      agent.events.on(({ event, session }) => this.follow(event, session)),
      agent.returned.on((prompt) => this.updates.emit([{ type: 'returned', prompt }])),
      agent.onChange(() => {
        if (this.agent === agent && agent.isGone) this.agent = undefined;
        this.controlsChanged();
      }),
    );
    this.controlsChanged();
  }

  /** The first is the one in use. */
  models(): ModelInfo[] {
    return this.router.models(this.prefer);
  }

  snapshot(): ChatUpdate[] {
    this.store.turns.sweep();
    return [{ type: 'controls', controls: this.controls() }, ...this.whole(this.session)];
  }

  async act(action: ChatAction): Promise<ChatUpdate[]> {
    if (action.do === 'ready') return this.snapshot();
    if (action.do !== 'choose')
      return this.agent ? handleChatAction(this.agent, action) : replyWithoutAgent(action);
    this.store.sessions.setModel(this.session, action.value);
    this.runtime.changes.emit();
    return [];
  }

  dispose(): void {
    this.batcher.dispose();
    for (const subscription of this.subscriptions) subscription.dispose();
  }

  private follow(event: TurnEvent, session: string): void {
    if (event.type === 'turn-started')
      this.live.set(session, { turn: event.turn, draft: emptyDraft() });
    const live = this.live.get(session);
    if (event.type === 'turn-started' || event.type === 'turn-ended') {
      if (event.type === 'turn-ended') this.live.delete(session);
      this.sessionChanged(session);
      this.turnChanged(session, event.turn);
      // An undo changes how an earlier turn is shown, and so does taking up one that was cut off.
      const turns = this.store.turns.of(session);
      const isCommand = turns.at(-1)?.kind === 'command';
      for (const { id, status, editedFiles } of turns)
        if (status === 'interrupted' || (isCommand && editedFiles > 0))
          this.turnChanged(session, id);
      this.controlsChanged();
    } else if (!live) {
      if (event.type === 'warning') this.soon('problem', () => [{ ...event, type: 'problem' }]);
    } else if (event.type === 'warning' || event.type === 'compacted') {
      this.warn(session, live.turn, event.type === 'warning' ? event.text : FOLDED);
    } else if (event.type === 'step') {
      if (live.draft.notice) this.warn(session, live.turn, live.draft.notice);
      live.draft = emptyDraft();
      this.soon(`step ${live.turn} ${event.step.step}`, () => [{ ...event, turn: live.turn }]);
    } else if (event.type === 'replied') {
      for (const id of new Set([this.session, ...this.live.keys()])) this.sessionChanged(id);
      if (session === this.session) this.turnChanged(session, live.turn);
      this.controlsChanged();
    } else applyToDraft(live.draft, event);
    this.soon(`draft ${session}`, () => [this.draftOf(session)]);
  }

  private warn(session: string, turn: number, text: string): void {
    this.warnings.set(turn, [...new Set([...(this.warnings.get(turn) ?? []), text])]);
    this.turnChanged(session, turn);
  }

  private whole(session: string): ChatUpdate[] {
    const { turns, sessions } = this.store;
    const history = turns
      .of(session)
      .flatMap(({ id }) => [
        ...this.turnOf(session, id),
        ...turns.steps(id).map((step): ChatUpdate => ({ type: 'step', turn: id, step })),
        ...sessions.children(session, id).flatMap((child) => this.whole(child.id)),
      ]);
    return [...this.sessionOf(session), ...history, this.draftOf(session)];
  }

  private get prefer(): string[] {
    const picked = this.store.sessions.byId(this.session)?.model;
    return picked ? [picked] : [];
  }

  private controls(): ChatControls {
    const { agent, session } = this;
    const { state = 'stopped', contextPercent = null } = agent?.status() ?? {};
    return {
      ...{ session, state, contextPercent },
      approvals: agent?.approvals.pending ?? [],
      question: this.store.turns.openQuestion(session) ?? null,
      queued: agent?.queued.map(({ text }) => text) ?? [],
      model: this.models()[0] ?? null,
      routing: this.router.routing(this.prefer)?.text ?? null,
    };
  }

  private sessionOf(id: string): ChatUpdate[] {
    const found = this.store.sessions.byId(id);
    if (!found) return [];
    const { title, parentTurn, created } = found;
    return [
      {
        type: 'session',
        session: { id, title, parentTurn, created, spending: this.store.usage.of(id) },
      },
    ];
  }

  private turnOf(session: string, id: number): ChatUpdate[] {
    const turn = this.store.turns.byId(id);
    if (!turn) return [];
    const files = this.store.turns.editedFiles(id);
    return [
      { type: 'turn', turn: { ...turn, session, files, warnings: this.warnings.get(id) ?? [] } },
    ];
  }

  private draftOf(session: string): ChatUpdate {
    return { type: 'draft', session, draft: this.live.get(session)?.draft ?? null };
  }

  private controlsChanged(): void {
    this.soon('controls', () => [{ type: 'controls', controls: this.controls() }]);
  }

  private sessionChanged(id: string): void {
    this.soon(`session ${id}`, () => this.sessionOf(id));
  }

  private turnChanged(session: string, id: number): void {
    this.soon(`turn ${id}`, () => this.turnOf(session, id));
  }

  private soon(key: string, make: () => ChatUpdate[]): void {
    this.batcher.soon(key, () => (this.runtime.isClosing ? [] : make()));
  }
}

function emptyDraft(): StepDraft {
  return {
    thinking: '',
    response: '',
    calling: false,
    blocks: [],
    running: null,
    asking: 0,
    notice: null,
  };
}

function applyToDraft(draft: StepDraft, event: TurnEvent): void {
  if (event.type === 'text') draft.response += event.delta;
  else if (event.type === 'thought') draft.thinking += event.delta;
  else if (event.type === 'asking') draft.asking += 1;
  else if (event.type === 'answered') draft.asking = Math.max(draft.asking - 1, 0);
  else if (event.type === 'call') draft.calling = true;
  else if (event.type === 'notice') Object.assign(draft, emptyDraft(), { notice: event.text });
  else if (event.type === 'block-started')
    Object.assign(draft, { calling: false, running: event.code });
  else if (event.type === 'block-ended') {
    draft.running = null;
    draft.blocks.push(event.block);
  }
}
