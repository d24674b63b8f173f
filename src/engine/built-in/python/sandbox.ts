import type { Installation } from '../../system/installation';
import type { BlockResult } from '../tools/types';
import { BlockRun, type PythonHost, type PythonLimits } from './block-run';
import { PythonProcess } from './python-process';

/** A Python whose variables persist between blocks. It is restarted if it has to be killed. */
export class PythonSandbox {
  private python?: PythonProcess;
  /** The one that ran the last block. */
  private last?: PythonProcess;
  private running?: Promise<BlockResult>;
  /** Whether the model expects earlier variables to exist. */
  used = false;

  constructor(private readonly installation: Installation) {}

  start(limits: PythonLimits): PythonProcess {
    if (!this.python?.alive) this.python = new PythonProcess(this.installation, limits.memory_mb);
    return this.python;
  }

  get residentBytes(): number {
    return this.python?.residentBytes ?? 0;
  }

  async run(
    code: string,
    pythonHost: PythonHost,
    limits: PythonLimits,
    signal: AbortSignal,
  ): Promise<BlockResult> {
    const python = this.start(limits);
    const note =
      this.used && python !== this.last
        ? '[Python was restarted, so earlier variables are gone.]\n'
        : '';
    this.last = python;
    const result = await (this.running = new BlockRun(python, pythonHost, limits).finish(
      code,
      signal,
    ));
    this.used = python.alive;
    return { ...result, output: note + result.output };
  }

  async stop(): Promise<void> {
    const { python } = this;
    this.used = false;
    python?.kill('The session was closed.');
    await Promise.all([python?.ended, this.running]);
  }
}
