// Runs one extension, so that it cannot crash Vis or other extensions.
import { pathToFileURL } from 'node:url';
import { messageOf } from '../../system/errors';
import type { ExtensionContext } from './api';
import type { ExtensionCallResult, FromExtension, ToExtension } from './manifest';

type Call = ToExtension & { type: 'call' };

const running = new Map<number, AbortController>();
const waiting = new Map<number, (outcome: ExtensionCallResult) => void>();
let requests = 0;

const send = (message: FromExtension): void => void process.send?.(message);

async function load(): Promise<unknown> {
  const module = (await import(pathToFileURL(process.argv[2] ?? '').href)) as { default?: unknown };
  if (typeof module.default === 'object' && module.default) return module.default;
  throw new Error('it must export an object by default');
}

function contextOf({ id: call, cwd, check }: Call, signal: AbortSignal): ExtensionContext {
  const request =
    <T>(name: 'askText' | 'askCode' | 'exec') =>
    async (arg: unknown): Promise<T> => {
      const id = requests++;
      send({ type: 'request', id, call, name, arg });
      const { value, error } = await new Promise<ExtensionCallResult>((resolve) =>
        waiting.set(id, resolve),
      );
      waiting.delete(id);
      if (error !== undefined) throw new Error(error);
      return value as T;
    };
  return {
    cwd,
    check,
    signal,
    askText: request('askText'),
    askCode: request('askCode'),
    exec: request('exec'),
  };
}

/** Calls the function at `path` in the extension. The empty path asks for its manifest. */
async function perform(call: Call, signal: AbortSignal): Promise<unknown> {
  const extension = await load();
  const name = call.path.at(-1);
  if (name === undefined) {
    return JSON.parse(
      JSON.stringify(extension, (_, value: unknown) => typeof value === 'function' || value),
    );
  }
  const owner = call.path
    .slice(0, -1)
    .reduce((each, key) => (each as Record<string, unknown>)[key], extension);
  return (owner as Record<string, (...args: unknown[]) => unknown>)[name]?.(
    ...call.args,
    contextOf(call, signal),
  );
}

async function answer(call: Call): Promise<void> {
  const { id } = call;
  const controller = new AbortController();
  running.set(id, controller);
  try {
    send({ type: 'outcome', id, value: await perform(call, controller.signal) });
  } catch (error) {
    send({ type: 'outcome', id, error: messageOf(error) });
  } finally {
    running.delete(id);
  }
}

delete process.env.ELECTRON_RUN_AS_NODE;
process.on('message', (message: ToExtension) => {
  if (message.type === 'call') void answer(message);
  else if (message.type === 'abort') running.get(message.id)?.abort();
  else waiting.get(message.id)?.(message);
});
