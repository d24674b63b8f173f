import { createInterface } from 'node:readline';
import { Readable, Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { ndJsonStream, type Stream } from '@agentclientprotocol/sdk';
import { steadyNow } from '../../system/clock';
import { spawnManaged, type ManagedProcess } from '../../system/managed-process';
import { oneLine } from '../../system/text';
import type { FailureKind } from '../agent';
import { invocationOf } from '../launch/program';
import type { AcpLaunchConfig } from './protocol';

const MINUTE_MS = 60_000;
const OUTPUT_KEPT = 20_000;
const OUTPUT_SHOWN = 300;
const STACK_FRAME = /^\s+at |^Node\.js v/;
const ERROR_LINE = /^\W*\w*(?:error|exception|fatal|panic)\b/i;
/** How long to wait for the last output, and for the process to exit by itself. */
const DRAIN_MS = 100;
const GRACE_MS = 1000;

/** Why a seat has failed. The message completes "gemini-1 failed: …". */
export class AcpError extends Error {
  constructor(
    message: string,
    readonly failure: FailureKind = 'lasting',
    readonly limitEnds: number | null = null,
  ) {
    super(message);
  }
}

/** An ACP agent's process. It is killed if it exceeds a limit. */
export class AcpProcess {
  readonly stream: Stream;
  /** Resolves once the process has failed or exited. */
  readonly failed: Promise<AcpError>;
  error: AcpError | undefined;
  /** When it last sent a message, by `steadyNow`. */
  lastMessageAt = steadyNow();
  private hasSpoken = false;
  private readonly process: ManagedProcess;
  private resolveFailed: (error: AcpError) => void = () => undefined;
  private minute = { from: steadyNow(), bytes: 0, lines: 0, invalidLines: 0 };
  /** The end of its output that was not protocol messages. */
  private otherOutput = '';

  constructor(private readonly config: AcpLaunchConfig) {
    const { program, agent, launch, env, limits } = config;
    const { file, args } = invocationOf(program, agent.args);
    const isLine = typeof args === 'string';
    const options = { cwd: launch.cwd, env, daemons: true, windowsVerbatimArguments: isLine };
    this.process = spawnManaged(file, isLine ? [args] : args, options);
    this.failed = new Promise((resolve) => (this.resolveFailed = resolve));
    const { child, ended } = this.process;
    const [input, output] = [child.stdin as Writable, child.stdout as Readable];
    this.stream = ndJsonStream(
      Writable.toWeb(input) as WritableStream<Uint8Array>,
      Readable.toWeb(output) as ReadableStream<Uint8Array>,
      { maxMessageBytes: limits.messageBytes },
    );
    output.on('data', (bytes: Buffer) => this.count('bytes', bytes.length));
    createInterface({ input: output })
      .on('line', (line) => this.onLine(line))
      .on('error', () => undefined);
    child.stderr?.setEncoding('utf8').on('data', (text: string) => {
      this.keepOutput(text);
      this.count('bytes', text.length);
    });
    void ended.then(async (error) => {
      if (error) return this.fail(new AcpError(`it could not be started: ${error.message}`));
      await sleep(DRAIN_MS);
      const how = child.signalCode
        ? `was ended by ${child.signalCode}`
        : `exited with code ${child.exitCode}`;
      // A program that cannot even start will not do better next time.
      const failure = this.hasSpoken ? 'passing' : 'lasting';
      this.fail(new AcpError(`it ${how}${this.outputSuffix}`, failure));
    });
  }

  /** That output, worded to be appended to an error message. */
  get outputSuffix(): string {
    const cause = causeIn(stripVTControlCharacters(this.otherOutput));
    return cause && `. It printed: ${cause}`;
  }

  /** Kills the process. Only the first error is kept. */
  fail(error: AcpError): void {
    this.resolveFailed((this.error ??= error));
    this.process.kill();
    this.process.child.stdout?.destroy();
  }

  async end(): Promise<void> {
    const { child, ended, kill } = this.process;
    child.stdin?.end();
    await Promise.race([ended, sleep(GRACE_MS)]);
    kill();
    await ended;
  }

  private onLine(line: string): void {
    if (/^\s*\{.*"jsonrpc"/s.test(line)) {
      this.lastMessageAt = steadyNow();
      this.hasSpoken = true;
    } else if (line.trim()) {
      this.keepOutput(`${line}\n`);
      this.count('invalidLines', 1);
    }
    this.count('lines', 1);
  }

  private keepOutput(text: string): void {
    this.otherOutput = (this.otherOutput + text).slice(-OUTPUT_KEPT);
  }

  private count(what: 'bytes' | 'lines' | 'invalidLines', amount: number): void {
    const { limits } = this.config;
    if (steadyNow() > this.minute.from + MINUTE_MS)
      this.minute = { from: steadyNow(), bytes: 0, lines: 0, invalidLines: 0 };
    if ((this.minute[what] += amount) <= limits[what] || this.error) return;
    const causes = {
      bytes: `it sent more than ${limits.bytes / 1e6} MB in a minute`,
      lines: `it sent more than ${limits.lines} messages in a minute`,
      invalidLines: `its output is not the Agent Client Protocol${this.outputSuffix}`,
    };
    this.fail(new AcpError(causes[what]));
  }
}

/** The last error that a program printed, without its stack. Otherwise the end of its output. */
function causeIn(output: string): string {
  const lines = output.split('\n').filter((line) => !STACK_FRAME.test(line));
  const error = lines.findLastIndex((line) => ERROR_LINE.test(line));
  const text = error < 0 ? lines.join('\n').slice(-OUTPUT_SHOWN) : lines.slice(error).join('\n');
  return oneLine(text, OUTPUT_SHOWN);
}
