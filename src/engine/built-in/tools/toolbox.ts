import { resolve } from 'node:path';
import type { Completion } from '../../agents/chat/chat-view';
import type { Config } from '../../config/config';
import { messageOf } from '../../system/errors';
import { ActiveExtensions } from '../extensions/active-extensions';
import { ExtensionRegistry } from '../extensions/registry';
import { selfExtension } from '../extensions/self-extension';
import type { PythonHost } from '../python/block-run';
import { PythonSandbox } from '../python/sandbox';
import { changeOf } from './edits/edits';
import { filesExtension } from './files-extension';
import { answerFile, diskOf } from './python-disk';
import { recordExtension } from './record-extension';
import { shellExtension } from './shell-extension';
import { ToolServices } from './tool-services';
import type {
  BlockResult,
  CallScope,
  FileEdit,
  SlashCommandResult,
  ToolboxOptions,
  ToolContext,
  TurnSetup,
} from './types';

/**
 * A session's Python, functions and extensions: everything it can do besides asking the model.
 * It serves one turn, and one block, at a time.
 */
export class Toolbox {
  private readonly sandbox: PythonSandbox;
  private readonly closing = new AbortController();
  private config: Config;
  /** A reload replaces this. */
  private registry: ExtensionRegistry;
  /** Set during a turn. */
  private activeExtensions?: ActiveExtensions;
  /** The policy in force. Only a reload changes it. */
  policy: Config['policy'];
  private busy = false;
  private stale = false;
  private variablesLost = false;

  constructor(private readonly options: ToolboxOptions) {
    this.sandbox = new PythonSandbox(options.installation);
    this.config = options.config;
    this.policy = options.config.policy;
    this.registry = this.createRegistry();
  }

  /** Decides which extensions are active for this turn. Call it before `dispatch` and `run`. */
  async beginTurn(config: Config, signal: AbortSignal): Promise<TurnSetup> {
    this.closing.signal.throwIfAborted();
    this.busy = true;
    this.config = config;
    if (this.stale) await this.restart();
    this.activeExtensions = await this.activate(signal);
    const { variablesLost } = this;
    this.variablesLost = false;
    const servers = Object.keys(config.mcp_servers).map((name) => `mcp-${name}`);
    const extensions = [...this.registry.states.keys(), ...servers];
    return { prompt: this.activeExtensions.prompt(), extensions, variablesLost };
  }

  prewarm(): void {
    if (!this.closing.signal.aborted) this.sandbox.start(this.config.sandbox);
  }

  /** Runs a slash command or expands a template. Resolves to `null` for any other text. */
  dispatch(text: string, signal: AbortSignal): Promise<SlashCommandResult | null> {
    return this.current().dispatch(text, this.contextOf({ signal }));
  }

  /** Never rejects. Once `signal` is aborted it ends soon, with the status `cancelled`. */
  async run(code: string, signal: AbortSignal): Promise<BlockResult> {
    const { host } = this.options;
    try {
      this.closing.signal.throwIfAborted();
      const limits = this.registry.tools.config.sandbox;
      const result = await this.sandbox.run(code, this.pythonHost(), limits, signal);
      const { output, error } = result;
      return { ...result, output: host.redact(output), error: error && host.redact(error) };
    } catch (error) {
      return { status: 'error', output: '', error: `Python could not start: ${messageOf(error)}` };
    }
  }

  /** Resolves to the reason why an extension rejects the final answer, or to `null`. */
  async validate(text: string, signal: AbortSignal): Promise<string | null> {
    const { host } = this.options;
    const answer = { text, changedFiles: this.registry.tools.edits.paths() };
    const refusal = await this.current().validate(answer, this.contextOf({ signal }));
    return refusal && host.redact(refusal);
  }

  recordingEdits<T>(work: () => Promise<T>, own?: (result: T) => readonly string[]): Promise<T> {
    return this.registry.tools.writer.recordingEdits(work, own);
  }

  /** Adds a sub-loop's edits to this turn's. Their paths are absolute, or relative to this `cwd`. */
  adopt(edits: readonly FileEdit[]): void {
    const { tools } = this.registry;
    tools.edits.add(edits.map((edit) => changeOf(edit, resolve(tools.policy.cwd, edit.path))));
  }

  endTurn(): FileEdit[] {
    this.busy = false;
    this.activeExtensions = undefined;
    return this.registry.tools.edits.take();
  }

  async completions(): Promise<Completion[]> {
    const activeExtensions = this.activeExtensions ?? (await this.activate(this.closing.signal));
    return activeExtensions.completions();
  }

  /** Applies new settings now if idle, and otherwise at the next turn. Only `reload` changes the policy. */
  async configure(config: Config): Promise<void> {
    this.config = config;
    if (!this.busy && this.registry.states.size > 0) await this.activate(this.closing.signal);
  }

  /** The next turn gets the current policy and extensions, and a new Python process. */
  reload(): void {
    this.stale = true;
  }

  memoryBytes(): number {
    return this.sandbox.residentBytes;
  }

  async dispose(): Promise<void> {
    this.closing.abort();
    await Promise.all([this.sandbox.stop(), this.registry.dispose()]);
  }

  private createRegistry(): ExtensionRegistry {
    const tools = new ToolServices(this.options, this.config);
    const self = selfExtension(tools, {
      activeExtensions: () => this.current(),
      states: () => this.registry.states,
      reload: () => this.reload(),
    });
    const own = [filesExtension(tools), shellExtension(tools), recordExtension(tools), self];
    return new ExtensionRegistry(tools, [...own, ...(this.options.extensions ?? [])]);
  }

  private async restart(): Promise<void> {
    const old = this.registry;
    this.registry = this.createRegistry();
    this.policy = this.config.policy;
    this.stale = false;
    this.variablesLost ||= this.sandbox.used;
    await Promise.all([this.sandbox.stop(), old.dispose()]);
  }

  private async activate(signal: AbortSignal): Promise<ActiveExtensions> {
    this.registry.tools.config = this.config;
    const active = await this.registry.activate(this.contextOf({ signal }));
    return new ActiveExtensions(active, this.options);
  }

  private current(): ActiveExtensions {
    if (!this.activeExtensions) throw new Error('No turn has begun.');
    return this.activeExtensions;
  }

  private pythonHost(): PythonHost {
    const { tools } = this.registry;
    const activeExtensions = this.current();
    const redacted = (_: string, value: unknown): unknown =>
      typeof value === 'string' ? tools.host.redact(value) : value;
    return {
      ...diskOf(tools),
      functions: Object.fromEntries(
        [...activeExtensions.functions].map(([name, { params = '' }]) => [name, params]),
      ),
      file: (question, scope) => answerFile(tools, question, scope),
      call: async (name, args, scope) => {
        const value = await activeExtensions.find(name).run(args, this.contextOf(scope));
        return JSON.parse(JSON.stringify(value ?? null, redacted)) as unknown;
      },
    };
  }

  private contextOf(scope: Partial<CallScope> & Pick<CallScope, 'signal'>): ToolContext {
    const { tools } = this.registry;
    return {
      cwd: tools.policy.cwd,
      check: tools.config.check ?? null,
      untimed: (work) => work(),
      withOwnTimeout: (work) => work(),
      mark: () => undefined,
      note: () => undefined,
      ...scope,
      askText: (question) => tools.host.askText(question, scope.signal),
      askCode: (question) => tools.host.askCode(question, scope.signal),
      exec: (command) => tools.exec(command, scope.signal),
    };
  }
}
