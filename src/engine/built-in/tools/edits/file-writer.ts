import { accessSync, constants } from 'node:fs';
import { join, sep } from 'node:path';
import pLimit from 'p-limit';
import { messageOf, Refusal } from '../../../system/errors';
import type { ToolApprovals } from '../../policy/approvals';
import type { FilePolicy } from '../../policy/file-policy';
import { MAX_FILE_BYTES, readBytes } from '../text-file';
import type { CallScope, ToolboxHost, ToolboxOptions } from '../types';
import { type BytesChange, diffOf, editOf, putBytes, sameBytes, type TurnEdits } from './edits';
import { watchChanges } from './watch-changes';

const REDACTED = '[redacted]';

/** Every file change by the model goes through this: the gate, approval, and the undo list. */
export class FileWriter {
  private readonly oneAtATime = pLimit(1);
  /** Files as Python has read them without their keys, in Latin-1. */
  private readonly redactedFiles = new Set<string>();

  constructor(
    private readonly policy: FilePolicy,
    private readonly approvals: ToolApprovals,
    private readonly edits: TurnEdits,
    private readonly host: ToolboxHost,
    private readonly onSaved: ToolboxOptions['onSaved'],
  ) {}

  /** Makes all the changes that `plan` gives, or none. Plans run one at a time, on the latest files. */
  commit(plan: () => BytesChange[], scope: CallScope): Promise<void> {
    return this.oneAtATime(() => this.apply(plan(), scope));
  }

  /** Resolves once these real paths may be changed. `detail` tells the user how. */
  async permit(paths: readonly string[], detail: () => string, scope: CallScope): Promise<void> {
    await this.gate(paths);
    const guarded = paths.filter((path) => this.policy.isProtected(path));
    if (guarded.length > 0) {
      const subject = guarded.map((path) => this.policy.show(path)).join(', ');
      await this.approvals.require({ kind: 'write', subject, detail: detail() }, scope);
    }
    scope.signal.throwIfAborted();
  }

  async gate(paths: readonly string[]): Promise<void> {
    const refusal = paths.length > 0 ? await this.host.gate(paths) : null;
    if (refusal) throw new Refusal(refusal);
  }

  /** A file's bytes, in Latin-1, as Python may see them. */
  withoutKeys(content: string): string {
    const shown = this.host.redact(content);
    if (shown !== content) this.redactedFiles.add(shown);
    return shown;
  }

  /**
   * Records the files that change during `work`. Only `own` and saves in the editor show who changed
   * them.
   */
  async recordingEdits<T>(
    work: () => Promise<T>,
    own: (result: T) => readonly string[] = () => [],
  ): Promise<T> {
    const saved = new Set<string>();
    const saves = this.onSaved?.((path) => saved.add(path));
    try {
      const changesSince = await watchChanges(this.policy.cwd);
      let ownPaths: readonly string[] = [];
      const attribute = (change: BytesChange): BytesChange[] => {
        if (saved.has(change.path)) return [];
        const isOwn = ownPaths.some((name) => change.path.endsWith(join(sep, name)));
        return [isOwn ? { ...change, own: true } : change];
      };
      try {
        const result = await work();
        ownPaths = own(result);
        return result;
      } finally {
        await changesSince().then(
          (changes) => this.edits.add(changes.flatMap(attribute)),
          (error: unknown) =>
            this.host.notice(`What that command changed cannot be undone: ${messageOf(error)}`),
        );
      }
    } finally {
      saves?.dispose();
    }
  }

  private async apply(planned: BytesChange[], scope: CallScope): Promise<void> {
    const changes = planned.filter(({ before, after }) => !sameBytes(before, after));
    for (const change of changes) this.check(change);
    const paths = changes.map(({ path }) => path);
    const diff = (): string =>
      diffOf(changes.map((each) => editOf(each, this.policy.show(each.path))));
    await this.permit(paths, diff, scope);
    for (const { path, before } of changes) {
      if (this.policy.writable(path) === path && sameBytes(readBytes(path, path), before)) continue;
      throw new Refusal(`${this.policy.show(path)} changed meanwhile, so nothing was written.`);
    }
    const done: BytesChange[] = [];
    try {
      for (const change of changes) {
        putBytes(change.path, change.after, change.mode);
        done.push(change);
      }
    } catch (error) {
      for (const { path, before, mode } of done) putBytes(path, before, mode);
      throw error;
    }
    this.edits.add(changes.map((change) => ({ ...change, own: true })));
  }

  private check({ path, before, after }: BytesChange): void {
    const name = this.policy.show(path);
    if (!after) return;
    if (after.length > MAX_FILE_BYTES)
      throw new Refusal(`${name} would be over ${MAX_FILE_BYTES / 2 ** 20} MB.`);
    if (this.redactedFiles.size > 0 && this.redactedFiles.has(after.toString('latin1'))) {
      throw new Refusal(`${name} would lose a key that you see as ${REDACTED}. Use shell().`);
    }
    if (!before) return;
    // Replacing the file would bypass its read-only permission.
    accessSync(path, constants.W_OK);
    const old = before.toString();
    const countRedacted = (text: string): number => text.split(REDACTED).length;
    if (this.host.redact(old) !== old && countRedacted(after.toString()) > countRedacted(old)) {
      throw new Refusal(
        `${name} holds a key that you see as ${REDACTED}. Use patch() on its other lines.`,
      );
    }
  }
}
