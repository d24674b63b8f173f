import { type ChildProcess, spawn } from 'node:child_process';
import { closeSync, mkdirSync, openSync, statSync } from 'node:fs';
import type { Socket } from 'node:net';
import { join } from 'node:path';
import type { Variables } from '../agents/launch/shell-environment';
import type { Installation } from '../system/installation';
import { leaseFolder } from '../service/lease';
import type { Secrets } from '../service/service';

const MAX_LOG_BYTES = 1024 * 1024;

/** All that a detached engine starts from. It comes through a pipe, as it holds keys. */
export interface EngineLaunchConfig {
  readonly root: string;
  readonly home: string;
  readonly variables: Variables;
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
  private charged = '';

  constructor(
    private readonly installation: Installation,
    private readonly state: string,
  ) {}

  /** Has one waiting with this charge, or none. */
  keep(charge: EngineLaunchConfig | null): void {
    const text = JSON.stringify(charge);
    if (charge === null) {
      this.child?.stdin?.end(`${text}\n`);
      this.child = undefined;
    } else if (!this.child || text !== this.charged) {
      (this.child ??= this.start()).stdin?.write(`${text}\n`);
    }
    this.charged = text;
  }

  /** Lets it take over now. */
  release(): void {
    this.child?.stdin?.end();
    this.child = undefined;
  }

  private start(): ChildProcess {
    const { node, dist } = this.installation;
    const path = engineLog(this.state);
    mkdirSync(leaseFolder(this.state), { recursive: true });
    const full = (statSync(path, { throwIfNoEntry: false })?.size ?? 0) > MAX_LOG_BYTES;
    const log = openSync(path, full ? 'w' : 'a');
    const child = spawn(node, [join(dist, 'engine.js')], {
      cwd: leaseFolder(this.state),
      detached: true,
      windowsHide: true,
      stdio: ['pipe', log, log],
      env: { ELECTRON_RUN_AS_NODE: '1', SystemRoot: process.env.SystemRoot },
    });
    closeSync(log);
    const forget = (): void => void (this.child === child && (this.child = undefined));
    child.on('error', forget).on('exit', forget).unref();
    (child.stdin as Socket | null)?.on('error', forget).unref();
    return child;
  }
}
