import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import * as z from 'zod';
import type { Installation } from '../../system/installation';
import { spawnManaged, type ManagedProcess } from '../../system/managed-process';
import { ANSWER, FILE_OPERATIONS, type ToPython } from './protocol';

const bytes = z.number();
const id = z.number();

/** The model's code can send anything, so every message is validated. */
const fromPython = z.discriminatedUnion('type', [
  z.object({ type: z.literal('ready'), bytes }),
  z.object({ type: z.literal('pulse'), bytes: bytes.optional() }),
  z.object({ type: z.literal('done'), bytes, error: z.string().optional() }),
  z.object({ type: z.literal('print'), text: z.string() }),
  z.object({ type: z.literal('wait'), ms: z.number() }),
  z.object({
    type: z.literal('call'),
    id,
    name: z.string(),
    args: z.record(z.string(), z.unknown()),
  }),
  z.object({ type: z.literal('abandon'), id }),
  z.object({
    type: z.literal('file'),
    operation: z.enum(FILE_OPERATIONS),
    path: z.string(),
    operand: z.string().optional(),
  }),
]);

export type FromPython = z.output<typeof fromPython>;

const MB = 2 ** 20;
const WASM_PAGES_PER_MB = 16;
/** The extra memory that V8 may use to recompile Python's hot code. */
const COMPILER_MB = 128;

/** One Python process: its start, its memory cap and its end. */
export class PythonProcess {
  /** Resolves to a message for the model that says why the process ended. */
  readonly ended: Promise<string>;
  readonly ready: Promise<void>;
  alive = true;
  residentBytes = 0;
  listener?: (message: FromPython) => void;
  private readonly process: ManagedProcess;
  private cause?: string;
  private maxBytes = Infinity;

  constructor(
    { dist, node }: Installation,
    private readonly memoryMb: number,
  ) {
    const folder = realpathSync(join(dist, 'python'));
    const known = process.allowedNodeEnvironmentFlags;
    const flags = [
      known.has('--permission') ? '--permission' : '--experimental-permission',
      `--allow-fs-read=${folder}`,
      '--disallow-code-generation-from-strings',
      `--wasm-max-mem-pages=${memoryMb * WASM_PAGES_PER_MB}`,
      '--no-warnings',
    ];
    this.process = spawnManaged(node, [...flags, join(folder, 'main.js')], {
      cwd: folder,
      env: { ELECTRON_RUN_AS_NODE: '1' },
    });
    const { stdout, stderr } = this.process.child;
    let errorOutput = '';
    stderr?.on('data', (chunk) => (errorOutput = `${errorOutput}${chunk}`.slice(-500)));
    this.ready = new Promise((resolve) => {
      createInterface(stdout as Readable).on('line', (line) => this.onLine(line, resolve));
    });
    this.ended = this.process.ended.then((error) => {
      this.alive = false;
      this.residentBytes = 0;
      const last = error?.message ?? errorOutput.trim().split('\n').at(-1);
      return this.cause ?? `Python ended unexpectedly${last ? ` (${last})` : ''}.`;
    });
  }

  send(message: ToPython): void {
    this.process.child.stdin?.write(`${JSON.stringify(message)}\n`);
  }

  answer(value: unknown): void {
    this.process.child.stdin?.write(`${ANSWER}${JSON.stringify(value)}\n`);
  }

  kill(cause: string): void {
    this.cause ??= cause;
    this.alive = false;
    this.process.kill();
  }

  private onLine(line: string, ready: () => void): void {
    if (!this.alive) return;
    let message: FromPython;
    try {
      message = fromPython.parse(JSON.parse(line));
    } catch {
      return this.kill('Python sent something that Vis does not understand, and was ended.');
    }
    if ('bytes' in message) this.residentBytes = message.bytes ?? this.residentBytes;
    // Python's scratch disk lies outside its own heap, so the whole process is watched as well.
    if (this.residentBytes > this.maxBytes) {
      return this.kill(`Python used more than its ${this.memoryMb} MB of memory, and was ended.`);
    }
    if (message.type !== 'ready') return this.listener?.(message);
    this.maxBytes = Math.min(this.maxBytes, message.bytes + (2 * this.memoryMb + COMPILER_MB) * MB);
    ready();
  }
}
