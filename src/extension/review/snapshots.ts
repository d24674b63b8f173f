import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { Engine } from '../../engine/host/engine';
import { MAX_FILE_BYTES } from '../../engine/record/limits';
import { type RecordEvent, textField } from '../../engine/record/resource';
import { parentOf, threadOf } from '../../engine/resources/comments/threads';
import { ifExists } from '../../engine/system/errors';
import { readText, writeText } from '../../engine/system/files';
import { isInside } from '../../engine/system/paths';
import { sha256 } from '../../engine/system/hash';

/** Keeps a file as it stood when the user last commented on it, approved it or sent it back. */
export function keepSnapshot(engine: Engine, event: RecordEvent): void {
  const file = event.actor === 'user' ? reviewedFile(engine, event) : undefined;
  const path = join(engine.root, file ?? '');
  const stats = file && isInside(engine.root, path) ? ifExists(() => statSync(path)) : undefined;
  if (!file || !stats?.isFile() || stats.size > MAX_FILE_BYTES) return;
  writeText(snapshotPath(engine, file), readText(path) ?? '');
}

export function readSnapshot(engine: Engine, file: string): string | undefined {
  return readText(snapshotPath(engine, file));
}

function reviewedFile(
  { workspace }: Engine,
  { env, ref, type, action }: RecordEvent,
): string | undefined {
  const environment = workspace.environment(env);
  const resource = environment.resolve(ref);
  if (action === 'approved' || action === 'rejected') return resource?.path;
  if (!resource || type !== 'comment' || action !== 'created') return undefined;
  const thread = threadOf(environment, resource);
  return parentOf(environment, thread)?.path ?? textField(thread, 'file') ?? undefined;
}

function snapshotPath({ workspace }: Engine, file: string): string {
  return join(workspace.state, 'reviewed', sha256(file));
}
