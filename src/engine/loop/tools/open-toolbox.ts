import { resolve } from 'node:path';
import { messageOf } from '../../system/errors';
import type { Config } from '../../config/config';
import { Lineup } from '../extensions/lineup';
import { Registry } from '../extensions/registry';
import { selfExtension } from '../extensions/self-extension';
import { templateFiles } from '../extensions/templates';
import type { Scope, World } from '../sandbox/run';
import { Sandbox } from '../sandbox/sandbox';
import type {
  BlockResult,
  Completion,
  Dispatch,
  FileEdit,
  OwnContext,
  Toolbox,
  ToolboxOptions,
  TurnSetup,
} from '../toolbox';
import { changeOf } from './edits';
import { filesExtension } from './files-extension';
import { answerFile, diskOf } from './python-disk';
import { recordExtension } from './record-extension';
import { shellExtension } from './shell-extension';
import { Workbench } from './workbench';

export function openToolbox(options: ToolboxOptions): Toolbox {
  return new SessionToolbox(options);
}

/** What a reload replaces. */
interface Fittings {
  readonly bench: Workbench;
  readonly registry: Registry;
}

class SessionToolbox implements Toolbox {
  private readonly sandbox: Sandbox;
  private readonly closing = new AbortController();
  private config: Config;
  private fittings: Fittings;
  /** The turn's own, while one is under way. */
  private lineup?: Lineup;
  private busy = false;
  private stale = false;
  private variablesLost = false;

  constructor(private readonly options: ToolboxOptions) {
    this.sandbox = new Sandbox(options.installation);
    this.config = options.config;
    this.fittings = this.fit();
  }

  async beginTurn(config: Config, signal: AbortSignal): Promise<TurnSetup> {
    this.closing.signal.throwIfAborted();
    this.busy = true;
    this.config = config;
    if (this.stale) await this.refit();
    this.lineup = await this.lineUp(signal);
    const { variablesLost } = this;
    this.variablesLost = false;
    const servers = Object.keys(config.mcp_servers).map((name) => `mcp-${name}`);
    const extensions = [...this.fittings.registry.states.keys(), ...servers];
    return { prompt: this.lineup.prompt(), extensions, variablesLost };
  }

  prewarm(): void {
    if (!this.closing.signal.aborted) this.sandbox.start(this.config.sandbox);
  }

  dispatch(text: string, signal: AbortSignal): Promise<Dispatch | null> {
    return this.current().dispatch(text, this.contextOf({ signal }));
  }

  async run(code: string, signal: AbortSignal): Promise<BlockResult> {
    const { host } = this.options;
    try {
      this.closing.signal.throwIfAborted();
      const { output, error, ...rest } = await this.sandbox.run(
        code,
        this.world(),
        this.fittings.bench.config.sandbox,
        signal,
      );
      return { ...rest, output: host.redact(output), error: error && host.redact(error) };
    } catch (error) {
      return { status: 'error', output: '', error: `Python could not start: ${messageOf(error)}` };
    }
  }

  async validate(text: string, signal: AbortSignal): Promise<string | null> {
    const { host } = this.options;
    const answer = { text, changedFiles: this.fittings.bench.edits.paths() };
    const refusal = await this.current().validate(answer, this.contextOf({ signal }), (why) =>
      host.notice(host.redact(why)),
    );
    return refusal && host.redact(refusal);
  }

  tracking<T>(work: () => Promise<T>, own?: (result: T) => readonly string[]): Promise<T> {
    return this.fittings.bench.writer.tracking(work, own);
  }

  adopt(edits: readonly FileEdit[]): void {
    const { policy, writer } = this.fittings.bench;
    writer.note(edits.map((edit) => changeOf(edit, resolve(policy.cwd, edit.path))));
  }

  endTurn(): FileEdit[] {
    this.busy = false;
    this.lineup = undefined;
    return this.fittings.bench.edits.take();
  }

  async completions(): Promise<Completion[]> {
    const lineup = this.lineup ?? (await this.lineUp(this.closing.signal));
    return lineup.completions();
  }

  async configure(config: Config): Promise<void> {
    this.config = config;
    if (!this.busy && this.fittings.registry.states.size > 0)
      await this.lineUp(this.closing.signal);
  }

  reload(): void {
    this.stale = true;
  }

  memoryBytes(): number {
    return this.sandbox.residentBytes;
  }

  async dispose(): Promise<void> {
    this.closing.abort();
    await Promise.all([this.sandbox.stop(), this.fittings.registry.dispose()]);
  }

  private fit(): Fittings {
    const bench = new Workbench(this.options, this.config);
    const self = selfExtension(bench, {
      lineup: () => this.current(),
      states: () => registry.states,
      reload: () => this.reload(),
    });
    const own = [filesExtension(bench), shellExtension(bench), recordExtension(bench), self];
    const registry: Registry = new Registry(bench, [...own, ...(this.options.extensions ?? [])]);
    return { bench, registry };
  }

  private async refit(): Promise<void> {
    const old = this.fittings;
    this.fittings = this.fit();
    this.stale = false;
    this.variablesLost ||= this.sandbox.used;
    await Promise.all([this.sandbox.stop(), old.registry.dispose()]);
  }

  private async lineUp(signal: AbortSignal): Promise<Lineup> {
    const { home, root } = this.options;
    this.fittings.bench.config = this.config;
    const active = await this.fittings.registry.activate(this.contextOf({ signal }));
    return new Lineup(active, () => templateFiles(home, root));
  }

  private current(): Lineup {
    if (!this.lineup) throw new Error('No turn has begun.');
    return this.lineup;
  }

  private world(): World {
    const { bench } = this.fittings;
    const lineup = this.current();
    const redacted = (_: string, value: unknown): unknown =>
      typeof value === 'string' ? bench.host.redact(value) : value;
    return {
      ...diskOf(bench),
      functions: Object.fromEntries(
        [...lineup.functions].map(([name, { params = '' }]) => [name, params]),
      ),
      file: (question, scope) => answerFile(bench, question, scope),
      call: async (name, args, scope) => {
        const value = await lineup.find(name).run(args, this.contextOf(scope));
        return JSON.parse(JSON.stringify(value ?? null, redacted)) as unknown;
      },
    };
  }

  private contextOf(scope: Partial<Scope> & Pick<Scope, 'signal'>): OwnContext {
    const { bench } = this.fittings;
    return {
      cwd: bench.policy.cwd,
      check: bench.config.check ?? null,
      untimed: (work) => work(),
      slow: (work) => work(),
      mark: () => undefined,
      note: () => undefined,
      ...scope,
      askText: (question) => bench.host.askText(question, scope.signal),
      askCode: (question) => bench.host.askCode(question, scope.signal),
      exec: (command) => bench.exec(command, scope.signal),
    };
  }
}
