import { untilAborted } from '../../system/abort';
import { messageOf } from '../../system/errors';
import type { ToolServices } from '../tools/tool-services';
import type { ToolContext } from '../tools/types';
import type { Extension } from './api';
import { inOrder } from './order';
import { type ExtensionSource, mcpSources, moduleSources } from './sources';

export type LoadedExtension = Extension<ToolContext>;

export interface ActiveExtension {
  readonly extension: LoadedExtension;
  readonly prompt: string;
}

interface Loading {
  readonly source: ExtensionSource;
  readonly extension: Promise<LoadedExtension | undefined>;
}

const MAX_PROMPT = 100_000;

/** A session's extensions: which are loaded, which are active, and what went wrong with the rest. */
export class ExtensionRegistry {
  /** The last known state of each extension, as shown to the user. */
  readonly states = new Map<string, string>();
  private modules?: ExtensionSource[];
  private readonly loads = new Map<string, Loading>();
  /** Extensions that failed at the start of a turn, and are not tried again. */
  private readonly broken = new Set<LoadedExtension>();
  private readonly reported = new Set<string>();
  private readonly closing = new AbortController();

  constructor(
    readonly tools: ToolServices,
    private readonly own: readonly LoadedExtension[],
  ) {}

  /** Returns the active extensions in order, under the current config. */
  async activate(context: ToolContext): Promise<ActiveExtension[]> {
    const loaded = await untilAborted(this.load(context), context.signal);
    const { ordered, errors } = inOrder([...this.own, ...loaded]);
    for (const [name, why] of errors) this.fail('extension', name, why);
    // All are asked at once, so that slow ones do not add up.
    const asked = new Map<string, Promise<ActiveExtension | undefined>>();
    for (const extension of ordered) {
      const needed = Promise.all((extension.requires ?? []).map(async (name) => asked.get(name)));
      asked.set(
        extension.name,
        needed.then((each) => this.ask(extension, each.every(Boolean), context)),
      );
    }
    return (await Promise.all(asked.values())).filter((each) => each !== undefined);
  }

  async dispose(): Promise<void> {
    this.closing.abort();
    await Promise.all([...this.loads.keys()].map((key) => this.unload(key)));
  }

  private async ask(
    extension: LoadedExtension,
    supported: boolean,
    context: ToolContext,
  ): Promise<ActiveExtension | undefined> {
    const { name, active, prompt = '' } = extension;
    const leave = (state: string): undefined => void this.states.set(name, state);
    if (this.tools.config.extensions[name] === false) return leave('turned off in the settings');
    if (this.broken.has(extension)) return undefined;
    if (!supported) return leave('inactive, because one that it requires is inactive');
    try {
      if (active && !(await active(context))) return leave('inactive');
      const text = typeof prompt === 'string' ? prompt : await prompt(context);
      if (text.length > MAX_PROMPT) throw new Error(`its prompt is over ${MAX_PROMPT} characters`);
      this.states.set(name, 'active');
      return { extension, prompt: text.trim() };
    } catch (error) {
      context.signal.throwIfAborted();
      this.broken.add(extension);
      return this.fail('extension', name, messageOf(error));
    }
  }

  private async load(context: ToolContext): Promise<LoadedExtension[]> {
    this.closing.signal.throwIfAborted();
    const sources = [...mcpSources(this.tools), ...(this.modules ??= moduleSources(this.tools))];
    const stale = [...this.loads.keys()].filter(
      (key) => !sources.some((source) => source.key === key),
    );
    const loads = sources.map((source) => {
      const loading = this.loads.get(source.key) ?? {
        source,
        extension: this.start(source, context),
      };
      this.loads.set(source.key, loading);
      return loading.extension;
    });
    await Promise.all(stale.map((key) => this.unload(key)));
    return (await Promise.all(loads)).filter((each) => each !== undefined);
  }

  /** Loading continues if the turn is stopped, so that Stop does not count as a failure. */
  private async start(
    { kind, name, runner }: ExtensionSource,
    context: ToolContext,
  ): Loading['extension'] {
    const { signal } = this.closing;
    try {
      return await runner.load({ ...context, signal });
    } catch (error) {
      await runner.stop();
      return signal.aborted ? undefined : this.fail(kind, name, messageOf(error));
    }
  }

  private async unload(key: string): Promise<void> {
    const loading = this.loads.get(key);
    this.loads.delete(key);
    await loading?.source.runner.stop();
    this.states.delete((await loading?.extension)?.name ?? '');
  }

  private fail(kind: ExtensionSource['kind'], name: string, why: string): undefined {
    const text = `The ${kind} ${name} is off until /reload: ${why}`;
    this.states.set(kind === 'extension' ? name : `${kind} ${name}`, `failed: ${why}`);
    if (!this.reported.has(text)) this.tools.host.notice(this.tools.host.redact(text));
    this.reported.add(text);
  }
}
