import type { Agent, AgentProvider, AgentStatus, SeatLaunch } from '../../src/engine/agents/agent';
import { SeatHook } from '../../src/engine/agents/hook/seat-hook';
import { type Permission, Permissions } from '../../src/engine/agents/permissions/permissions';
import type { Controller } from '../../src/engine/resources/controller';
import { Signal } from '../../src/engine/system/signal';

export const FAKE = { name: 'fake', kind: 'fake', command: '', args: [] };

/** One turn of a fake agent, as its script has it. */
export interface FakeTurn {
  readonly agent: FakeAgent;
  /** What came with the prompt. */
  readonly news: string;
  /** Sets the words with which the turn ends. */
  say(words: string): void;
  /** Makes a tool call, and returns what its hook said afterwards. */
  tool(work?: () => unknown): Promise<string>;
  /** A tool call that changes the record, as in `vis('todo done 3', 'text')`. */
  vis(words: string, text?: string, set?: object): Promise<string>;
}

/** Returning a failure ends the turn with an API error. */
export type FakeScript = (turn: FakeTurn) => Promise<void | AgentStatus['failure']> | void;

/** Thrown into a script whose turn has been cut short. */
class Cut extends Error {}

/** An agent with no process and no model, that goes through the real hook and its files. */
export class FakeAgent implements Agent {
  private readonly changes = new Signal();
  readonly onChange = this.changes.on;
  /** Every hook reply that its model was given, and every wake line. */
  readonly heard: string[] = [];
  readonly woken: string[] = [];
  private readonly hook: SeatHook;
  private turn = 0;
  private now: AgentStatus;

  constructor(
    readonly launch: SeatLaunch,
    private readonly world: FakeWorld,
  ) {
    const conversation = launch.resume ?? `conversation of ${launch.seat}`;
    this.hook = new SeatHook(launch.folder, { conversation });
    const nothing = { why: null, failure: null, warning: null, pid: null, contextPercent: null };
    this.now = { ...nothing, state: 'idle', lastPrinted: '', conversation };
    this.hook.handle({ what: 'started', source: 'startup' });
  }

  status() {
    return this.now;
  }

  set(change: Partial<AgentStatus>) {
    this.now = { ...this.now, ...change };
    this.changes.emit();
  }

  async wake(line: string) {
    const { state, obstacle } = this.now;
    const resting = ['idle', 'interrupted', 'failed'].includes(state);
    if (!resting || obstacle) return { woken: false as const, why: obstacle ?? state };
    this.woken.push(line);
    void this.prompt('vis');
    return { woken: true as const };
  }

  /** Runs a turn. As with a real agent, it looks busy a moment before its hook has run. */
  async prompt(by: 'user' | 'vis' = 'user') {
    const turn = ++this.turn;
    const alive = () => {
      if (turn !== this.turn) throw new Cut();
    };
    const tool = async (work?: () => unknown) => {
      alive();
      this.hook.handle({ what: 'tool-started', tool: 'fake' });
      this.set({});
      await work?.();
      await this.world.pause();
      alive();
      return this.hear(this.hook.handle({ what: 'tool-ended', tool: 'fake' }));
    };
    const vis = (words: string, text?: string, set = {}) => {
      const [type, action, n] = words.split(' ');
      const run = () => this.world.controller(this.launch).run({ type, action, n, text, set });
      return tool(() => run().catch((error) => this.heard.push(`refused: ${error.message}`)));
    };
    this.set({ state: 'working', failure: null, why: null });
    try {
      await this.world.pause();
      alive();
      const news = this.hear(this.hook.handle({ what: 'prompted', by }));
      let words: string | undefined;
      const say = (last: string) => void (words = last);
      const failure = await this.world.script({ agent: this, news, tool, vis, say });
      alive();
      this.hook.handle(
        failure ? { what: 'turn-failed', error: failure } : { what: 'turn-ended', words },
      );
      this.set(
        failure ? { state: 'failed', failure, why: `a ${failure} error` } : { state: 'idle' },
      );
    } catch (error) {
      if (!(error instanceof Cut)) this.world.errors.push(String(error));
    }
  }

  /** Asks the user's leave, as a hook does. */
  async ask(permission: Permission) {
    const { turn } = this;
    const asking = new Permissions(this.launch.folder).ask(permission, () => turn === this.turn);
    this.set({ state: 'waiting' });
    const verdict = await asking;
    if (turn === this.turn) this.set({ state: 'working' });
    return verdict;
  }

  /** The user presses Esc. */
  interrupt() {
    if (this.now.state !== 'working') return;
    this.turn++;
    this.hook.handle({ what: 'turn-interrupted' });
    this.set({ state: 'interrupted' });
  }

  /** Its process ends. With no `why`, as when the user quits it. */
  end(why: string | null = null) {
    this.turn++;
    this.set({ state: 'stopped', why });
  }

  async stop() {
    if (this.now.state !== 'stopped') this.end();
  }

  detach() {}

  private hear(text: string | null) {
    if (text) this.heard.push(text);
    this.set({});
    return text ?? '';
  }
}

export interface FakeWorld {
  script: FakeScript;
  /** The moment between two steps of a turn. */
  pause(): Promise<unknown>;
  controller(launch: SeatLaunch): Controller;
  errors: string[];
}

/** Its agents outlive an engine, as those in a terminal do. */
export function fakeProvider(world: FakeWorld) {
  const agents = new Map<string, FakeAgent>();
  const provider: AgentProvider = {
    async start(launch) {
      const agent = new FakeAgent(launch, world);
      agents.set(launch.seat, agent);
      return agent;
    },
    async attach({ seat }) {
      const agent = agents.get(seat);
      return agent && agent.status().state !== 'stopped' ? agent : null;
    },
  };
  return { provider, agents };
}
