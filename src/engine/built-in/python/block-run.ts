import type { Config } from '../../config/config';
import { messageOf } from '../../system/errors';
import type { BlockFlags, BlockResult, CallScope } from '../tools/types';
import { PausableTimeout } from './pausable-timeout';
import type { FileRequest, FileResponse, PythonMounts } from './protocol';
import type { FromPython, PythonProcess } from './python-process';

/** The functions and files that a block can use. */
export interface PythonHost extends PythonMounts {
  readonly functions: Readonly<Record<string, string>>;
  call(name: string, args: Record<string, unknown>, scope: CallScope): Promise<unknown>;
  /** Never rejects. */
  file(question: FileRequest, scope: CallScope): Promise<FileResponse>;
}

export type PythonLimits = Config['sandbox'];

/** How long Python has to react to an interrupt. A loop inside a built-in function never does. */
const GRACE_MS = 1500;
const MAX_WAIT_MS = 60_000;
/** A block's overall limit is its own timeout plus that of this many commands. */
const FULL_COMMANDS = 3;
const LOST = 'Its variables are gone; the next block starts in a new Python.';

/** The execution of one block of Python. */
export class BlockRun {
  private output = '';
  private stopped?: 'timeout' | 'cancelled';
  private marks: BlockFlags = {};
  private clock?: PausableTimeout;
  /** This timeout keeps running during commands, so that a block cannot start them forever. */
  private longClock?: PausableTimeout;
  private limitSeconds = 0;
  private tick?: NodeJS.Timeout;
  private grace?: NodeJS.Timeout;
  private readonly finished = new AbortController();
  private readonly calls = new Map<number, AbortController>();
  private readonly pending = new Set<Promise<void>>();

  constructor(
    private readonly python: PythonProcess,
    private readonly pythonHost: PythonHost,
    private readonly limits: PythonLimits,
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
      this.finished.signal.addEventListener('abort', notBegun);
      void python.ready.then(() => this.stopped ?? this.begin(code, resolve));
    });
    signal.removeEventListener('abort', cancel);
    python.listener = undefined;
    this.clock?.stop();
    this.longClock?.stop();
    clearTimeout(this.tick);
    clearTimeout(this.grace);
    this.finished.abort();
    await Promise.all(this.pending);
    return this.resultOf(error);
  }

  private begin(code: string, done: (error: string | null) => void): void {
    const { cwd, mounts, functions } = this.pythonHost;
    const { timeout_seconds, shell_timeout_seconds } = this.limits;
    const clock = (this.clock = this.clockFor(timeout_seconds));
    const long = (this.longClock = this.clockFor(
      timeout_seconds + FULL_COMMANDS * shell_timeout_seconds,
    ));
    const scope: CallScope = {
      signal: this.finished.signal,
      untimed: (work) => long.untimed(() => clock.untimed(work)),
      withOwnTimeout: clock.untimed,
      note: (text) => this.print(`[${text}]\n`),
      mark: (marks) => (this.marks = { ...this.marks, ...marks }),
    };
    this.python.listener = (message) =>
      message.type === 'done' ? done(message.error ?? null) : this.onMessage(message, scope);
    const maxOutput = this.limits.max_output_chars;
    this.python.send({ type: 'run', code, functions, maxOutput, cwd, mounts });
  }

  private clockFor(seconds: number): PausableTimeout {
    return new PausableTimeout(seconds * 1000, () => {
      this.limitSeconds ||= seconds;
      this.stop('timeout');
    });
  }

  private onMessage(message: FromPython, scope: CallScope): void {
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
        return this.track(this.call(message, scope));
      case 'abandon':
        return this.calls.get(message.id)?.abort();
      case 'file': {
        const answer = this.pythonHost.file(message, scope);
        return this.track(answer.then((value) => python.answer(value)));
      }
      default:
    }
  }

  private async call(
    { id, name, args }: FromPython & { type: 'call' },
    scope: CallScope,
  ): Promise<void> {
    const abandoned = new AbortController();
    this.calls.set(id, abandoned);
    const signal = AbortSignal.any([this.finished.signal, abandoned.signal]);
    try {
      signal.throwIfAborted();
      const value = await this.pythonHost.call(name, args, { ...scope, signal });
      this.python.send({ type: 'result', id, value });
    } catch (error) {
      if (!signal.aborted) this.python.send({ type: 'result', id, error: messageOf(error) });
    } finally {
      this.calls.delete(id);
    }
  }

  /** Python limits its own output, but the model's code could bypass that. */
  private print(text: string): void {
    this.output += text.slice(
      0,
      Math.max(2 * this.limits.max_output_chars + 100 - this.output.length, 0),
    );
  }

  private track(work: Promise<void>): void {
    this.pending.add(work);
    void work.then(() => this.pending.delete(work));
  }

  private stop(why: 'timeout' | 'cancelled'): void {
    if (this.stopped) return;
    this.stopped = why;
    this.finished.abort();
    if (!this.clock) return;
    this.python.send({ type: 'interrupt' });
    this.grace = setTimeout(
      () => this.python.kill('Python did not stop, and was ended.'),
      GRACE_MS,
    );
  }

  private resultOf(error: string | null): BlockResult {
    const { output, stopped, marks } = this;
    if (!stopped) return { ...marks, status: error ? 'error' : 'done', output, error };
    const why =
      stopped === 'timeout'
        ? `The block ran for its limit of ${Number(this.limitSeconds.toFixed(3))} s, and was stopped.`
        : 'The block was stopped, as its turn ended.';
    const after = this.python.alive ? 'Variables are kept.' : error;
    return { ...marks, status: stopped, output, error: `${why} ${after}` };
  }
}
