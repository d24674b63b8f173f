import { randomBytes } from 'node:crypto';
import { existsSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ifExists, Refusal, unless } from '../../system/errors';
import { readJsonOrSkip, writeJson } from '../../system/files';
import { isRunning } from '../../system/process';

const POLL_MS = 100;

/** What an agent asks permission for. */
export interface Permission {
  /** A `question` is answered with text. A `plan` comes from the agent's own plan mode. */
  readonly kind: 'command' | 'edit' | 'tool' | 'question' | 'plan';
  readonly tool: string;
  /** The whole command, diff, arguments, question or plan. */
  readonly subject: string;
  /** The answers that a question offers. */
  readonly options?: readonly string[];
}

export interface PendingPermission extends Permission {
  readonly id: string;
  /** The process that waits for the answer. The request ends with it. */
  readonly pid: number;
}

export interface PermissionVerdict {
  readonly allowed: boolean;
  /** The reason for a denial, or the answer to a question. */
  readonly text: string | null;
}

export interface OpenPermission {
  readonly verdict: Promise<PermissionVerdict | null>;
  /** Returns whether the request was still open. */
  readonly withdraw: () => boolean;
}

/**
 * A seat's open permission requests, one file each, in private state. The asking process polls for
 * the answer, so any of the user's processes can give it at any time.
 */
export class Permissions {
  readonly folder: string;

  constructor(seatFolder: string) {
    this.folder = join(seatFolder, 'permissions');
  }

  /** Oldest first. */
  pending(): PendingPermission[] {
    const names = ifExists(() => readdirSync(this.folder)) ?? [];
    return names
      .filter(
        (name) => name.endsWith('.asked') && !names.includes(name.replace(/asked$/, 'answer')),
      )
      .flatMap(
        (name) => readJsonOrSkip<PendingPermission & { at: number }>(join(this.folder, name)) ?? [],
      )
      .filter(({ pid }) => isRunning(pid))
      .sort((a, b) => a.at - b.at);
  }

  /** Resolves to the user's verdict, or to `null` once it is withdrawn or no longer `wanted`. */
  ask(permission: Permission, wanted: () => boolean): Promise<PermissionVerdict | null> {
    return this.open(permission, wanted).verdict;
  }

  /** Like `ask`, for a caller that can also get the answer elsewhere. */
  open(permission: Permission, wanted = (): boolean => true): OpenPermission {
    const id = randomBytes(4).toString('hex');
    writeJson(this.path(id, 'asked'), { ...permission, id, pid: process.pid, at: Date.now() });
    return { verdict: this.verdictOn(id, wanted), withdraw: () => this.close(id, null) };
  }

  private async verdictOn(id: string, wanted: () => boolean): Promise<PermissionVerdict | null> {
    for (; existsSync(this.folder); await sleep(POLL_MS)) {
      if (!wanted()) this.withdraw(id);
      const verdict = readJsonOrSkip<PermissionVerdict | null>(this.path(id, 'answer'));
      if (verdict === undefined) continue;
      rmSync(this.path(id, 'asked'), { force: true });
      return verdict;
    }
    return null;
  }

  /** Throws if the request has already been answered or withdrawn. */
  answer(id: string, verdict: PermissionVerdict): void {
    if (this.pending().some((each) => each.id === id) && this.close(id, verdict)) return;
    throw new Refusal(`The request ${id} is no longer open. See: vis status`);
  }

  /** Whether the user gave a verdict on it through Vis. */
  wasAnswered(id: string): boolean {
    return !!readJsonOrSkip<PermissionVerdict | null>(this.path(id, 'answer'));
  }

  withdraw(id: string): void {
    this.close(id, null);
  }

  /** Returns false if the request already had an answer. */
  private close(id: string, verdict: PermissionVerdict | null): boolean {
    const write = (): true => {
      writeFileSync(this.path(id, 'answer'), JSON.stringify(verdict), { flag: 'wx' });
      return true;
    };
    return unless(['EEXIST', 'ENOENT'], write) ?? false;
  }

  private path(id: string, stage: 'asked' | 'answer'): string {
    return join(this.folder, `${id}.${stage}`);
  }
}
