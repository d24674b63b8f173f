import type { Bridge, FileRequest, FileResponse, FileStat } from '../protocol';

interface Node {
  readonly mode: number;
  node_ops: object;
  stream_ops: object;
}

interface Stream {
  readonly node: Node;
  readonly flags: number;
  readonly position: number;
  readonly shared: { bytes?: string };
}

/** The part of Emscripten's file system that a backend uses. */
export interface FileSystem {
  ErrnoError: new (errno: number | undefined) => Error;
  createNode(parent: Node | null, name: string, mode: number): Node;
  hashRemoveNode(node: Node): void;
  getPath(node: Node): string;
  isFile(mode: number): boolean;
  mkdirTree(path: string): void;
  mount(backend: object, options: object, path: string): void;
}

const FOLDER = 0o40755;
const WRITE_FLAGS = 0o3;

/**
 * Mounts the host's folders at `paths`, so that `os.walk`, `glob` and `import` work. The host checks
 * each request against the policy. They are read-only here: see modules/vis_files.py.
 */
export function mountHostFolders(
  fs: FileSystem,
  errnos: Record<string, number>,
  bridge: Bridge,
  paths: readonly string[],
): void {
  function ask<T>(operation: FileRequest['operation'], path: string): T {
    const answer = JSON.parse(
      bridge.ask(JSON.stringify({ type: 'file', operation, path })),
    ) as FileResponse;
    if (answer.code) throw new fs.ErrnoError(errnos[answer.code] ?? errnos.EIO);
    return answer.value as T;
  }

  function refuse(): never {
    throw new fs.ErrnoError(errnos.EROFS);
  }

  function nodeOf(parent: Node | null, name: string, mode: number): Node {
    const node = Object.assign(fs.createNode(parent, name, mode), { node_ops, stream_ops });
    // The files change behind Python's back, so no look-up may be remembered.
    fs.hashRemoveNode(node);
    return node;
  }

  const changes = ['setattr', 'mknod', 'rename', 'unlink', 'rmdir', 'symlink'];
  const node_ops = {
    ...Object.fromEntries(changes.map((name) => [name, refuse])),
    lookup: (parent: Node, name: string) =>
      nodeOf(parent, name, ask<FileStat>('stat', `${fs.getPath(parent)}/${name}`).mode),
    readdir: (node: Node) => ask<string[]>('list', fs.getPath(node)),
    getattr(node: Node) {
      const stat = ask<FileStat>('stat', fs.getPath(node));
      const time = new Date(stat.mtimeMs);
      const fixed = { dev: 2, nlink: 1, uid: 0, gid: 0, rdev: 0, blksize: 4096, blocks: 0 };
      return { ...fixed, ...stat, atime: time, mtime: time, ctime: time };
    },
  };

  const stream_ops = {
    open({ node, flags, shared }: Stream) {
      if (flags & WRITE_FLAGS) refuse();
      if (fs.isFile(node.mode)) shared.bytes = ask<string>('read', fs.getPath(node));
    },
    read({ shared }: Stream, into: Int8Array, offset: number, length: number, position: number) {
      const part = shared.bytes?.slice(position, position + length) ?? '';
      for (let at = 0; at < part.length; at++) into[offset + at] = part.charCodeAt(at);
      return part.length;
    },
    llseek: ({ shared, position }: Stream, offset: number, whence: number) =>
      offset + ([0, position, shared.bytes?.length][whence] ?? 0),
  };

  for (const path of paths) {
    fs.mkdirTree(path);
    fs.mount({ mount: () => nodeOf(null, '/', FOLDER) }, {}, path);
  }
}
