import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Need } from '../overview/needs-you';
import { steadyNow } from '../system/clock';
import { readJsonOrSkip, writeJson, writeText } from '../system/files';
import type { Log } from '../system/log';
import { resultOf } from '../system/process-result';
import { childEnvironment } from '../system/programs';
import { Scheduler } from '../system/scheduler';
import { spawnManaged } from '../system/managed-process';
import { oneLine, printable, firstLines } from '../system/text';
import { notifyFailureFile } from '../service/lease';
import { ifWritable } from '../system/errors';

const MAX_LINES = 10;
const COMMAND_S = 30;
const MAX_TRIES = 3;

export interface NotifierHost {
  readonly root: string;
  readonly state: string;
  readonly log: Log;
  /** How long news is gathered, and the least time between two notices. */
  readonly gatherMs: number;
  readonly gapMs: number;
  /** The user's `notify:` command, if they have one. */
  command(): Promise<string | undefined>;
  needs(): Need[];
}

/** Runs the user's own command when something needs them, and when a run ends. */
export class Notifier {
  private readonly scheduler: Scheduler;
  private readonly news: string[] = [];
  private sentAt = -Infinity;
  private failures = 0;
  /** The needs that the user has been told of. Also kept here, as the disk may be full. */
  private told: string[] | undefined;

  constructor(private readonly host: NotifierHost) {
    this.scheduler = new Scheduler(() => this.send(), host.log);
  }

  poke(): void {
    this.scheduler.soon(Math.max(this.host.gatherMs, this.sentAt + this.host.gapMs - steadyNow()));
  }

  tell(text: string): void {
    this.news.push(text);
    this.poke();
  }

  /** What no later engine would find is sent now. */
  async dispose(): Promise<void> {
    await this.scheduler.stop();
    if (this.news.length > 0) await this.send();
  }

  private async send(): Promise<void> {
    const { root, state, log } = this.host;
    const ended = this.news.splice(0);
    const command = await this.host.command();
    if (command === undefined) return;
    // Kept on disk, so that the next engine does not say it all again.
    const path = join(state, 'notified.json');
    const told = (this.told ??= readJsonOrSkip<string[]>(path) ?? []);
    const needs = this.host.needs();
    const ids = needs.map(({ env, id }) => `${env} ${id}`);
    const mark = (): void => {
      this.told = ids;
      if (ids.join() !== told.join()) ifWritable(() => writeJson(path, ids));
    };
    const fresh = needs.filter((_, at) => !told.includes(ids[at] ?? '')).map(({ text }) => text);
    const lines = [...ended, ...fresh].map((line) => oneLine(line, 300));
    if (lines.length === 0) return mark();
    this.sentAt = steadyNow();
    const started = spawnManaged(command, [], {
      cwd: root,
      env: childEnvironment(process.env),
      shell: true,
    });
    started.child.stdin?.end(`${printable(firstLines(lines, MAX_LINES).join('\n'))}\n`);
    const { code, output } = await resultOf(started, COMMAND_S);
    if (code === 0) rmSync(notifyFailureFile(state), { force: true });
    else
      ifWritable(() =>
        writeText(notifyFailureFile(state), `${oneLine(output, 300)} (exit ${code})`),
      );
    this.failures = code === 0 ? 0 : (this.failures + 1) % MAX_TRIES;
    if (this.failures > 0) {
      this.news.unshift(...ended);
      return this.poke();
    }
    mark();
    if (code !== 0)
      log.error(
        `The notify command failed ${MAX_TRIES} times: ${oneLine(output, 300)} (exit ${code})`,
      );
  }
}
