import { readdirSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';
import { ifExists } from '../../system/errors';
import { readJson } from '../../system/files';
import { renameOver } from '../../system/open-files';

/** What a hook needs of a batch. */
export interface BatchFile {
  readonly id: string;
  readonly text: string;
  /** It contains a message from the user, so the turn that receives it counts as the user's. */
  readonly fromUser: boolean;
  /** The refs of the user's messages in it. */
  readonly messages?: readonly string[];
}

/** Both vendors cut a hook's reply at about 10,000 characters. */
const MAX_REPLY_LENGTH = 9500;

/**
 * A batch is `ready` for the next hook, `claimed` by a hook, `handed` once that hook has written its
 * reply, and `taken` once the turn is known to have continued.
 */
export const BATCH_STAGES = ['ready', 'claimed', 'handed', 'taken'] as const;
export type BatchStage = (typeof BATCH_STAGES)[number];

/**
 * A seat's batches, one file each, named `<id>.<stage>`. Every step is a rename, so of two
 * processes that race for a batch exactly one wins, and a crash leaves it in exactly one stage.
 */
export class BatchFiles {
  constructor(private readonly folder: string) {}

  path(id: string, stage: BatchStage): string {
    return join(this.folder, `${id}.${stage}`);
  }

  /** The ids at one stage, oldest first. */
  list(stage: BatchStage): string[] {
    return (ifExists(() => readdirSync(this.folder)) ?? [])
      .filter((name) => name.endsWith(`.${stage}`))
      .map((name) => name.slice(0, -stage.length - 1))
      .sort();
  }

  /** Returns false if another process moved the batch first. */
  move(id: string, from: BatchStage, to: BatchStage): boolean {
    return succeeded(() => renameOver(this.path(id, from), this.path(id, to)));
  }

  /** Returns false if another process moved the batch first. */
  remove(id: string, stage: BatchStage): boolean {
    return succeeded(() => unlinkSync(this.path(id, stage)));
  }

  /** Claims the oldest ready batches that fit in one hook reply. */
  claim(): BatchFile[] {
    const claimed: BatchFile[] = [];
    let room = MAX_REPLY_LENGTH;
    for (const id of this.list('ready')) {
      const batch = readJson<BatchFile>(this.path(id, 'ready'));
      if (!batch) continue;
      if ((room -= batch.text.length) < 0) break;
      if (this.move(id, 'ready', 'claimed')) claimed.push(batch);
    }
    return claimed;
  }

  /** Call this once the model has shown activity since the last claim. */
  confirm(): void {
    for (const id of this.list('handed')) this.move(id, 'handed', 'taken');
  }
}

/** A step fails if another process has moved the file first. */
function succeeded(step: () => unknown): boolean {
  return ifExists(() => step() ?? true) !== undefined;
}
