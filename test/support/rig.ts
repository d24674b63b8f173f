import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import type { SeatState } from '../../src/engine/agents/agent';
import type { SeatNotice } from '../../src/engine/agents/feature-hooks';
import type { TerminalAgent } from '../../src/engine/agents/terminal/terminal-agent';
import type { SeatRequest } from '../../src/engine/seats/new-seat';
import type { EngineTiming } from '../../src/engine/seats/timing';
import { type Engine, openEngine } from '../../src/engine/host/engine';
import { cliModel, type CliScript } from './cli-model';
import { type Cli, CLI_ARGS, cliHome, cliPath } from './clis';
import { git, installation, makeScratch, writeFiles } from './scratch';
import { until } from './until';

/** The product's bounds, with shorter gaps. */
export const QUICK = {
  wakeGap: 300,
  nudgeGaps: [100, 200, 300],
  retryGaps: [100, 200, 300],
  outageGaps: [],
};

export interface RigOptions {
  script?: CliScript;
  files?: Record<string, string>;
  /** Files in the scratch home, such as the user's own settings. */
  home?: Record<string, string>;
  /** More keys for `~/.claude.json`. */
  claude?: object;
  folder?: string;
  timing?: Partial<EngineTiming>;
  unattendedMs?: number;
  args?: string[];
}

export type Rig = Awaited<ReturnType<typeof makeRig>>;

/** A real engine on a scratch git repository, with the real agent CLIs and a scripted model. */
export async function makeRig(options: RigOptions = {}) {
  const scratch = makeScratch();
  const root = join(scratch.path, options.folder ?? 'my projéct');
  const home = join(scratch.path, 'home');
  const model = await cliModel(options.script);
  const env = cliHome(home, [root], model.url, options.claude);
  writeFiles(home, options.home ?? {});
  writeFiles(root, options.files ?? { 'README.md': 'The secret of the README.\n' });
  git(root, 'init', '-q');
  git(root, 'add', '-A');
  git(root, 'commit', '-qm', 'Begin');
  const logged: string[] = [];
  const errors: string[] = [];
  const notices: SeatNotice[] = [];
  const engines = new Set<Engine>();

  /** Another window on the same folder. */
  async function openWindow() {
    const engine = openEngine({
      root,
      installation,
      home: join(home, '.vis'),
      host: 'editor',
      log: { info: (line) => logged.push(line), error: (line) => errors.push(line) },
      timing: options.timing ?? QUICK,
      variables: async () => env,
      unattendedMs: () => options.unattendedMs ?? 120_000,
    });
    engine.onNotice(({ notice }) => notices.push(notice));
    engines.add(engine);
    await engine.ready;
    return engine;
  }

  async function closeWindow(engine = rig.engine) {
    engines.delete(engine);
    await engine.dispose();
  }

  /** A seat as its user sees and works it. */
  function seat(id: string) {
    const now = () => rig.engine.seats().find((each) => each.id === id)!;
    const agent = () =>
      [...engines].flatMap(({ owner }) => owner?.seats.agentOf(id) ?? [])[0] as TerminalAgent;
    const screen = () => agent()?.terminal.status.lastPrinted ?? '';
    const context = () => [JSON.stringify(now()), screen(), ...logged, ...errors].join('\n');
    const wait = <T>(condition: () => T) => until(condition, context);
    const type = (keys: string) => agent().terminal.input(keys);
    /** A dialog ignores keys in its first moments, so they are pressed until it has gone. */
    async function answer(keys: string) {
      const open = () => agent()?.terminal.status.shows === 'dialog';
      // A hook reports a dialog before it is drawn.
      await wait(open);
      // The pause grows, or an agent that is slow to redraw would get the keys as a prompt too.
      let [pause, pressedAt] = [700, performance.now()];
      await wait(() => {
        if (!open()) return true;
        if (performance.now() < pressedAt + pause) return false;
        type(keys);
        [pause, pressedAt] = [pause * 2, performance.now()];
        return false;
      });
    }
    return {
      id,
      now,
      agent,
      screen,
      type,
      until: wait,
      is: (state: SeatState) => wait(() => now().state === state),
      shows: (text: string) => wait(() => screen().includes(text)),
      /** Types a prompt as the user, and sends it. */
      async prompt(text: string) {
        type(`\x1b[200~${text}\x1b[201~`);
        await wait(() => screen().includes(text));
        type('\r');
      },
      answer,
      /** Waits until the seat is idle, with nothing to deliver and no nudge due. */
      settled: () => wait(() => now().state === 'idle' && now().decision === 'idle'),
      /** Answers Codex's review of the hooks, if it asks, and waits for the input box. */
      async ready() {
        await wait(() => now().state !== 'starting');
        if (!screen().includes('Trust all')) return;
        await answer('2\r');
        await wait(() => !['waiting', 'starting'].includes(now().state));
      },
    };
  }

  const rig = {
    root,
    home,
    env,
    model,
    logged,
    errors,
    notices,
    engine: await openWindow(),
    openWindow,
    closeWindow,
    seat,
    agent: (kind: Cli) => ({
      name: kind,
      kind,
      command: cliPath(kind),
      args: options.args ?? CLI_ARGS[kind],
    }),
    async reload() {
      await closeWindow();
      rig.engine = await openWindow();
    },
    async start(kind: Cli, request: Partial<SeatRequest> = {}) {
      const started = seat(
        (await rig.engine.ask('startSeat', { agent: rig.agent(kind), ...request })).id,
      );
      await started.ready();
      return started;
    },
    send: (text: string, set = {}) =>
      rig.engine.controller.run({ type: 'message', action: 'send', text, set }),
    /** Runs the real command as the user, and parses what it prints. */
    vis(...args: string[]) {
      const command = [join(installation.dist, 'vis.js'), ...args, '--json'];
      return JSON.parse(execFileSync(process.execPath, command, { cwd: root, env }).toString());
    },
    async close() {
      if (engines.size === 0) await openWindow();
      const [last] = engines;
      for (const { id } of last.runs()) await last.ask('stopRun', id);
      await until(() => last.runs().length === 0);
      const seated = last.seats().filter(({ vacated }) => !vacated);
      await Promise.all(seated.map(({ id }) => last.ask('stopSeat', id)));
      for (const engine of engines) await closeWindow(engine);
      model.close();
      scratch.remove();
    },
  };
  return rig;
}
