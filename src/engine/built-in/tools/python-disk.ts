import { chmodSync, mkdirSync, readdirSync, rmdirSync, statSync, utimesSync } from 'node:fs';
import { posix } from 'node:path';
import { messageOf, Refusal } from '../../system/errors';
import { isInside } from '../../system/paths';
import type { FileRequest, FileResponse, FileStat, PythonMounts } from '../python/protocol';
import type { BytesChange } from './edits/edits';
import { readBytes } from './text-file';
import type { ToolServices } from './tool-services';
import type { CallScope } from './types';

const WINDOWS = process.platform === 'win32';

/** Python's paths are always POSIX, so `C:\work` is `/C:/work` there. */
const toPython = (path: string): string => (WINDOWS ? `/${path.replaceAll('\\', '/')}` : path);
const fromPython = (path: string): string => (WINDOWS ? path.slice(1) : path);

export function diskOf({ policy }: ToolServices): PythonMounts {
  // Python's own library is under `/`, so that root cannot be mounted.
  const paths = [...new Set(policy.roots.map(({ path }) => path))].filter(
    (path) => path !== posix.sep,
  );
  const outermost = paths.filter(
    (path) => !paths.some((other) => other !== path && isInside(other, path)),
  );
  const folders = outermost.filter((path) =>
    statSync(path, { throwIfNoEntry: false })?.isDirectory(),
  );
  return { cwd: toPython(policy.cwd), mounts: folders.map(toPython) };
}

/** Answers `open`, `os` and `pathlib` by the same rules as `cat` and `write`. */
export async function answerFile(
  tools: ToolServices,
  question: FileRequest,
  scope: CallScope,
): Promise<FileResponse> {
  try {
    return { value: await perform(tools, question, scope) };
  } catch (error) {
    return { code: (error as NodeJS.ErrnoException).code ?? 'EACCES', error: messageOf(error) };
  }
}

async function perform(
  tools: ToolServices,
  question: FileRequest,
  scope: CallScope,
): Promise<unknown> {
  const { policy, writer } = tools;
  const { operation, operand = '' } = question;
  const path = fromPython(question.path);
  const bytesAt = (real: string): Buffer | null => readBytes(real, policy.show(real));
  const removal = (): BytesChange => {
    const real = policy.writableEntry(path);
    const stats = statSync(real);
    if (stats.isDirectory()) throw new Refusal(`${policy.show(real)} is a folder. Use shell().`);
    return { path: real, before: bytesAt(real), after: null, mode: stats.mode & 0o777 };
  };
  const replacement = (real: string, after: Buffer | null, mode?: number): BytesChange => ({
    path: real,
    before: bytesAt(real),
    after,
    mode,
  });

  switch (operation) {
    case 'stat': {
      const { mode, ino, size, mtimeMs } = statSync(policy.readable(path));
      return { mode, ino, size, mtimeMs } satisfies FileStat;
    }
    case 'list':
      return readdirSync(policy.readable(path));
    case 'read': {
      const real = policy.readable(path);
      statSync(real);
      return writer.withoutKeys(bytesAt(real)?.toString('latin1') ?? '');
    }
    case 'write':
      return writer.commit(
        () => [replacement(policy.writable(path), Buffer.from(operand, 'latin1'))],
        scope,
      );
    case 'append':
      return writer.commit(() => {
        const change = replacement(policy.writable(path), null);
        const parts = [change.before ?? Buffer.alloc(0), Buffer.from(operand, 'latin1')];
        return [{ ...change, after: Buffer.concat(parts) }];
      }, scope);
    case 'remove':
      return writer.commit(() => [removal()], scope);
    case 'rename':
      return writer.commit(() => {
        const [old, target] = [removal(), policy.writableEntry(fromPython(operand))];
        return target === old.path ? [] : [replacement(target, old.before, old.mode), old];
      }, scope);
    default: {
      const real = operation === 'rmdir' ? policy.writableEntry(path) : policy.writable(path);
      await writer.permit([real], () => `${operation} ${policy.show(real)}`, scope);
      if (operation === 'chmod') return chmodSync(real, Number(operand) & 0o777);
      if (operation === 'utime') return utimesSync(real, Number(operand), Number(operand));
      return operation === 'mkdir' ? mkdirSync(real) : rmdirSync(real);
    }
  }
}
