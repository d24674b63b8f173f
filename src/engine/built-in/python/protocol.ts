// What the host and the Python process say to each other, as one line of JSON each.

/** Starts a line that answers a question. Python does nothing else until it has that answer. */
export const ANSWER = '=';

export interface PythonBlock {
  readonly code: string;
  /** Each function's Python parameters, by its name. */
  readonly functions: Readonly<Record<string, string>>;
  readonly maxOutput: number;
}

/** The host's folders as Python sees them. */
export interface PythonMounts {
  readonly cwd: string;
  readonly mounts: readonly string[];
}

export type ToPython =
  | ({ readonly type: 'run' } & PythonBlock & PythonMounts)
  | {
      readonly type: 'result';
      readonly id: number;
      readonly value?: unknown;
      readonly error?: string;
    }
  /** Ends a `wait`. */
  | { readonly type: 'tick' }
  | { readonly type: 'interrupt' };

export const FILE_OPERATIONS = [
  'stat',
  'list',
  'read',
  'write',
  'append',
  'remove',
  'rename',
  'mkdir',
  'rmdir',
  'chmod',
  'utime',
] as const;

/** A request from Python's file functions. Bytes are sent as Latin-1 text. */
export interface FileRequest {
  readonly operation: (typeof FILE_OPERATIONS)[number];
  readonly path: string;
  /** The bytes to write or append, the new name, the mode, or the time in seconds. */
  readonly operand?: string;
}

export interface FileResponse {
  readonly value?: unknown;
  /** A name such as `ENOENT`. */
  readonly code?: string;
  readonly error?: string;
}

export interface FileStat {
  readonly mode: number;
  readonly ino: number;
  readonly size: number;
  readonly mtimeMs: number;
}

/** All that the realm which holds Python can reach. Only strings and numbers pass through it. */
export interface Bridge {
  readonly send: (line: string) => void;
  readonly receive: () => string;
  readonly ask: (line: string) => string;
  readonly random: (bytes: number) => string;
  readonly now: () => number;
  readonly residentBytes: () => number;
  readonly logError: (text: string) => void;
}

/** What guest/main.ts leaves in its realm. `files` are Pyodide's own, by name. */
export interface PythonGuest {
  /** Starts Python from nothing, runs `modules` in it, and returns an image of its memory. */
  readonly makeImage: (
    bridge: Bridge,
    files: Record<string, Uint8Array>,
    modules: Record<string, string>,
  ) => Promise<Uint8Array>;
  /** Starts Python from the image, and runs blocks until the process ends. */
  readonly serve: (bridge: Bridge, files: Record<string, Uint8Array>) => Promise<never>;
}

export const IMAGE = 'image.bin';
export const RUNTIME_FILES = ['pyodide.asm.wasm', 'python_stdlib.zip'];
