import type { ChildProcess } from 'node:child_process';
import type { Socket } from 'node:net';
import { join } from 'node:path';
import type { ShellVariables } from '../agents/launch/shell-environment';
import { leaseFolder } from '../service/lease';
import type { Secrets } from '../service/service';
import { spawnDaemon } from '../system/daemon';
import type { Installation } from '../system/installation';

/** All that a detached engine starts from. It comes through a pipe, as it holds keys. */
export interface EngineLaunchConfig {
  readonly root: string;
  readonly home: string;
  readonly variables: ShellVariables;
  readonly secrets: Secrets;
  /** How long it leaves the lease to a window that may be about to take it. */
  readonly graceMs: number;
}

export function engineLog(state: string): string {
  return join(leaseFolder(state), 'engine.log');
}

/**
 * A small process that waits on a pipe, and becomes the detached engine when that closes. So the one
 * mechanism serves a command that needs an engine, a window that closes, and a `kill -9`.
 */
export class Standby {
  private child: ChildProcess | undefined;
  private lastConfig = '';

  constructor(
    private readonly installation: Installation,
    private readonly state: string,
  ) {}

  /** Keeps a standby process waiting with this config. `null` ends it. */
  keep(config: EngineLaunchConfig | null): void {
    const text = JSON.stringify(config);
    if (config === null) {
      this.child?.stdin?.end(`${text}\n`);
      this.child = undefined;
    } else if (!this.child || text !== this.lastConfig) {
      (this.child ??= this.start()).stdin?.write(`${text}\n`);
    }
    this.lastConfig = text;
  }

  /** Lets it take over now. */
  release(): void {
    this.child?.stdin?.end();
    this.child = undefined;
  }

  private start(): ChildProcess {
    const child = spawnDaemon(this.installation, 'engine.js', engineLog(this.state), 'log');
    const forget = (): void => void (this.child === child && (this.child = undefined));
    child.on('error', forget).on('exit', forget).unref();
    (child.stdin as Socket | null)?.on('error', forget).unref();
    return child;
  }
}
