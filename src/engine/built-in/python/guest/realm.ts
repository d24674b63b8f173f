import type { Bridge } from '../protocol';

/** Wraps `outer` in functions of this realm, so that no Node object can be reached through it. */
export function seal(outer: Bridge): Bridge {
  const sealed = Object.entries(outer).map(
    ([name, call]: [string, (value: unknown) => unknown]) => [
      name,
      (value: unknown) => {
        try {
          return call(typeof value === 'number' ? value : String(value));
        } catch {
          throw new RangeError(`${name} failed`);
        }
      },
    ],
  );
  return Object.fromEntries(sealed) as Bridge;
}

/** Makes the realm look like a bare JavaScript shell, which Pyodide supports. */
export function installShellGlobals(bridge: Bridge, files: Record<string, Uint8Array>): void {
  const absent = (): never => {
    throw new Error('This is not available in the sandbox.');
  };
  const { logError } = bridge;
  Object.assign(globalThis, {
    read: absent,
    load: absent,
    readbuffer: (path: string) => take(files, path.slice(1)).buffer,
    print: logError,
    console: { log: logError, warn: logError, error: logError },
    performance: { now: bridge.now },
    // A shell has no source of random bytes, so Pyodide asks for `head -c N /dev/urandom | base64`.
    os: { system: (_: string, args: string[]) => bridge.random(Number(/\d+/.exec(args[1] ?? ''))) },
  });
}

/** Copies a file into this realm, and frees the original. */
export function take(files: Record<string, Uint8Array>, name: string): Uint8Array {
  const copy = new Uint8Array(files[name] ?? []);
  delete files[name];
  return copy;
}

/**
 * Pyodide needs these two for ASCII alone. It must not see them as it loads, or it would use them
 * for all text.
 */
export function installAsciiCoders(): void {
  const CHUNK = 8192;
  class TextDecoder {
    decode(bytes: Uint8Array): string {
      let text = '';
      for (let at = 0; at < bytes.length; at += CHUNK) {
        text += Reflect.apply(String.fromCharCode, null, bytes.subarray(at, at + CHUNK)) as string;
      }
      return text;
    }
  }
  class TextEncoder {
    encodeInto(text: string, bytes: Uint8Array): { written: number } {
      bytes.set(Array.from(text, (character) => character.charCodeAt(0)));
      return { written: text.length };
    }
  }
  Object.assign(globalThis, { TextDecoder, TextEncoder });
}
