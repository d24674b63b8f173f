import { basicControls } from '../../agents/chat/chat-agent';
import type { ChatAction, ChatControls, ChatSource, ChatUpdate } from '../../agents/chat/chat-view';
import { replyWithoutAgent } from '../../agents/chat/server';
import { stepUpdates } from '../../agents/chat/steps';
import { UpdateBatcher } from '../../agents/chat/update-batcher';
import type { Subscription } from '../../system/signal';
import type { Router } from '../router/router';
import type { ModelInfo } from '../router/types';
import type { Runtime } from '../runtime';
import type { SessionStore } from '../sessions/store';
import type { TurnEvent } from '../turn/request';
import { handleChatAction } from './actions';
import type { BuiltInAgent } from './built-in-agent';
import { LiveTurn } from './live-turn';

const FOLDED = 'Older steps were folded to fit the context.';

/** The chat of one session, with or without a seat. It sends a snapshot, and then the changes. */
export class BuiltInChat implements ChatSource {
  readonly updates = new UpdateBatcher();
  private readonly store: SessionStore;
  private readonly subscriptions: Subscription[];
  /** The running turn of each session. */
  private readonly live = new Map<string, LiveTurn>();
  private router: Router;

  /** `root` is the workspace whose settings apply. */
  constructor(
    private readonly runtime: Runtime,
    root: string,
    readonly session: string,
    private agent?: BuiltInAgent,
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
    if (!agent) return;
    this.subscriptions.push(
      agent.events.on(({ event, session }) => this.onTurnEvent(event, session)),
      agent.returned.on((prompt) => this.updates.emit([{ type: 'returned', prompt }])),
      agent.onChange(() => {
        if (agent.isGone) this.agent = undefined;
        this.controlsChanged();
      }),
    );
  }

  /** The first is the one in use. */
  models(): ModelInfo[] {
    return this.router.models(this.prefer);
  }

  snapshot(): ChatUpdate[] {
    this.store.turns.sweep();
    return [{ type: 'controls', controls: this.controls() }, ...this.historyOf(this.session)];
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
    this.updates.dispose();
    for (const subscription of this.subscriptions) subscription.dispose();
  }

  private onTurnEvent(event: TurnEvent, session: string): void {
    const live = this.live.get(session);
    if (event.type === 'turn-started') this.live.set(session, new LiveTurn(event.turn));
    if (event.type === 'turn-ended') this.live.delete(session);
    if (event.type === 'turn-started' || event.type === 'turn-ended') {
      this.sessionChanged(session);
      // An undo changes how an earlier turn is shown, and so does resuming an interrupted one.
      const turns = this.store.turns.of(session);
      const isCommand = turns.at(-1)?.kind === 'command';
      for (const { id, status, editedFiles } of turns)
        if (id === event.turn || status === 'interrupted' || (isCommand && editedFiles > 0))
          this.turnChanged(session, id);
      this.controlsChanged();
    } else if (!live) {
      if (event.type === 'warning') this.soon('problem', () => [{ ...event, type: 'problem' }]);
    } else if (event.type === 'warning' || event.type === 'compacted') {
      this.warn(session, live.id, event.type === 'warning' ? event.text : FOLDED);
    } else if (event.type === 'replied') {
      for (const id of new Set([this.session, ...this.live.keys()])) this.sessionChanged(id);
      this.controlsChanged();
    } else this.onStepEvent(event, session, live);
  }

  private onStepEvent(event: TurnEvent, session: string, live: LiveTurn): void {
    const { id, activity, notice, step } = live;
    live.apply(event);
    if (event.type === 'step' && notice) this.warn(session, id, notice);
    if (live.step !== step || live.activity !== activity || event.type === 'prompted')
      this.turnChanged(session, id);
    this.soon(`step ${id} ${step.iteration}`, () =>
      event.type === 'step' ? stepUpdates(id, event.step) : live.updates(),
    );
  }

  private warn(session: string, turn: number, text: string): void {
    this.store.turns.addWarning(turn, this.router.redact(text));
    this.turnChanged(session, turn);
  }

  private historyOf(session: string): ChatUpdate[] {
    const { turns, sessions } = this.store;
    const history = turns
      .of(session)
      .flatMap(({ id }) => [
        ...this.turnOf(session, id),
        ...turns.steps(id).flatMap((step) => stepUpdates(id, step)),
        ...sessions.children(session, id).flatMap((child) => this.historyOf(child.id)),
      ]);
    return [...this.sessionOf(session), ...history, ...(this.live.get(session)?.updates() ?? [])];
  }

  private get prefer(): string[] {
    const picked = this.store.sessions.byId(this.session)?.model;
    return picked ? [picked] : [];
  }

  private controls(): ChatControls {
    return {
      ...basicControls(this.session, this.agent),
      question: this.store.turns.openQuestion(this.session) ?? null,
      model: this.models()[0] ?? null,
      routing: this.router.routingNotice(this.prefer),
    };
  }

  private sessionOf(id: string): ChatUpdate[] {
    const found = this.store.sessions.byId(id);
    if (!found) return [];
    const { title, parentTurn, created } = found;
    const spending = this.store.usage.of(id);
    return [{ type: 'session', session: { id, title, parentTurn, created, spending } }];
  }

  private turnOf(session: string, id: number): ChatUpdate[] {
    const turn = this.store.turns.byId(id);
    if (!turn) return [];
    const live = turn.status === 'running' ? this.live.get(session) : undefined;
    const view = {
      ...turn,
      session,
      files: this.store.turns.editedFiles(id),
      warnings: [
        ...new Set([...this.store.turns.warnings(id), ...(live?.notice ? [live.notice] : [])]),
      ],
      stepCount: this.store.turns.stepLines(id).length,
      activity: live?.activity,
    };
    return [{ type: 'turn', turn: view }];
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
    this.updates.soon(key, () => (this.runtime.isClosing ? [] : make()));
  }
}
