import { messageOf } from '../../system/errors';
import type { Config } from '../../config/config';
import type { BlockResult } from '../toolbox';
import { Clock } from './clock';
import type { Disk, FileAnswer, FileQuestion } from './protocol';
import type { FromPython, PythonProcess } from './python-process';

/** What work on Python's behalf is told. */
export interface Scope {
  /** Aborted once Python no longer waits for the result. */
  readonly signal: AbortSignal;
  readonly untimed: Clock['untimed'];
  readonly note: (text: string) => void;
}

/** What a block can reach. */
export interface World extends Disk {
  readonly functions: Readonly<Record<string, string>>;
  call(name: string, args: Record<string, unknown>, scope: Scope): Promise<unknown>;
  /** Never rejects. */
  file(question: FileQuestion, scope: Scope): Promise<FileAnswer>;
}

export type Limits = Config['sandbox'];

/** How long Python has to heed an interrupt, which a loop inside a built-in never does. */
const GRACE_MS = 1500;
const MAX_WAIT_MS = 60_000;
const LOST = 'Its variables are gone; the next block starts in a new Python.';

/** One block, from its start to its end. */
export class Run {
  private output = '';
  private stopped?: 'timeout' | 'cancelled';
  private clock?: Clock;
  private tick?: NodeJS.Timeout;
  private grace?: NodeJS.Timeout;
  private readonly over = new AbortController();
  private readonly calls = new Map<number, AbortController>();
  private readonly pending = new Set<Promise<void>>();

  constructor(
    private readonly python: PythonProcess,
    private readonly world: World,
    private readonly limits: Limits,
  ) {}

  async finish(code: string, signal: AbortSignal): Promise<BlockResult> {
    const { python } = this;
    const cancel = (): void => this.stop('cancelled');
    signal.addEventListener('abort', cancel);
    const error = await new Promise<string | null>((resolve) => {
      void python.ended.then((why) => resolve(`${why} ${LOST}`));
      if (signal.aborted) cancel();
      const notBegun = (): void => (this.clock ? undefined : resolve(null));
      if (this.stopped) return notBegun();
      this.over.signal.addEventListener('abort', notBegun);
      void python.ready.then(() => this.stopped ?? this.begin(code, resolve));
    });
    signal.removeEventListener('abort', cancel);
    python.listener = undefined;
    this.clock?.stop();
    clearTimeout(this.tick);
    clearTimeout(this.grace);
    this.over.abort();
    await Promise.all(this.pending);
    return this.resultOf(error);
  }

  private begin(code: string, done: (error: string | null) => void): void {
    const { cwd, mounts, functions } = this.world;
    this.clock = new Clock(this.limits.timeout_seconds * 1000, () => this.stop('timeout'));
    const { untimed } = this.clock;
    this.python.listener = (message) =>
      message.type === 'done' ? done(message.error ?? null) : this.hear(message, untimed);
    const maxOutput = this.limits.max_output_chars;
    this.python.send({ type: 'run', code, functions, maxOutput, cwd, mounts });
  }

  private hear(message: FromPython, untimed: Scope['untimed']): void {
    const { python } = this;
    switch (message.type) {
      case 'print':
        return this.print(message.text);
      case 'pulse':
        return python.answer(this.stopped !== undefined);
      case 'wait':
        clearTimeout(this.tick);
        this.tick = setTimeout(
          () => python.send({ type: 'tick' }),
          Math.min(message.ms, MAX_WAIT_MS),
        );
        return;
      case 'call':
        return this.follow(this.call(message, untimed));
      case 'abandon':
        return this.calls.get(message.id)?.abort();
      case 'file': {
        const answer = this.world.file(message, {
          signal: this.over.signal,
          untimed,
          note: this.note,
        });
        return this.follow(answer.then((value) => python.answer(value)));
      }
      default:
    }
  }

  private async call(
    { id, name, args }: FromPython & { type: 'call' },
    untimed: Scope['untimed'],
  ): Promise<void> {
    const abandoned = new AbortController();
    this.calls.set(id, abandoned);
    const signal = AbortSignal.any([this.over.signal, abandoned.signal]);
    try {
      signal.throwIfAborted();
      const value = await this.world.call(name, args, { signal, untimed, note: this.note });
      this.python.send({ type: 'result', id, value });
    } catch (error) {
      if (!signal.aborted) this.python.send({ type: 'result', id, error: messageOf(error) });
    } finally {
      this.calls.delete(id);
    }
  }

  /** Python keeps to the cap by itself, unless the model's code has got round it. */
  private print(text: string): void {
    this.output += text.slice(
      0,
      Math.max(2 * this.limits.max_output_chars + 100 - this.output.length, 0),
    );
  }

  private readonly note = (text: string): void => this.print(`[${text}]\n`);

  private follow(work: Promise<void>): void {
    this.pending.add(work);
    void work.then(() => this.pending.delete(work));
  }

  private stop(why: 'timeout' | 'cancelled'): void {
    if (this.stopped) return;
    this.stopped = why;
    this.over.abort();
    if (!this.clock) return;
    this.python.send({ type: 'interrupt' });
    this.grace = setTimeout(
      () => this.python.kill('Python did not stop, and was ended.'),
      GRACE_MS,
    );
  }

  private resultOf(error: string | null): BlockResult {
    const { output, stopped } = this;
    if (!stopped) return { status: error ? 'error' : 'done', output, error };
    const why =
      stopped === 'timeout'
        ? `The block ran for its limit of ${this.limits.timeout_seconds} s, and was stopped.`
        : 'The block was stopped, as its turn ended.';
    const after = this.python.alive ? 'Variables are kept.' : error;
    return { status: stopped, output, error: `${why} ${after}` };
  }
}
