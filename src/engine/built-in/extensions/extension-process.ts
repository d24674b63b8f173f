import { setMaxListeners } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import * as z from 'zod';
import { REASONING_LEVELS } from '../../config/schema';
import { untilAborted } from '../../system/abort';
import { messageOf, Refusal } from '../../system/errors';
import { spawnManaged, type ManagedProcess } from '../../system/managed-process';
import { PausableTimeout } from '../python/pausable-timeout';
import type { ToolboxOptions, ToolContext } from '../tools/types';
import type { Extension } from './api';
import { type FromExtension, manifestSchema, type ToExtension } from './manifest';

/** What a module or an MCP server is run with. */
export interface RunnerOptions extends Pick<
  ToolboxOptions,
  'installation' | 'home' | 'cwd' | 'env' | 'log'
> {
  /** How long it has to answer. */
  readonly seconds: () => number;
}

interface Pending {
  readonly context: ToolContext;
  readonly clock: PausableTimeout;
  readonly settle: (outcome: { value?: unknown; error?: string }) => void;
  requests: number;
}

/** A call's timeout is paused during its requests, so their number has to be limited. */
const MAX_REQUESTS = 50;

const question = z
  .object({
    prompt: z.string().optional(),
    messages: z
      .array(z.strictObject({ role: z.enum(['user', 'assistant']), text: z.string() }))
      .optional(),
    system: z.string().optional(),
    prefer: z.array(z.string()).optional(),
    cheapest: z.boolean().optional(),
    reasoning: z.enum(REASONING_LEVELS).optional(),
    temperature: z.number().min(0).max(2).optional(),
  })
  .refine(
    ({ prompt, messages }) => prompt !== undefined || messages?.length,
    'expected a prompt, or messages',
  );

/** One extension's module in a process of its own, which is killed if it hangs and started again on demand. */
export class ExtensionProcess {
  private running?: { process: ManagedProcess; pending: Map<number, Pending> };
  private ids = 0;

  constructor(
    private readonly file: string,
    private readonly options: RunnerOptions,
  ) {}

  /** Returns a proxy for the extension, whose functions call into the process. */
  async load(context: ToolContext): Promise<Extension<ToolContext>> {
    const parsed = manifestSchema.safeParse(await this.call([], [], context));
    if (!parsed.success) {
      throw new Refusal(
        parsed.error.issues
          .map(({ path, message }) => [path.join('.'), message].filter(Boolean).join(': '))
          .join('; '),
      );
    }
    const { active, prompt, validate, functions, commands, ...plain } = parsed.data;
    const text = async (path: string[], args: unknown[], scope: ToolContext): Promise<string> => {
      const value = (await this.call(path, args, scope)) ?? '';
      if (typeof value === 'string') return value;
      throw new Refusal(`${path.join('.')} must return text or nothing, not a ${typeof value}`);
    };
    return {
      ...plain,
      active: active && (async (scope) => Boolean(await this.call(['active'], [], scope))),
      prompt: prompt === true ? (scope) => text(['prompt'], [], scope) : prompt,
      validate: validate && ((answer, scope) => text(['validate'], [answer], scope)),
      functions: mapValues(functions, (each, name) => ({
        ...each,
        run: (args: unknown, scope: ToolContext) =>
          scope
            .withOwnTimeout(() => this.call(['functions', name, 'run'], [args], scope))
            .catch((error: unknown) => {
              throw new Refusal(`The extension ${plain.name} failed: ${messageOf(error)}`);
            }),
      })),
      commands: mapValues(commands, (each, name) => ({
        ...each,
        run: (args: string, scope: ToolContext) => text(['commands', name, 'run'], [args], scope),
      })),
    };
  }

  async stop(): Promise<void> {
    const { process } = this.running ?? {};
    this.running = undefined;
    process?.kill();
    await process?.ended;
  }

  private call(path: string[], args: unknown[], scope: ToolContext): Promise<unknown> {
    const { process, pending } = (this.running ??= this.start());
    const id = this.ids++;
    const seconds = this.options.seconds();
    const abort = (): void => send(process, { type: 'abort', id });
    const outcome = new Promise((resolve, reject) => {
      const settle: Pending['settle'] = ({ value, error }) => {
        pending.delete(id);
        clock.stop();
        scope.signal.removeEventListener('abort', abort);
        if (error === undefined) resolve(value);
        else reject(new Refusal(error));
      };
      const clock = new PausableTimeout(seconds * 1000, () => {
        settle({ error: `it did not answer within ${seconds} s` });
        if (this.running?.process === process) void this.stop();
      });
      pending.set(id, { context: scope, clock, settle, requests: 0 });
    });
    send(process, { type: 'call', id, path, args, cwd: scope.cwd, check: scope.check });
    // Every extension may be asked at once, under the one signal.
    setMaxListeners(Infinity, scope.signal);
    scope.signal.addEventListener('abort', abort);
    return untilAborted(outcome, scope.signal);
  }

  private start(): NonNullable<ExtensionProcess['running']> {
    const { installation, env, log } = this.options;
    const script = join(installation.dist, 'extension-process.js');
    const process = spawnManaged(installation.node, ['--no-warnings', script, this.file], {
      cwd: installation.dist,
      env: { ...env, ELECTRON_RUN_AS_NODE: '1' },
      stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
    });
    const pending = new Map<number, Pending>();
    for (const stream of [process.child.stdout, process.child.stderr]) {
      if (stream) createInterface(stream).on('line', (line) => log.info(`${this.file}: ${line}`));
    }
    process.child.on('message', (message: FromExtension | null) => {
      if (message?.type === 'outcome') pending.get(message.id)?.settle(message);
      if (message?.type === 'request') void serve(process, message, pending.get(message.call));
    });
    void process.ended.then((error) => {
      if (this.running?.process === process) this.running = undefined;
      const why =
        error?.message ??
        `its process ended (${process.child.exitCode ?? process.child.signalCode})`;
      for (const each of pending.values()) each.settle({ error: why });
    });
    return { process, pending };
  }
}

async function serve(
  process: ManagedProcess,
  { id, name, arg }: FromExtension & { type: 'request' },
  call?: Pending,
): Promise<void> {
  try {
    if (!call) throw new Refusal(`${name} was used after its call had returned`);
    if (++call.requests > MAX_REQUESTS)
      throw new Refusal(`one call may make ${MAX_REQUESTS} requests`);
    const { context, clock } = call;
    const value = await clock.untimed<unknown>(() =>
      name === 'exec' ? context.exec(z.string().parse(arg)) : context[name](question.parse(arg)),
    );
    send(process, { type: 'outcome', id, value });
  } catch (error) {
    const why = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
    send(process, { type: 'outcome', id, error: why });
  }
}

/** If the process has exited, its `ended` handler fails the pending calls. */
function send({ child }: ManagedProcess, message: ToExtension): void {
  if (child.connected) child.send(message, () => undefined);
}

function mapValues<A, B>(
  record: Record<string, A>,
  change: (value: A, key: string) => B,
): Record<string, B> {
  return Object.fromEntries(
    Object.entries(record).map(([key, value]) => [key, change(value, key)]),
  );
}
